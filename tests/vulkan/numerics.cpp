// The scalar functions, at the values where drivers and obvious formulas go wrong.
#include "checks.hpp"

namespace {

using namespace vulkan_checks;

constexpr double infinite = std::numeric_limits<double>::infinity();

const std::vector<double> reals{0,   -0.0,  1e-20, -1e-5,    0.1,      -0.29,     0.31,
                                0.5, -0.75, 1,     -1,       1.5,      -2,        2.5,
                                3,   -4.7,  7,     20,       -45,      88,        -95,
                                200, -1e4,  65519, 123456.7, infinite, -infinite, std::nan("")};

const std::vector<std::int64_t> wholes{1,
                                       -1,
                                       2,
                                       -3,
                                       7,
                                       -128,
                                       255,
                                       -32768,
                                       40000,
                                       INT32_MAX,
                                       INT32_MIN,
                                       5000000001,
                                       -(1LL << 55) - 3,
                                       INT64_MAX,
                                       INT64_MIN,
                                       0};

array awkward(dtype element) {
  return is_floating(element) ? array::of({std::ssize(reals)}, reals).to(element)
                              : array::of({std::ssize(wholes)}, wholes).to(element);
}

/// Each element is judged against its own size, so that a large one hides nothing.
void check_each_element(const array& got, const array& wanted, double tolerance) {
  if (!is_floating(wanted.element()))
    return check_agreement({got}, {wanted});
  const auto a = got.to_vector<double>();
  const auto b = wanted.to_vector<double>();
  std::string wrong;
  for (std::size_t i = 0; i < a.size(); ++i)
    if (a[i] != b[i] && !(std::isnan(a[i]) && std::isnan(b[i])) &&
        !(std::isfinite(b[i]) &&
          std::abs(a[i] - b[i]) <= tolerance * std::max(std::abs(b[i]), 0.1)))
      wrong += message(" [", i, "] ", a[i], " not ", b[i]);
  CHECK(wrong == "");
}

void check_formulas(tensor_graph g, const std::vector<array>& inputs) {
  const tensor_module m(std::move(g));
  vulkan::model model(test_device(), emitted(lowered(m)));
  const std::vector<array> got = run_on_device(model, inputs);
  const std::vector<array> wanted = interpreter(m).run(inputs);
  for (std::size_t i = 0; i < got.size(); ++i) {
    INFO(m.function().output_name(i));
    const dtype element = wanted[i].element();
    check_each_element(got[i], wanted[i],
                       element == dtype::float32   ? 2e-5
                       : element == dtype::float64 ? 1e-11
                                                   : 0);
  }
  check_portable(model.program());
  CHECK(take_complaints() == "");
}

template <class Function> std::vector<Function> defined_on(dtype element, Function last) {
  std::vector<Function> all;
  for (int i = 0; i <= static_cast<int>(last); ++i)
    if (admits(tensor::detail::function_of(Function(i)).kinds, element))
      all.push_back(Function(i));
  return all;
}

} // namespace

TEST_CASE("every function is right at awkward values") {
  for (const dtype element : {dtype::float32, dtype::float64, dtype::int64, dtype::int32,
                              dtype::int8, dtype::uint32, dtype::boolean}) {
    INFO(std::string(to_string(element)));
    tensor_graph g;
    const expr row(g, g.input("x", type_of(awkward(element))));
    const expr a = row.unsqueeze(1);
    const expr b = is_integer(element) ? row.apply(comparison::equal, 0).choose(5, row) : row;
    for (const unary function : defined_on(element, unary::logical_not))
      g.output(message(function), a.apply(function));
    for (const binary function : defined_on(element, binary::bit_xor))
      g.output(message(function), a.apply(function, b));
    for (const comparison function : defined_on(element, comparison::less_equal))
      g.output(message(function), a.apply(function, b));
    if (element != dtype::boolean)
      g.output("relu", a.clamp(0, infinite));
    check_formulas(std::move(g), {awkward(element)});
  }
}

