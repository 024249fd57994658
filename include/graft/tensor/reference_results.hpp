// Whether a transformed module still computes what the original did.
#pragma once
#include <graft/tensor/compare.hpp>
#include <graft/tensor/fold.hpp>
#include <graft/tensor/interpreter.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// An integer kernel may round one step away from the float ones around a quantize, and over many
/// layers such steps add up as a random walk does.
inline double default_step_tolerance(const tensor_graph& g) {
  const auto roundings =
      std::ranges::count_if(g.schedule(), [&](node_id n) { return g.is<quantize_op>(n); });
  return std::floor(2 * std::sqrt(static_cast<double>(roundings)));
}

/// The distance between neighboring values of a quantized result, or nothing for another.
inline std::optional<double> quantization_step(const tensor_graph& g, value result) {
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

inline array count_steps(const array& data, double step) {
  std::vector<std::int64_t> steps;
  for (const double number : data.to_vector<double>())
    steps.push_back(std::llround(number / step));
  return array::of(data.shape(), std::move(steps));
}

} // namespace detail

/// The outputs and written buffers of one run of a module's `forward`, with which any later form of
/// the module can be compared. It is a judge for `bisect`.
class reference_results {
public:
  /// Runs `original`, and throws an `error` if that fails, as for inputs that do not suit it.
  /// `tolerance` is that of `difference` for floats, and counts steps for quantized outputs, which
  /// by default may be off by 2√n where the module quantizes n times. Other integers must be equal.
  /// Without a `tolerance`, floats get at least `allowance`. A later form may take and return
  /// float32 for bfloat16.
  reference_results(const tensor_module& original, std::vector<array> inputs,
                    std::optional<double> tolerance = std::nullopt, double allowance = 0)
      : inputs_(std::move(inputs)), tolerance_(tolerance), allowance_(allowance),
        step_tolerance_(tolerance.value_or(detail::default_step_tolerance(original.function()))) {
    for (const value result : original.function().outputs())
      steps_.push_back(detail::quantization_step(original.function(), result));
    interpreter machine(original);
    outputs_ = machine.run(inputs_);
    state_ = machine.state();
  }

  /// Runs `m` on the same inputs, and describes its first difference or why it cannot run. Nothing
  /// if it agrees. It throws no `error`.
  std::optional<std::string> operator()(const tensor_module& m) const {
    try {
      return compare_run(m);
    } catch (const error& cause) {
      return cause.what();
    }
  }

private:
  std::optional<std::string> compare_run(const tensor_module& m) const {
    interpreter machine(m);
    std::vector<array> inputs = inputs_;
    const values declared = m.function().inputs();
    for (std::size_t i = 0; i < std::min(inputs.size(), declared.size()); ++i)
      if (inputs[i].element() == dtype::bfloat16)
        inputs[i] = inputs[i].to(m.function().type_of(declared[i]).element);
    const std::vector<array> outputs = machine.run(std::move(inputs));
    if (outputs.size() != outputs_.size())
      return message("there are ", outputs.size(), " outputs, not ", outputs_.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
      if (const auto found = compare(outputs[i], outputs_[i], steps_[i]))
        return message("in output ", i, ", ", *found);
    for (const auto& [name, wanted] : state_) {
      if (!machine.state().contains(name))
        return message("the buffer ", name, " is no longer written");
      if (const auto found = compare(machine.state().at(name), wanted, std::nullopt))
        return message("in the buffer ", name, ", ", *found);
    }
    return {};
  }

  std::optional<std::string> compare(const array& got, const array& wanted,
                                     std::optional<double> step) const {
    if (got.element() == dtype::float32 && wanted.element() == dtype::bfloat16)
      return compare(got.to(dtype::bfloat16), wanted, step);
    const double usual = std::max(default_tolerance(got.element()), allowance_);
    if (!step || got.element() != wanted.element())
      return difference(got, wanted, is_floating(got.element()) ? tolerance_.value_or(usual) : 0);
    const auto found = difference(detail::count_steps(got, *step),
                                  detail::count_steps(wanted, *step), step_tolerance_);
    return found ? std::optional(*found + ", counted in steps") : found;
  }

  std::vector<array> inputs_;
  std::optional<double> tolerance_;
  double allowance_;
  double step_tolerance_;
  /// The quantization step of each output that has one.
  std::vector<std::optional<double>> steps_;
  std::vector<array> outputs_;
  std::map<std::string, array> state_;
};

}
