// Convolutions and pools over [batch, channels, spatial axes...]. Each list of settings has one
// entry for each spatial axis.
#pragma once
#include <graft/tensor/kernels/windows.hpp>
#include <graft/tensor/layer_interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline void check_window(const tensor_type& x, const window& by) {
  check_least_rank(x, 3);
  for (const int_list* setting : {&by.kernel, &by.stride, &by.before, &by.after, &by.dilation})
    if (std::ssize(*setting) != x.rank() - 2)
      fail(list_text(*setting), " needs one entry for each spatial axis of ", x);
  for (const int_list* setting : {&by.kernel, &by.stride, &by.dilation})
    if (*std::min_element(setting->begin(), setting->end()) < 1)
      fail("kernel sizes, strides and dilations must be positive, but one is ",
           list_text(*setting));
}

/// `x` with each spatial axis counting the window's positions.
inline tensor_type slid_type(tensor_type x, const window& by) {
  check_window(x, by);
  for (std::int64_t i = 0; i < by.rank(); ++i) {
    const size_expr room = x.size(2 + i) + by.before[i] + by.after[i] - by.span(i);
    if (by.before[i] < 0 || by.after[i] < 0 || provably(room < 0))
      fail("a window of ", by.span(i), " does not suit an axis of size ", x.size(2 + i),
           " padded by ", by.before[i], " and ", by.after[i]);
    x.shape[2 + i] = floor_div(room, by.stride[i]) + 1;
  }
  return x;
}

/// The sizes of a convolution's kernel.
inline int_list kernel_of(const tensor_type& x, const tensor_type& weight, std::int64_t groups) {
  check_least_rank(x, 3);
  check_rank(weight, x.rank(), "the weight");
  check_element(weight, x.element, "the weight");
  if (groups < 1 || provably_different(floor_mod(weight.size(0), groups), 0))
    fail("the weight ", weight, " does not divide into ", groups, " groups");
  return fixed_shape(spliced(weight.shape, 0, 2));
}

} // namespace detail

/// A convolution, with an optional bias. The weight is [out, in / groups, kernel...], and the
/// padding is zeros.
struct conv_op {
  static constexpr op_signature signature{
      .name = "conv", .operands = 2, .optional = 1, .pure = true};
  using traits = list<interfaces::spatial, interfaces::precision, interfaces::neutral>;
  BOOST_HANA_DEFINE_STRUCT(conv_op, (int_list, stride), (int_list, pad_before),
                           (int_list, pad_after), (int_list, dilation), (std::int64_t, groups));

  detail::window window(int_list kernel) const {
    return {std::move(kernel), stride, pad_before, pad_after, dilation};
  }

  tensor_type infer(const tensor_type& x, const tensor_type& weight,
                    const tensor_type* bias) const {
    const tensor_type y = detail::slid_type(x, window(detail::kernel_of(x, weight, groups)));
    common_size(x.size(1), weight.size(1) * groups, "the channels of input and weight");
    check_type(bias, x.with(dimensions{weight.size(0)}), "the bias");
    return y.with(replaced(y.shape, 1, weight.size(0)));
  }
  array evaluate(const array& x, const array& weight, const array* bias) const {
    return detail::convolve(x, weight, bias, window(spliced(weight.shape(), 0, 2)), groups);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::weighted; }
  static std::optional<array> implement(interfaces::neutral, std::size_t operand, dtype element) {
    return operand == 0 ? std::optional(array::scalar(element, 0)) : std::nullopt;
  }
};

/// A transposed convolution, with an optional bias. The weight is [in, out / groups, kernel...].
/// The pads are cut from the full result; a negative one extends it.
struct conv_transpose_op {
  static constexpr op_signature signature{
      .name = "conv_transpose", .operands = 2, .optional = 1, .pure = true};
  using traits = list<interfaces::spatial, interfaces::precision, detail::weighted>;
  BOOST_HANA_DEFINE_STRUCT(conv_transpose_op, (int_list, stride), (int_list, pad_before),
                           (int_list, pad_after), (int_list, dilation), (std::int64_t, groups));

  detail::window window(int_list kernel) const {
    return {std::move(kernel), stride, pad_before, pad_after, dilation};
  }

