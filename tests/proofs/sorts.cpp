// Booleans, mathematical integers and floats, in a domain whose data is a variant.
#include "testing.hpp"

namespace proof_tests::scalars {

enum class kind { flag, whole, single, twice };
constexpr std::array<std::string_view, 4> names_of(kind) { return {"flag", "whole", "f32", "f64"}; }

using scalar = std::variant<bool, std::int64_t, float, double>;

template <class Number> scalar converted(kind to, Number from) {
  const scalar all[]{from != 0, std::int64_t(to == kind::whole ? from : 0), float(from),
                     double(from)};
  return all[int(to)];
}

struct numbers {
  using type = kind;
  using data = scalar;

  static value constant(graph<numbers>& g, kind, scalar held);
  static scalar from_number(kind of, std::int64_t n) { return converted(of, n); }

  static std::optional<std::int64_t> to_number(kind, scalar held) {
    return std::visit([](auto each) { return detail::as_integer(each); }, held);
  }

  static smt::sort<scalar> sort_of(kind of) {
    const smt::sort<scalar> all[]{smt::boolean(), smt::integer(), smt::floating<float>(),
                                  smt::floating<double>()};
    return all[int(of)];
  }
};

using meaning = smt::encoding<numbers>;

struct number_op {
  static constexpr op_signature signature{.name = "number", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(number_op, (kind, type), (double, is));
  kind infer() const { return type; }
  scalar evaluate() const { return converted(type, is); }
};

inline value numbers::constant(graph<numbers>& g, kind of, scalar held) {
  return g.add(number_op{of, std::visit([](auto each) { return double(each); }, held)});
}

/// The terms are for flags, integers and floats.
template <fixed_string Name, class Function, bool Commutes, fixed_string... Terms>
struct scalar_op {
  static constexpr op_signature signature{
      .name = Name.view(), .operands = 2, .pure = true, .commutative = Commutes};
  using traits = list<meaning>;
  static constexpr bool compares = std::is_same_v<decltype(Function{}(0, 0)), bool>;

  kind infer(kind a, kind b) const {
    if (a != b)
      fail("the kinds differ");
    return compares ? kind::flag : a;
  }

  scalar evaluate(const scalar& a, const scalar& b) const {
    return std::visit(
        [&]<class T>(T first) -> scalar {
          return static_cast<std::conditional_t<compares, bool, T>>(
              Function{}(+first, +std::get<T>(b)));
        },
        a);
  }

