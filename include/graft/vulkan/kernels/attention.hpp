// Attention in one kernel. The softmax is kept up to date key by key, so no scores are stored.
#pragma once
#include <graft/vulkan/kernels/tiles.hpp>

#include <algorithm>
#include <span>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view attention_source = R"glsl(
#if SHUFFLES
// Eight queries of one head go through the keys in step. Each fetches an eighth, for all of them.
#define LAST_ROW(row) (row | 7)
#define FETCH(to, read, quads)                                                          \
  UNROLL(part, (quads + 7) / 8) {                                                       \
    QUAD mine = read(head, key, min(8 * part + int(gl_SubgroupInvocationID), quads - 1)); \
    UNROLL(e, min(8, quads - 8 * part)) to[8 * part + e] = subgroupShuffle(mine, e);    \
  }
#else
#define LAST_ROW(row) row
#define FETCH(to, read, quads) UNROLL(e, quads) to[e] = read(head, key, e);
#endif

void run(int id) {
  int head = id / ROWS, row = min(id % ROWS, QUERIES - 1);
  QUAD q[KEY_QUADS], k[KEY_QUADS], v[VALUE_QUADS], sum[VALUE_QUADS];
  UNROLL(e, KEY_QUADS) q[e] = read_q(head, row, e);
  UNROLL(e, VALUE_QUADS) sum[e] = QUAD(0);

  // The lowest finite number, so that leading keys with a score of -inf get a weight of 0.
  SCALAR top = LOWEST, total = 0.0;
  for (int key = 0; key < (IS_CAUSAL == 1 ? min(KEYS, LAST_ROW(row) + 1) : KEYS); ++key) {
    QUAD products = QUAD(0);
    FETCH(k, read_k, KEY_QUADS)
    UNROLL(e, KEY_QUADS) products += q[e] * k[e];
    SCALAR product = products.x + products.y + products.z + products.w;
    bool is_hidden = IS_CAUSAL == 1 && SHUFFLES == 1 && key > row;
    SCALAR score = mix(MASKED(product * SCALE, head, row, key), SCALAR(-infinity()), is_hidden);
    bool is_top = score > top;
    SCALAR ratio = exponential(is_top ? top - score : score - top);
    SCALAR kept = is_top ? ratio : SCALAR(1), weight = is_top ? SCALAR(1) : ratio;
    top = is_top ? score : top;
    total = total * kept + weight;
    FETCH(v, read_v, VALUE_QUADS)
    UNROLL(e, VALUE_QUADS) sum[e] = sum[e] * kept + weight * mix(v[e], QUAD(0), bvec4(is_hidden));
  }
  if (id % ROWS >= QUERIES) return;
  UNROLL(e, VALUE_QUADS) write_y(head, row, e, total == 0.0 ? QUAD(0) : sum[e] / total);
}
)glsl";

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

inline void define_mask(kernel& k, const job& work, const dimensions& scores) {
  if (!work.operand(3))
    return k.define_text("MASKED(score, head, row, key)", "(score)");
  const tensor_type& mask = work.operand_type(3);
  const std::size_t rows = scores.size() - 2;
  k.reader("read_mask", work.operand(3),
           {{"head", glsl::broadcast_along(mask.shape, scores, 0, rows)},
            {"row", glsl::broadcast_along(mask.shape, scores, rows, rows + 1)},
            {"key", glsl::broadcast_along(mask.shape, scores, rows + 1, rows + 2)}});
  k.define_text("MASKED(score, head, row, key)",
                mask.element == dtype::boolean
                    ? "((score) + (read_mask(head, row, key) ? 0.0 : -infinity()))"
                    : "((score) + SCALAR(read_mask(head, row, key)))");
}

inline void launch_attention(job& work) {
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
  k.define("KEY_QUADS", ceil_div(q.shape.back().fixed(), 4));
  k.define("VALUE_QUADS", ceil_div(v.shape.back().fixed(), 4));
  k.define_flag("IS_CAUSAL", op.causal);
  k.define_text("SCALE", glsl::literal(q.element, op.scale));
  k.define_text("LOWEST", q.element == dtype::float64 ? "-1.7976931348623157e308lf"
                                                      : "uintBitsToFloat(0xff7fffffu)");
  k.dispatch(attention_source, tensor::product(std::span(q.shape).first(q.rank() - 2)) * rows,
             scores.back());
}

struct attention_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::attention_op>(table, {fusion::anchor, nullptr, launch_attention});
  }
};

}
