#include "literals.hpp"

namespace graft::tensor::test {
namespace {

/// The one output, after fold-constants.
struct folding {
  tensor_module m;

  explicit folding(const std::function<expr(tensor_graph&)>& build) : m(tensor_graph{}) {
    m.function().output("y", build(m.function()));
    run<pipeline<assume<functional>, fold_constants>>(m);
  }

  std::string_view name() const { return m.function().op(m.function().outputs()[0]).name(); }
  const lazy_array& data() const {
    REQUIRE(name() == "constant");
    return *constant_of(m.function(), m.function().outputs()[0]);
  }
};

} // namespace

TEST_CASE("a view of a weight shares its memory") {
  const array weight = array::iota({100, 50});
  const folding result(
      [&](tensor_graph& g) { return make_constant(g, weight).transpose(0, 1).unsqueeze(0); });
  CHECK(result.data().get().data() == weight.data());
}

TEST_CASE("a large result is computed only when it is asked for") {
  int reads = 0;
  const auto read = [&] {
    ++reads;
    return array::iota({5000});
  };
  const folding result([&](tensor_graph& g) {
    return make_constant(g, lazy_array::deferred(dtype::int64, {5000}, read)) * 2 + 1;
  });
  CHECK(reads == 0);
  CHECK(result.data().get().at(0, 4999).item<std::int64_t>() == 9999);
}

TEST_CASE("recipes are equal only if they say the same") {
  const auto scaled = [](int factor) {
    return folding([&](tensor_graph& g) { return make_constant(g, array::iota({5000})) * factor; })
        .data();
  };
  CHECK(scaled(2) == scaled(2));
  CHECK_FALSE(scaled(2) == scaled(3));
  CHECK_FALSE(lazy_array(literal("float32[] 0")) == lazy_array(literal("float32[] -0")));
}

TEST_CASE("a long chain of folds makes no deep recipe") {
  const folding result([](tensor_graph& g) {
    expr x = make_iota(g, 1100);
    for (int i = 0; i < 100; ++i)
      x = x.apply(binary::maximum, x) + 1;
    return x;
  });
  CHECK(result.data().steps() <= detail::most_recipe_steps);
  CHECK(result.data().get().at(0, 7).item<std::int64_t>() == 107);
}

TEST_CASE("a broadcast does not grow into a constant, but what uses it may fold") {
  const auto ones = [](tensor_graph& g) { return make_full(g, {dtype::float32, {300, 300}}, 1); };
  CHECK(folding(ones).name() == "expand");
  CHECK(folding([](tensor_graph& g) {
          return make_iota(g, 300).unsqueeze(1) + make_iota(g, 300);
        }).name() == "add");
  const folding sum([&](tensor_graph& g) { return ones(g).reduce(reduction::sum, {0, 1}); });
  CHECK(mismatch(sum.data().get(), "float32[] 90000") == "");
}

TEST_CASE("a fold that would take very long is left to the run") {
  const folding sum([](tensor_graph& g) {
    return make_full(g, {dtype::float32, {1 << 20, 1 << 20}}, 1).reduce(reduction::sum, {0, 1});
  });
  CHECK(sum.name() == "reduce");
}

TEST_CASE("what is not known at compile time, or fails, is not folded") {
  const size_expr n = size_expr::symbol("n", {1, 9});
  CHECK(folding([&](tensor_graph& g) { return make_size(g, n); }).name() == "sym_size");
  CHECK(folding([&](tensor_graph& g) { return make_iota(g, 5000).slice(0, n, 2000); }).name() ==
        "slice");
  CHECK(folding([](tensor_graph& g) {
          return expr(g, g.add(state_op{"w", array::iota({2})}));
        }).name() == "state");
  CHECK(folding([](tensor_graph& g) { return make_iota(g, 2).take(0, make_size(g, 2)); }).name() ==
        "take");
}

TEST_CASE("quantised weights stay so, unless a backend insists") {
  const folding result([](tensor_graph& g) {
    return make_scalar(g, dtype::int8, 5)
        .apply(dequantize_op{dtype::float32, std::nullopt}, make_scalar(g, dtype::float32, 0.5),
               make_scalar(g, dtype::int32, 1));
  });
  const tensor_graph& g = result.m.function();
  CHECK(result.name() == "dequantize");
  CHECK(mismatch(folded(g, g.outputs()[0]).value().get(), "float32[] 2") == "");
}

}
