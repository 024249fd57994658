// What emitted programs look like: facts that agreement with the evaluator cannot show.
#include "network.hpp"

#include <future>
#include <project/files.hpp>

namespace {

using namespace vulkan_checks;

bool mentions(const std::string& source, std::string_view text) {
  return source.find(text) != std::string::npos;
}

} // namespace

TEST_CASE("residual blocks are one dispatch a convolution, and share shaders and memory") {
  network net;
  expr x = net.conv3x3(net.input({1, 8, 8, 8}));
  for (int block = 0; block < 4; ++block)
    x = (net.conv3x3(net.conv3x3(x).clamp(0, 6)) + x).apply(unary::tanh);
  const tensor_module m = net.giving(x.reduce(reduction::mean, {2, 3}));

  const vulkan::detail::draft_program draft = drafted(m);
  CHECK(families_of(draft) ==
        "gather_channels conv conv conv conv conv conv conv conv conv reduce");
  CHECK(draft.sources.size() == 5);
  CHECK(mentions(draft.sources[2], "minimum(6.0, "));
  CHECK(draft.contents[1].shape() == int_list{1, 2, 9, 2, 4, 4});

  vulkan::model model(test_device(), emitted(lowered(m)));
  run_on_device(model, random_inputs(m.function(), 1));
  CHECK(model.statistics().activation_bytes == 3 * 512 * sizeof(float));
}

TEST_CASE("a transformer layer is seven dispatches, and its views are none") {
  network net;
  const expr x = net.input({1, 6, 16});
  const auto heads = [&] { return net.dense(x, 16).reshape({1, 6, 2, 8}).transpose(1, 2); };
  const expr q = heads(), k = heads(), v = heads();
  const expr mixed = q.apply(attention_op{0.3, false}, k, v).transpose(1, 2).reshape({1, 6, 16});
  const expr normed = (net.dense(mixed, 16) + x).apply(layer_norm_op{1e-5});
  const expr wide = net.dense(normed, 32).apply(unary::gelu);
  const tensor_module m = net.giving((net.dense(wide, 16) + normed).apply(rms_norm_op{1e-5}));
  CHECK(families_of(drafted(m)) == "linear attention linear norm linear linear norm");
  check_on_device(m, {random_inputs(m.function(), 1)});
}

TEST_CASE("a quantised convolution sums integers, from one byte a weight, in one dispatch") {
  network net;
  const expr x = net.input({1, 8, 4, 4}, dtype::int8);
  const expr scale = make_scalar(net.g, dtype::float32, 0.5);
  const expr zero = make_scalar(net.g, dtype::int32, 2);
  const auto real = [&](const expr& q) {
    return q.apply(dequantize_op{dtype::float32, {}}, scale, zero);
  };
  const expr filter = real(net.weight({8, 8, 1, 1}, dtype::int8));
  const expr y =
      real(x).apply(conv_op{{1, 1}, {0, 0}, {0, 0}, {1, 1}, 1}, filter).clamp(0, HUGE_VAL);
  const tensor_module m =
      net.giving(real(y.apply(quantize_op{dtype::int8, -128, 127, {}}, scale, zero)));

  const vulkan::detail::draft_program draft = drafted(m);
  CHECK(families_of(draft) == "conv");
  CHECK(mentions(draft.sources[0], "#define SCALAR int\n"));
  REQUIRE(draft.program.stored.size() == 1);
  CHECK(draft.program.stored[0].bytes == 64);
  check_on_device(m, {random_inputs(m.function(), 1)});
}

TEST_CASE("methods share their packs, and computed weights are packed on the device") {
  network net;
  const expr x = net.input({2, 40});
  tensor_module m = net.giving(net.dense(x, 40));
  m.functions["again"] = m.function();
  const vulkan::detail::draft_program shared = drafted(m);
  CHECK(shared.program.methods.size() == 2);
  CHECK(shared.program.stored.size() == 1);
  CHECK(shared.sources.size() == 1);

  network computed;
  const expr square = computed.input({4, 4});
  CHECK(families_of(drafted(computed.giving(square.matmul(square)))) == "pointwise linear");
}

TEST_CASE("float16 weights take half the room, and those that it cannot hold stay float32") {
  context<domain> c;
  c.options.set(vulkan::weight_precision::fp16);
  network net;
  const expr x = net.input({9, 40});
  const array steps = array::iota({40, 40}).to(dtype::float32) * 0.25;
  const expr exact = make_constant(net.g, steps);
  const tensor_module m = net.giving(x.apply(linear_op{}, exact));
  CHECK(drafted(m, c).program.stored.at(0).bytes == 40 * 40 * 2);
  check_on_device(m, {random_inputs(m.function(), 1)}, {{}, native()}, c);

  for (const double factor : {1000.0, 0x1p-30}) {
    network other;
    const expr weights = make_constant(other.g, steps * factor);
    const tensor_module scaled = other.giving(other.input({9, 40}).apply(linear_op{}, weights));
    CHECK(drafted(scaled, c).program.stored.at(0).bytes == 40 * 40 * 4);
    check_on_device(scaled, {random_inputs(m.function(), 1)}, {{}}, c);
  }
}

TEST_CASE("weights beyond a binding are cut, and indices are still checked") {
  context<domain> c;
  c.options.set(vulkan::weight_limit{256});
  network net;
  const expr ids = net.input({5}, dtype::int64);
  const expr table = net.weight({19, 7});
  const tensor_module m = net.giving(table.take(0, ids).apply(linear_op{}, table));
  for (const gvk::stored_tensor& stored : drafted(m, c).program.stored)
    CHECK(stored.bytes <= 256);
  check_on_device(m, {{array::of<std::int64_t>({5}, {18, 0, 7, 8, 16})}}, {{}}, c);

  vulkan::model model(test_device(), emitted(lowered(m, c)));
  CHECK_THROWS_WITH(run_on_device(model, {array::of<std::int64_t>({5}, {1, 2, 19, 3, 4})}),
                    doctest::Contains("an index is out of range (got 19)"));
}

