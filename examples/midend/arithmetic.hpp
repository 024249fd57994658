// The pure operators.
#pragma once
#include "language.hpp"

namespace midend {

template <fixed_string Name, class Function, class... Traits> struct binary_op {
  static constexpr op_signature signature{.name = Name.view(),
                                          .operands = 2,
                                          .pure = true,
                                          .commutative =
                                              list<Traits...>::template contains<associative>};
  using traits = list<speculatable, Traits...>;

  width infer(width a, width b) const { return same(a, b); }
  word evaluate(word a, word b) const { return wrap(a.type, Function{}(a.bits, b.bits)); }
};

// A shift by the width or more moves every bit out.

struct shift_left {
  std::uint32_t operator()(std::uint32_t a, std::uint32_t by) const {
    return by < 32 ? a << by : 0;
  }
};

struct shift_right {
  std::uint32_t operator()(std::uint32_t a, std::uint32_t by) const {
    return by < 32 ? a >> by : 0;
  }
};

using add_op = binary_op<"add", std::plus<>, associative>;
using sub_op = binary_op<"sub", std::minus<>>;
using mul_op = binary_op<"mul", std::multiplies<>, associative>;

struct and_op : binary_op<"and", std::bit_and<>, associative, infers_bits> {
  bit_facts implement(infers_bits, width, variadic<bit_facts> of) const {
    return {of[0].zeros | of[1].zeros, of[0].ones & of[1].ones};
  }
};

struct or_op : binary_op<"or", std::bit_or<>, associative, infers_bits> {
  bit_facts implement(infers_bits, width, variadic<bit_facts> of) const {
    return {of[0].zeros & of[1].zeros, of[0].ones | of[1].ones};
  }
};

struct xor_op : binary_op<"xor", std::bit_xor<>, associative, infers_bits> {
  bit_facts implement(infers_bits, width, variadic<bit_facts> of) const {
    return {(of[0].zeros & of[1].zeros) | (of[0].ones & of[1].ones),
            (of[0].zeros & of[1].ones) | (of[0].ones & of[1].zeros)};
  }
};

template <fixed_string Name, class Shift> struct shift_op : binary_op<Name, Shift, infers_bits> {
  bit_facts implement(infers_bits, width, variadic<bit_facts> of) const {
    if (~(of[1].zeros | of[1].ones) != 0)
      return {};
    return {~Shift{}(~of[0].zeros, of[1].ones), Shift{}(of[0].ones, of[1].ones)};
  }
};

using shl_op = shift_op<"shl", shift_left>;
using lshr_op = shift_op<"lshr", shift_right>;

/// Dividing by 0 fails, so it is not speculatable.
template <fixed_string Name, class Function> struct division_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};

  width infer(width a, width b) const { return same(a, b); }
  word evaluate(run_state& run, word a, word b) const {
    if (b.bits == 0)
      return run.undefined("division by zero");
    return wrap(a.type, Function{}(a.as_signed(), b.as_signed()));
  }
};

using sdiv_op = division_op<"sdiv", std::divides<>>;
using srem_op = division_op<"srem", std::modulus<>>;

struct divrem_op {
  static constexpr op_signature signature{.name = "divrem", .operands = 2, .pure = true};

  widths infer(width a, width b) const { return {same(a, b), a}; }
  words evaluate(run_state& run, word a, word b) const {
    return {sdiv_op{}.evaluate(run, a, b), srem_op{}.evaluate(run, a, b)};
  }
};

/// Each is followed by its opposite.
enum class test { eq, ne, slt, sge, ult, uge };
constexpr std::array<std::string_view, 6> names_of(test) {
  return {"eq", "ne", "slt", "sge", "ult", "uge"};
}

struct cmp_op {
  static constexpr op_signature signature{.name = "cmp", .operands = 2, .pure = true};
  using traits = list<speculatable>;
  BOOST_HANA_DEFINE_STRUCT(cmp_op, (test, is));

  width infer(width a, width b) const { return same(a, b), width::i1; }
  word evaluate(word a, word b) const {
    const bool plain[]{a.bits == b.bits, a.as_signed() < b.as_signed(), a.bits < b.bits};
    return wrap(width::i1, int{plain[int(is) / 2]} ^ (int(is) % 2));
  }
};

struct select_op {
  static constexpr op_signature signature{.name = "select", .operands = 3, .pure = true};
  using traits = list<speculatable, infers_bits>;

  width infer(width when, width a, width b) const { return same(when, width::i1), same(a, b); }
  word evaluate(word when, word a, word b) const { return when.bits != 0 ? a : b; }
  bit_facts implement(infers_bits, width, variadic<bit_facts> of) const {
    return {of[1].zeros & of[2].zeros, of[1].ones & of[2].ones};
  }
};

/// Truncates, or extends with zeros.
struct resize_op {
  static constexpr op_signature signature{.name = "resize", .operands = 1, .pure = true};
  using traits = list<speculatable, infers_bits>;
  BOOST_HANA_DEFINE_STRUCT(resize_op, (width, to));

  width infer(width) const { return to; }
  word evaluate(word a) const { return wrap(to, a.bits); }
  bit_facts implement(infers_bits, width, variadic<bit_facts> of) const { return of[0]; }
};

inline constexpr op<add_op> add;
inline constexpr op<sub_op> sub;
inline constexpr op<mul_op> mul;
inline constexpr op<and_op> bit_and;
inline constexpr op<or_op> bit_or;
inline constexpr op<xor_op> bit_xor;
inline constexpr op<shl_op> shl;
inline constexpr op<lshr_op> lshr;
inline constexpr op<sdiv_op> sdiv;
inline constexpr op<srem_op> srem;
inline constexpr op<divrem_op> divrem;
inline constexpr op<cmp_op> cmp;
inline constexpr op<select_op> choose;
inline constexpr op<resize_op> resize;

using arithmetic_operators =
    list<int_op, add_op, sub_op, mul_op, and_op, or_op, xor_op, shl_op, lshr_op, sdiv_op, srem_op,
         divrem_op, cmp_op, select_op, resize_op>;

} // namespace midend
