// Post-training quantization of the weights of a float model.
#pragma once
#include <graft/passes/detail/calibration.hpp>
#include <graft/passes/detail/weight_range.hpp>
#include <graft/passes/detail/weight_rounding.hpp>

namespace graft::inline v0::tensor {

/// How `quantize_weights` stores the weights.
enum class weight_format : std::uint8_t {
  fp16,
  /// With a scale for each output channel.
  int8,
  /// Linear layers in blocks of 32. Embeddings and other layers are int8.
  int4,
};

/// The inputs of one run of a method.
struct calibration_run {
  /// What messages call it.
  std::string name;
  std::string method;
  std::vector<array> inputs;
};

/// What became of one tensor of weights.
struct weight_report {
  /// The module path of the first layer that uses it.
  std::string layer;
  std::int64_t count;
  /// Nothing if it stays float32.
  std::optional<weight_format> format;
  bool is_calibrated;
};

/// The options of `quantize_weights`. Set them in `context::options`.
struct weight_options {
  weight_format format = weight_format::int8;
  /// Layers whose weights stay float32, each by its module path or by some parts of that in a row.
  std::vector<std::string> exempt{};
  /// If there are any, linear layers are rounded by GPTQ.
  std::vector<calibration_run> calibration{};
  /// If set, it is told what is being done, as "calibrating, 3 of 8".
  std::function<void(const std::string&)> on_progress{};
  /// If set, it is told what became of the weights of each layer.
  std::function<void(const weight_report&)> on_weight{};
};

namespace detail {

/// An option of the context: what replaces each of the module's weights.
struct weight_plan {
  const float_weights* weights = nullptr;
  const std::vector<std::optional<quantized_weights>>* replacements = nullptr;
};

inline rewrite_result planned_weights(const weight_plan& plan, const root_expr& y) {
  const auto position = plan.weights != nullptr
                            ? plan.weights->position_of(*constant_of(y.graph(), y))
                            : std::nullopt;
  if (!position || !(*plan.replacements)[*position])
    return decline("it is no weight that is to be quantized");
  return make_weights(y.graph(), *(*plan.replacements)[*position]);
}

inline void check_exemptions(const std::vector<std::string>& names, const tensor_module& m) {
  for (const std::string& name : names) {
    bool is_known = false;
    std::string example;
    for (const auto& [function, g] : m.functions) {
      for (const node_id n : g.schedule())
        is_known = is_known || names_layer(name, g.origin_of(n).module_path);
      for (const auto layer : matches(
               g, one_of(words::linear(any, any, maybe(any)), words::conv(any, any, maybe(any)))))
        example = g.origin_of(layer.root()).module_path;
    }
    if (!is_known)
      fail("no layer is called '", name,
           "', so it cannot stay in float; give a module path or part of one",
           example.empty() ? "" : ", as in ", example);
  }
}

/// Nothing for weights that are to stay as they are.
inline std::optional<weight_format> format_for(const float_weight& weight,
                                               const weight_options& options) {
  for (const std::string& name : options.exempt)
    if (std::ranges::any_of(weight.layers,
                            [&](const auto& path) { return names_layer(name, path); }))
      return std::nullopt;
  if (weight.use.role == weight_role::other)
    return std::nullopt;
  const bool takes_blocks =
      weight.use.role == weight_role::matrix && weight.data.shape().back() >= int4_scheme.block;
  return options.format == weight_format::int4 && !takes_blocks ? weight_format::int8
                                                                : options.format;
}

/// Nothing if the format cannot hold the weights. `gram` is empty without calibration.
inline std::optional<quantized_weights> quantize_one(const float_weight& weight,
                                                     weight_format format, const array& gram) {
  const int_list& shape = weight.data.shape();
  int_list order = weight.use.channel_axes;
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
    if (std::ranges::count(order, axis) == 0)
      order.push_back(axis);
  const std::int64_t channels = product(reorder(shape, weight.use.channel_axes));
  const array matrix = weight.data.get()
                           .permuted(order)
                           .reshaped({channels, weight.data.size() / channels})
                           .contiguous();
  float largest = 0;
  for (const float number : matrix.values<float>()) {
    if (!std::isfinite(number))
      return std::nullopt;
    largest = std::max(largest, std::abs(number));
  }
  if (format == weight_format::fp16) {
    const weight_range range = weight_range_of(dtype::float16);
    if (largest != 0 && (largest < range.lowest || largest > range.highest))
      return std::nullopt;
    return quantized_weights::unscaled(
        moved_codes(weight.data, [](const expr& floats) { return floats.cast(dtype::float16); }));
  }
  const integer_scheme scheme =
      format == weight_format::int4 ? int4_scheme : int8_scheme(matrix.size(1));
  const quantized_weights rounded = gram.size() == 0 ? round_to_nearest(matrix, scheme)
                                                     : round_with_feedback(matrix, scheme, gram);
  quantized_weights restored =
      permuted(reshaped(rounded, reorder(shape, order)).value(), inverse_permutation(order));
  restored.dynamic = true;
  return restored;
}

/// XᵀX for each weight that is `wanted`, and that a run reaches. Others are empty.
inline std::vector<array> calibrate(const tensor_module& m, const float_weights& weights,
                                    const std::vector<bool>& wanted,
                                    const weight_options& options) {
  std::vector<array> grams(wanted.size());
  std::map<std::string, input_statistics> methods;
  for (std::size_t done = 0; const calibration_run& run : options.calibration) {
    if (options.on_progress)
      options.on_progress(message("calibrating, ", ++done, " of ", options.calibration.size()));
    try {
      methods.try_emplace(run.method, m, run.method, weights, wanted)
          .first->second.add_run(run.inputs, grams);
    } catch (const error& cause) {
      fail("the calibration run ", run.name, ": ", cause.what());
    }
  }
  for (auto& [name, statistics] : methods)
    statistics.finish(grams);
  return grams;
}

} // namespace detail

namespace rules {

// w → dequantize(the integers nearest to w){dynamic}
inline constexpr rule replace_weights{"replace-weights", where(constant(any), is_float32),
                                      by<detail::planned_weights>};

} // namespace rules

/// It is lossy, so no pipeline holds it. It follows `simplify`, which finds the layers and folds
/// what it can into their weights. A tensor that several layers or methods share stays one.
struct quantize_weights : functional_rewrite<"quantize-weights", rules::replace_weights> {
  static constexpr std::string_view summary =
      "Stores the float32 weights of layers as float16, int8 or int4";
  using options = weight_options;

