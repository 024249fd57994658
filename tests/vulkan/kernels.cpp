// Runs the graphs in tests/vulkan/kernels/ on the device. `// case: NAME` starts a module.
#include "checks.hpp"

#include <passes/examples.hpp>
#include <passes/random_layers.hpp>

namespace {

using namespace vulkan_checks;

void check_cases_in(const std::filesystem::path& file) {
  for (const auto& [name, text] : pass_checks::cases_in(file)) {
    const auto check_case = [](const tensor_module& m) {
      check_on_device(m, random_runs(m), {{}, native(), native_of_a_gpu()});
    };
    INFO(file.string(), ": ", name);
    CHECK_NOTHROW(check_case(parsed(text)));
  }
}

/// Formulas chained at random, which tries the index arithmetic and the fusion of every pair.
tensor_module random_chain(std::uint64_t seed) {
  using namespace random_graphs;
  constexpr std::int64_t most_elements = 600;
  random_source r(seed);
  dimensions shape = r.shape(2 + r.below(3));
  shape[1] *= r.pick({1, 2, 4});
  expr x = r.input(shape);
  for (int steps = 0; steps < 7 && x.type().count().range().high <= most_elements; ++steps) {
    x = r.pick({reshaped, permuted, expanded, sliced, updated, concatenated, padded, with_tensor,
                with_number, activated, normalised, masked, multiplied, linear_layer, convolved,
                convolved})(r, x);
    if (r.one_in(8))
      r.g.output("", x);
  }
  r.g.output("", x);
  r.g.compact();
  return tensor_module(std::move(r.g));
}

} // namespace

TEST_CASE("each kernel agrees with the evaluator") {
  for (const auto& file : project::files_under("tests/vulkan/kernels", ".graft"))
    SUBCASE(file.stem().string().c_str()) { check_cases_in(file); }
}

TEST_CASE("random chains of operators agree with the evaluator") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const tensor_module m = random_chain(seed);
    INFO("seed ", seed, ":\n", to_text(m));
    CHECK_NOTHROW(
        check_on_device(m, random_runs(m), {seed % 2 == 0 ? vulkan::profile() : native()}));
  }
}
