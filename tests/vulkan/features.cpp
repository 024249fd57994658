// What `native` makes of a device's features: float16, dot products and shuffles.
#include "network.hpp"

namespace feature_tests {

using namespace vulkan_checks;

bool needs(const file_bytes& file, std::string_view feature) {
  return std::ranges::count(gvk::decode(file).contents.features, feature) != 0;
}

context<domain> in_halves(const vulkan::profile& target) {
  context<domain> c = with_profile(target);
  c.options.set(vulkan::activation_precision::fp16);
  c.options.set(vulkan::weight_precision::fp16);
  return c;
}

TEST_CASE("float16 activations take half the room, and stay within float16's error") {
  network net;
  expr x = net.conv3x3(net.input({1, 12, 9, 9})).apply(unary::tanh);
  x = net.conv3x3(net.conv3x3(x).clamp(0, 6) * 0.1) + x;
  const expr tokens = x.reshape({1, 12, 81}).transpose(1, 2).apply(layer_norm_op{1e-5});
  const expr heads = net.dense(tokens, 14) * 0.2;
  const tensor_module m =
      net.giving(net.dense(heads.apply(attention_op{0.3, true}, heads, heads), 5));
  const std::vector<array> inputs = random_inputs(m.function(), 1);
  const array wanted = interpreter(m).run(inputs)[0];

  vulkan::profile without_texels = native_of_a_gpu();
  without_texels.texel_bytes = 0;
  for (const vulkan::profile& target : {native(), native_of_a_gpu(), without_texels}) {
    const file_bytes file = emitted(lowered(m, in_halves(target)), target);
    CHECK(needs(file, gvk::float16_feature));
    vulkan::model halved(test_device(), file), full(test_device(), emitted(lowered(m), target));
    const array got = run_on_device(halved, inputs)[0];
    run_on_device(full, inputs);
    CHECK(difference(got, wanted, 5e-3).value_or("") == "");
    CHECK(difference(got, wanted, 1e-5).has_value());
    CHECK(halved.statistics().activation_bytes < full.statistics().activation_bytes * 3 / 4);
  }
  const auto draft =
      vulkan::backend<>{native_of_a_gpu()}.draft(lowered(m, in_halves(native_of_a_gpu())));
  CHECK(std::ranges::any_of(draft.sources, [](const std::string& glsl) {
    return glsl.find("f16vec2 recent") != std::string::npos;
  }));
  CHECK_THROWS_WITH(emitted(lowered(m, in_halves({}))),
                    doctest::Contains("need the native profile"));
  CHECK(take_complaints() == "");
}

TEST_CASE("what follows no weights keeps float32 among float16 activations") {
  network net;
  const expr angles = net.input({70}) * 3000;
  const tensor_module m = net.giving(angles.apply(unary::sin) + angles.flip(0).apply(unary::cos));
  CHECK_FALSE(needs(emitted(lowered(m, in_halves(native())), native()), gvk::float16_feature));
}

TEST_CASE("8-bit layers multiply four bytes at once, whatever the input's zero point") {
  for (const auto& [element, zero] :
       {std::pair(dtype::int8, -128), {dtype::int8, 5}, {dtype::uint8, 0}, {dtype::uint8, 201}}) {
    network net;
    const expr scale = make_scalar(net.g, dtype::float32, 0.5);
    const auto real = [&](const expr& q, int zero_point) {
      return q.apply(dequantize_op{dtype::float32, {}}, scale,
                     make_scalar(net.g, dtype::int32, zero_point));
    };
    const expr x = real(net.input({1, 37, 5, 4}, element), zero);
    const array codes = (array::iota({10, 37, 3, 3}) * 37.0).to(dtype::int8);
    const tensor_module m = net.giving(
        x.apply(conv_op{{1, 1}, {1, 1}, {1, 1}, {1, 1}, 1}, real(make_constant(net.g, codes), 0)));
    CHECK(needs(emitted(lowered(m), native_of_a_gpu()), gvk::dot_product_feature));
    CHECK_FALSE(needs(emitted(lowered(m)), gvk::dot_product_feature));
    vulkan::profile adreno = native_of_a_gpu();
    adreno.dot_product_inputs = dtype::uint8;
    check_on_device(m, {random_inputs(m.function(), 1)}, {native_of_a_gpu(), adreno});
  }
}

TEST_CASE("a reduction merges by shuffles, and a device with smaller subgroups refuses it") {
  network net;
  const tensor_module m = net.giving(net.input({3, 1000}).apply(softmax_op{1, false}));
  const gvk::program program = gvk::decode(emitted(lowered(m), native_of_a_gpu())).contents;
  REQUIRE(program.features.size() == 1);
  vulkan::device_info info = test_device().info();
  CHECK_NOTHROW(vulkan::detail::check_features(program, info));
  info.least_subgroup_size = 2;
  CHECK_THROWS_WITH(vulkan::detail::check_features(program, info),
                    doctest::Contains("subgroupShuffleAcross"));
}

TEST_CASE("a GPU with subgroups of 8 refuses what was tuned for a CPU") {
  vulkan::device_info mali = test_device().info();
  mali.subgroup_size = 8;
  mali.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  gvk::program program;
  program.features = {std::string(gvk::shuffle_feature)};
  CHECK_THROWS_WITH(vulkan::detail::check_features(program, mali),
                    doctest::Contains("compile it for this device"));
}

/// Two linear layers on one table, of 1 and of 9 rows, and a lookup in it.
tensor_module tied_layers(network& net, const expr& table) {
  net.g.output("rows", table.take(0, net.input({3}, dtype::int64) + 20));
  net.g.output("many", net.input({9, table.size(1)}).apply(linear_op{}, table));
  return net.giving(
      net.input({1, table.size(1)}).apply(linear_op{}, table, net.weight({table.size(0)})));
}

void check_streamed(const tensor_module& m, const context<domain>& c) {
  const auto draft = vulkan::backend<>{native()}.draft(lowered(m, c));
  CHECK((families_of(draft).find("stream_product") != std::string::npos) ==
        native().streams_weights);
  check_on_device(m, {random_inputs(m.function(), 1)}, {native(), {}}, c);
}

TEST_CASE("a CPU reads weights of every format as one stream") {
  const context<domain> c = with_profile(native());
  network plain;
  const tensor_module floats = tied_layers(plain, plain.weight({1027, 64}));
  check_streamed(floats, c);
  CHECK(gvk::decode(emitted(lowered(floats, c), native())).stored.size() < 1100 * 65 * 4);

  struct format {
    dtype element;
    std::int64_t levels, block, zero_points;
    double step;
  };
  for (const auto& [element, levels, block, zero_points, step] :
       {format{dtype::int8, 16, 32, 1, 0x1p-6},
        {dtype::uint8, 16, 64, 5, 0.01},
        {dtype::int8, 256, 32, 3, 0x1p-9},
        {dtype::int8, 256, 96, 1, 0.001},
        {dtype::uint8, 256, 96, 1, 0.001},
        {dtype::float16, 16, 96, 1, 1}}) {
    network net;
    const auto numbers = [](const int_list& shape, std::int64_t count) {
      const array counting = array::iota(shape);
      return compute(binary::remainder, counting * counting * 7.0 + counting,
                     array::scalar(dtype::int64, 1009 * count));
    };
    const auto below = [&](const int_list& shape, std::int64_t count) {
      return compute(binary::floor_divide, numbers(shape, count),
                     array::scalar(dtype::int64, 1009));
    };
    const int_list counts{128, (96 + block - 1) / block};
    const array codes = below({128, 96}, levels) + double(element == dtype::int8 ? -levels / 2 : 0);
    const array scales = (below(counts, step == 1 ? 1 : 7).to(dtype::float32) + 1.0) * step;
    const expr table = make_weights(
        net.g,
        tensor::detail::quantized_weights{
            codes.to(element), scales, below(counts, zero_points).to(dtype::int32), {1, block}});
    INFO(element, ", ", levels, " levels in blocks of ", block);
    check_streamed(tied_layers(net, table), c);
  }
}

} // namespace feature_tests
