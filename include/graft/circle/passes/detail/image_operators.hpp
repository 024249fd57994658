// Convolutions, pools and resizes as Circle has them: over four axes, with the channels last.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/decompose/windows.hpp>

namespace graft::inline v0::circle::detail {

inline bool all_are(const int_list& numbers, std::int64_t wanted) {
  return std::ranges::count(numbers, wanted) == std::ssize(numbers);
}

// Each `image_builtin` gives the operator for a spatial node on `x`, if Circle has one.

inline std::optional<builtin> image_builtin(const target&, const conv_op& op,
                                            const tensor_type& x) {
  return op.groups > 1 && x.size(1) == op.groups ? builtin::depthwise_conv_2d : builtin::conv_2d;
}

/// The result may be longer than the windows reach, by less than a stride.
inline std::optional<builtin> image_builtin(const target& runtime, const conv_transpose_op& op,
                                            const tensor_type&) {
  for (std::size_t i = 0; i < op.stride.size(); ++i)
    if (op.pad_before[i] < 0 || -op.pad_after[i] >= op.stride[i] ||
        op.stride[i] > runtime->longest_step)
      return std::nullopt;
  return op.groups == 1 && all_are(op.dilation, 1) ? std::optional(builtin::transpose_conv)
                                                   : std::nullopt;
}

inline std::optional<builtin> image_builtin(const target&, const max_pool_op& op,
                                            const tensor_type&) {
  return all_are(op.dilation, 1) ? std::optional(builtin::max_pool_2d) : std::nullopt;
}

inline std::optional<builtin> image_builtin(const target&, const avg_pool_op&, const tensor_type&) {
  return builtin::average_pool_2d;
}

/// Whether `out` is `in` times this factor, at every size.
inline bool grows_by(double factor, const size_expr& in, const size_expr& out) {
  if (in.is_static() && out.is_static())
    return factor * static_cast<double>(in.fixed()) == static_cast<double>(out.fixed());
  return factor == std::floor(factor) && in * static_cast<std::int64_t>(factor) == out;
}

/// The kernels take their steps from the sizes. They round otherwise than PyTorch, so the nearest
/// neighbour is the same only for factors that are powers of two.
inline std::optional<builtin> image_builtin(const target& runtime, const resize_op& op,
                                            const tensor_type& x) {
  if (x.rank() != 4 || op.antialias || (!is_static(op.sizes) && !runtime->resizes_to_any_size))
    return std::nullopt;
  for (std::size_t i = 0; i < 2; ++i) {
    const size_expr &in = x.size(2 + i), &out = op.sizes[i];
    const std::int64_t factor = floor_div(out, in).known().value_or(0);
    const bool repeats =
        std::has_single_bit(static_cast<std::uint64_t>(factor)) && in * factor == out;
    if ((!op.scales.empty() && !grows_by(op.scales[i], in, out)) || (op.copies() && !repeats))
      return std::nullopt;
  }
  if (op.copies())
    return builtin::resize_nearest_neighbor;
  return op.mode == resize_mode::linear ? std::optional(builtin::resize_bilinear) : std::nullopt;
}

/// The same, if the runtime has it too.
std::optional<builtin> image_kernel(const target& runtime, const auto& op, const tensor_type& x) {
  const std::optional<builtin> code = image_builtin(runtime, op, x);
  return code && runtime->runs(*code, x.element, x.shape.size()) ? code : std::nullopt;
}

/// A signal with one spatial axis is an image of height 1.
inline expr as_image(const expr& x) {
  return x.rank() == 3 ? channels_last(x).unsqueeze(1) : channels_last(x);
}

inline expr from_image(const expr& image, std::int64_t rank) {
  return channels_first(rank == 3 ? image.squeeze(1) : image);
}

inline window planar(window by) {
  if (by.rank() == 2)
    return by;
  return {{1, by.kernel[0]},
          {1, by.stride[0]},
          {0, by.before[0]},
          {0, by.after[0]},
          {1, by.dilation[0]}};
}

inline size_expr window_count(const window& by, std::int64_t i, const size_expr& padded_size) {
  return floor_div(padded_size - by.span(i), by.stride[i]) + 1;
}

inline tensor_type slid_over(const expr& image, const window& by, const size_expr& channels) {
  const auto count = [&](int i) {
    return window_count(by, i, image.size(1 + i) + by.before[i] + by.after[i]);
  };
  return image.type().with(dimensions{image.size(0), count(0), count(1), channels});
}

/// Circle's name for the padding, if it has one. SAME puts an odd one after the image, and the
/// kernels keep its width in 16 bits.
inline std::optional<padding_mode> padding_of(const expr& image, const window& by) {
  bool valid = true;
  bool same = true;
  for (std::int64_t i = 0; i < 2; ++i) {
    const size_expr& size = image.size(1 + i);
    const size_expr count = window_count(by, i, size + by.before[i] + by.after[i]);
    const size_expr total = max_size((count - 1) * by.stride[i] + by.span(i) - size, 0);
    valid = valid && by.before[i] == 0 && count == window_count(by, i, size);
    same = same && floor_div(total, 2) == by.before[i] && count == ceil_div(size, by.stride[i]);
  }
  if (valid)
    return padding_mode::valid;
  const bool fits = std::ranges::max(by.before) <= highest_integer(dtype::int16);
  return same && fits ? std::optional(padding_mode::same) : std::nullopt;
}

/// Adds the operator, after a pad with `fill` where Circle has no name for the padding.
inline expr slide(builtin code, std::vector<expr> operands, const window& by,
                  const size_expr& channels, option_list options, double fill = 0) {
  const tensor_type result = slid_over(operands[0], by, channels);
  const std::optional<padding_mode> padding = padding_of(operands[0], by);
  if (!padding)
    operands[0] = operands[0].apply(pad_op{{0, by.before[0], by.before[1], 0},
                                           {0, by.after[0], by.after[1], 0},
                                           pad_mode::constant,
                                           fill});
  options.set(option::padding(padding.value_or(padding_mode::valid)));
  options.set(option::stride_h(by.stride[0]));
  options.set(option::stride_w(by.stride[1]));
  return make_builtin(code, result, operands, std::move(options));
}

inline expr bias_or_zeros(const expr& bias, const expr& x, const size_expr& channels) {
  return bias.is_present() ? bias : tensor::rules::precomputed(x.scalar(0).expand({channels}));
}

/// Pixels that lie a dilation apart form an image of their own, which a dense kernel can read.
inline expr convolve_in_blocks(const expr& image, const expr& filter, const expr& bias, window by) {
  tensor_graph& g = image.graph();
  const tensor_type result = slid_over(image, by, filter.size(0));
  dimensions blocks = replaced(image.shape(), 0, image.size(0) * product(by.dilation));
  dimensions pads;
  dimensions crops;
  for (std::int64_t i = 0; i < 2; ++i) {
    const size_expr padded = image.size(1 + i) + by.before[i] + by.after[i];
    blocks[1 + i] = ceil_div(padded, by.dilation[i]);
    const size_expr extra = blocks[1 + i] * by.dilation[i] - padded;
    pads.insert(pads.end(), {by.before[i], by.after[i] + extra});
    crops.insert(crops.end(), {0, extra});
  }
  const expr steps = make_axes(g, by.dilation);
  const expr dense = make_builtin(builtin::space_to_batch_nd, image.type().with(blocks),
                                  {image, steps, make_operand(g, {pads, dimensions{2, 2}})});
  const expr y =
      slide(builtin::conv_2d, {dense, filter, bias}, {by.kernel, {1, 1}, {0, 0}, {0, 0}, {1, 1}},
            filter.size(0), {option::dilation_h(1), option::dilation_w(1)});
  return make_builtin(builtin::batch_to_space_nd, result,
                      {y, steps, make_operand(g, {crops, dimensions{2, 2}})});
}

// Each `lower_image` gives the result with the channels last.

inline expr lower_image(const target& runtime, builtin code, const conv_op& op,
                        const root_expr& y) {
  const expr image = as_image(y.operand(0));
  const expr weight = y.operand(1);
  const size_expr& channels = y.size(1);
  const expr bias = bias_or_zeros(y.operand(2), y, channels);
  const window by = planar(op.window(fixed_shape(spliced(weight.shape(), 0, 2))));
  option_list options{option::dilation_h(by.dilation[0]), option::dilation_w(by.dilation[1])};
  expr filter = as_image(weight);
  if (code == builtin::depthwise_conv_2d) {
    filter = filter.transpose(0, 3);
    options.set(option::depth_multiplier(channels.fixed() / op.groups));
  } else if (!runtime->fast_dilated_convolution && !all_are(by.dilation, 1) &&
             all_are(by.stride, 1) && image.type().is_static() &&
             !needs_static_graph(runtime, y.graph(), builtin::space_to_batch_nd) &&
             constant_of(y.graph(), weight) != nullptr) {
    return convolve_in_blocks(image, filter, bias, by);
  }
  return slide(code, {image, filter, bias}, by, channels, std::move(options));
}

inline expr lower_image(const target&, builtin, const conv_transpose_op& op, const root_expr& y) {
  const expr image = as_image(y.operand(0));
  const expr weight = y.operand(1);
  const window by = planar(op.window(fixed_shape(spliced(weight.shape(), 0, 2))));
  dimensions full = replaced(image.shape(), 3, y.size(1));
  for (std::int64_t i = 0; i < 2; ++i)
    full[1 + i] =
        (full[1 + i] - 1) * by.stride[i] + by.kernel[i] - std::min<std::int64_t>(by.after[i], 0);
  expr result = make_builtin(builtin::transpose_conv, image.type().with(full),
                             {make_sizes(y.graph(), full), as_image(weight.transpose(0, 1)), image,
                              bias_or_zeros(y.operand(2), y, y.size(1))},
                             {option::padding(padding_mode::valid), option::stride_h(by.stride[0]),
                              option::stride_w(by.stride[1])});
  for (std::int64_t i = 0; i < 2; ++i)
    result = result.slice(1 + i, by.before[i],
                          full[1 + i] - by.before[i] - std::max<std::int64_t>(by.after[i], 0));
  return result;
}

template <class Pool>
expr lower_image(const target&, builtin code, const Pool& op, const root_expr& root) {
  const expr x = root.operand(0);
  const window by = planar(op.window());
  const expr image = as_image(x);
  const bool averages = code == builtin::average_pool_2d;
  const expr y = slide(code, {image}, by, image.size(3),
                       {option::filter_height(by.kernel[0]), option::filter_width(by.kernel[1])},
                       averages ? 0 : -infinity);
  if (!averages || padding_of(image, by))
    return y;
  // The zeros of an explicit pad were counted.
  return y * as_image(static_cast<double>(product(by.kernel)) / window_counts(op.window(), x));
}

inline expr lower_image(const target&, builtin code, const resize_op& op, const root_expr& y) {
  const expr image = as_image(y.operand(0));
  const bool linear = code == builtin::resize_bilinear;
  return make_builtin(code, image.type().with(spliced(image.shape(), 1, 2, op.sizes)),
                      {image, make_sizes(y.graph(), op.sizes)},
                      {option::align_corners(linear && op.align_corners),
                       option::half_pixel_centers(linear && !op.align_corners)});
}

template <class Op>
rewrite_result on_image(const target& runtime, const Op& op, const root_expr& y, const expr& x) {
  const std::optional<builtin> code = image_kernel(runtime, op, x.type());
  if (!code)
    return decline("the runtime has no kernel for images that does this");
  return from_image(lower_image(runtime, *code, op, y), y.rank());
}

}
