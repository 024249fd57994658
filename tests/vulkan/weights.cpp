// Quantised weights and state: what the device computes from them, and the room that they take.
#include "checks.hpp"

#include <passes/checks.hpp>
#include <passes/random_weights.hpp>

namespace stored_tests {

using namespace vulkan_checks;

std::int64_t stored_bytes(const tensor_module& m) {
  const file_bytes file = emitted(lowered(m));
  return std::ssize(gvk::decode(file).stored);
}

TEST_CASE("quantised weights of any scheme are unpacked on the device") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    auto [m, code_bytes, blocks] = random_graphs::random_quantized_module(seed);
    run<shared_pipeline>(m);
    INFO("seed ", seed, ":\n", to_text(m));
    const input_sets runs{pass_checks::sample_inputs(m.function(), 5)};
    CHECK_NOTHROW(check_on_device(m, runs, {seed % 2 == 0 ? vulkan::profile() : native()}));
    // A block that ends within a quad leaves 4-bit codes in bytes.
    const bool stays_in_bytes = to_text(lowered(m)).find("vulkan.dequantize") == std::string::npos;
    CHECK(stored_bytes(m) <
          (stays_in_bytes ? 2.4 : 1.25) * double(code_bytes) + double(8 * blocks) + 1500);
  }
}

constexpr const char* counting = R"(
  function forward {
    %x = input : float32[]
    %zeros = state() {name="zeros", initial=float32[300000] 0}
    %ones = state() {name="ones", initial=float32[4] 1}
    %more = add(%zeros, %x)
    %larger = mul(%ones, %x)
    set_state(%more) {name="zeros"}
    set_state(%larger) {name="ones"}
    %tail = slice(%more) {axis=0, start=299996, length=4, step=1}
    %y = add(%tail, %larger)
    output %y
  }
)";

void check_counting(vulkan::model& model, std::string_view method) {
  const auto next = [&] {
    return run_on_device(model, {array::scalar(dtype::float32, 3)}, method)[0].to_vector<float>();
  };
  CHECK(next() == std::vector<float>(4, 6));
  CHECK(next() == std::vector<float>(4, 15));
  model.reset_state();
  CHECK(next() == std::vector<float>(4, 6));
}

TEST_CASE("state that starts as zeros takes no room, and a method answers to its alias") {
  tensor_module m = parsed(counting);
  CHECK(stored_bytes(m) == 16);
  m.function().attributes[alias_attribute] = "count";
  const file_bytes file = emitted(lowered(m));
  vulkan::model model(test_device(), file);
  check_counting(model, "count");
}

TEST_CASE("the sample file of version 2 runs") {
  vulkan::model model(test_device(), "tests/vulkan/sample_2.gvk");
  CHECK(model.program().version == 2);
  check_counting(model, "count");
}

} // namespace stored_tests