TEST_CASE("a real 128 MiB limit is kept, and a tensor beyond it is refused by name") {
  network net;
  const expr x = net.input({1, 1024});
  const lazy_array unread =
      lazy_array::deferred(dtype::float32, {50000, 1024}, []() -> array { fail("it was read"); });
  const vulkan::detail::draft_program draft =
      drafted(net.giving(x.apply(linear_op{}, make_constant(net.g, unread))));
  CHECK(draft.program.stored.size() == 2);
  check_portable(draft.program);

  net.g.set_origin({"head"});
  CHECK_THROWS_WITH(drafted(net.giving(x.expand({40000, 1024}))),
                    doctest::Contains("expand at head: a tensor of 163840000 bytes"));
}

TEST_CASE("a broadcast of more elements than an int counts is refused, early or late") {
  const auto sum_of_products = [](const size_expr& length) {
    network net;
    const expr x = net.input({length});
    return net.giving((x * x.unsqueeze(1)).reduce(reduction::sum, {1}));
  };
  CHECK_THROWS_WITH(drafted(sum_of_products(50000)), doctest::Contains("too many"));
  vulkan::model model(test_device(), emitted(lowered(sum_of_products(size_expr::symbol("n")))));
  CHECK_THROWS_WITH(run_on_device(model, {array::full(dtype::float32, {50000}, 1)}),
                    doctest::Contains("2147483647"));
}

TEST_CASE("a long chain of large operands is fused as far as four storage buffers allow") {
  network net;
  expr sum = net.input({size_expr::symbol("n")});
  for (int i = 0; i < 6; ++i)
    sum = sum + net.input(sum.shape());
  const tensor_module m = net.giving(sum);
  CHECK(families_of(drafted(m)) == "pointwise pointwise pointwise");
  check_on_device(m, random_runs(m));
}

TEST_CASE("a profile with tiles of its own works, and an unsound one is refused") {
  network net;
  const tensor_module m = net.giving(net.dense(net.input({7, 9}), 14));
  check_on_device(m, random_runs(m), {{.name = "mine", .texel_bytes = 0, .tiles = {{3, 12}}}});
  CHECK_THROWS_WITH(emitted(lowered(m), {.tiles = {{3, 6}}}),
                    doctest::Contains("columns in fours"));
  CHECK_THROWS_WITH(emitted(lowered(m), {.texel_bytes = 0, .storage_bindings = 2}),
                    doctest::Contains("needs 3 storage"));
  CHECK_THROWS_WITH(emitted(lowered(m), {.storage_bytes = 1LL << 31}),
                    doctest::Contains("storage buffers of 1 to"));

  context<domain> c;
  c.options.set(vulkan::weight_limit{-1000});
  CHECK(families_of(drafted(m, c)) == "linear");
}

TEST_CASE("every native tile is right, and so is a subgroup that shares its weights") {
  network net;
  const expr image = net.input({2, 3, 9, 7});
  const expr wide =
      image.apply(conv_op{{1, 1}, {1, 1}, {1, 1}, {1, 1}, 1}, net.weight({32, 3, 3, 3}));
  const tensor_module m = net.giving(net.dense(net.conv3x3(wide).move_axis(1, 3), 21));
  std::vector<vulkan::profile> profiles{{.name = "subgroups", .subgroup = 4}};
  for (const vulkan::tile& only : native().tiles) {
    profiles.push_back(native());
    profiles.back().name = message(only.rows, 'x', only.columns, 'x', only.depth);
    profiles.back().tiles = {only};
  }
  const std::string glsl = vulkan::backend<>{profiles[0]}.draft(lowered(m)).sources[1];
  const std::string macro =
      project::between(glsl.substr(glsl.find("#define SUBGROUP ")), "#define SUBGROUP ", "\n");
  CHECK(mentions(glsl, message("#define ", macro, " 4\n")));
  check_on_device(m, {random_inputs(m.function(), 1)}, profiles);
}

TEST_CASE("what has no kernel, or has not been lowered, is refused by name") {
  network net;
  const tensor_module m = net.giving(net.input({2}).apply(dropout_op{0.5, false}));
  CHECK_THROWS_WITH(vulkan::backend<>().check(m), doctest::Contains("not optimized_for_vulkan"));
  CHECK_THROWS_WITH(drafted(m), doctest::Contains("no Vulkan kernel for:\n  dropout"));
}

TEST_CASE("two compilations at once give the bytes of one alone") {
  network net;
  const tensor_module m =
      net.giving(net.conv3x3(net.input({1, 8, 8, 8})).apply(softmax_op{1, false}));
  const auto compile = [&] { return emitted(lowered(m)); };
  std::future<file_bytes> other = std::async(std::launch::async, compile);
  const file_bytes mine = compile();
  CHECK(other.get() == mine);
  CHECK(compile() == mine);
}

TEST_CASE("compiling warns of a limit that the exported range may pass") {
  const auto warnings_up_to = [](std::int64_t height) {
    network net;
    const expr x = net.input({1, 32, size_expr::symbol("h", {8, height}), 1920});
    std::string said;
    vulkan::backend<> backend;
    backend.on_warning = [&](const std::string& sentence) { said += sentence; };
    backend.emit(lowered(net.giving(-x)), [](std::span<const std::byte>) {});
    return said;
  };
  CHECK(warnings_up_to(540) == "");
  CHECK(warnings_up_to(1080).find("limit of 128 MiB") != std::string::npos);
}
