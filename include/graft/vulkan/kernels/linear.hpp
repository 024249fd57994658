// Linear layers and matrix products.
#pragma once
#include <graft/vulkan/kernels/product.hpp>
#include <graft/vulkan/kernels/shared_lines.hpp>
#include <graft/vulkan/kernels/stream_product.hpp>

namespace graft::inline v0::vulkan::detail {

/// With one row there are too few tiles to fill a GPU, so invocations share each sum.
inline void dispatch_vector_product(kernel& k, launch_context& work, const product_shape& shape) {
  read_matrix(k, work.operand(1), shape);
  k.define_shareable("BLOCKS", ceil_div(shape.outputs, 4));
  k.define_text("PARTIAL", "VEC4");
  dispatch_rows(k, work.target(), shape.groups * ceil_div(shape.outputs, 4),
                ceil_div(shape.inputs, 4), work.result_type().element, 1, shaders::vector_product);
}

inline product_shape linear_shape(const tensor_graph& g, node_id n) {
  const auto& op = tensor::detail::op_at<run_linear_op>(g, n);
  const tensor_type& x = g.type_of(g.operand(n, 0));
  const size_expr groups = g.type_of(g.operand(n, 1)).size(0);
  const size_expr rows =
      groups == 1 ? tensor::product(std::span(x.shape).first(x.rank() - 1)) : x.size(1);
  return {groups, rows, x.shape.back(), op.outputs, 1, variant_of(op.clamp, op.zeros, x)};
}

/// Whether a product of this shape has a better kernel than the tiled one.
inline bool needs_no_tile(const tensor_graph& g, node_id n, const product_shape& shape,
                          const profile& target) {
  return is_stream_product(g, n, shape, target) ||
         (shape.rows == 1 && !provably_at_most(shape.inputs, 4 * target.row_share));
}

inline std::optional<product_shape> tiled_linear(const tensor_graph& g, node_id n,
                                                 const profile& target) {
  const product_shape shape = linear_shape(g, n);
  return needs_no_tile(g, n, shape, target) ? std::nullopt : std::optional(shape);
}

inline void dispatch_linear(launch_context& work, const product_shape& shape, bool is_tiled) {
  const auto& op = work.op<run_linear_op>();
  const auto by_row = [&](const size_expr& width) {
    return ending_in_quads(
        row_major({"group", "image", "pixel", "quad"}, {shape.groups, shape.rows, 1, width}));
  };
  const bool streams = is_stream_product(work.graph(), work.node(), shape, work.target());
  kernel k(work, is_tiled ? "linear" : streams ? "stream_product" : "vector_product");
  define_window(k, {}, {}, {});
  k.reader("read_x", work.operand(0), by_row(shape.inputs));
  define_ends(k, work, shape, op.clamp, op.zeros, by_row(shape.outputs));
  if (is_tiled)
    return dispatch_product(k, work, shape, op.zeros);
  (streams ? dispatch_stream_product : dispatch_vector_product)(k, work, shape);
}

/// A layer that may get a single row has both kernels, and each run takes one of them.
inline void launch_linear(launch_context& work) {
  const product_shape shape = linear_shape(work.graph(), work.node());
  const bool is_tiled = work.fused().choices.tile.has_value();
  product_shape one = shape;
  one.rows = 1;
  if (!is_tiled || !is_sometimes_one(shape.rows) || shape.groups != 1 ||
      !needs_no_tile(work.graph(), work.node(), one, work.target()))
    return dispatch_linear(work, shape, is_tiled);
  const size_condition is_one = size_condition::equal(shape.rows, 1);
  work.when(is_one, [&] { dispatch_linear(work, one, false); });
  work.when(!is_one, [&] { dispatch_linear(work, shape, true); });
}

struct linear_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<run_linear_op>(
        table, {.role = fusion::anchor, .launch = launch_linear, .tiled_product = tiled_linear});
  }
};

}
