// Folds a batch norm, or any constant scale or shift of the channels, into the layer before it.
#pragma once
#include <graft/passes/detail/channel_map.hpp>
#include <graft/passes/detail/rounding_sensitivity.hpp>
#include <graft/passes/detail/weight_range.hpp>
#include <graft/passes/remove_redundant_permute.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline std::int64_t channel_axis(const tensor_graph& g, value layer) {
  return g.op(layer).has<interfaces::spatial>() ? 1 : g.type_of(layer).rank() - 1;
}

/// A constant with one value, or one for each channel of `layer`, as a vector of the latter.
inline expr per_channel(const expr& numbers, const expr& layer) {
  return numbers.reshape({numbers.type().count()})
      .cast(accumulator_of(layer.element()))
      .expand({layer.size(channel_axis(layer.graph(), layer))});
}

/// 0 unless it is a transposed convolution. That has its output channels on axis 1 of the weight,
/// and each group of rows has its own.
inline std::int64_t transposed_groups(const expr& layer) {
  const auto* transposed = layer.graph().get_if<conv_transpose_op>(layer.id());
  return transposed != nullptr ? transposed->groups : 0;
}

inline expr scaled_weight(const expr& layer, const expr& weight, const expr& scale) {
  const std::int64_t groups = transposed_groups(layer);
  if (groups == 0)
    return weight * scale.along(0, weight.rank());
  const size_expr taps = product(std::span(weight.shape()).subspan(2));
  const expr grouped =
      weight.reshape({groups, floor_div(weight.size(0), groups), weight.size(1), taps});
  return (grouped * scale.reshape({groups, 1, weight.size(1), 1})).reshape(weight.shape());
}

/// For each output channel, the largest magnitude among its weights.
inline std::vector<double> channel_magnitudes(const expr& layer) {
  const array weights = constant_of(layer.graph(), rules::operand_of(layer, 1))->get();
  const std::int64_t groups = transposed_groups(layer), outputs = weights.size(1);
  if (groups == 0)
    return row_magnitudes(weights, weights.size(0));
  const std::int64_t taps = product(std::span(weights.shape()).subspan(2));
  const array grouped = weights.reshaped({groups, weights.size(0) / groups, outputs, taps});
  return row_magnitudes(grouped.permuted({0, 2, 1, 3}), groups * outputs);
}

/// Weights that would have to be computed are spared that, if only those beyond 2^±110 could
/// suffer.
inline bool is_safe_unread(const expr& layer, const std::vector<double>& factors) {
  const auto is_modest = [](double factor) { return std::abs(factor) <= 0x1p16; };
  const auto is_tiny = [](double factor) { return std::abs(factor) < 0x1p-16; };
  return layer.element() != dtype::float16 &&
         constant_of(layer.graph(), rules::operand_of(layer, 1))->at_hand() == nullptr &&
         std::ranges::all_of(factors, is_modest) && !std::ranges::all_of(factors, is_tiny);
}

/// Whether the scaled weights stay within the range of their type. Trained networks have dead
/// channels whose weights underflow float32 already, so only float16 is held to it for each
/// channel.
inline bool scaled_weights_fit(const expr& layer, const expr& scale) {
  const std::optional<lazy_array> known = folded(scale.graph(), scale);
  if (!known)
    return false;
  const std::vector<double> factors = known->get().to_vector<double>();
  if (is_safe_unread(layer, factors))
    return true;
  const std::vector<double> magnitudes = channel_magnitudes(layer);
  const weight_range range = weight_range_of(layer.element());
  std::size_t underflows = 0;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const double scaled = magnitudes[i] * std::abs(factors[i]);
    if (!(scaled <= range.highest))
      return false;
    underflows += scaled != 0 && scaled < std::min(range.lowest, magnitudes[i]);
  }
  return underflows == 0 || (layer.element() != dtype::float16 && underflows < factors.size());
}

inline bool bias_fits(const expr& bias, dtype element) {
  const std::optional<lazy_array> known = folded(bias.graph(), bias);
  return known && row_magnitudes(known->get(), 1).front() <= weight_range_of(element).highest;
}

