// The built-in products and norms, and the operators on images, which have the channels last.
#pragma once
#include <graft/circle/builtins/operator.hpp>

namespace graft::inline v0::circle {
namespace detail {

using tensor::detail::window;
using operand_types = std::span<const tensor_type>;

inline expr channels_first(const expr& x) { return x.move_axis(x.rank() - 1, 1); }
inline expr channels_last(const expr& x) { return x.move_axis(1, x.rank() - 1); }

/// The window that the options describe over an image.
inline window window_of(const option_list& options, const dimensions& image, int_list kernel) {
  const auto at_least_one = [](std::int64_t dilation) {
    return std::max<std::int64_t>(dilation, 1);
  };
  window by{std::move(kernel),
            {options[option::stride_h], options[option::stride_w]},
            {0, 0},
            {0, 0},
            {at_least_one(options[option::dilation_h]), at_least_one(options[option::dilation_w])}};
  for (std::int64_t i = 0; i < 2 && options[option::padding] == padding_mode::same; ++i) {
    const size_expr& size = image.at(1 + i);
    const size_expr reach = (ceil_div(size, by.stride[i]) - 1) * by.stride[i] + by.span(i);
    const std::int64_t total = max_size(reach - size, 0).fixed();
    by.before[i] = total / 2;
    by.after[i] = total - total / 2;
  }
  return by;
}

inline int_list kernel_size(const expr& filter) {
  return {filter.size(1).fixed(), filter.size(2).fixed()};
}

template <bool IsDepthwise> expr conv_semantics(const invocation& call) {
  const expr weight = IsDepthwise ? call[1].move_axis(3, 0) : channels_first(call[1]);
  const window by = window_of(call.options, call[0].shape(), kernel_size(call[1]));
  const conv_op op{by.stride, by.before, by.after, by.dilation,
                   floor_div(call[0].size(3), weight.size(1)).fixed()};
  return channels_last(channels_first(call[0]).apply(op, weight, call.maybe(2)));
}

inline expr transpose_conv_semantics(const invocation& call) {
  const dimensions result = call.sizes(0);
  window by = window_of(call.options, result, kernel_size(call[1]));
  for (std::int64_t i = 0; i < 2; ++i)
    by.after[i] =
        ((call[2].size(1 + i) - 1) * by.stride[i] + by.kernel[i] - by.before[i] - result.at(1 + i))
            .fixed();
  const conv_transpose_op op{by.stride, by.before, by.after, by.dilation, 1};
  return channels_last(channels_first(call[2]).apply(op, call[1].move_axis(3, 0), call.maybe(3)));
}

template <bool Averages> expr pool_semantics(const invocation& call) {
  const window by =
      window_of(call.options, call[0].shape(),
                {call.options[option::filter_height], call.options[option::filter_width]});
  const expr x = channels_first(call[0]);
  return channels_last(
      Averages ? x.apply(avg_pool_op{by.kernel, by.stride, by.before, by.after})
               : x.apply(max_pool_op{by.kernel, by.stride, by.before, by.after, by.dilation}));
}

template <resize_mode Mode> expr resize_semantics(const invocation& call) {
  const resize_op op{call.sizes(1), Mode, call.options[option::align_corners], {}, false};
  return channels_last(channels_first(call[0]).apply(op));
}

inline expr space_to_batch_semantics(const invocation& call) {
  const dimensions block = call.sizes(1), before = call.column(2, 0), after = call.column(2, 1);
  const expr x = call[0].pad(1, before.at(0), after.at(0)).pad(2, before.at(1), after.at(1));
  const dimensions split{x.size(0), floor_div(x.size(1), block.at(0)),
                         block[0],  floor_div(x.size(2), block.at(1)),
                         block[1],  x.size(3)};
  return x.reshape(split).permute({2, 4, 0, 1, 3, 5}).flatten(0, 2);
}

inline expr batch_to_space_semantics(const invocation& call) {
  const dimensions block = call.sizes(1), before = call.column(2, 0), after = call.column(2, 1);
  expr x = call[0];
  x = x.reshape(
      spliced(x.shape(), 0, 1, {block.at(0), block.at(1), floor_div(x.size(0), product(block))}));
  x = x.permute({2, 3, 0, 4, 1, 5}).flatten(3, 4).flatten(1, 2);
  for (std::int64_t i = 0; i < 2; ++i)
    x = x.slice(1 + i, before.at(i), x.size(1 + i) - before.at(i) - after.at(i));
  return x;
}

inline expr instance_norm_semantics(const invocation& call) {
  const expr x = channels_first(call[0]);
  const expr normal = x.flatten(2, 3).apply(layer_norm_op{call.options[option::epsilon]});
  return channels_last(normal.reshape(x.shape())) * call[1] + call[2];
}

inline expr fully_connected_semantics(const invocation& call) {
  const expr x =
      call.options[option::keep_num_dims] ? call[0] : call[0].flatten(0, call.last_axis() - 1);
  return x.apply(linear_op{}, call[1], call.maybe(2));
}

inline expr batch_matmul_semantics(const invocation& call) {
  return call[0].apply(
      matmul_op{call.options[option::adjoint_lhs], call.options[option::adjoint_rhs]}, call[1]);
}

inline constexpr options_table conv_options{1,
                                            option::padding,
                                            option::stride_w,
                                            option::stride_h,
                                            option::fused_activation,
                                            option::dilation_w,
                                            option::dilation_h};
inline constexpr options_table depthwise_options{2,
                                                 option::padding,
                                                 option::stride_w,
                                                 option::stride_h,
                                                 option::depth_multiplier,
                                                 option::fused_activation,
                                                 option::dilation_w,
                                                 option::dilation_h};
inline constexpr options_table pool_options{5,
                                            option::padding,
                                            option::stride_w,
                                            option::stride_h,
                                            option::filter_width,
                                            option::filter_height,
                                            option::fused_activation};

inline selection select(const matmul_op& op, const tensor_type&) {
  return instruction{builtin::batch_matmul,
                     {option::adjoint_lhs(op.transpose_a), option::adjoint_rhs(op.transpose_b)}};
}

inline selection select(const linear_op&, const tensor_type& x) {
  return instruction{builtin::fully_connected, {option::keep_num_dims(x.rank() != 2)}};
}

} // namespace detail

namespace builtins {

using detail::define, detail::invocation, detail::operand_types;

// clang-format off
/// Each is the word by which patterns name the built-in operator of that name.
/// @{
inline constexpr auto fully_connected = define<builtin::fully_connected>("FULLY_CONNECTED", 2,
    {8, option::fused_activation, option::keep_num_dims.at(2)}, detail::fully_connected_semantics)
    .since(4, dtype::int8).since(7, dtype::int16)
    .versioned_by([](const builtin_op& op, operand_types) {
      return op.options[option::keep_num_dims] ? 5 : 1; // An absent bias, written -1, needs none.
    });
inline constexpr define<builtin::batch_matmul> batch_matmul("BATCH_MATMUL", 2,
    {101, option::adjoint_lhs, option::adjoint_rhs}, detail::batch_matmul_semantics);
inline constexpr auto conv_2d =
    define<builtin::conv_2d>("CONV_2D", 2, detail::conv_options, detail::conv_semantics<false>)
    .since(3, dtype::int8).since(4, dtype::int16)
    .versioned_by([](const builtin_op&, operand_types operands) {
      return operands[0].size(3) != operands[1].size(3) ? 6 : 1;
    });
inline constexpr auto depthwise_conv_2d = define<builtin::depthwise_conv_2d>("DEPTHWISE_CONV_2D", 2,
    detail::depthwise_options, detail::conv_semantics<true>)
    .since(3, dtype::int8).since(5, dtype::int16)
    .versioned_by([](const builtin_op& op, operand_types) {
      return op.options[option::dilation_h] > 1 || op.options[option::dilation_w] > 1 ? 2 : 1;
    });
inline constexpr auto transpose_conv = define<builtin::transpose_conv>("TRANSPOSE_CONV", 3,
    {49, option::padding, option::stride_w, option::stride_h}, detail::transpose_conv_semantics)
    .with_data_in(2).since(2, dtype::int8)
    .versioned_by([](const builtin_op&, operand_types all) { return all.size() == 4 ? 3 : 1; });
inline constexpr auto max_pool_2d = define<builtin::max_pool_2d>("MAX_POOL_2D", 1,
    detail::pool_options, detail::pool_semantics<false>).copying().since(2, dtype::int8);
inline constexpr auto average_pool_2d = define<builtin::average_pool_2d>("AVERAGE_POOL_2D", 1,
    detail::pool_options, detail::pool_semantics<true>).since(2, dtype::int8);
inline constexpr auto resize_bilinear = define<builtin::resize_bilinear>("RESIZE_BILINEAR", 2,
    {15, option::align_corners.at(2), option::half_pixel_centers.at(3)},
    detail::resize_semantics<tensor::resize_mode::linear>)
    .versioned_by([](const builtin_op& op, operand_types) {
      return op.options[option::half_pixel_centers] ? 3 : 1;
    });
inline constexpr auto resize_nearest_neighbor = define<builtin::resize_nearest_neighbor>(
    "RESIZE_NEAREST_NEIGHBOR", 2, {74, option::align_corners, option::half_pixel_centers},
    detail::resize_semantics<tensor::resize_mode::nearest>)
    .versioned_by([](const builtin_op& op, operand_types) {
      return op.options[option::half_pixel_centers] || op.options[option::align_corners] ? 3 : 1;
    });
inline constexpr define<builtin::space_to_batch_nd> space_to_batch_nd("SPACE_TO_BATCH_ND", 3, {25},
    detail::space_to_batch_semantics);
inline constexpr define<builtin::batch_to_space_nd> batch_to_space_nd("BATCH_TO_SPACE_ND", 3, {24},
    detail::batch_to_space_semantics);
inline constexpr define<builtin::instance_norm> instance_norm("INSTANCE_NORM", 3,
    {254, option::epsilon}, detail::instance_norm_semantics);
inline constexpr define<builtin::rms_norm> rms_norm("RMS_NORM", 2, {250, option::epsilon},
    [](const invocation& call) {
      return call[0].apply(tensor::rms_norm_op{call.options[option::epsilon]}, call[1]);
    });
/// @}

/// The emitter writes these from other operators. No `builtin_op` holds them.
/// @{
inline constexpr define<builtin::custom> custom("CUSTOM", 0, {}, nullptr);
inline constexpr define<builtin::if_then_else> if_then_else("IF", 1,
    {92, option::then_subgraph_index, option::else_subgraph_index}, nullptr);
inline constexpr define<builtin::while_loop> while_loop("WHILE", 1,
    {93, option::cond_subgraph_index, option::body_subgraph_index}, nullptr);
/// @}
// clang-format on

} // namespace builtins

namespace detail {
inline constexpr auto layer_family =
    family(builtins::fully_connected, builtins::batch_matmul, builtins::conv_2d,
           builtins::depthwise_conv_2d, builtins::transpose_conv, builtins::max_pool_2d,
           builtins::average_pool_2d, builtins::resize_bilinear, builtins::resize_nearest_neighbor,
           builtins::space_to_batch_nd, builtins::batch_to_space_nd, builtins::instance_norm,
           builtins::rms_norm, builtins::custom, builtins::if_then_else, builtins::while_loop);
} // namespace detail
}
