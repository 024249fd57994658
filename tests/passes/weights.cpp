// The passes neither read large weights nor make them larger.
#include "checks.hpp"

namespace {

using namespace pass_checks;

/// A weight that counts how often it is read.
expr counted_weight(tensor_graph& g, const int_list& shape, int& reads) {
  const auto read = [shape, &reads] {
    ++reads;
    return array::full(dtype::float32, shape, 0.25);
  };
  return make_constant(g, lazy_array::deferred(dtype::float32, shape, read, &reads));
}

std::vector<lazy_array> constants_in(const tensor_graph& g) {
  std::vector<lazy_array> found;
  for (const node_id n : g.schedule())
    if (const auto* constant = g.get_if<constant_op>(n))
      found.push_back(constant->data);
  return found;
}

} // namespace

TEST_CASE("transposing, scaling and pooling a weight do not read it") {
  int reads = 0;
  tensor_graph g;
  for (const char* name : {"a", "b"}) {
    const expr x(g, g.input(name, {dtype::float32, {1, 64}}));
    g.output(name, x.matmul(counted_weight(g, {64, 128}, reads)) * 3);
  }
  tensor_module m(std::move(g));
  run<shared_pipeline>(m);
  CHECK(reads == 0);

  const std::vector<lazy_array> weights = constants_in(m.function());
  REQUIRE(weights.size() == 1);
  CHECK(same_contents(weights[0].get(), array::full(dtype::float32, {128, 64}, 0.75)));
}

TEST_CASE("large weights are pooled if all their elements agree, not just the first") {
  tensor_graph g;
  for (const float last : {1.0F, 1.0F, 2.0F}) {
    std::vector<float> elements(5000, 1);
    elements.back() = last;
    g.output("", make_constant(g, array::of({5000}, elements)));
  }
  tensor_module m(std::move(g));
  run<shared_pipeline>(m);
  CHECK(constants_in(m.function()).size() == 2);
}

TEST_CASE("rewritten nodes keep their origin") {
  tensor_module m = parse_module(R"(
    %x = input : float32[1,1,2]
    %w = constant() {data=float32[1,1,1] [3]}
    %one = constant() {data=float32[1] [1]}
    %y = conv(%x, %w) {stride=[1], pad_before=[0], pad_after=[0], dilation=[1], groups=1} at "conv"
    %z = batch_norm(%y, %one, %one) {epsilon=3} at "norm"
    output %z
  )");
  run<shared_pipeline>(m);
  const tensor_graph& g = m.function();
  CHECK(g.is<conv_op>(g.outputs()[0]));
  CHECK(g.origin_of(g.outputs()[0]).module_path == "conv");
}
