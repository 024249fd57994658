// The two workloads: egg's math benchmark, and a long sum. The tests check their counts too.
#pragma once
#include <graft/saturation.hpp>

namespace algebra {
using namespace graft;
using namespace graft::captures;

enum class sort { real };

constexpr std::array<std::string_view, 1> names_of(sort) { return {"real"}; }

struct reals {
  using type = sort;
  using data = std::int64_t;
  static value constant(graph<reals>& g, sort, std::int64_t number);
};

struct number_op {
  static constexpr op_signature signature{.name = "number", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(number_op, (std::int64_t, is));
  sort infer() const { return sort::real; }
  std::int64_t evaluate() const { return is; }
};

inline value reals::constant(graph<reals>& g, sort, std::int64_t number) {
  return g.add(number_op{number});
}

/// None is declared commutative, so that the e-graph holds both orders, as the peer's does.
template <fixed_string Name, std::size_t Operands> struct function_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = Operands, .pure = true};
  sort infer(auto...) const { return sort::real; }
};

using add_op = function_op<"add", 2>;
using sub_op = function_op<"sub", 2>;
using mul_op = function_op<"mul", 2>;
using div_op = function_op<"div", 2>;
using pow_op = function_op<"pow", 2>;
using diff_op = function_op<"diff", 2>;
using integral_op = function_op<"integral", 2>;
using ln_op = function_op<"ln", 1>;
using sqrt_op = function_op<"sqrt", 1>;
using sin_op = function_op<"sin", 1>;
using cos_op = function_op<"cos", 1>;

inline constexpr op<add_op> add;
inline constexpr op<sub_op> sub;
inline constexpr op<mul_op> mul;
inline constexpr op<pow_op> power;
inline constexpr op<diff_op> diff;
inline constexpr op<integral_op> integral;
inline constexpr op<sin_op> sine;
inline constexpr op<cos_op> cosine;

inline constexpr rule commute_add{"commute-add", add(x, y), add(y, x)};
inline constexpr rule commute_mul{"commute-mul", mul(x, y), mul(y, x)};
inline constexpr rule regroup_add{"regroup-add", add(x, add(y, z)), add(add(x, y), z)};
inline constexpr rule regroup_mul{"regroup-mul", mul(x, mul(y, z)), mul(mul(x, y), z)};
inline constexpr rule sub_as_add{"sub-as-add", sub(x, y), add(x, mul(lit<-1>, y))};
inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};
inline constexpr rule mul_zero{"mul-zero", mul(x, lit<0>), lit<0>};
inline constexpr rule mul_one{"mul-one", mul(x, lit<1>), x};
inline constexpr rule sub_self{"sub-self", sub(x, x), lit<0>};
inline constexpr rule distribute{"distribute", mul(x, add(y, z)), add(mul(x, y), mul(x, z))};
inline constexpr rule factor{"factor", add(mul(x, y), mul(x, z)), mul(x, add(y, z))};
inline constexpr rule mul_powers{"mul-powers", mul(power(x, y), power(x, z)), power(x, add(y, z))};
inline constexpr rule power_one{"power-one", power(x, lit<1>), x};
inline constexpr rule power_two{"power-two", power(x, lit<2>), mul(x, x)};
inline constexpr rule diff_add{"diff-add", diff(z, add(x, y)), add(diff(z, x), diff(z, y))};
inline constexpr rule diff_mul{"diff-mul", diff(z, mul(x, y)),
                               add(mul(x, diff(z, y)), mul(y, diff(z, x)))};
inline constexpr rule diff_sine{"diff-sine", diff(x, sine(x)), cosine(x)};
inline constexpr rule diff_cosine{"diff-cosine", diff(x, cosine(x)), mul(lit<-1>, sine(x))};
inline constexpr rule integral_one{"integral-one", integral(lit<1>, x), x};
inline constexpr rule integral_cosine{"integral-cosine", integral(cosine(x), x), sine(x)};
inline constexpr rule integral_sine{"integral-sine", integral(sine(x), x), mul(lit<-1>, cosine(x))};
inline constexpr rule integral_add{"integral-add", integral(add(x, y), z),
                                   add(integral(x, z), integral(y, z))};
inline constexpr rule integral_sub{"integral-sub", integral(sub(x, y), z),
                                   sub(integral(x, z), integral(y, z))};
inline constexpr rule by_parts{
    "by-parts", integral(mul(x, y), z),
    sub(mul(x, integral(y, z)), integral(mul(diff(z, x), integral(y, z)), z))};

inline saturation_report saturate_math(egraph<reals>& forms) {
  return forms.saturate<commute_add, commute_mul, regroup_add, regroup_mul, sub_as_add, add_zero,
                        mul_zero, mul_one, sub_self, distribute, factor, mul_powers, power_one,
                        power_two, diff_add, diff_mul, diff_sine, diff_cosine, integral_one,
                        integral_cosine, integral_sine, integral_add, integral_sub, by_parts>();
}

inline saturation_report saturate_sum(egraph<reals>& forms) {
  return forms.saturate<commute_add, regroup_add>();
}

inline graph<reals> math_terms() {
  constexpr std::string_view text = R"(
%x = input : real
%y = input : real
%five = input : real
%1 = number() {is=1}
%2 = number() {is=2}
%3 = number() {is=3}
%7 = number() {is=7}
%ln = ln(%x)
%first = integral(%ln, %x)
%cos = cos(%x)
%x_plus_cos = add(%x, %cos)
%second = integral(%x_plus_cos, %x)
%cos_x = mul(%cos, %x)
%third = integral(%cos_x, %x)
%twice = mul(%2, %x)
%line = add(%1, %twice)
%fourth = diff(%x, %line)
%cube = pow(%x, %3)
%square = pow(%x, %2)
%squares = mul(%7, %square)
%cubic = sub(%cube, %squares)
%fifth = diff(%x, %cubic)
%x_plus_y = add(%x, %y)
%product = mul(%y, %x_plus_y)
%x_plus_2 = add(%x, %2)
%x_plus_x = add(%x, %x)
%difference = sub(%x_plus_2, %x_plus_x)
%sixth = add(%product, %difference)
%root = sqrt(%five)
%above = add(%1, %root)
%below = sub(%1, %root)
%phi = div(%above, %2)
%psi = div(%below, %2)
%gap = sub(%phi, %psi)
%seventh = div(%1, %gap)
output %first
output %second
output %third
output %fourth
output %fifth
output %sixth
output %seventh
)";
  using known = list<number_op, add_op, sub_op, mul_op, div_op, pow_op, diff_op, integral_op, ln_op,
                     sqrt_op, sin_op, cos_op>;
  return parse(text, registry<reals>::of(known{})).function();
}

inline graph<reals> sum_of(int leaves) {
  graph<reals> g;
  value sum = g.input("x0", sort::real);
  for (int i = 1; i < leaves; ++i)
    sum = g.add(add_op{}, g.input(message("x", i), sort::real), sum);
  g.output("", sum);
  return g;
}

/// No rule rests, and the nodes never run out.
inline context<reals> unlimited(std::size_t rounds) {
  context<reals> c;
  c.options.set(saturation_options{.rounds = rounds, .nodes = ~std::size_t{0}, .backs_off = false});
  return c;
}

} // namespace algebra
