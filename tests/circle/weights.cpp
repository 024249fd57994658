// Quantised weights of any scheme are lowered to what each profile runs, and keep their size.
#include "lowering.hpp"

#include <graft/passes/quantize_activations.hpp>
#include <passes/random_weights.hpp>

namespace weight_tests {

using namespace circle_checks;

template <class Profile>
void check_packed(const random_graphs::quantized_module& source, const std::string& profile) {
  for (const bool is_dynamic : {false, true}) {
    INFO(profile, is_dynamic ? ", dynamic" : ", exact");
    tensor_module m = source.module;
    if (is_dynamic)
      run<pipeline<shared_pipeline, quantize_activations>>(m);
    m = lower(m, profile);
    INFO(text_of(m));
    const std::vector<array> inputs = sample_inputs(m.function(), 5);
    const array wanted = interpreter(source.module).run(inputs)[0];
    // A dynamic-range kernel has float16 scales.
    const double tolerance = std::max(default_tolerance(wanted.element()), is_dynamic ? 1e-3 : 0);
    CHECK(difference(interpreter(m).run(inputs)[0], wanted, tolerance).value_or("") == "");
    CHECK(text_of(parse_lowered(to_text(m))) == text_of(m));
    if (!Profile::table.interface.has(wanted.element()))
      continue;
    std::int64_t size = 0;
    circle::backend<Profile>::emit(
        m, [&](std::span<const std::byte> piece) { size += std::ssize(piece); });
    // onert pads rows to 32, and keeps two forms of a tied table.
    const std::int64_t copies = Profile::table.weights.ggml ? 3 : 1;
    CHECK(size <
          copies * source.code_bytes + 12 * std::max<std::int64_t>(source.blocks, 54) + 6000);
  }
}

TEST_CASE("quantised weights are right and small in each profile, whatever their scheme") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    INFO("seed ", seed);
    const random_graphs::quantized_module source = random_graphs::random_quantized_module(seed);
    CHECK_NOTHROW(check_packed<circle::onert>(source, "onert"));
    CHECK_NOTHROW(check_packed<circle::litert>(source, "litert"));
    CHECK_NOTHROW(check_packed<circle::full>(source, "full"));
  }
}

TEST_CASE("packed weights are refused where no kernel reads them") {
  tensor_module m = parse_lowered(R"(
    %w = circle.packed() {encoding=int4, block=[2], codes=int8[2] 1, scales=float32[1] 1, zero_points=int32[1] 0}
    %y = circle(%w) {code=NEG, options={}, grids=[], results=[float32[2]]}
    output %y
  )");
  CHECK_THROWS_WITH(circle::backend<circle::litert>::check(m),
                    doctest::Contains("cannot read packed"));
}

} // namespace weight_tests
