// Passes of 100 rules stay within the compilers' default limits.
#include "words.hpp"

namespace ending::large {

template <char Letter, int N>
inline constexpr char name[]{Letter, char('0' + N / 10), char('0' + N % 10), 0};

template <char Letter, int N, std::size_t Operands> struct numbered_op {
  static constexpr op_signature signature{
      .name = name<Letter, N>, .operands = Operands, .pure = true, .commutative = N % 3 == 0};
};

template <int N> inline constexpr op<numbered_op<'u', N, 1>> unary;
template <int N> inline constexpr op<numbered_op<'b', N, 2>> binary;

/// Each operator distributes over the next, or is pushed inwards, or folds into it.
template <int N> constexpr auto make_algebra() {
  constexpr auto f = binary<N / 4>;
  constexpr auto g = binary<N / 4 + 1>;
  constexpr auto u = unary<N / 4>;
  if constexpr (N % 4 == 0)
    return rule{name<'r', N>, f(x, g(y, z)), g(f(x, y), f(x, z))};
  else if constexpr (N % 4 == 1)
    return rule{name<'r', N>, u(f(x, y)), f(u(y), u(x))};
  else if constexpr (N % 4 == 2)
    return rule{name<'r', N>, one_of(g(x, f(y, lit<1>)), g(u(x), u(y))), g(x, y)};
  else
    return rule{name<'r', N>, f(u(x), lit<0>), g(x, x)};
}

/// No single count falls, and all 50 operators need weights.
template <int N> constexpr auto make_exchange() {
  constexpr auto u = unary<N / 2>;
  constexpr auto v = unary<(N / 2 + 1) % 50>;
  if constexpr (N % 2 == 1)
    return rule{name<'r', N>, v(v(v(v(x)))), u(x)};
  else if constexpr (N % 4 == 0)
    return rule{name<'r', N>, u(u(x)), v(v(v(x)))};
  else
    return rule{name<'r', N>, u(u(u(x))), v(x)};
}

template <int N> inline constexpr auto algebra = make_algebra<N>();
template <int N> inline constexpr auto exchange = make_exchange<N>();

template <int... N>
rewrite_pass<"algebra", algebra<N>...> algebra_of(std::integer_sequence<int, N...>);
template <int... N>
rewrite_pass<"trade", exchange<N>...> exchange_of(std::integer_sequence<int, N...>);

struct all_algebra : decltype(algebra_of(std::make_integer_sequence<int, 100>{})){};
struct all_exchange : decltype(exchange_of(std::make_integer_sequence<int, 100>{})){};

inline constexpr rule undo{"undo", binary<12>(unary<12>(y), unary<12>(x)),
                           unary<12>(binary<12>(x, y))};

TEST_CASE("100 rules are shown to end, and one more that undoes another is found among them") {
  CHECK(termination_of<all_algebra>);
  CHECK(termination_of<all_exchange>);
  CHECK(looping(termination_of<fixpoint<all_algebra, rewrite_pass<"more", undo>>>) == "r49 undo");
}

} // namespace ending::large
