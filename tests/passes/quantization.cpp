// The passes that recognise quantised layers, and those that make them.
#include "checks.hpp"
#include "random_weights.hpp"

#include <graft/passes/drop_unread_counters.hpp>
#include <graft/passes/integer_io.hpp>
#include <graft/passes/quantize_activations.hpp>
#include <graft/passes/quantize_weights.hpp>

namespace quantization_tests {

using namespace pass_checks;
using doctest::Contains;

tensor_module simplified(tensor_module m) {
  run_named("shared_pipeline", m);
  return m;
}

bool mentions(const tensor_module& m, std::string_view text) {
  return text_of(m).find(text) != std::string::npos;
}

template <class Pass> tensor_module after(tensor_module m, context<domain> c = {}) {
  c.verify = true;
  run<pipeline<assume<functional>, Pass>>(m, c);
  return m;
}

tensor_module quantized(const tensor_module& m, weight_options options) {
  context<domain> c;
  c.options.set(std::move(options));
  return after<quantize_weights>(m, c);
}

/// Roughly normal.
array noise(const int_list& shape, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const tensor_type type{dtype::float32, to_dimensions(shape)};
  array sum = domain::sample(type, random);
  for (int i = 0; i < 3; ++i)
    sum = sum + domain::sample(type, random);
  return sum * 0.25;
}

/// The root mean square of the error, over that of the result.
double error_of(const tensor_module& m, const tensor_module& exact, const array& x) {
  const auto got = interpreter(m).run({x}).front().to_vector<double>();
  const auto wanted = interpreter(exact).run({x}).front().to_vector<double>();
  double missed = 0, whole = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    missed += (got[i] - wanted[i]) * (got[i] - wanted[i]);
    whole += wanted[i] * wanted[i];
  }
  return std::sqrt(missed / whole);
}

tensor_module one_layer(const array& weights) {
  tensor_graph g;
  const expr x(g,
               g.input("x", {dtype::float32, {size_expr::symbol("n", {1, 512}), weights.size(1)}}));
  g.set_origin({"blocks.1.mlp", ""});
  g.output("y", x.apply(linear_op{}, make_constant(g, weights)));
  return tensor_module(std::move(g));
}

TEST_CASE("integer weights are recognised whole, in any scheme") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const tensor_module m = simplified(random_graphs::random_quantized_module(seed).module);
    INFO("seed ", seed, "\n", text_of(m));
    CHECK(mentions(m, "dequantize"));
    CHECK_FALSE(mentions(m, "= sub("));
    CHECK_FALSE(mentions(m, "= mul("));
  }
}

TEST_CASE("the simulation of a dynamic-range layer gives way to a mark on its weights") {
  for (const tensor_module& exported : random_graphs::simulated_layers()) {
    const tensor_module m = simplified(exported);
    INFO(text_of(m));
    CHECK(mentions(m, "dynamic=true"));
    CHECK_FALSE(mentions(m, "round"));
    CHECK_FALSE(mentions(m, "= dequantize("));
    const std::vector<array> inputs = sample_inputs(m.function(), 5);
    CHECK(difference(interpreter(m).run(inputs)[0], interpreter(exported).run(inputs)[0], 1e-2)
              .value_or("") == "");
  }
}

TEST_CASE("a simulation that clips, is coarse or sums otherwise stays") {
  for (const random_graphs::simulation& how : std::vector<random_graphs::simulation>{
           {.steps = 15},
           {.steps = 1000},
           {.share_of_range = 0.5},
           {.is_symmetric = true, .steps = 510},
           {.is_symmetric = true, .share_of_range = 0.5},
           {.sums_integers = true, .sums_factor = 2},
           {.is_symmetric = true, .sums_integers = true, .adds_128 = true, .sums_factor = 2}})
    CHECK_FALSE(
        mentions(checked_run("shared_pipeline", random_graphs::simulated_layer(how)), "dynamic"));
}

TEST_CASE("each format has the error of its bits, also where the last block is short") {
  const array x = noise({16, 72}, 1);
  const tensor_module m = one_layer(noise({40, 72}, 2));
  for (const auto& [format, least, most] : {std::tuple{weight_format::fp16, 1e-4, 3e-4},
                                            {weight_format::int8, 4e-3, 7e-3},
                                            {weight_format::int4, 6e-2, 8.2e-2}}) {
    const tensor_module small = simplified(quantized(m, {.format = format}));
    CHECK(mentions(small, "dequantize_blocks"));
    CHECK(error_of(small, m, x) > least);
    CHECK(error_of(small, m, x) < most);
  }
}

TEST_CASE("GPTQ lowers the error on other inputs of the kind that it has seen") {
  const array mixture = noise({12, 160}, 3);
  const auto inputs = [&](std::uint64_t seed) {
    return matmul_op{false, false}.evaluate(noise({100, 12}, seed), mixture) +
           noise({100, 160}, seed + 9) * 0.2;
  };
  const tensor_module m = one_layer(noise({24, 160}, 4));
  weight_options options{.format = weight_format::int4};
  const double nearest = error_of(quantized(m, options), m, inputs(0));
  for (const std::uint64_t seed : {1, 2, 3, 4})
    options.calibration.push_back({message("run ", seed), "forward", {inputs(seed)}});
  CHECK(error_of(quantized(m, options), m, inputs(0)) < 0.5 * nearest);

  options.calibration[2].inputs[0] = inputs(3) * HUGE_VAL;
  CHECK_THROWS_WITH(quantized(m, options), Contains("run 3: the input of a layer is not finite"));
  options.calibration = {{"zeros", "forward", {inputs(1) * 0}}};
  CHECK(error_of(quantized(m, options), m, inputs(0)) == doctest::Approx(nearest).epsilon(0.01));
}