/// The new weights are new constants, so other layers that share the old ones keep them.
inline replacement fold_into(const expr& layer, const channel_map& map) {
  const dtype wide = accumulator_of(layer.element());
  const auto stored = [&](const expr& e) {
    return rules::precomputed(e.cast(layer.element())).id();
  };
  values operands = layer.graph().operands(layer.id());
  expr bias = operands[2] ? rules::operand_of(layer, 2).cast(wide) : expr{};
  if (map.scale.is_present()) {
    if (!scaled_weights_fit(layer, map.scale))
      return decline("the scaled weights would leave the range of their dtype");
    operands[1] = stored(scaled_weight(layer, rules::operand_of(layer, 1).cast(wide), map.scale));
    bias = bias.is_present() ? bias * map.scale : bias;
  }
  if (map.shift.is_present())
    bias = bias.is_present() ? bias + map.shift : map.shift;
  if (bias.is_present() && !bias_fits(bias, layer.element()))
    return decline("the bias would leave the range of its dtype");
  operands[2] = bias.is_present() ? stored(bias) : none;
  return layer.graph().add_like(layer.id(), operands);
}

} // namespace detail

namespace rules {

constexpr auto with_constant_weights(auto word) {
  return word(any, constant(any), maybe(constant(any)));
}

inline constexpr auto layer =
    as(x, where(only_use(one_of(with_constant_weights(conv), with_constant_weights(conv_transpose),
                                with_constant_weights(linear))),
                is_float));

inline constexpr auto may_round_otherwise =
    guard<"no rounding or comparison depends on an exact result of the layer">([](auto m) {
      return !fact_of<detail::rounding_sensitivity>(m, m.root()) ||
             detail::is_inexact(m.graph(), m[x], m.options());
    });

inline constexpr auto same_channels = guard<"the channels of the layer are on axis 1">(
    [](auto m) { return detail::channel_axis(m.graph(), m[x]) == 1; });

// batch_norm(layer(w, b)) → layer(w * scale, b * scale + shift)
inline constexpr rule fold_statistics{
    "fold-statistics",
    where(batch_norm[outer](layer, many(xs, maybe(constant(any)))), same_channels,
          may_round_otherwise),
    [](auto m) {
      return detail::fold_into(expr_of(m, x),
                               detail::map_of_batch_norm(m[outer], expr_of(m, outer)));
    }};

inline constexpr auto varies_by_channel = guard<"c varies along the channels alone">([](auto m) {
  const tensor_type& numbers = m.type(c);
  const std::int64_t axis =
      detail::channel_axis(m.graph(), m[x]) - m.type(x).rank() + numbers.rank();
  return numbers.count() == (axis >= 0 ? numbers.size(axis) : 1);
});

constexpr auto layer_and_channels(auto word) {
  return where(word(layer, constant(c)), keeps_type, varies_by_channel, may_round_otherwise);
}

expr channels_of(const auto& m) { return detail::per_channel(expr_of(m, c), expr_of(m, x)); }

// layer(w, b) * c → layer(w * c, b * c)
inline constexpr rule fold_factor{
    "fold-factor", layer_and_channels(mul),
    [](auto m) { return detail::fold_into(expr_of(m, x), {.scale = channels_of(m)}); }};

// layer(w, b) / c → layer(w / c, b / c)
inline constexpr rule fold_divisor{
    "fold-divisor", layer_and_channels(div),
    [](auto m) { return detail::fold_into(expr_of(m, x), {.scale = 1.0 / channels_of(m)}); }};

// layer(w, b) + c → layer(w, b + c)
inline constexpr rule fold_addend{
    "fold-addend", layer_and_channels(add),
    [](auto m) { return detail::fold_into(expr_of(m, x), {.shift = channels_of(m)}); }};

// layer(w, b) - c → layer(w, b - c)
inline constexpr rule fold_subtrahend{
    "fold-subtrahend", layer_and_channels(sub),
    [](auto m) { return detail::fold_into(expr_of(m, x), {.shift = -channels_of(m)}); }};

inline constexpr auto keeps_shape_of_inner =
    guard<"c does not widen the result">([](auto m) { return m.type(m.root()) == m.type(inner); });

// permute(layer) * c → permute(layer * permute⁻¹(c)), which brings c within reach of the weights
inline constexpr rule scale_before_permute{
    "scale-before-permute",
    where(mul(only_use(permute[inner](layer)), constant(c)), keeps_shape_of_inner), [](auto m) {
      const value factor = permuted_operand(expr_of(m, c), inverse_permutation(m[inner].axes));
      return m.make(m[inner], m.make(mul_op{}, x, factor));
    }};

} // namespace rules

struct fold_batch_norm
    : functional_rewrite<"fold-batch-norm", rules::fold_statistics, rules::fold_factor,
                         rules::fold_divisor, rules::fold_addend, rules::fold_subtrahend,
                         rules::scale_before_permute> {
  static constexpr std::string_view summary =
      "Folds batch norms, scales and shifts into the weights of the layer before";
};

}