TEST_CASE("casts round, truncate and wrap as the evaluator does") {
  for (const dtype from : {dtype::float32, dtype::float16, dtype::bfloat16, dtype::int64,
                           dtype::int16, dtype::uint8, dtype::boolean}) {
    INFO(std::string(to_string(from)));
    tensor_graph g;
    const expr x(g, g.input("x", type_of(awkward(from))));
    // A float that no integer holds has no defined cast.
    const expr held = is_floating(from) ? (x.apply(unary::abs) < 100).choose(x, 0) : x;
    for (std::size_t i = 0; i < dtype_count; ++i)
      g.output(message(dtype(i)), (is_integer(dtype(i)) ? held : x).apply(cast_op{dtype(i)}));
    check_formulas(std::move(g), {awkward(from)});
  }
}

TEST_CASE("a driver's algebra drops no operation") {
  tensor_graph g;
  const expr x(g, g.input("x", type_of(awkward(dtype::float32))));
  for (const double zero : {0.0, -0.0}) {
    g.output("sign of the sum", 1 / (x + zero));
    g.output("sign of the product", 1 / (x * zero));
  }
  g.output("rounded", (x + 1e7) - 1e7);
  g.output("difference", x - x);
  check_formulas(std::move(g), {awkward(dtype::float32)});
}

TEST_CASE("the sine of a huge angle is exact") {
  const array angles = array::of<float>({6}, {3.14159274F, -1e6F, 7.3e9F, 1e20F, -4.1e30F, 3e38F});
  tensor_graph g;
  const expr x(g, g.input("x", type_of(angles)));
  g.output("sin", x.apply(unary::sin));
  g.output("cos", x.apply(unary::cos));
  check_formulas(std::move(g), {angles});
}

TEST_CASE("lines with NaN and infinities give what the evaluator gives") {
  const double nan = std::nan("");
  const array lines =
      array::of<double>({4, 4}, {-infinite, -infinite, -infinite, -infinite, -infinite, 3, 500, 500,
                                 1, nan, 2, nan, -infinite, 0, -1, 2})
          .to(dtype::float32);
  tensor_graph g;
  const expr x(g, g.input("x", type_of(lines)));
  for (const bool flag : {false, true}) {
    g.output("softmax", x.apply(softmax_op{1, flag}));
    g.output("argmax", x.apply(argmax_op{1, flag}));
    g.output("order", x.apply(top_k_op{1, 4, flag}).result(1));
    g.output("extreme", x.reduce(flag ? reduction::max : reduction::min, {1}));
  }
  const expr image = x.reshape({1, 1, 4, 4});
  g.output("pool", image.apply(max_pool_op{{1, 2}, {1, 2}, {0, 0}, {0, 0}, {1, 1}}));
  g.output("pool indices",
           image.apply(max_pool_indices_op{{1, 2}, {1, 2}, {0, 0}, {0, 0}, {1, 1}}));
  g.output("running sum", x.apply(scan_op{reduction::sum, 1}));
  const expr rows = make_constant(g, array::iota({4, 4}).to(dtype::float32) * 0.1);
  g.output("attention", rows.apply(attention_op{1, false}, rows, rows, x));
  check_formulas(std::move(g), {lines});
}

TEST_CASE("rounding errors do not add up in long sums") {
  constexpr std::int64_t terms = 200 * 200;
  tensor_graph g;
  const expr x(g, g.input("x", {dtype::float32, {3, terms}}));
  const expr ones = make_constant(g, array::full(dtype::float32, {2, terms}, 1));
  const avg_pool_op whole{{200, 200}, {1, 1}, {0, 0}, {0, 0}};
  g.output("rows", x.apply(linear_op{}, ones) / terms);
  g.output("row", x.slice(0, 0, 1).apply(linear_op{}, ones) / terms);
  g.output("pool", x.reshape({1, 3, 200, 200}).apply(whole));
  g.output("mean", x.reduce(reduction::mean, {0, 1}));
  const tensor_module m(std::move(g));
  for (const vulkan::profile& target : {vulkan::profile{}, native()}) {
    vulkan::model model(test_device(), emitted(lowered(m, with_profile(target)), target));
    for (const array& got : run_on_device(model, {array::full(dtype::float32, {3, terms}, 0.7)}))
      check_each_element(got, array::full(dtype::float32, got.shape(), 0.7), 5e-6);
  }
}
