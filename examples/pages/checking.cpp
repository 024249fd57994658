// Checks three rules for 32-bit integers. One is right.
#include <graft/debugging.hpp>

#include <iostream>

namespace checking {
using namespace graft;
using namespace graft::captures;

struct integers {
  using type = int; // The width, which is always 32.
  using data = std::int32_t;

  static value constant(graph<integers>& g, int, data number);
  static data sample(int, std::mt19937_64& random) { return static_cast<data>(random()); }
};

struct number_op {
  static constexpr op_signature signature{.name = "number", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(number_op, (std::int32_t, is));
  int infer() const { return 32; }
  std::int32_t evaluate() const { return is; }
};

inline value integers::constant(graph<integers>& g, int, data number) {
  return g.add(number_op{number});
}

template <fixed_string Name, class Function> struct binary_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};
  int infer(int, int) const { return 32; }
  std::int32_t evaluate(std::int64_t a, std::int64_t b) const {
    return static_cast<std::int32_t>(Function{}(a, b));
  }
};

using sub_op = binary_op<"sub", std::minus<>>;
using less_op = binary_op<"less", std::less<>>;
using equal_op = binary_op<"equal", std::equal_to<>>;

inline constexpr op<sub_op> sub;
inline constexpr op<less_op> less;
inline constexpr op<equal_op> equal;

inline constexpr rule cancel{"cancel", sub(x, sub(x, y)), y};
inline constexpr rule mirror{"mirror", less(sub(lit<0>, x), lit<0>), less(lit<0>, x)};
inline constexpr rule never_77{"never-77", equal(x, lit<77>), lit<0>};

struct peepholes : rewrite_pass<"peepholes", cancel, mirror, never_77> {};

} // namespace checking

int main() {
  using namespace checking;

  // On graphs in the shape of a pattern.
  const rule_check<integers> built{.types = {32}, .operations = {sub_op{}, less_op{}, equal_op{}}};
  const rule_report right = audit_rule<cancel>(built);
  const std::string complaint = check_rule<mirror>(built);
  std::cout << to_string(right) << '\n' << complaint << '\n';

  // On a program of our own, for all the rules of a pass.
  const auto program = parse(R"(
    %a = input : 32
    %b = input : 32
    %0 = sub(%a, %b)
    %1 = sub(%a, %0)
    %2 = number() {is=77}
    %3 = equal(%1, %2)
    output %3)",
                             registry<integers>::of<number_op, sub_op, equal_op>());
  const audit_report all = audit_passes<peepholes>(rule_check<integers>{.examples = {program}});
  std::cout << to_string(all);

  return right.passed() && !complaint.empty() && !all.passed() ? 0 : 1;
}
