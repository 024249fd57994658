// PyTorch's operands, tensors and Python numbers: how it counts their axes, and promotes them.
#pragma once
#include <graft/tensor/expr.hpp>

namespace graft::inline v0::pt2 {

/// Names of `graft::tensor` that converters use throughout.
/// @{
using tensor::dimensions;
using tensor::expr;
using tensor::int_list;
using tensor::tensor_graph;
using tensor::tensor_module;
using tensor::tensor_type;
/// @}
/// Several tensors, such as a converter's results.
using exprs = std::vector<expr>;

/// A negative axis counts from the end. A tensor of rank 0 counts as one of rank 1. Throws an
/// `error` for an axis that is out of range.
inline std::int64_t wrap_axis(std::int64_t axis, std::int64_t rank) {
  const std::int64_t count = std::max<std::int64_t>(rank, 1);
  if (axis < -count || axis >= count)
    fail("there is no axis ", axis, " in a tensor of rank ", rank);
  return axis < 0 ? axis + count : axis;
}

/// A tensor, or a Python number.
struct operand {
  expr value;
  /// A Python number is a tensor of rank 0 that has the least say in the result's dtype.
  bool is_number = false;
  /// Then `value` has a last axis for the two parts. No converter of yours is given one.
  bool is_complex = false;

  /// The number, if this is one that was fixed at export.
  std::optional<double> literal() const {
    return is_number ? tensor::scalar_of(value.graph(), value) : std::nullopt;
  }

  /// A literal is converted here and now, so that no float64 reaches a backend.
  expr as(dtype element) const {
    const auto* data = is_number ? tensor::constant_of(value.graph(), value) : nullptr;
    if (data == nullptr || value.element() == element)
      return value.cast(element);
    return tensor::make_constant(value.graph(), data->get().to(element));
  }
};

/// The dtype in which PyTorch combines the operands. Tensors with axes decide. Those of rank 0, and
/// after them Python numbers, count only if they are of a higher kind, where bool < integer <
/// float. Throws an `error` for an empty list.
inline dtype result_type(std::initializer_list<operand> operands) {
  std::array<std::optional<dtype>, 3> tiers;
  for (const auto& [value, is_number, is_complex] : operands) {
    const dtype element =
        is_number && is_floating(value.element()) ? dtype::float32 : value.element();
    std::optional<dtype>& tier = tiers[is_number ? 2 : value.rank() == 0 ? 1 : 0];
    tier = promote(tier.value_or(element), element);
  }
  const auto kind = [](dtype element) {
    return is_floating(element) ? 2 : is_integer(element) ? 1 : 0;
  };
  std::optional<dtype> result;
  for (const std::optional<dtype> tier : tiers)
    if (tier && (!result || kind(*tier) > kind(*result)))
      result = tier;
  if (!result)
    fail("there is no operand to take a dtype from");
  return *result;
}

}
