// Linear layers and matrix products.
#pragma once
#include <graft/vulkan/kernels/product.hpp>
#include <graft/vulkan/kernels/shared_lines.hpp>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view vector_product_source = R"glsl(
// A line is four outputs. Its lanes take neighbouring blocks of weights.
QUAD add(QUAD a, QUAD b) { return a + b; }

QUAD product(int group, int block, int quad) {
  QUAD x = input_at(group, 0, 0, quad), y;
  UNROLL(n, 4) {
    QUAD terms = x * (read_w(group, block, quad, n, 0) - WEIGHT_ZERO);
    y[n] = terms.x + terms.y + terms.z + terms.w;
  }
  return y;
}

void run(int id) {
  int group = LINE_OF(id) / BLOCKS, block = LINE_OF(id) % BLOCKS;
  QUAD total = QUAD(0);
  SUM_MY_PART(QUAD, total, quad, product(group, block, quad))
  MERGE_LANES(total, add)
  if (LANE == 0 && !IS_REPEAT(id))
    write_y(group, 0, 0, block, bounded(total + bias_of(group, block)));
}
)glsl";

/// With one row there are too few tiles to fill a GPU, so invocations share each sum.
inline void dispatch_vector_product(kernel& k, job& work, const product_shape& shape) {
  read_matrix(k, work, shape);
  k.define_text("PARTIAL", "QUAD");
  dispatch_rows(k, work.target(), shape.groups * ceil_div(shape.outputs, 4),
                ceil_div(shape.inputs, 4), work.result_type().element, 1, vector_product_source);
}

inline void launch_linear(job& work) {
  const auto& op = work.op<run_linear_op>();
  const dimensions& x = work.operand_type(0).shape;
  const size_expr groups = work.operand_type(1).size(0);
  const size_expr rows = groups == 1 ? tensor::product(std::span(x).first(x.size() - 1)) : x[1];
  const auto by_row = [&](const size_expr& width) {
    return ending_in_quads(
        row_major({"group", "image", "pixel", "quad"}, {groups, rows, 1, width}));
  };
  const product_shape shape{groups, rows, x.back(), op.outputs};
  const bool shares_sums =
      rows == 1 && !provably_at_most(shape.inputs, 4 * work.target().row_share);
  kernel k(work, shares_sums ? "vector_product" : "linear");
  define_window(k, {}, {}, {});
  k.reader("read_x", work.operand(0), by_row(shape.inputs));
  define_ends(k, work, shape, op.clamp, op.zeros, by_row(shape.outputs));
  (shares_sums ? dispatch_vector_product : dispatch_product)(k, work, shape);
}

struct linear_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<run_linear_op>(table, {fusion::anchor, nullptr, launch_linear});
  }
};

}
