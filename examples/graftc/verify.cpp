// `--verify`: evaluates a model before and after its passes, and finds the step that changes it.
#include "graftc.hpp"

#include <graft/passes.hpp>
#include <graft/tensor/reference_results.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;

std::vector<array> samples_for(const arguments& options, const tensor_graph& g) {
  std::vector<array> samples = changed_samples(options, g);
  if (samples.empty())
    fail(options.model(), " holds no sample inputs, so --verify needs --input");
  try {
    bind_sizes(g, samples);
  } catch (const graft::error& cause) {
    fail("the archive's sample inputs do not suit, so --verify needs --input: ", cause.what());
  }
  return samples;
}

struct layer_counts {
  double dynamic = 0, bfloat16 = 0;
  bool has_bytes = false;
};

layer_counts count_layers(const tensor_graph& g) {
  layer_counts counts;
  for (const graft::node_id n : g.schedule()) {
    for (const graft::value v : g.results(n))
      counts.has_bytes |=
          g.type_of(v).element == graft::dtype::int8 || g.type_of(v).element == graft::dtype::uint8;
    if (g.is<linear_op>(n) || g.is<matmul_op>(n) || g.is<conv_op>(n)) {
      const auto* weights = g.get_if<dequantize_blocks_op>(g.operand(n, 1));
      counts.dynamic += weights != nullptr && weights->dynamic ? 1 : 0;
      counts.bfloat16 += g.type_of({n, 0}).element == graft::dtype::bfloat16 ? 1 : 0;
    }
  }
  return counts;
}

/// Layers whose dynamic quantisation is spelled out are known only once the passes have run.
double dynamic_layers_after_passes(tensor_module m, const arguments& options) {
  context c = context_for(options, m);
  c.verify = false;
  c.skip.clear();
  graft::run<shared_pipeline>(m, c);
  return count_layers(m.function()).dynamic;
}

/// The passes may round the scales of a dynamic-range layer to 16 bits. They leave out the rounding
/// of its input, which is the runtime's, and that of bfloat16. Over layers these add up as a random
/// walk does.
double allowance_for(const tensor_module& source, const arguments& options) {
  constexpr double scales = 1e-3, rounding = 2e-2, most = 0.25;
  const layer_counts given = count_layers(source.function());
  const double found = given.has_bytes ? dynamic_layers_after_passes(source, options) : 0;
  const double simulated = std::max(found - given.dynamic, 0.0);
  return std::min(most, std::sqrt(given.dynamic * scales * scales +
                                  (simulated + given.bfloat16) * rounding * rounding));
}

} // namespace

void verify(const arguments& options, const tensor_module& source, const tensor_module& result,
            const transformation& transform) {
  const tensor_graph& g = source.function();
  const bool has_inputs = options.has("--input") || g.inputs().empty();
  verify_on(has_inputs ? read_inputs(options, g) : samples_for(options, g), options, source, result,
            transform);
}

void verify_on(const std::vector<array>& inputs, const arguments& options,
               const tensor_module& source, const tensor_module& result,
               const transformation& transform) {
  const auto start = std::chrono::steady_clock::now();
  if (auto step = find_faulty_step(inputs, options, source, result, transform))
    throw wrong_results{
        std::move(*step), source, inputs,
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

std::optional<graft::faulty_step> find_faulty_step(const std::vector<array>& inputs,
                                                   const arguments& options,
                                                   const tensor_module& source,
                                                   const tensor_module& result,
                                                   const transformation& transform) {
  const reference_results judge(source, inputs, options.number("--tolerance"),
                                options.has("--tolerance") ? 0 : allowance_for(source, options));
  const std::optional<std::string> symptom = judge(result);
  if (!symptom)
    return {};
  const auto again = [&](tensor_module& m, context& c) { m = transform(std::move(m), c); };
  if (auto step = graft::bisect(source, again, std::cref(judge), context_for(options, source)))
    return step;
  fail("the passes change the results, but not each time: ", *symptom);
}

}
