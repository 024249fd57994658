#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace loop_tests {

inline constexpr rule to_sum{"to-sum", add(x, y), sum(x, y)};
inline constexpr rule to_add{"to-add", sum(x, y), add(x, y)};
inline constexpr rule from_sub{"from-sub", sub(x, y), add(x, neg(y))};
inline constexpr rule grow{"grow", neg(x), add(neg(x), sub(x, x))};
inline constexpr rule wrap{"wrap", neg(x), [](auto m) { return m.make(shift_op{0}, m.root()); }};

template <const auto&... Rules> std::string loop_in(const std::string& body) {
  graph<bits> g = read(body);
  context<bits> c;
  c.rewrites_per_graph = 100;
  const std::string report = refusal([&] { rewrite<Rules...>(g, c); });
  verify(g);
  return report.substr(report.find("cycle") == report.npos ? 0 : report.find("cycle"));
}

TEST_CASE("rules that undo each other are named, without those that only led there") {
  CHECK(loop_in<from_sub, to_sum, to_add>("%1 = sub(%a, %b); output %1") ==
        "cycle: to-sum -> to-add -> to-sum");
}

TEST_CASE("a rule whose result holds its own pattern is reported") {
  CHECK(loop_in<grow>("%1 = neg(%a); output %1") == "cycle: grow -> grow");
  CHECK(loop_in<wrap>("%1 = neg(%a); output %1") == "cycle: wrap -> wrap");
}

TEST_CASE("a huge limit does not wrap around") {
  graph<bits> g = read("%1 = add(%a, %b); output %1");
  context<bits> c;
  c.rewrites_per_graph = std::size_t{0} - c.rewrites_per_node * g.size();
  CHECK(rewrite<to_sum>(g, c));
}

struct summing : rewrite_pass<"summing", to_sum> {};
struct adding : rewrite_pass<"adding", to_add> {};

TEST_CASE("a fixpoint that does not settle names its passes and rules") {
  graph_module<bits> m(read("%1 = add(%a, %b); output %1"));
  CHECK(refusal([&] { run<fixpoint<summing, dce, adding>>(m); }) ==
        "a fixpoint does not settle after 100 rounds; each round goes "
        "to-sum (summing) -> to-add (adding) -> to-sum (summing)");
  context<bits> c;
  c.rewrites_per_graph = 100;
  CHECK(refusal([&] {
          run<fixpoint<summing, adding>>(m, c);
        }).ends_with("cycle: to-sum (summing) -> to-add (adding) -> to-sum"));
}

} // namespace loop_tests