TEST_CASE("a layer stays in float if it is named, or if the format cannot hold it") {
  const array weights = noise({40, 64}, 5);
  for (const char* name : {"blocks.1.mlp", "mlp", "blocks.1", "blocks.1.mlp.weight"})
    CHECK_FALSE(mentions(quantized(one_layer(weights), {.exempt = {name}}), "dequantize"));
  CHECK_THROWS_WITH(quantized(one_layer(weights), {.exempt = {"block"}}),
                    Contains("no layer is called 'block'"));
  CHECK_FALSE(mentions(quantized(one_layer(weights * HUGE_VAL), {}), "dequantize"));
  CHECK_FALSE(
      mentions(quantized(one_layer(weights * 1e6), {.format = weight_format::fp16}), "dequantize"));
  const tensor_module zeros = quantized(one_layer(weights * 0), {.format = weight_format::int4});
  CHECK(interpreter(zeros).run({noise({1, 64}, 6)})[0].to_vector<float>() ==
        std::vector<float>(40));
}

TEST_CASE("a table has 8 bits in every method, if one looks it up") {
  tensor_module m = one_layer(noise({40, 64}, 7));
  tensor_graph& g = m.functions["embed"];
  g.output("rows",
           make_constant(g, noise({40, 64}, 7)).take(0, g.input("ids", {dtype::int64, {2}})));
  std::vector<weight_report> reports;
  const auto note = [&](const weight_report& report) { reports.push_back(report); };
  m = quantized(m, {.format = weight_format::int4, .on_weight = note});
  REQUIRE(reports.size() == 1);
  CHECK(reports[0].format == weight_format::int8);
  CHECK_FALSE(mentions(m, "data=float32[40,64]"));
}

TEST_CASE("quantize-activations marks weight-only layers, and leaves integer layers") {
  const std::string weights = R"(
    %w = constant() {data=int8[2,4] 3}
    %s = constant() {data=float32[] 0.5}
    %z = constant() {data=int32[] 0}
    %real = dequantize(%w, %s, %z) {to=float32}
  )";
  const std::string layer = "%y = linear(%x, %real)\noutput %y\n";
  CHECK(mentions(
      after<quantize_activations>(parse_module("%x = input : float32[4]" + weights + layer)),
      "dynamic"));
  const std::string integers = "%x = dequantize(%q, %s, %z) {to=float32}\n";
  CHECK_FALSE(mentions(after<quantize_activations>(
                           parse_module("%q = input : int8[4]" + weights + integers + layer)),
                       "dynamic"));
}

TEST_CASE("integer-io changes the ports that have one grid") {
  const tensor_module m = parse_module(R"(
    %a = input : float32[2,2]
    %b = input : float32[4]
    %s = constant() {data=float32[] 0.5}
    %z = constant() {data=int32[] 3}
    %flat = reshape(%a) {shape=[4]}
    %q = quantize(%flat, %s, %z) {to=uint8, low=0, high=255}
    %r = dequantize(%q, %s, %z) {to=float32}
    %p = quantize(%b, %s, %z) {to=uint8, low=0, high=255}
    %sum = add(%r, %b)
    output same = %r
    output sum = %sum
    output p = %p
  )");
  const std::vector<integer_io::port> ports{{"a", dtype::uint8, 0.5F, 3},
                                            {"same", dtype::uint8, 0.5F, 3}};
  CHECK(integer_io::ports_of(m.function()) == ports);
  const array codes = array::of<std::uint8_t>({2, 2}, {0, 3, 4, 255});
  const auto results =
      interpreter(after<integer_io>(m)).run({codes, array::full(dtype::float32, {4}, 1)});
  CHECK(same_contents(results[0], codes.reshaped({4})));
  CHECK(results[1].to_vector<float>() == std::vector<float>{-0.5, 1, 1.5, 127});
}

TEST_CASE("a counter is dropped unless a result depends on it, even through another") {
  const tensor_module m = parse_module(R"(
    %x = input : int64[]
    %steps = state() {name="steps", initial=int64[] 0}
    %more = add(%steps, %x)
    set_state(%more) {name="steps"}
    %early = state() {name="early", initial=int64[] 0}
    %late = state() {name="late", initial=int64[] 0}
    set_state(%x) {name="early"}
    set_state(%early) {name="late"}
    %real = cast(%x) {to=float32}
    set_state(%real) {name="probe"}
    output %late
  )");
  const tensor_module fewer = after<drop_unread_counters>(m);
  CHECK_FALSE(mentions(fewer, "steps"));
  CHECK(mentions(fewer, "probe"));
  check_same_results(m, fewer);
  CHECK(mentions(fewer, "set_state(%x) {name=\"early\"}"));
  context<domain> c;
  c.options.set(freeze::options{{"steps"}});
  CHECK(text_of(after<drop_unread_counters>(m, c)) == text_of(m));
}

} // namespace quantization_tests
