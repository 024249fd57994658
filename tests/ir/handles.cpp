// A handle names what it always named, or is refused.
#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace handle_tests {

bool is_foreign(const std::function<void()>& use) {
  return refusal(use).find("is not of this graph") != std::string::npos;
}

/// A stamp has 16 bits, so one pair of graphs in 65,535 cannot be told apart.
void check_refused_by_another_graph(const std::function<void(graph<bits>&, value)>& use) {
  const auto attempt = [&] {
    graph<bits> g = read("%1 = neg(%a); output %1");
    const graph<bits> other = read("%1 = shift(%b) {by=1}; output %1");
    return is_foreign([&] { use(g, other.outputs()[0]); });
  };
  CHECK((attempt() || attempt()));
}

TEST_CASE("the handle of a draft lasts beyond its commit") {
  graph<bits> g = read("%p = shift(%a) {by=1}; %q = shift(%b) {by=1}; output %p; output %q");
  const value a = g.inputs()[0];
  const value p = g.outputs()[0];
  edit<bits> change(g, p);
  const value made = g.add(neg_op{}, a);
  REQUIRE(change.commit(values{made}));
  CHECK(g.outputs()[0] == made);
  g.output("later", g.add(mul_op{}, a, a));
  replace(g, g.outputs()[1], made);
  CHECK(show(g) == "%0 = neg(%a); %1 = mul(%a, %a); output %0; output %0; output later = %1");
  CHECK(refusal([&] { g.add(neg_op{}, p); }).find("has been replaced") != std::string::npos);
  CHECK(refusal([&] { replace(g, p, a); }).starts_with("the node to replace has been replaced"));
  CHECK(refusal([&] { change.commit(values{a}); }).starts_with("the edit has been committed"));
}

TEST_CASE("the handle of a discarded draft does not pass to the next node") {
  graph<bits> g = read("%1 = neg(%a); output %1");
  const value a = g.inputs()[0];
  value draft;
  {
    edit<bits> change(g, g.outputs()[0]);
    draft = g.add(neg_op{}, a);
    REQUIRE(!change.commit(values{draft}));
  }
  CHECK(is_foreign([&] { g.op(draft); }));
  REQUIRE(g.add(mul_op{}, a, a) == draft);
  CHECK(is_foreign([&] { g.op(draft); }));
  CHECK(is_foreign([&] { replace(g, g.outputs()[0], draft); }));
}

TEST_CASE("after a compaction, a handle is refused unless its node kept its number") {
  graph<bits> g = read("");
  const value a = g.inputs()[0];
  const value dead = g.add(neg_op{}, a);
  const value moved = g.add(mul_op{}, a, a);
  g.output("", g.add(add_op{}, moved, a));
  g.compact();
  CHECK(is_foreign([&] { g.add(neg_op{}, dead); }));
  CHECK(is_foreign([&] { g.type_of(moved); }));
  CHECK(g.use_count(a) == 3);
}

TEST_CASE("a value of another graph is refused") {
  check_refused_by_another_graph([](graph<bits>& g, value v) { g.add(neg_op{}, v); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { g.output("", v); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { g.operands(v); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { g.get_if<neg_op>(v); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { replace(g, v, g.inputs()[0]); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { replace(g, g.outputs()[0], v); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { match_at(g, v, neg(x)); });
  check_refused_by_another_graph([](graph<bits>& g, value v) { conversion<bits>{g}[v]; });
  check_refused_by_another_graph([](graph<bits>& g, value) {
    convert(g, [&](conversion<bits>& c, node_id n) {
      if (const auto m = match_at(g, value{n, 0}, neg(x)))
        c.map(n, c.to.add(neg_op{}, (*m)[x]));
      else
        c.copy(n);
    });
  });
}

TEST_CASE("a copy takes the handles of its original, and no edit that is under way") {
  graph<bits> g = read("write(%a); write(%b); output %c");
  const value a = g.inputs()[0];
  const edit<bits> change(g, node_id{3});
  g.add(write_op{}, g.add(neg_op{}, a));
  graph<bits> copy = g;
  copy.add(write_op{}, a);
  copy.compact();
  CHECK(show(copy) == "write(%a); write(%b); write(%a); output %c");
}

TEST_CASE("a value is still its two numbers") {
  graph<bits> g = read("%q, %r = divide(%a, %b); output %r");
  const auto [node, index] = g.outputs()[0];
  CHECK(value{node, index} == g.outputs()[0]);
  value assigned = read("").inputs()[0];
  assigned.node = node;
  CHECK(g.is<divide_op>(assigned));
}

TEST_CASE("reading what is absent is refused") {
  graph<bits> g = read("%1 = neg(%a); output %1");
  const std::vector<std::function<void()>> reads{
      [&] { g.op(none); },         [&] { g.operands(none); },    [&] { g.operand(none, 0); },
      [&] { g.results(none); },    [&] { g.users(none); },       [&] { g.use_count(none); },
      [&] { g.is_pure(none); },    [&] { g.origin_of(none); },   [&] { g.where(none); },
      [&] { g.is_retired(none); }, [&] { g.add_like(none, {}); }};
  for (const auto& attempt : reads)
    CHECK(refusal(attempt) == "the node is absent");
  CHECK(!g.is<neg_op>(none));
  CHECK(is_foreign([&] { g.op(node_id{99}); }));
  CHECK(refusal([&] { g.operand(g.outputs()[0], 1); }).ends_with("has no operand 1: it has 1"));
  CHECK(refusal([&] { g.type_of({node_id{0}, 1}); }).ends_with("result 1 of a node that has 1"));
  CHECK(refusal([&] { g.input_name(3); }) == "the graph has no input 3: it has 3");
}

} // namespace handle_tests
