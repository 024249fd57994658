// How an e-graph grows, and why it stops.
#include "../../bench/saturate/workloads.hpp"
#include "testing.hpp"

namespace saturation_tests {

using sizes = std::vector<std::size_t>;

TEST_CASE("the math benchmark has the nodes that egglog counts after each round") {
  egraph forms(algebra::math_terms(), algebra::unlimited(9));
  const saturation_report report = algebra::saturate_math(forms);
  CHECK(report.nodes == sizes{35, 69, 118, 208, 389, 784, 1576, 3160, 8113, 28303});
  CHECK(report.reason == stop_reason::round_limit);
}

TEST_CASE("a sum of n leaves saturates at 3^n - 2^(n+1) + 1 + n nodes, with rests or without") {
  for (const bool backs_off : {false, true}) {
    egraph forms(algebra::sum_of(7), with_options<algebra::reals>({.backs_off = backs_off}));
    const saturation_report report = algebra::saturate_sum(forms);
    CHECK(report.reason == stop_reason::saturated);
    CHECK(forms.size() == 2187 - 256 + 1 + 7);
    CHECK((report.rules[1].rests > 0) == backs_off);
  }
}

TEST_CASE("the limit on nodes holds within a round") {
  egraph forms(algebra::math_terms(),
               with_options<algebra::reals>({.nodes = 5000, .backs_off = false}));
  CHECK(algebra::saturate_math(forms).reason == stop_reason::node_limit);
  CHECK(forms.size() >= 4500);
  CHECK(forms.size() <= 5005);
}

inline constexpr rule count_down{"count-down", shift[outer](neg(x)), [](auto m) -> replacement {
                                   if (m[outer].by == 0)
                                     return m[x];
                                   return m.make(shift_op{m[outer].by - 1}, neg(x));
                                 }};

TEST_CASE("an explosive rule rests, so that a long chain of steps still gets to its end") {
  std::string body = "%n = neg(%a); %far = shift(%n) {by=12}; output %far; %0 = add(%a, %b);";
  for (int i = 1; i < 14; ++i)
    body += message("%k", i, " = shift(%c) {by=", i, "}; %", i, " = add(%k", i, ", %", i - 1, ");");
  const graph<bits> g = read(body + "output %13");
  for (const bool backs_off : {false, true}) {
    egraph forms(g, with_options({.rounds = 14, .nodes = 20'000, .backs_off = backs_off}));
    const saturation_report report = forms.saturate<regroup, count_down>();
    CHECK(forms.are_equal(g.outputs()[0], g.inputs()[0]) == backs_off);
    CHECK((to_string(report).find("regroup was made to rest") != std::string::npos) == backs_off);
  }
}

inline constexpr rule anything_times_zero{"anything-times-zero", sub(x, x), mul(x, lit<0>)};
inline constexpr rule three_products{"three-products",
                                     sum(mul(x, any), mul(y, any), mul(z, neg(x))), x};

TEST_CASE("a search that would take too long is given up, and the report says so") {
  graph<bits> g;
  value zero;
  for (int i = 0; i < 100; ++i) {
    const value v = g.input(message("x", i), 8);
    g.output("", zero = g.add(sub_op{}, v, v));
  }
  g.output("", g.add(sum_op{}, zero, zero, zero));
  egraph forms(g, with_options({.nodes = 1000}));
  CHECK(forms.saturate<anything_times_zero, mul_zero, three_products>().reason ==
        stop_reason::match_limit);
}

TEST_CASE("no rounds, no rules and no nodes are no trouble") {
  egraph idle(read("%0 = sub(%a, %a); output %0"), with_options({.rounds = 0}));
  CHECK(idle.saturate<sub_self>().nodes == sizes{4});
  CHECK_FALSE(idle.extract().is_cheaper);
  egraph empty{graph<bits>{}};
  CHECK(empty.saturate<sub_self>().reason == stop_reason::saturated);
  CHECK(empty.extract().best.size() == 0);
}

TEST_CASE("a deep graph needs no deep stack") {
  graph<bits> g;
  const value a = g.input("a", 8);
  value last = a;
  for (int i = 0; i < 10'000; ++i)
    last = g.add(sub_op{}, g.add(neg_op{}, g.add(neg_op{}, last)), a);
  g.output("", g.add(shift_op{0}, last));
  std::size_t steps = 0;
  const auto count = [&](const saturation_report& report) { steps = report.steps.size(); };
  saturate<node_count, cancel_negations, drop_shift>::run(
      g, with_options({.explains = true, .on_report = count}));
  CHECK(g.size() == 10'002);
  CHECK(steps == 10'001);
}

} // namespace saturation_tests
