// Proves two rules about floats, and refutes a third.
#include <graft/proofs.hpp>

#include <iostream>

using namespace graft;
using namespace graft::captures;

enum class format { f32 };
constexpr std::array<std::string_view, 1> names_of(format) { return {"f32"}; }

struct floats {
  using type = format;
  using data = float;
  static value constant(graph<floats>& g, format, float number);
  static smt::sort<float> sort_of(format) { return smt::floating<float>(); }
};

struct number_op {
  static constexpr op_signature signature{.name = "number", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(number_op, (float, is));
  format infer() const { return format::f32; }
  float evaluate() const { return is; }
};

value floats::constant(graph<floats>& g, format, float number) { return g.add(number_op{number}); }

template <fixed_string Name, class Function> struct binary_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};
  using traits = list<smt::encoding<floats>>;
  format infer(format, format) const { return format::f32; }
  float evaluate(float a, float b) const { return Function{}(a, b); }
  smt::terms implement(smt::encoding<floats>, smt::node<floats>& n) const {
    return smt::apply(message("fp.", Name.view()), "RNE", n[0], n[1]);
  }
};

using add_op = binary_op<"add", std::plus<>>;
using mul_op = binary_op<"mul", std::multiplies<>>;
inline constexpr op<add_op> add;
inline constexpr op<mul_op> mul;

inline constexpr rule times_one{"times-one", mul(x, lit<1>), x};
inline constexpr rule times_two{"times-two", mul(x, lit<2>), add(x, x)};
inline constexpr rule plus_zero{"plus-zero", add(x, lit<0>), x};

int main() {
  const proof_settings<floats> settings{
      .types = {format::f32}, .operations = {add_op{}, mul_op{}}, .samples = 200};
  const encoding_check encodings = check_encodings(settings);
  const proof one = prove_rule<times_one>(settings);
  const proof two = prove_rule<times_two>(settings);
  const proof zero = prove_rule<plus_zero>(settings);
  std::cout << to_string(encodings) << to_string(one) << to_string(two) << to_string(zero);
  const bool is_as_told = encodings.faults.empty() && one.verdict == verdict::proved &&
                          two.verdict == verdict::proved && zero.verdict == verdict::refuted;
  return is_as_told ? 0 : 1;
}
