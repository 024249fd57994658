// Which graph is taken from an e-graph.
#include "testing.hpp"

namespace saturation_tests {

TEST_CASE("a shared node counts once") {
  const std::string products = "%0 = mul(%a, %b); %1 = mul(%a, %c); %2 = add(%0, %1); ";
  CHECK(best<factor>(products + "output %2") == "%0 = add(%b, %c); %1 = mul(%a, %0); output %1");
  // As trees the factored form is cheaper still, but here the products are paid for.
  const std::string shared = products + "output %2; output %0; output %1";
  CHECK(best<factor>(shared) == shared);
  CHECK(best<distribute>("%0 = mul(%a, %b); %1 = mul(%a, %c); %2 = add(%b, %c); %3 = mul(%a, %2);"
                         "output %3; output %0; output %1") == shared);
}

TEST_CASE("a term that uses one subterm twice pays for it once") {
  std::string sum = "%0 = add(%a, %a);";
  for (int i = 1; i < 7; ++i)
    sum += message("%", i, " = add(%", i - 1, ", %a);");
  CHECK(best<regroup>(sum + "output %6") ==
        "%0 = add(%a, %a); %1 = add(%0, %0); %2 = add(%1, %1); output %2");
}

struct dear_products {
  int operator()(const graph<bits>& g, node_id n) const { return g.is<mul_op>(n) ? 10 : 1; }
};

inline constexpr rule lift_neg{"lift-neg", mul(neg(x), y), neg(mul(x, y))};
inline constexpr rule lift_shift{"lift-shift", mul(shift[inner](x), y), shift[inner](mul(x, y))};

TEST_CASE("two outputs change together, where neither gains alone") {
  CHECK(cheapest<dear_products, lift_neg, lift_shift>(
            "%0 = neg(%a); %1 = mul(%0, %b); %2 = shift(%a) {by=1}; %3 = mul(%2, %b); output %1;"
            "output %3") ==
        "%0 = mul(%a, %b); %1 = neg(%0); %2 = shift(%0) {by=1}; output %1; output %2");
}

TEST_CASE("the cost of a deep graph that shares every node does not overflow") {
  graph<bits> g;
  value last = g.input("a", 8);
  for (int i = 0; i < 1500; ++i) {
    const value twice = g.add(neg_op{}, g.add(neg_op{}, g.add(shift_op{1}, last)));
    last = g.add(sub_op{}, twice, last);
  }
  g.output("", last);
  egraph forms(g);
  forms.saturate<cancel_negations>();
  CHECK(forms.extract().cost_after == 3000);
}

struct target {
  bool has_sub = true;
};

struct on_target {
  double operator()(const graph<bits>& g, node_id n, const option_set& options) const {
    const bool is_legal = options.get<target>().has_sub || !g.is<sub_op>(n);
    return is_legal ? 1 : std::numeric_limits<double>::infinity();
  }
};

inline constexpr rule lower_sub{"lower-sub", sub(x, y), add(x, neg(y))};

TEST_CASE("a cost may read the options, and forbid an operator by infinity") {
  graph<bits> g = read("%0 = sub(%a, %b); output %0");
  context<bits> c;
  CHECK_FALSE(saturate<on_target, lower_sub>::run(g, c));
  c.options.set(target{.has_sub = false});
  CHECK(saturate<on_target, lower_sub>::run(g, c));
  CHECK(show(g) == "%0 = neg(%b); %1 = add(%a, %0); output %1");
}

struct negative_cost {
  int operator()(const graph<bits>&, node_id) const { return -1; }
};

/// It looks further than a cost should, so its estimates mislead the search.
struct dear_above_neg {
  int operator()(const graph<bits>& g, node_id n) const {
    const bool is_above_neg = g.is<shift_op>(n) && g.is<neg_op>(g.operand(n, 0));
    return is_above_neg ? 100 : g.is<sub_op>(n) ? 3 : 1;
  }
};

inline constexpr rule zero_minus{"zero-minus", sub(lit<0>, x), neg(x)};

TEST_CASE("a cost that misleads never gives a dearer graph, and a negative one is refused") {
  const std::string body =
      "%0 = number() {is=0, width=8}; %1 = sub(%0, %a); %2 = shift(%1) {by=1}; output %2";
  CHECK(cheapest<dear_above_neg, zero_minus>(body) == body);
  CHECK(refusal([] { cheapest<negative_cost>("%0 = neg(%a); output %0"); }) ==
        "the cost of neg(a) is -1, but must be 0 or more");
}

struct dear_numbers {
  int operator()(const graph<bits>& g, node_id n) const { return g.is<number_op>(n) ? 100 : 1; }
};

TEST_CASE("effects keep their order, and none comes to need a later one") {
  CHECK(best<cancel_negations>("%0 = count(); %1 = neg(%0); %2 = neg(%1); write(%2); %3 = count();"
                               "write(%b); write(%b); output %3") ==
        "%0 = count(); write(%0); %1 = count(); write(%b); write(%b); output %1");
  const std::string zero_first =
      "%0 = number() {is=0, width=8}; write(%0); %1 = count(); %2 = sub(%1, %1); output %2";
  CHECK(cheapest<dear_numbers, sub_self>(zero_first) ==
        "%0 = number() {is=0, width=8}; write(%0); %1 = count(); output %0");
}

TEST_CASE("nodes keep their origins, and new ones take that of what they stand for") {
  CHECK(best<factor>(R"(%0 = neg(%a) at "first"; %1 = mul(%0, %b) at "left";)"
                     R"(%2 = mul(%0, %c) at "right"; %3 = add(%1, %2) at "sum"; output y = %3)") ==
        R"(%0 = neg(%a) at "first"; %1 = add(%b, %c) at "sum"; %2 = mul(%0, %1) at "sum"; )"
        "output y = %2");
}

} // namespace saturation_tests
