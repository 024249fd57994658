// Linear layers and convolutions on packed weights. Integers are summed exactly, as int32.
#pragma once
#include <graft/vulkan/ops/pack.hpp>

#include <array>
#include <cmath>
#include <optional>

namespace graft::inline v0::vulkan {

/// The least and the greatest result, applied in this order.
using bounds = std::array<double, 2>;
/// What is subtracted from each integer of the input, and from each of the weight.
using zero_points = std::array<std::int64_t, 2>;

/// The bounds of a layer that does not clamp its result.
inline constexpr bounds unbounded{-HUGE_VAL, HUGE_VAL};

namespace detail {

inline dtype sum_element(dtype element) { return is_floating(element) ? element : dtype::int32; }

inline void check_factors(const tensor_type& x, const tensor_type& pack) {
  const auto is_word = [](dtype element) {
    return is_integer(element) && element <= dtype::int32 && element != dtype::uint32;
  };
  const bool is_narrow =
      pack.element == dtype::float16 || (is_integer(pack.element) && size_of(pack.element) == 1);
  if (is_floating(x.element)
          ? pack.element != x.element && !(x.element == dtype::float32 && is_narrow)
          : !is_word(x.element) || !is_word(pack.element))
    fail("Vulkan cannot multiply ", x.element, " by weights of ", pack.element);
}

inline array centred(const array& factor, dtype sum, std::int64_t zero) {
  return zero == 0 ? factor.to(sum) : factor.to(sum) + static_cast<double>(-zero);
}

}

/// `x` is [..., inputs]. If the pack has several groups, it is [groups, rows, inputs].
struct run_linear_op {
  static constexpr op_signature signature{
      .name = "vulkan.run_linear", .operands = 2, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(run_linear_op, (size_expr, outputs), (bounds, clamp),
                           (zero_points, zeros));

  tensor_type infer(const tensor_type& x, const tensor_type& pack, const tensor_type* bias) const {
    tensor::check_least_rank(x, 1);
    detail::check_factors(x, pack);
    const size_expr groups = pack.size(0) != 1 && x.rank() == 3 ? x.size(0) : 1;
    detail::check_pack(pack, pack_layout::matrix, {groups, outputs, 1, x.shape.back()});
    const dtype sum = detail::sum_element(x.element);
    const tensor_type row{sum, {outputs}};
    tensor::check_type(bias, row, "the bias");
    return {sum, tensor::replaced(x.shape, x.rank() - 1, outputs)};
  }

  array evaluate(tensor::tensor_evaluation& run, const array& x, const array& pack,
                 const array* bias) const {
    const dtype sum = run.result_type().element;
    const int_list shape = tensor::actual(run, run.result_type().shape);
    const std::int64_t groups = pack.size(0);
    const std::int64_t inputs = x.shape().back();
    const std::int64_t rows =
        groups == 1 ? tensor::product(std::span(shape).first(shape.size() - 1)) : x.size(1);
    const array weight =
        detail::unpacked(pack, pack_layout::matrix, {groups, shape.back(), 1, inputs});
    array y = tensor::matmul_op{false, true}.evaluate(
        detail::centred(x, sum, zeros[0]).reshaped({groups, rows, inputs}),
        detail::centred(weight.at(2, 0), sum, zeros[1]));
    y = bias != nullptr ? y + *bias : y;
    return tensor::clamp_op{clamp[0], clamp[1]}.evaluate(y).reshaped(shape);
  }
};

/// `filter` is the shape of the weight before it was packed.
struct run_conv_op {
  static constexpr op_signature signature{
      .name = "vulkan.run_conv", .operands = 2, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(run_conv_op, (tensor::conv_op, conv), (bool, transposed),
                           (int_list, filter), (bounds, clamp), (zero_points, zeros));

  int_list kernel() const { return tensor::spliced(filter, 0, 2); }
  std::int64_t taps() const { return tensor::product(kernel()); }
  bool is_depthwise() const { return filter[0] == conv.groups && filter[1] == 1; }
  pack_layout layout() const {
    return is_depthwise() ? pack_layout::channels : pack_layout::matrix;
  }

  /// The weight is seen in this shape, then permuted by `order()`, then packed.
  int_list grouped() const {
    return is_depthwise() ? int_list{conv.groups, taps()}
                          : int_list{conv.groups, filter[0] / conv.groups, filter[1], taps()};
  }
  int_list order() const {
    return is_depthwise() ? int_list{0, 1}
           : transposed   ? int_list{0, 2, 3, 1}
                          : int_list{0, 1, 3, 2};
  }

  tensor_type infer(const tensor_type& x, const tensor_type& pack, const tensor_type* bias) const {
    detail::check_factors(x, pack);
    const tensor_type wide = x.with(detail::sum_element(x.element));
    const tensor_type weight = wide.with(tensor::to_dimensions(filter));
    const tensor_type y =
        transposed ? spreading().infer(wide, weight, bias) : conv.infer(wide, weight, bias);
    detail::check_pack(pack, layout(), tensor::to_dimensions(tensor::reorder(grouped(), order())));
    return y;
  }

  array evaluate(const array& x, const array& pack, const array* bias) const {
    const dtype sum = detail::sum_element(x.element());
    const array stored = detail::unpacked(pack, layout(), tensor::reorder(grouped(), order()));
    const array weight =
        detail::centred(stored.permuted(tensor::inverse_permutation(order())), sum, zeros[1])
            .reshaped(filter);
    const array input = detail::centred(x, sum, zeros[0]);
    return tensor::clamp_op{clamp[0], clamp[1]}.evaluate(
        transposed ? spreading().evaluate(input, weight, bias)
                   : conv.evaluate(input, weight, bias));
  }

private:
  tensor::conv_transpose_op spreading() const {
    return {conv.stride, conv.pad_before, conv.pad_after, conv.dilation, conv.groups};
  }
};

}
