// What Circle's operators on images compute.
#pragma once
#include <graft/circle/meaning/invocation.hpp>

namespace graft::inline v0::circle::detail {

inline expr channels_first(const expr& x) { return x.move_axis(x.rank() - 1, 1); }
inline expr channels_last(const expr& x) { return x.move_axis(1, x.rank() - 1); }

/// The window that the options describe over an image with the channels last.
inline tensor::detail::window window_of(const option_list& options, const dimensions& image,
                                        int_list kernel) {
  const auto dilation = [&](const char* name) {
    return std::max<std::int64_t>(options.whole(name), 1);
  };
  tensor::detail::window by{std::move(kernel),
                            {options.whole("stride_h"), options.whole("stride_w")},
                            {0, 0},
                            {0, 0},
                            {dilation("dilation_h_factor"), dilation("dilation_w_factor")}};
  for (std::int64_t i = 0; i < 2 && options.whole("padding") == 0; ++i) {
    const size_expr& size = image.at(1 + i);
    const size_expr reach = (ceil_div(size, by.stride[i]) - 1) * by.stride[i] + by.span(i);
    const std::int64_t total = max_size(reach - size, 0).fixed();
    by.before[i] = total / 2;
    by.after[i] = total - total / 2;
  }
  return by;
}

inline expr convolution_meaning(const invocation& call) {
  const bool transposed = call.code == builtin::transpose_conv;
  const expr& x = call[transposed ? 2 : 0];
  const int_list kernel{call[1].size(1).fixed(), call[1].size(2).fixed()};
  if (transposed) {
    const dimensions result = call.sizes(0);
    auto by = window_of(call.options, result, kernel);
    for (std::int64_t i = 0; i < 2; ++i)
      by.after[i] =
          ((x.size(1 + i) - 1) * by.stride[i] + kernel[i] - by.before[i] - result.at(1 + i))
              .fixed();
    const conv_transpose_op op{by.stride, by.before, by.after, by.dilation, 1};
    return channels_last(channels_first(x).apply(op, call[1].move_axis(3, 0), call.maybe(3)));
  }
  const expr weight =
      call.code == builtin::conv_2d ? channels_first(call[1]) : call[1].move_axis(3, 0);
  const auto by = window_of(call.options, x.shape(), kernel);
  const conv_op op{by.stride, by.before, by.after, by.dilation,
                   floor_div(x.size(3), weight.size(1)).fixed()};
  return channels_last(channels_first(x).apply(op, weight, call.maybe(2)));
}

inline expr pool_meaning(const invocation& call) {
  const auto by =
      window_of(call.options, call[0].shape(),
                {call.options.whole("filter_height"), call.options.whole("filter_width")});
  const expr x = channels_first(call[0]);
  return channels_last(
      call.code == builtin::max_pool_2d
          ? x.apply(max_pool_op{by.kernel, by.stride, by.before, by.after, by.dilation})
          : x.apply(avg_pool_op{by.kernel, by.stride, by.before, by.after}));
}

inline expr blocks_meaning(const invocation& call) {
  const dimensions block = call.sizes(1);
  const dimensions before = call.column(2, 0);
  const dimensions after = call.column(2, 1);
  expr x = call[0];
  if (call.code == builtin::space_to_batch_nd) {
    x = x.pad(1, before.at(0), after.at(0)).pad(2, before.at(1), after.at(1));
    return x
        .reshape({x.size(0), floor_div(x.size(1), block.at(0)), block[0],
                  floor_div(x.size(2), block.at(1)), block[1], x.size(3)})
        .permute({2, 4, 0, 1, 3, 5})
        .flatten(0, 2);
  }
  x = x.reshape(
      spliced(x.shape(), 0, 1, {block.at(0), block.at(1), floor_div(x.size(0), product(block))}));
  x = x.permute({2, 3, 0, 4, 1, 5}).flatten(3, 4).flatten(1, 2);
  for (std::int64_t i = 0; i < 2; ++i)
    x = x.slice(1 + i, before.at(i), x.size(1 + i) - before.at(i) - after.at(i));
  return x;
}

inline expr instance_norm_meaning(const invocation& call) {
  const expr x = channels_first(call[0]);
  const expr normal = x.flatten(2, 3).apply(layer_norm_op{call.options.real("epsilon")});
  return channels_last(normal.reshape(x.shape())) * call[1] + call[2];
}

}
