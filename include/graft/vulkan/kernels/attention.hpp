// Attention in one kernel. The softmax is kept up to date key by key, so no scores are stored.
#pragma once
#include <graft/vulkan/kernels/tiles.hpp>

#include <algorithm>
#include <span>

namespace graft::inline v0::vulkan::detail {

/// Counters over [heads..., rows, width]. Several of the query's heads may share one of these.
inline std::vector<counter> by_head(const dimensions& shape, const dimensions& query) {
  const std::size_t rank = shape.size();
  const size_expr heads = tensor::product(std::span(shape).first(rank - 2));
  const size_expr sharing = rank > 2 && shape[rank - 3] != query[rank - 3]
                                ? floor_div(query[rank - 3], shape[rank - 3])
                                : 1;
  return {{"head", glsl::walk().then(heads, shape[rank - 2] * shape[rank - 1]).then(sharing, 0)},
          each("row", shape[rank - 2], shape[rank - 1]),
          in_quads(each("quad", shape[rank - 1], 1))};
}

inline void define_mask(kernel& k, const launch_context& work, const dimensions& scores) {
  if (!work.operand(3))
    return k.shader().define("MASKED", "(score)", "(score, head, row, key)");
  const tensor_type& mask = work.operand_type(3);
  const std::size_t rows = scores.size() - 2;
  k.reader("read_mask", work.operand(3),
           {{"head", glsl::broadcast_along(mask.shape, scores, 0, rows)},
            {"row", glsl::broadcast_along(mask.shape, scores, rows, rows + 1)},
            {"key", glsl::broadcast_along(mask.shape, scores, rows + 1, rows + 2)}});
  k.shader().define("MASKED",
                    mask.element == dtype::boolean
                        ? "((score) + (read_mask(head, row, key) ? 0.0 : -infinity()))"
                        : "((score) + SCALAR(read_mask(head, row, key)))",
                    "(score, head, row, key)");
}

inline void launch_attention(launch_context& work) {
  const auto& op = work.op<tensor::attention_op>();
  const tensor_type& q = work.operand_type(0);
  const tensor_type& v = work.operand_type(2);
  dimensions scores = q.shape;
  scores.back() = v.size(v.rank() - 2);

  const size_expr queries = q.size(q.rank() - 2);
  const bool shuffles = std::ranges::any_of(work.target().tiles, &tile::shuffles) &&
                        q.element != dtype::float64 && 2 * usual_size(queries) >= shuffling_lanes;
  const size_expr rows = shuffles ? ceil_div(queries, shuffling_lanes) * shuffling_lanes : queries;

  kernel k(work, "attention");
  define_shuffles(k, work, shuffles);
  k.define_types(q.element);
  k.reader("read_q", work.operand(0), by_head(q.shape, q.shape));
  k.reader("read_k", work.operand(1), by_head(work.operand_type(1).shape, q.shape));
  k.reader("read_v", work.operand(2), by_head(v.shape, q.shape));
  k.writer("write_y", work.result(), by_head(work.result_type().shape, q.shape));
  define_mask(k, work, scores);
  k.define("ROWS", rows);
  k.define("QUERIES", queries);
  k.define("KEYS", scores.back());
  k.define("KEY_VEC4S", ceil_div(q.shape.back().fixed(), 4));
  k.define("VALUE_VEC4S", ceil_div(v.shape.back().fixed(), 4));
  k.define_flag("IS_CAUSAL", op.causal);
  k.define_text("SCALE", glsl::literal(q.element, op.scale));
  k.define_text("LOWEST", q.element == dtype::float64 ? "-1.7976931348623157e308lf"
                                                      : "uintBitsToFloat(0xff7fffffu)");
  k.shader().library.elementary = true;
  k.dispatch(shaders::attention, tensor::product(std::span(q.shape).first(q.rank() - 2)) * rows,
             scores.back());
}

struct attention_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::attention_op>(table, {fusion::anchor, nullptr, launch_attention});
  }
};

}