  tensor_type infer(const tensor_type& x, const tensor_type& weight,
                    const tensor_type* bias) const {
    const detail::window by = window(detail::kernel_of(x, weight, groups));
    detail::check_window(x, by);
    common_size(x.size(1), weight.size(0), "the channels of input and weight");
    dimensions shape = replaced(x.shape, 1, weight.size(1) * groups);
    check_type(bias, x.with(dimensions{shape[1]}), "the bias");
    for (std::int64_t i = 0; i < by.rank(); ++i)
      shape[2 + i] = (shape[2 + i] - 1) * stride[i] + by.span(i) - pad_before[i] - pad_after[i];
    check_shape(shape);
    return x.with(shape);
  }
  array evaluate(const array& x, const array& weight, const array* bias) const {
    return detail::convolve_transposed(x, weight, bias, window(spliced(weight.shape(), 0, 2)),
                                       groups);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::weighted; }
  static detail::weight_use implement(detail::weighted, std::size_t operand, std::int64_t) {
    return operand == 1 ? detail::weight_use{detail::weight_role::filter, {1}}
                        : detail::weight_use{detail::weight_role::other};
  }
};

/// The maximum of each window. The padding is never the maximum.
struct max_pool_op {
  static constexpr op_signature signature{.name = "max_pool", .operands = 1, .pure = true};
  using traits = list<interfaces::spatial, interfaces::precision, interfaces::neutral>;
  BOOST_HANA_DEFINE_STRUCT(max_pool_op, (int_list, kernel), (int_list, stride),
                           (int_list, pad_before), (int_list, pad_after), (int_list, dilation));

  detail::window window() const { return {kernel, stride, pad_before, pad_after, dilation}; }
  tensor_type infer(const tensor_type& x) const { return detail::slid_type(x, window()); }
  array evaluate(const array& x) const { return detail::pool_windows(x, window(), reduction::max); }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
  static std::optional<array> implement(interfaces::neutral, std::size_t, dtype element) {
    return identity_of(reduction::max, element);
  }
};

/// Where `max_pool` finds each maximum, counted in row-major order within its channel. Of equal
/// elements, and of NaNs, it is the first.
struct max_pool_indices_op {
  static constexpr op_signature signature{.name = "max_pool_indices", .operands = 1, .pure = true};
  using traits = list<interfaces::spatial, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(max_pool_indices_op, (int_list, kernel), (int_list, stride),
                           (int_list, pad_before), (int_list, pad_after), (int_list, dilation));

  detail::window window() const { return {kernel, stride, pad_before, pad_after, dilation}; }
  tensor_type infer(const tensor_type& x) const {
    return detail::slid_type(x, window()).with(dtype::int64);
  }
  array evaluate(const array& x) const { return detail::peak_positions(x, window()); }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
};

/// The mean of each window, for floats. The padding does not count towards the mean.
struct avg_pool_op {
  static constexpr op_signature signature{.name = "avg_pool", .operands = 1, .pure = true};
  using traits = list<interfaces::spatial, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(avg_pool_op, (int_list, kernel), (int_list, stride),
                           (int_list, pad_before), (int_list, pad_after));

  detail::window window() const {
    return {kernel, stride, pad_before, pad_after, int_list(kernel.size(), 1)};
  }

  tensor_type infer(const tensor_type& x) const {
    check_floating(x);
    return detail::slid_type(x, window());
  }
  array evaluate(const array& x) const {
    const array wide = x.to(accumulator_of(x.element()));
    const array ones = array::full(wide.element(), spliced(x.shape(), 0, 2, {1, 1}), 1);
    return (detail::pool_windows(wide, window(), reduction::sum) /
            detail::pool_windows(ones, window(), reduction::sum))
        .to(x.element());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
};

/// This header's operators, for a `registry`.
using spatial_operators =
    list<conv_op, conv_transpose_op, max_pool_op, max_pool_indices_op, avg_pool_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<conv_op> conv;
inline constexpr op<conv_transpose_op> conv_transpose;
inline constexpr op<max_pool_op> max_pool;
inline constexpr op<max_pool_indices_op> max_pool_indices;
inline constexpr op<avg_pool_op> avg_pool;
/// @}
} // namespace words::inline objects

}
