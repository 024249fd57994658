// Quantised tensors, and the convolutions and linear layers that compute on them.
#pragma once
#include <graft/circle/passes/lower_operators.hpp>
#include <graft/passes/detail/centered_weights.hpp>

#include <set>

namespace graft::inline v0::circle::detail {

/// Integers and their scale and zero point, which are empty for a tensor that is not quantised.
struct stored_tensor {
  expr data;
  grid quantization{};

  double scale() const { return quantization.scales[0]; }
  bool is_per_tensor() const { return quantization && !quantization.per_channel(); }
};

/// What `x` was dequantised from, or else `x` itself.
inline stored_tensor stored_form(const expr& x) {
  const auto m = match_at(x.graph(), x, builtins::dequantize[captures::outer](any));
  return m && (*m)[captures::outer].operand_grid(0)
             ? stored_tensor{operand_of(x), (*m)[captures::outer].grids[0]}
             : stored_tensor{x};
}

struct nibbles {
  weight_encoding encoding;
  tensor::detail::quantized_weights weights;
};

/// Constant integers of 8 bits in a 4-bit type of the runtime, if they and their zero points fit.
inline std::optional<nibbles> in_four_bits(const target& runtime, const stored_tensor& stored) {
  using namespace tensor::detail;
  const lazy_array* codes = constant_of(stored.data.graph(), stored.data);
  if (!runtime->weights.int4 || !stored.quantization || codes == nullptr ||
      !is_byte(codes->element()) || stored.data.rank() < 2)
    return std::nullopt;
  std::optional<size_range> range = nibble_range(*codes);
  const auto& [scales, zero_points, axis] = stored.quantization;
  const auto [least, most] = std::ranges::minmax(zero_points);
  if (range)
    range = {std::min(range->low, least), std::max(range->high, most)};
  if (!range || range->high - range->low > 15)
    return std::nullopt;
  const int_list counts = replaced(int_list(stored.data.rank(), 1), axis, std::ssize(scales));
  const quantized_weights w{*codes, array::of(counts, scales),
                            array::of(counts, zero_points).to(dtype::int32),
                            scales.size() > 1 ? replaced(codes->shape(), axis, 1) : codes->shape()};
  if (runtime->weights.uint4 && range->low >= 0 && range->high <= 15)
    return nibbles{weight_encoding::uint4, shifted(w, 0)};
  return nibbles{weight_encoding::int4,
                 shifted(w, std::clamp(least, range->high - 7, range->low + 8))};
}

inline expr make_quantized(const builtin_op& op, const std::vector<stored_tensor>& operands,
                           dtype element, const grid& quantization) {
  std::vector<expr> data;
  std::vector<grid> grids;
  for (const stored_tensor& operand : operands) {
    data.push_back(operand.data);
    grids.push_back(operand.quantization);
  }
  grids.push_back(quantization);
  return make_builtin(op.code, op.results[0].with(element), data, op.options, std::move(grids));
}

inline std::vector<stored_tensor> stored_operands(const expr& y) {
  std::vector<stored_tensor> operands;
  for (const expr& operand : root_expr(y.graph(), y.id()).operands())
    operands.push_back(stored_form(operand));
  return operands;
}

/// The bias in units of the products that it is added to: int32, or int64 for int16 inputs.
inline std::optional<stored_tensor> stored_bias(const expr& bias, const stored_tensor& x,
                                                const stored_tensor& weight) {
  const lazy_array* known = constant_of(bias.graph(), bias);
  if (known == nullptr || (weight.quantization.per_channel() &&
                           known->shape() != int_list{std::ssize(weight.quantization.scales)}))
    return std::nullopt;
  grid quantization{{}, int_list(weight.quantization.scales.size()), 0};
  for (const float scale : weight.quantization.scales)
    quantization.scales.push_back(x.quantization.scales[0] * scale);
  const bool is_wide = x.data.element() == dtype::int16;
  int_list units;
  for (const double real : known->get().to_vector<double>()) {
    const double count =
        std::round(real / quantization.scales[quantization.per_channel() ? units.size() : 0]);
    if (!(std::abs(count) < (is_wide ? 0x1p46 : 0x1p30)))
      return std::nullopt;
    units.push_back(static_cast<std::int64_t>(count));
  }
  const array counts = array::of(known->shape(), std::move(units));
  return stored_tensor{make_constant(bias.graph(), is_wide ? counts : counts.to(dtype::int32)),
                       quantization};
}

/// The kernels scale their sums by a fixed-point factor, which has limits.
inline bool is_within(double factor, double least, double most) {
  return least <= factor && factor < most;
}

/// Kernels take a weight's zero point to be the middle of its type. Only uint8 ones with a single
/// scale read it, and ONE's of any unsigned type.
inline bool suits_kernel(const target& runtime, const builtin_op& op, const stored_tensor& x,
                         const stored_tensor& weight, const grid& result) {
  const dtype element = weight.data.element();
  const grid& quantization = weight.quantization;
  if (!quantization || constant_of(weight.data.graph(), weight.data) == nullptr ||
      !(element == x.data.element() || x.data.element() == dtype::int16 ||
        (runtime->weights.integer_layer_zero_points && op.code != builtin::transpose_conv &&
         in_four_bits(runtime, weight))))
    return false;
  const bool is_symmetric = quantization.zero_points ==
                            int_list(quantization.scales.size(), lowest_integer(element) + 128);
  const int output_axis = op.code == builtin::depthwise_conv_2d ? 3 : 0;
  const auto is_scalable = [&](float scale) {
    return is_within(x.scale() * scale / result.scales[0], 0x1p-31, 1);
  };
  const bool takes_zero_points = runtime->weights.integer_layer_zero_points
                                     ? element == dtype::uint8 || in_four_bits(runtime, weight)
                                     : element == dtype::uint8 && !quantization.per_channel();
  return (is_symmetric || takes_zero_points) &&
         (!quantization.per_channel() || quantization.axis == output_axis) &&
         std::ranges::all_of(quantization.scales, is_scalable);
}

/// The input channels at which a weight is the lowest integer of its type.
inline int_list channels_with_lowest(const array& weight) {
  const auto lowest = static_cast<std::byte>(lowest_integer(weight.element()));
  const std::span<const std::byte> stored = weight.bytes();
  std::set<std::int64_t> channels;
  for (auto at = stored.begin(); (at = std::find(at, stored.end(), lowest)) != stored.end(); ++at)
    channels.insert((at - stored.begin()) % weight.shape().back());
  return {channels.begin(), channels.end()};
}

/// Kernels for Arm add two products in 16 bits, which overflows for -128·-128 twice. So no weight
/// may be the lowest integer of its type, and such an input channel is read a second time:
/// -128·x = -127·x + -1·x. False for a layer that does not sum over all its input channels.
inline bool avoid_lowest_weight(builtin code, stored_tensor& x, stored_tensor& weight) {
  tensor_graph& g = x.data.graph();
  const dtype element = weight.data.element();
  const int_list& zeros = weight.quantization.zero_points;
  if (element != x.data.element() || std::ranges::count(zeros, zeros[0]) != std::ssize(zeros))
    return true; // Other kernels than those take such a layer.
  const int_list repeated = channels_with_lowest(constant_of(g, weight.data)->get().contiguous());
  if (repeated.empty())
    return true;
  const std::int64_t lowest = lowest_integer(element);
  const std::int64_t zero = weight.quantization.zero_points[0];
  const size_expr channels = weight.data.shape().back();
  if (code == builtin::depthwise_conv_2d || x.data.shape().back() != channels || zero - 1 <= lowest)
    return false;

  const expr is_lowest = equals(weight.data, lowest);
  const expr rest = is_lowest.choose(weight.data.scalar(zero - 1), weight.data.scalar(zero))
                        .take(weight.data.rank() - 1, make_axes(g, repeated));
  const expr raised = is_lowest.choose(weight.data.scalar(lowest + 1), weight.data);
  weight.data = tensor::rules::precomputed(make_concat({raised, rest}, raised.rank() - 1));

  int_list read = axis_range(0, channels.fixed());
  read.insert(read.end(), repeated.begin(), repeated.end());
  const std::int64_t last = x.data.rank() - 1;
  x.data = make_builtin(
      builtin::gather, x.data.type().with(replaced(x.data.shape(), last, std::ssize(read))),
      {x.data, make_axes(g, read)}, {option::axis(last)}, {x.quantization, {}, x.quantization});
  return true;
}

/// A FULLY_CONNECTED as a CONV_2D with a kernel of one pixel.
inline expr pointwise_layer(const builtin_op& op, std::vector<stored_tensor> operands,
                            const grid& result) {
  stored_tensor& x = operands[0];
  expr& weight = operands[1].data;
  const size_expr rows = product(std::span(x.data.shape()).first(x.data.rank() - 1));
  x.data = make_reshape(x.data, {1, rows, 1, weight.size(1)}, x.quantization);
  weight = tensor::rules::precomputed(weight.reshape({weight.size(0), 1, 1, weight.size(1)}));
  const builtin_op conv{builtin::conv_2d,
                        {option::padding(padding_mode::valid), option::stride_h(1),
                         option::stride_w(1), option::dilation_h(1), option::dilation_w(1),
                         option::fused_activation(op.options[option::fused_activation])},
                        {},
                        {op.results[0].with(dimensions{1, rows, 1, weight.size(0)})}};
  return make_reshape(make_quantized(conv, operands, weight.element(), result), op.results[0].shape,
                      result);
}

inline rewrite_result integer_layer(const target& runtime, const builtin_op& rounding,
                                    const builtin_op& op, const expr& floats) {
  std::vector<stored_tensor> operands = stored_operands(floats);
  const dtype element = rounding.results[0].element;
  const grid result = rounding.result_grid();
  const std::size_t input = record_of(op.code)->data_operand;
  const stored_tensor x = operands[input];
  const stored_tensor weight = operands[1];
  if (!x.is_per_tensor() || x.data.element() != element ||
      !suits_kernel(runtime, op, x, weight, result))
    return decline("the kernel does not take this quantisation of the input and the weights");
  if (operands.size() == 2)
    operands.push_back({make_constant(
        x.data.graph(), array::full(dtype::float32, {weight.data.size(0).fixed()}, 0))});
  const std::optional<stored_tensor> bias = stored_bias(operands.back().data, x, weight);
  if (!bias || operands.back().quantization ||
      !avoid_lowest_weight(op.code, operands[input], operands[1]))
    return decline("the bias does not fit its integers, or a weight is the lowest integer");
  operands.back() = *bias;
  if (op.code == builtin::fully_connected && weight.quantization.per_channel() &&
      !runtime->per_channel_fully_connected)
    return pointwise_layer(op, std::move(operands), result);
  return make_quantized(op, operands, element, result);
}

}
