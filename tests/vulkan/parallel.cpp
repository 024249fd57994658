// Kernels that fill a GPU: how much parallel work they make, and that splitting it changes no
// result.
#include "network.hpp"

namespace parallel_tests {

using namespace vulkan_checks;

std::int64_t workgroups_of(const gvk::dispatch& dispatch, const size_bindings& sizes = {}) {
  return value_of(product(dispatch.groups), sizes);
}

std::int64_t most_workgroups(const tensor_module& m) {
  std::int64_t most = 0;
  const vulkan::detail::draft_program draft = drafted(m);
  for (const gvk::dispatch& dispatch : draft.program.methods[0].dispatches)
    most = std::max(most, workgroups_of(dispatch));
  return most;
}

void check_everywhere(const tensor_module& m, const input_sets& runs) {
  check_on_device(m, runs, {{}, native(), native_of_a_gpu()});
}

TEST_CASE("each convolution of resnet18 has at least 64 workgroups") {
  struct layer {
    std::int64_t side, inputs, outputs, kernel, stride;
  };
  std::vector<layer> layers{{224, 3, 64, 7, 2}, {56, 64, 64, 3, 1}};
  for (const std::int64_t n : {1, 2, 4})
    layers.insert(layers.end(), {{56 / n, 64 * n, 128 * n, 3, 2},
                                 {56 / n, 64 * n, 128 * n, 1, 2},
                                 {28 / n, 128 * n, 128 * n, 3, 1}});
  for (const auto& [side, inputs, outputs, kernel, stride] : layers) {
    network net;
    const int_list pad(2, kernel / 2);
    const expr x = net.input({1, inputs, side, side});
    const expr filter = make_constant(
        net.g, array::scalar(dtype::float32, 1).expanded({outputs, inputs, kernel, kernel}));
    const auto draft =
        drafted(net.giving(x.apply(conv_op{{stride, stride}, pad, pad, {1, 1}, 1}, filter)));
    INFO(inputs, " to ", outputs, " by ", kernel);
    CHECK(workgroups_of(draft.program.methods[0].dispatches.back()) >= 64);
  }
}

tensor_module decoding(std::int64_t heads, std::int64_t key_heads, const size_expr& keys,
                       std::int64_t width, dtype mask = dtype::boolean) {
  network net;
  const expr q = net.input({1, heads, 1, width});
  const expr k = net.input({1, key_heads, keys, width});
  const expr v = net.input(k.shape());
  return net.giving(q.apply(attention_op{0.125, false}, k, v, net.input({1, 1, 1, keys}, mask)));
}

TEST_CASE("one token's attention to 2,048 keys has at least 64 workgroups") {
  for (const size_expr& keys : {size_expr(2048), size_expr::symbol("n", {1, 4096})})
    for (const auto& [heads, key_heads, width] : {std::array{9, 3, 64}, {2, 2, 64}, {32, 8, 128}}) {
      const tensor_module m = decoding(heads, key_heads, keys, width);
      const auto draft = vulkan::backend<>{{.texel_bytes = 1 << 27}}.draft(lowered(m));
      CHECK(families_of(draft) == "attention join_attention");
      CHECK(workgroups_of(draft.program.methods[0].dispatches[0], {{"n", 2048}}) >= 64);
    }
}

TEST_CASE("a method for any number of tokens has the kernels for a single one too") {
  network net;
  const expr x = net.input({size_expr::symbol("n", {0, 2047}), 96});
  const expr q = net.dense(x, 128).reshape({x.size(0), 2, 64}).transpose(0, 1);
  const expr cache = net.input({2, 2048, 64});
  const tensor_module m = net.giving((q * 0.1).apply(attention_op{0.125, false}, cache, cache));
  const auto draft = drafted(m);
  std::string decoding;
  for (const gvk::dispatch& dispatch : draft.program.methods[0].dispatches)
    if (const std::int64_t workgroups = workgroups_of(dispatch, {{"n", 1}}); workgroups > 0) {
      const std::string& name = draft.program.shaders[dispatch.shader].name;
      decoding += name.substr(0, name.rfind('_') + 1);
      CHECK((workgroups >= 64 || !name.starts_with("attention")));
    }
  CHECK(decoding == "vector_product_pointwise_attention_join_attention_");
  const input_sets runs{random_inputs(m.function(), 1), random_inputs(m.function(), 3),
                        random_inputs(m.function(), 0)};
  check_on_device(m, runs, {{}, native()}, with_profile(native()));
}

TEST_CASE("attention is right however its keys are shared out") {
  const tensor_module m = decoding(6, 2, size_expr::symbol("n", {1, 700}), 40);
  check_everywhere(m, {random_inputs(m.function(), 1), random_inputs(m.function(), 333)});
  for (const std::int64_t width : {3, 128, 256}) {
    network net;
    const expr q = net.input({2, 6, 5, width});
    const expr k = net.input({2, 2, 150, width});
    const tensor_module causal =
        net.giving(q.apply(attention_op{0.05, width == 3}, k, net.input(k.shape())));
    check_everywhere(causal, {random_inputs(causal.function(), 1)});
  }
}

TEST_CASE("attention does not read the blocks of a cache that its mask hides") {
  const array position = array::iota({1, 1, 1, 512});
  const array is_filled = compute(comparison::less, position, array::scalar(dtype::int64, 70));
  const array lowest = (is_filled.to(dtype::float32) + -1.0) * std::numeric_limits<float>::max();
  for (const array& mask : {is_filled, lowest})
    for (const vulkan::profile& target : {vulkan::profile(), native(), native_of_a_gpu()}) {
      const tensor_module m = decoding(4, 2, 512, 64, mask.element());
      std::vector<array> inputs = random_inputs(m.function(), 1);
      inputs[3] = mask;
      const std::vector<array> wanted = interpreter(m).run(inputs);
      for (const std::size_t cache : {1, 2}) {
        inputs[cache] = inputs[cache].copy();
        inputs[cache].sliced(2, 128, 384).assign(array::full(dtype::float32, {1, 2, 384, 64}, NAN));
      }
      vulkan::model model(test_device(), emitted(lowered(m), target));
      check_agreement(run_on_device(model, inputs), wanted);
    }

  // A row of nothing but the lowest number is a mean, and one of nothing but false is zero.
  for (const array& mask : {lowest.sliced(3, 100, 200), is_filled.sliced(3, 100, 200)}) {
    const tensor_module m = decoding(2, 2, 200, 8, mask.element());
    std::vector<array> inputs = random_inputs(m.function(), 1);
    inputs[3] = mask;
    check_everywhere(m, {inputs});
  }
}

TEST_CASE("one long line has many workgroups") {
  using line_function = expr (*)(const expr&);
  const std::array<line_function, 9> functions{
      [](const expr& x) { return (x * x).reduce(reduction::mean, {0, 1}); },
      [](const expr& x) { return x.cast(dtype::int64).reduce(reduction::min, {1}, true); },
      [](const expr& x) { return x.clamp(-1, 1).apply(argmax_op{1, true}); },
      [](const expr& x) { return x.apply(softmax_op{1, true}); },
      [](const expr& x) { return x.cast(dtype::float16).apply(log_softmax_op{1}); },
      [](const expr& x) { return (x + 50).apply(layer_norm_op{1e-5}); },
      [](const expr& x) { return x.apply(rms_norm_op{1e-5}); },
      [](const expr& x) { return x.apply(scan_op{reduction::sum, 1}); },
      [](const expr& x) { return (x * 9).cast(dtype::int32).apply(scan_op{reduction::max, 1}); }};
  for (const line_function function : functions) {
    network fixed, dynamic;
    const tensor_module m = fixed.giving(function(fixed.input({1, 49153})));
    INFO(to_text(m));
    CHECK(lowered(m).function().schedule().size() >
          lowered(m, with_profile(native())).function().schedule().size());
    CHECK(most_workgroups(m) >= 64);
    check_on_device(m, {random_inputs(m.function(), 1)}, {{}});
    const tensor_module any =
        dynamic.giving(function(dynamic.input({2, size_expr::symbol("n", {1, 1 << 20})})));
    check_on_device(any, {random_inputs(any.function(), 2), random_inputs(any.function(), 9001)},
                    {{}});
  }
}

TEST_CASE("top-k keeps only k of each run, and equal elements keep their order") {
  network net;
  const expr best = net.input({1, 49152}).apply(top_k_op{1, 50, false});
  net.g.output("positions", best.result(1));
  const tensor_module m = net.giving(best);
  const auto draft = drafted(m);
  CHECK(draft.program.methods[0].dispatches.size() == 6);
  CHECK(workgroups_of(draft.program.methods[0].dispatches[4]) == 10);
  check_on_device(m, {random_inputs(m.function(), 1)});

  const size_expr n = size_expr::symbol("n", {1, 700});
  for (const size_expr& k : {n, ceil_div(n, 7)}) {
    network ties;
    const expr sorted = (ties.input({n, 2}) * 4).cast(dtype::int32).apply(top_k_op{0, k, k == n});
    ties.g.output("positions", sorted.result(1));
    const tensor_module any = ties.giving(sorted);
    check_on_device(any, {random_inputs(any.function(), 1), random_inputs(any.function(), 577)},
                    {{}});
  }
}

TEST_CASE("a transposed convolution visits only the taps that meet its input") {
  std::mt19937 random(1);
  const auto upto = [&](std::int64_t most) { return std::int64_t(1 + random() % most); };
  for (int round = 0; round < 9; ++round) {
    network net;
    const std::int64_t groups = std::array{1, 2, 6}[round % 3];
    const conv_transpose_op op{
        {upto(4), 1 + upto(3)}, {upto(2) - 1, 1}, {0, upto(2) - 1}, {upto(3), upto(2)}, groups};
    const expr x = net.input({2, 6, 3, size_expr::symbol("w", {3, 9})});
    const tensor_module m =
        net.giving(x.apply(op, net.weight({6, groups == 6 ? 1 : 5, upto(5), upto(4)})));
    INFO(to_text(m));
    check_on_device(m, {random_inputs(m.function(), 4)});
  }

  network net;
  const expr x = net.input({1, 16, 32, 32});
  const conv_transpose_op doubling{{2, 2}, {1, 1}, {1, 1}, {1, 1}, 1};
  const auto draft = drafted(net.giving(x.apply(doubling, net.weight({16, 8, 4, 4}))));
  CHECK(draft.program.methods[0].dispatches.back().work == 32 * 32 * 16 * 8 * 4 * 4);
}

} // namespace parallel_tests
