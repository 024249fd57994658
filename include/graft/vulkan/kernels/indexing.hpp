// Reads at positions that are data. One that is out of range fails the run.
#pragma once
#include <graft/vulkan/kernels/movement.hpp>
#include <graft/vulkan/kernels/scatter.hpp>

#include <string>

namespace graft::inline v0::vulkan::detail {

inline glsl::index checked_index(element_code& code, node_id n, const glsl::index& at,
                                 const size_expr& extent) {
  const std::string position =
      glsl::converted(code.operand_type(n, 1).element, dtype::int64, code.operand(n, 1, at));
  const std::string checked = code.let(
      "int", message("checked_position(", position, ", ", code.owner().spell(extent), ')'));
  return glsl::index::of(checked, extent);
}

inline std::string take_formula(element_code& code, node_id n, const glsl::index& at) {
  const std::int64_t axis = code.op<tensor::take_op>(n).axis;
  dimensions shape = code.operand_type(n, 0).shape;
  const size_expr extent = std::exchange(shape[axis], code.operand_type(n, 1).count());
  const on_axis parts = split_at(code, at, shape, axis);
  return code.operand(n, 0, parts.with(checked_index(code, n, parts.along, extent), extent));
}

inline std::string gather_formula(element_code& code, node_id n, const glsl::index& at) {
  const std::int64_t axis = code.op<tensor::gather_op>(n).axis;
  const size_expr extent = code.operand_type(n, 0).size(axis);
  const on_axis parts = split_at(code, at, code.result_type(n).shape, axis);
  return code.operand(n, 0, parts.with(checked_index(code, n, at, extent), extent));
}

struct indexing_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    add_kernel<tensor::take_op>(table, {indexed, take_formula, nullptr, index_out_of_range});
    add_kernel<tensor::gather_op>(table, {indexed, gather_formula, nullptr, index_out_of_range});
  }
};

}