  smt::terms implement(meaning, smt::node<numbers>& n) const {
    const std::string_view all[]{Terms.view()...};
    return smt::apply(all[std::min(int(n.operand_type(0)), 2)], n[0], n[1]);
  }
};

using plus_op = scalar_op<"plus", std::plus<>, true, "or", "+", "fp.add RNE">;
using minus_op = scalar_op<"minus", std::minus<>, false, "xor", "-", "fp.sub RNE">;
using times_op = scalar_op<"times", std::multiplies<>, true, "and", "*", "fp.mul RNE">;
using at_most_op = scalar_op<"at_most", std::less_equal<>, false, "=>", "<=", "fp.leq">;

inline constexpr op<plus_op> plus;
inline constexpr op<minus_op> minus;
inline constexpr op<times_op> times;
inline constexpr op<at_most_op> at_most;

template <const auto& Rule> proof<numbers> shown_for(kind type) {
  return prove_rule<Rule>(proof_settings<numbers>{.types = {type}});
}

inline constexpr rule plus_zero{"r", plus(x, lit<0>), x};
inline constexpr rule minus_zero{"r", minus(x, lit<0>), x};
inline constexpr rule times_one{"r", times(x, lit<1>), x};
inline constexpr rule minus_self{"r", minus(x, x), lit<0>};
inline constexpr rule at_most_self{"r", at_most(x, x), lit<1>};
inline constexpr rule reassociates{"r", plus(plus(x, y), z), plus(x, plus(y, z))};
inline constexpr rule distributes{"r", plus(times(x, y), times(x, z)), times(x, plus(y, z))};
inline constexpr rule grows{"r", at_most(x, plus(x, lit<1>)), lit<1>};
inline constexpr rule square_is_self{"r", times(x, x), x};
inline constexpr rule sum_is_greater{"r", at_most(x, plus(x, y)), lit<1>};

TEST_CASE("floats are compared by their bits, with every NaN equal") {
  for (const kind type : {kind::single, kind::twice}) {
    const proof zero = shown_for<plus_zero>(type);
    REQUIRE(zero.counterexample);
    const double input =
        std::visit([](auto each) { return double(each); }, zero.counterexample->inputs[0]);
    CHECK((input == 0 && std::signbit(input)));
    expect(shown_for<minus_zero>(type), verdict::proved);
    expect(shown_for<times_one>(type), verdict::proved);
    expect(shown_for<at_most_self>(type), verdict::refuted, {"NaN"});
  }
  expect(shown_for<minus_self>(kind::single), verdict::refuted,
         {"is (fp #b0 #x00 #b0", "not (_ NaN"});
}

inline constexpr rule restates_sum{"r", minus(plus(x, y), plus(x, y)), [](auto m) {
                                     const value sum = m.make(plus(x, y));
                                     return m.make(minus_op{}, sum, sum);
                                   }};

TEST_CASE("that floats commute is assumed where the solver cannot show it, and that is said") {
  const proof_settings<numbers> settings{
      .types = {kind::single}, .samples = 4, .solver = {.resource_limit = 2'000'000}};
  expect(prove_rule<restates_sum>(settings), verdict::proved, {"assumed: operands commute"});
}

TEST_CASE("mathematical integers do not wrap") {
  expect(shown_for<grows>(kind::whole), verdict::proved);
  expect(shown_for<distributes>(kind::whole), verdict::proved);
  expect(shown_for<square_is_self>(kind::whole), verdict::refuted);
  expect(shown_for<sum_is_greater>(kind::whole), verdict::refuted, {"y = (- "});
}

TEST_CASE("a constraint narrows a sort") {
  const auto naturals = [](kind of) {
    smt::sort<scalar> sort = numbers::sort_of(of);
    sort.constraint = of == kind::whole ? "(>= $0 0)" : "";
    return sort;
  };
  const proof_settings<numbers> settings{.types = {kind::whole}, .sort_of = naturals};
  expect(prove_rule<sum_is_greater>(settings), verdict::proved);
}

TEST_CASE("booleans") {
  expect(shown_for<square_is_self>(kind::flag), verdict::proved);
  expect(shown_for<reassociates>(kind::flag), verdict::proved);
  expect(prove_rule<plus_zero>(proof_settings<numbers>{.types = {kind::flag, kind::whole}}),
         verdict::proved, {"types: flag, whole"});
  static constexpr rule implies{"r", at_most(x, y), y};
  expect(shown_for<implies>(kind::flag), verdict::refuted, {"for x = false, y = false"});
}

TEST_CASE("each ready-made sort is written and read back, and its arithmetic is that of C++") {
  const encoding_check checked = check_encodings(
      proof_settings<numbers>{.types = {kind::flag, kind::whole, kind::single, kind::twice},
                              .operations = {plus_op{}, minus_op{}, times_op{}, at_most_op{}},
                              .samples = 600});
  INFO(to_string(checked));
  CHECK(checked.faults.empty());
  CHECK(checked.cases > 2000);
}

TEST_CASE("bit vectors of any width, and as other numbers") {
  const smt::sort<int> narrow = smt::signed_bit_vector(5);
  CHECK(narrow.write(-3) == "#b11101");
  CHECK(narrow.read("#b11101") == -3);
  CHECK(narrow.read("(_ bv16 5)") == -16);
  CHECK((narrow.is_whole && std::set(narrow.values.begin(), narrow.values.end()).size() == 32));
  CHECK(smt::bit_vector(64).read("#xffffffffffffffff") == ~std::uint64_t{0});
  CHECK(holds(refusal_of([] { smt::bit_vector(65); }), "1 to 64 bits"));
  CHECK(smt::integer().write(INT64_MIN) == "(- 9223372036854775808)");
  CHECK(holds(refusal_of([] { smt::integer().read("9223372036854775808"); }), "cannot be read"));
}

} // namespace proof_tests::scalars
