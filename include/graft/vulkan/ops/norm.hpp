// Normalisations whose pack holds a scale and a shift for each channel.
#pragma once
#include <graft/vulkan/ops/pack.hpp>

namespace graft::inline v0::vulkan {

/// A layer norm along the last axis. Without a pack it neither scales nor shifts.
struct run_layer_norm_op {
  static constexpr op_signature signature{
      .name = "vulkan.run_layer_norm", .operands = 1, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(run_layer_norm_op, (double, epsilon));

  static tensor_type infer(const tensor_type& x, const tensor_type* pack) {
    tensor::check_floating(x);
    tensor::check_least_rank(x, 1);
    if (pack != nullptr)
      detail::check_pack(*pack, pack_layout::channels, {x.shape.back(), 2});
    return x;
  }
  array evaluate(const array& x, const array* pack) const {
    const tensor::layer_norm_op plain{epsilon};
    if (pack == nullptr)
      return plain.evaluate(x, nullptr, nullptr);
    const array affine = detail::unpacked(*pack, pack_layout::channels, {x.shape().back(), 2});
    const array scale = affine.at(1, 0);
    const array shift = affine.at(1, 1);
    return plain.evaluate(x, &scale, &shift);
  }
};

/// The statistics are already part of the scale and the shift.
struct run_batch_norm_op {
  static constexpr op_signature signature{
      .name = "vulkan.run_batch_norm", .operands = 2, .pure = true};

  static tensor_type infer(const tensor_type& x, const tensor_type& pack) {
    tensor::check_floating(x);
    tensor::check_element(pack, tensor::accumulator_of(x.element), "the pack");
    detail::check_pack(pack, pack_layout::channels, {x.size(1), 2});
    return x;
  }
  static array evaluate(const array& x, const array& pack) {
    const array affine = detail::unpacked(pack, pack_layout::channels, {x.size(1), 2});
    const int_list along = tensor::replaced(int_list(x.rank(), 1), 1, x.size(1));
    return (x.to(pack.element()) * affine.at(1, 0).reshaped(along) +
            affine.at(1, 1).reshaped(along))
        .to(x.element());
  }
};

}
