// Reads and writes at positions that are data. One that is out of range fails the run.
#pragma once
#include <graft/vulkan/emit/pointwise.hpp>
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/movement.hpp>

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

inline void launch_scatter(launch_context& work) {
  const auto& op = work.op<tensor::scatter_op>();
  const tensor_type& type = work.result_type();
  const tensor_type& indices = work.operand_type(1);
  const glsl::place y = work.place_for(work.result());
  fill(work, y, work.operand(0));

  kernel k(work, "scatter");
  const std::vector<counter> lines = lines_of(indices.shape, {op.axis});
  k.writer("write_y", y, lines_of(type.shape, {op.axis}));
  k.reader("read_index", work.operand(1), lines);
  k.reader("read_source", work.operand(2), lines);
  if (op.combine) {
    k.reader("read_y", y, lines_of(type.shape, {op.axis}));
    define_reduction(k, *op.combine, type.element);
  }
  k.define_flag("COMBINES", op.combine.has_value());
  k.shader().define("AS_LONG", glsl::converted(indices.element, dtype::int64, "x"), "(x)");
  k.shader().uses_status = true;
  k.define("EXTENT", type.size(op.axis));
  k.define("LENGTH", indices.size(op.axis));
  k.define("PIECE", piece_length);
  work.repeat(ceil_div(indices.size(op.axis), piece_length),
              [&] { k.dispatch(shaders::scatter, lines[0].over.count(), piece_length); });
}

struct indexing_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    constexpr std::string_view failure = "an index is out of range";
    add_kernel<tensor::take_op>(table, {indexed, take_formula, nullptr, failure});
    add_kernel<tensor::gather_op>(table, {indexed, gather_formula, nullptr, failure});
    add_kernel<tensor::scatter_op>(table, {standalone, nullptr, launch_scatter, failure});
  }
};

}
