// `--verify`: evaluates a model before and after its passes, and finds the step that changes it.
#include "graftc.hpp"

#include <graft/tensor/reference_results.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;
using graft::values;

/// What each weight and buffer holds before the first run.
std::map<std::string, lazy_array> initial_state(const tensor_graph& g) {
  std::map<std::string, lazy_array> found;
  for (const graft::node_id n : g.schedule())
    if (const auto* held = g.get_if<state_op>(n))
      found.emplace(held->name, held->initial);
  return found;
}

/// The archive's samples, then what `--state-as-io` made an input, in the layout that was asked
/// for.
std::vector<array> samples_for(const arguments& options, const tensor_graph& g) {
  std::vector<array> samples =
      has_text_model(options) ? std::vector<array>() : sample_inputs(options);
  if (samples.empty())
    fail(options.model(), " holds no sample inputs, so --verify needs --input");
  const auto in_layout = [&](const array& data) {
    return options.has("--channels-last-io") && data.rank() == 4 ? data.permuted({0, 2, 3, 1})
                                                                 : data;
  };
  for (array& sample : samples)
    sample = in_layout(sample);
  if (options.has("--state-as-io")) {
    const auto state = initial_state(read_unchanged(options).function());
    for (const values inputs = g.inputs(); samples.size() < inputs.size();) {
      // A buffer that is only written may hold anything.
      const auto known = state.find(g.input_name(samples.size()));
      const tensor_type& type = g.type_of(inputs[samples.size()]);
      samples.push_back(known != state.end()
                            ? in_layout(known->second.get())
                            : array::full(type.element, fixed_shape(type.shape, {}), 0));
    }
  }
  try {
    bind_sizes(g, samples);
  } catch (const graft::error& cause) {
    fail("the archive's sample inputs do not suit, so --verify needs --input: ", cause.what());
  }
  return samples;
}

} // namespace

void verify(const arguments& options, const tensor_module& source, const tensor_module& result,
            const transformation& transform) {
  const tensor_graph& g = source.function();
  const bool has_inputs = options.has("--input") || g.inputs().empty();
  const reference_results judge(source, has_inputs ? read_inputs(options) : samples_for(options, g),
                                options.number("--tolerance"));
  const std::optional<std::string> symptom = judge(result);
  if (!symptom)
    return;
  const auto again = [&](tensor_module& m, context& c) { m = transform(std::move(m), c); };
  if (const auto fault =
          graft::bisect(source, again, std::cref(judge), context_for(options, source)))
    fail(*fault);
  fail("the passes change the results, but not each time: ", *symptom);
}

}
