// Runs the before-and-after examples in tests/vulkan/passes.md.
#include "checks.hpp"

#include <passes/checks.hpp>
#include <passes/doubling.hpp>
#include <passes/examples.hpp>
#include <rule_tally.hpp>

namespace {

using namespace vulkan_checks;

const pass_table<domain>& vulkan_passes() {
  static const auto table = pass_table<domain>::of<vulkan::lowering>();
  return table;
}

/// With a limit so low that the examples' weights exceed it, and float16 asked for.
bool run_vulkan_pass(const std::string& name, tensor_module& m, observer<domain>& watching) {
  context<domain> c;
  c.observers = {&watching};
  c.verify = true;
  c.options.set(vulkan::weight_limit{256});
  c.options.set(vulkan::weight_precision::fp16);
  c.options.set(vulkan::activation_precision::fp16);
  m.properties.emplace(functional::name);
  return vulkan_passes().run(m, std::array{name}, c);
}

void check_vulkan_example(const pass_checks::example& e, observer<domain>& watching) {
  const tensor_module before = parsed(e.before);
  tensor_module after = before;
  run_vulkan_pass(e.pass, after, watching);
  CHECK(pass_checks::text_of(after) == pass_checks::text_of(parsed(e.after)));
  const std::vector<array> inputs = random_inputs(before.function(), 5);
  check_agreement(interpreter(after).run(inputs), interpreter(before).run(inputs));
  CHECK_FALSE(run_vulkan_pass(e.pass, after, watching));
}

/// parallel.cpp and features.cpp run such graphs on the device.
constexpr const char* large_operands = R"(
  %x = input : float32[20000]
  %0 = softmax(%x) {axis=0}
  %1 = log_softmax(%0) {axis=0}
  %2 = layer_norm(%1) {epsilon=1e-5}
  %3 = rms_norm(%2) {epsilon=1e-5}
  %4 = scan(%3) {kind=sum, axis=0}
  %y = argmax(%4) {axis=0}
  %row = input : float32[1,32]
  %weights = constant() {data=float32[64,32] 0.5}
  %z = linear(%row, %weights)
  output %y
  output %z)";

/// Each image takes 256 bytes or more, and each operator is cut in its own way.
constexpr const char* image_operators = R"(
  %x = input : float32[1,1,4,4]
  %w = input : float32[4,1,1,1]
  %u = input : float32[4,4,1,1]
  %mean = input : float32[4]
  %variance = constant() {data=float32[4] [1, 2, 3, 4]}
  %0 = conv(%x, %w) {stride=[1,1], pad_before=[0,0], pad_after=[0,0], dilation=[1,1], groups=1}
  %1 = batch_norm(%0, %mean, %variance) {epsilon=1e-5}
  %2 = pad(%1) {before=[0,0,1,0], after=[0,0,0,1], mode=constant, fill=0}
  %3 = max_pool(%2) {kernel=[2,2], stride=[1,1], pad_before=[0,0], pad_after=[0,0], dilation=[1,1]}
  %4 = softmax(%3) {axis=3}
  %5 = permute(%4) {axes=[0,1,3,2]}
  %6 = reshape(%5) {shape=[1,4,2,8]}
  %7 = conv_transpose(%6, %u) {stride=[1,1], pad_before=[0,0], pad_after=[0,0], dilation=[1,1], groups=1}
  %y = reduce(%7) {kind=sum, axes=[2,3], keep_dims=false}
  output %y)";

void check_slabs(observer<domain>& watching) {
  constexpr std::int64_t binding = 200;
  context<domain> c;
  c.observers = {&watching};
  c.options.set(vulkan::profile{.storage_bytes = binding});
  const tensor_module before = parsed(image_operators);
  tensor_module after = before;
  after.properties.emplace(functional::name);
  vulkan_passes().run(after, std::array{std::string("split-large-activations")}, c);
  const tensor_graph& g = after.function();
  for (const node_id n : g.schedule())
    for (const value v : g.results(n))
      CHECK(4 * g.type_of(v).count().fixed() <= binding);
  const std::vector<array> inputs = random_inputs(before.function(), 5);
  check_agreement(interpreter(after).run(inputs), interpreter(before).run(inputs));
}

} // namespace

TEST_CASE("each Vulkan pass turns its examples into what they say, and every rule passes") {
  rule_tally tally;
  const auto examples = pass_checks::examples_in("tests/vulkan/passes.md");
  for (const pass_checks::example& e : examples) {
    INFO(e.place);
    CHECK_NOTHROW(check_vulkan_example(e, tally));
  }

  check_slabs(tally);

  // kernels.cpp runs these on the device.
  context<domain> full, small;
  full.observers = small.observers = {&tally};
  full.options.set(vulkan::profile{.winograd_channels = 4, .streams_weights = true});
  small.options.set(vulkan::weight_limit{256});
  small.options.set(vulkan::weight_precision::fp16);
  for (const auto& file : project::files_under("tests/vulkan/kernels", ".graft"))
    for (const auto& each : pass_checks::cases_in(file))
      for (const context<domain>& c : {full, small})
        lowered(parsed(each.second), c);
  lowered(parsed(large_operands), full);
  lowered(pass_checks::doubling(), full);
  // Its pass runs this rule without observers.
  rewrite<vulkan::rules::drop_materialize>(lowered(pass_checks::doubling()).function(), full);
  tally.check_all_fired(vulkan_passes().passes(), pass_checks::all_passes().passes());
  tally.check_all_passed("vulkan");

  for (const pass_description& pass : vulkan_passes().passes()) {
    INFO(std::string(pass.name));
    const auto shows_it = [&](const auto& e) { return e.pass == pass.name && e.before != e.after; };
    const bool is_generic =
        pass.name == "fold-constants" || pass.name == "cse" || pass.name == "dce";
    // Their constants are too long for an example; winograd.cpp and features.cpp show them.
    const bool is_too_long = pass.name == "use-winograd" || pass.name == "stream-weights";
    CHECK((is_generic || is_too_long || std::ranges::any_of(examples, shows_it)));
  }
}
