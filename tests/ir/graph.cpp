#include <bit_vectors.hpp>

#include <boost/graph/topological_sort.hpp>

using namespace bit_vectors;

TEST_CASE("a graph infers types and counts uses") {
  graph<bits> g;
  const value a = g.input("a", 8);
  const value square = g.add(mul_op{}, a, a);
  const value quotient = g.add(divide_op{}, square, a);
  g.output("rest", {quotient.node, 1});
  CHECK(g.type_of(square) == 8);
  CHECK(g.use_count(a) == 3);
  CHECK(g.use_count(quotient) == 0);
  CHECK(g.use_count(quotient.node) == 1);
  CHECK(g.users(square) == std::vector<node_id>{quotient});
  CHECK(g.output_name(0) == "rest");
  CHECK(evaluate(g, {20}) == std::vector<word>{(400 % 256) % 20});
}

TEST_CASE("a node that does not type is refused with its origin, and leaves no trace") {
  graph<bits> g;
  const value a = g.input("a", 8);
  const value b = g.input("b", 4);
  g.set_origin({"layer1", "net.py:3"});
  CHECK(refusal([&] { g.add(add_op{}, a, b); }) ==
        "add at layer1 (net.py:3): the widths 8 and 4 differ");
  CHECK(refusal([&] { g.add(add_op{}, a, none); }).ends_with("operand 1 is absent"));
  CHECK(refusal([&] { g.add(add_op{}, values{a}); }).ends_with("it takes 2 operands, not 1"));
  CHECK(g.size() == 2);
  verify(g);
}

TEST_CASE("the order of a graph derives from its outputs, not from how it was built") {
  CHECK(show(read("%1 = neg(%b); %2 = neg(%a); %3 = sub(%2, %1); output %3")) ==
        "%0 = neg(%a); %1 = neg(%b); %2 = sub(%0, %1); output %2");
}

TEST_CASE("effects keep their order, and are never dead") {
  graph<bits> g = read("%1 = count(); write(%b); %2 = neg(%a); write(%a); %3 = count(); output %3");
  CHECK(g.compact());
  CHECK(show(g) == "%0 = count(); write(%b); write(%a); %1 = count(); output %1");
  std::vector<word> written;
  CHECK(evaluate(graph_module<bits>(g), "forward", {1, 2, 3}, written) == std::vector<word>{2});
  CHECK(written == std::vector<word>{2, 1});
}

TEST_CASE("Boost.Graph algorithms see the live nodes and edges") {
  graph<bits> g = read("%1 = neg(%a); %2 = add(%1, %b); output %2");
  const node_id negation = g.operand(g.outputs()[0], 0);
  CHECK(replace(g, negation, g.inputs()[2]));
  std::vector<std::size_t> order;
  boost::topological_sort(g.view(), std::back_inserter(order));
  CHECK(order == std::vector<std::size_t>{0, 1, 2, 4, 5});
  CHECK(in_degree(0, g.view()) == 0);
  CHECK(in_degree(2, g.view()) == 1);
}

TEST_CASE("a copy of a graph is independent") {
  const graph<bits> original = read("%1 = neg(%a); output %1");
  graph<bits> copy = original;
  replace(copy, copy.outputs()[0], copy.inputs()[1]);
  CHECK(show(copy) == "output %b");
  CHECK(show(original) == "%0 = neg(%a); output %0");
}

TEST_CASE("an edit that is not committed leaves nothing") {
  graph<bits> g = read("%1 = neg(%a); output %1");
  const value root = g.outputs()[0];
  CHECK(refusal([&] {
          edit<bits> change(g, root);
          change.commit(values{g.add(resize_op{4}, g.inputs()[0])});
        }) == "the replacement has type 4, not 8");
  CHECK(g.size() == 5);
  CHECK(show(g) == "%0 = neg(%a); output %0");
}

TEST_CASE("an absent node cannot be replaced") {
  graph<bits> g = read("output %a");
  CHECK(refusal([&] {
          replace(g, none, g.inputs()[0]);
        }).starts_with("the node to replace is absent"));
}

namespace {
struct impostor_op {
  static constexpr op_signature signature{.name = "neg", .operands = 1, .pure = true};
  int infer(int a) const { return a; }
};
} // namespace

TEST_CASE("two operator types cannot share a name") {
  graph<bits> g = read("%1 = neg(%a); output %1");
  CHECK(refusal([&] { g.add(impostor_op{}, g.inputs()[0]); }) ==
        "two different operator types are both named 'neg'");
}

TEST_CASE("an operator is not taken for another type of its name") {
  graph<bits> g = read("%1 = neg(%a); output %1");
  const value negation = g.outputs()[0];
  static constexpr rule drop{"drop", op<impostor_op>{}(x), x};
  const std::vector<std::function<void()>> uses{
      [&] { g.is<impostor_op>(negation); },
      [&] { g.get_if<impostor_op>(negation); },
      [&] { g.op(negation).get_if<impostor_op>(); },
      [&] { static_cast<void>(g.op(negation) == operation<bits>(impostor_op{})); },
      [&] { match_at(g, negation, op<impostor_op>{}[outer](x)); },
      [&] { rewrite<drop>(g); }};
  for (const auto& use : uses)
    CHECK(refusal(use).ends_with("two different operator types are both named 'neg'"));
}

TEST_CASE("evaluation names the input or the node that fails") {
  const graph<bits> g = read(R"(%q, %r = divide(%a, %b) at "head" "net.py:9"; output %q)");
  CHECK(refusal([&] { evaluate(g, {1, 0, 0}); }) == "divide at head (net.py:9): division by zero");
  CHECK(refusal([&] { evaluate(g, {1}); }) == "expected 3 inputs, but got 1");
}
