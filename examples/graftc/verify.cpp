// `--verify`: evaluates a model before and after its passes, and finds the step that changes it.
#include "graftc.hpp"

namespace graftc {
namespace {

using namespace graft::tensor;
using graft::value;
using graft::values;

/// An integer kernel may round one step away from the float ones around a quantize, and over many
/// layers such steps add up as a random walk does.
double default_steps(const tensor_graph& g) {
  const auto roundings =
      std::ranges::distance(matches(g, quantize(graft::many(graft::captures::xs))));
  return std::floor(2 * std::sqrt(static_cast<double>(roundings)));
}

/// The distance between neighbouring values of a quantised result, or nothing for another.
std::optional<double> step_of(const tensor_graph& g, value result) {
  while (g.op(result).has<data_movement>())
    result = g.operand(result, 0);
  if (g.is<quantize_op>(result))
    return 1;
  if (!g.is<dequantize_op>(result))
    return {};
  const value scale = g.operand(result, 1);
  const auto* stored = g.get_if<state_op>(scale);
  const std::optional<lazy_array> known = stored != nullptr ? stored->initial : folded(g, scale);
  if (!known || known->get().size() == 0)
    return {};
  const double step = std::ranges::max(known->get().to_vector<double>());
  return std::isnormal(step) ? std::optional(step) : std::nullopt;
}

array in_steps(const array& data, double step) {
  std::vector<std::int64_t> steps;
  for (const double number : data.to_vector<double>())
    steps.push_back(std::llround(number / step));
  return array::of(data.shape(), std::move(steps));
}

/// The original's results, to which any later form of the model can be held.
class reference {
public:
  reference(const tensor_module& original, std::vector<array> inputs,
            std::optional<double> tolerance)
      : inputs_(std::move(inputs)), tolerance_(tolerance),
        most_steps_(tolerance ? *tolerance : default_steps(original.function())) {
    for (const value result : original.function().outputs())
      steps_.push_back(step_of(original.function(), result));
    interpreter machine(original);
    outputs_ = machine.run(inputs_);
    state_ = machine.state();
  }

  /// What is wrong with `m`, if anything.
  std::optional<std::string> operator()(const tensor_module& m) const {
    try {
      return difference_in_run(m);
    } catch (const graft::error& cause) {
      return cause.what();
    }
  }

private:
  std::optional<std::string> difference_in_run(const tensor_module& m) const {
    interpreter machine(m);
    const std::vector<array> outputs = machine.run(inputs_);
    if (outputs.size() != outputs_.size())
      return message("there are ", outputs.size(), " outputs, not ", outputs_.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
      if (const auto found = difference_in_output(i, outputs[i]))
        return message("in output ", i, ", ", *found);
    for (const auto& [name, wanted] : state_) {
      if (!machine.state().contains(name))
        return message("the buffer ", name, " is no longer written");
      if (const auto found = difference_in(machine.state().at(name), wanted))
        return message("in the buffer ", name, ", ", *found);
    }
    return {};
  }

  std::optional<std::string> difference_in(const array& got, const array& wanted) const {
    return difference(got, wanted, is_floating(got.element()) ? tolerance_ : std::nullopt);
  }

  std::optional<std::string> difference_in_output(std::size_t i, const array& got) const {
    const std::optional<double> step = steps_[i];
    if (!step || got.element() != outputs_[i].element())
      return difference_in(got, outputs_[i]);
    const auto found = difference(in_steps(got, *step), in_steps(outputs_[i], *step), most_steps_);
    return found ? std::optional(*found + ", counted in steps") : found;
  }

  std::vector<array> inputs_;
  std::optional<double> tolerance_;
  /// By how many steps a quantised result may be off, and the step of each output.
  double most_steps_;
  std::vector<std::optional<double>> steps_;
  std::vector<array> outputs_;
  std::map<std::string, array> state_;
};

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
std::vector<array> samples_for(const arguments& given, const tensor_graph& g) {
  std::vector<array> samples = has_text_model(given) ? std::vector<array>() : sample_inputs(given);
  if (samples.empty())
    fail(given.model(), " holds no sample inputs, so --verify needs --input");
  const auto in_layout = [&](const array& data) {
    return given.has("--channels-last-io") && data.rank() == 4 ? data.permuted({0, 2, 3, 1}) : data;
  };
  for (array& sample : samples)
    sample = in_layout(sample);
  if (given.has("--state-as-io")) {
    const auto state = initial_state(read_unchanged(given).function());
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

void verify(const arguments& given, const tensor_module& source, const tensor_module& result,
            const transformation& transform) {
  const tensor_graph& g = source.function();
  const reference judge(source,
                        given.has("--input") || g.inputs().empty() ? read_inputs(given)
                                                                   : samples_for(given, g),
                        given.number("--tolerance"));
  const std::optional<std::string> symptom = judge(result);
  if (!symptom)
    return;
  const auto again = [&](tensor_module& m, context& c) { m = transform(std::move(m), c); };
  if (const auto fault = graft::bisect(source, again, std::cref(judge), context_for(given, source)))
    fail(*fault);
  fail("the passes change the results, but not each time: ", *symptom);
}

}