  static bool run(tensor_module& m, context<domain> c) {
    const options& wanted = c.options.get<options>();
    detail::check_exemptions(wanted.exempt, m);
    const detail::float_weights weights(m);
    std::vector<std::optional<weight_format>> formats;
    std::vector<bool> calibrated;
    for (const detail::float_weight& weight : weights.all) {
      formats.push_back(detail::format_for(weight, wanted));
      calibrated.push_back(formats.back().value_or(weight_format::fp16) != weight_format::fp16 &&
                           weight.use.role == detail::weight_role::matrix);
    }
    std::vector<array> grams = detail::calibrate(m, weights, calibrated, wanted);

    std::vector<std::optional<detail::quantized_weights>> replacements;
    for (std::size_t i = 0; const detail::float_weight& weight : weights.all) {
      if (wanted.on_progress)
        wanted.on_progress(message("quantizing, ", i + 1, " of ", weights.all.size()));
      const array gram = std::exchange(grams[i], {});
      const std::optional<weight_format> format = formats[i++];
      replacements.push_back(format ? detail::quantize_one(weight, *format, gram) : std::nullopt);
      if (wanted.on_weight && weight.use.role != detail::weight_role::other)
        wanted.on_weight({weight.layers.front(), weight.data.size(),
                          replacements.back() ? format : std::nullopt, gram.size() != 0});
    }
    c.options.set(detail::weight_plan{&weights, &replacements});
    bool changed = false;
    for (auto& function : m.functions)
      changed |= rewrite_pass::run(function.second, c);
    return changed;
  }
};

}
