// Attention. A team of invocations takes a few queries through the keys, block by block. Where that
// makes too few teams, several share a query's keys, and a second dispatch joins their sums.
#pragma once
#include <graft/vulkan/kernels/shared_lines.hpp>

#include <algorithm>
#include <bit>
#include <span>

namespace graft::inline v0::vulkan::detail {

struct attention_shape {
  /// Of keys, over all batches.
  size_expr heads;
  /// How many heads of queries read each of those.
  size_expr sharing;
  size_expr queries;
  size_expr keys;
  std::int64_t key_quads;
  std::int64_t value_quads;

  attention_shape(const tensor_type& q, const tensor_type& v)
      : heads(tensor::product(std::span(v.shape).first(v.rank() - 2))),
        sharing(q.rank() > 2 && q.shape.end()[-3] != v.shape.end()[-3]
                    ? floor_div(q.shape.end()[-3], v.shape.end()[-3])
                    : 1),
        queries(q.shape.end()[-2]), keys(v.shape.end()[-2]),
        key_quads(ceil_div(q.shape.back(), 4).fixed()),
        value_quads(ceil_div(v.shape.back(), 4).fixed()) {}

  size_expr rows() const { return sharing * queries; }
};

/// As attention.glsl describes them.
struct attention_tiles {
  std::int64_t lanes = 1;
  bool shuffles = false;
  std::int64_t workgroup = 1;
  std::int64_t rows = 1;
  std::int64_t keys = 1;
  size_expr splits = 1;

  std::int64_t block() const { return lanes * keys; }
  std::int64_t steps_a_block(const attention_shape& shape) const {
    return shape.key_quads + 2 * lanes + 2;
  }
};

/// The largest tile that fits the registers, and still makes enough workgroups.
inline attention_tiles tiles_for(const attention_shape& shape, const profile& target,
                                 dtype element) {
  constexpr std::int64_t most_lanes = 16, most_sums = 8, unsplit_keys = 128, usual_keys = 2048;
  const std::int64_t most_values = is_cpu(target) ? 8 : 4;
  const std::int64_t span = shuffle_span(target, element);
  attention_tiles t;
  t.lanes =
      std::clamp<std::int64_t>(std::bit_ceil(std::uint64_t(shape.value_quads)), 4, most_lanes);
  t.lanes = std::min(t.lanes, is_cpu(target) ? span : target.workgroup);
  t.shuffles = t.lanes > 1 && t.lanes <= span;
  t.workgroup = is_cpu(target) ? std::max(t.lanes, target.shuffle_span) : target.workgroup;

  const std::int64_t rows = usual_size(shape.rows()), keys = usual_size(shape.keys, usual_keys);
  const std::int64_t own_quads = divide_up(shape.value_quads, t.lanes);
  t.rows = divide_up(rows, divide_up(rows, std::clamp<std::int64_t>(most_sums / own_quads, 1, 4)));
  t.keys =
      std::clamp<std::int64_t>(std::min(divide_up(keys, t.lanes), most_values / own_quads), 1, 4);

  // The parts take no more room than the values.
  const std::int64_t most_queries = std::max<std::int64_t>(shape.queries.range().high, 1);
  const auto teams = [&] { return usual_size(shape.heads, 1) * divide_up(rows, t.rows); };
  const auto most_splits = [&] {
    return keys <= unsplit_keys ? 1 : divide_up(keys, std::max(t.block(), most_queries));
  };
  const std::int64_t wanted = is_cpu(target) ? 1 : busy_invocations(target) / t.lanes;
  while (teams() * most_splits() < wanted && (t.rows > 1 || (t.keys > 1 && most_splits() > 1)))
    (t.rows > 1 ? t.rows : t.keys) /= 2;

  const std::int64_t blocks = divide_up(usual_size(shape.keys, most_loop_steps), t.block());
  const std::int64_t least = divide_up(blocks, (most_loop_steps - 64) / t.steps_a_block(shape));
  const std::int64_t splits = std::max(
      least, teams() >= wanted ? 1 : std::min(divide_up(2 * wanted, teams()), most_splits()));
  t.splits = splits == 1 ? 1 : min_size(splits, max_size(ceil_div(shape.keys, t.block()), 1));
  return t;
}

/// Counters over [heads..., rows, width].
inline std::vector<counter> by_head(const dimensions& shape) {
  const size_expr heads = tensor::product(std::span(shape).first(shape.size() - 2));
  return ending_in_quads(
      row_major({"head", "row", "quad"}, {heads, shape.end()[-2], shape.back()}));
}

inline void define_mask(kernel& k, const launch_context& work, const size_expr& keys) {
  if (!work.operand(3))
    return k.shader().define("MASK", "SCALAR(0)", "(head, row, key)");
  const tensor_type& mask = work.operand_type(3);
  const dimensions scores =
      tensor::replaced(work.result_type().shape, work.result_type().rank() - 1, keys);
  const std::size_t rows = scores.size() - 2;
  k.reader("read_mask", work.operand(3),
           {{"head", glsl::broadcast_along(mask.shape, scores, 0, rows)},
            {"row", glsl::broadcast_along(mask.shape, scores, rows, rows + 1)},
            {"key", glsl::broadcast_along(mask.shape, scores, rows + 1, rows + 2)}});
  k.shader().define("MASK",
                    mask.element == dtype::boolean
                        ? "SCALAR(mix(-infinity(), 0.0, read_mask(head, row, key)))"
                        : "SCALAR(read_mask(head, row, key))",
                    "(head, row, key)");
}

/// What both of its shaders take.
inline void define_attention(kernel& k, dtype element, const attention_shape& shape,
                             const attention_tiles& tiles) {
  k.define_types(element);
  k.define("QUERIES", shape.queries);
  k.define("SPLITS", tiles.splits);
  k.define("VALUE_VEC4S", shape.value_quads);
  k.define_text("LOWEST", element == dtype::float64 ? "-1.7976931348623157e308lf"
                                                    : "uintBitsToFloat(0xff7fffffu)");
  k.shader().library.elementary = true;
}

inline void dispatch_teams(kernel& k, launch_context& work, const attention_shape& shape,
                           const attention_tiles& tiles) {
  const auto& op = work.op<tensor::attention_op>();
  const dtype element = work.result_type().element;
  const size_expr row_tiles = ceil_div(shape.rows(), tiles.rows);
  const size_expr teams = tiles.splits * shape.heads * row_tiles;
  const size_expr rounds = ceil_div(ceil_div(shape.keys, tiles.block()), tiles.splits);
  define_attention(k, element, shape, tiles);
  k.reader("read_q", work.operand(0), by_head(work.operand_type(0).shape));
  k.reader("read_k", work.operand(1), by_head(work.operand_type(1).shape));
  k.reader("read_v", work.operand(2), by_head(work.operand_type(2).shape));
  define_mask(k, work, shape.keys);
  k.set_workgroup(tiles.workgroup);
  if (tiles.shuffles)
    k.require_shuffles(tiles.lanes);
  k.define_flag("SHUFFLES", tiles.shuffles);
  k.define_flag("IS_SPLIT", tiles.splits != 1);
  k.define_flag("IS_CAUSAL", op.causal);
  k.define_text("SCALE", glsl::literal(element, op.scale));
  k.define("HEADS", shape.heads);
  k.define("SHARING", shape.sharing);
  k.define("KEYS", shape.keys);
  k.define("KEY_VEC4S", shape.key_quads);
  k.define("LANES", tiles.lanes);
  k.define("TEAMS", teams);
  k.define("TILE_ROWS", tiles.rows);
  k.define("TILE_KEYS", tiles.keys);
  k.define("ROW_TILES", row_tiles);
  k.define("ROUNDS", rounds);
  k.set_work(shape.heads * shape.rows() * shape.keys * 4 * (shape.key_quads + shape.value_quads));
  k.dispatch(shaders::attention, ceil_div(teams * tiles.lanes, tiles.workgroup) * tiles.workgroup,
             rounds * tiles.steps_a_block(shape) + tiles.lanes);
}

inline void dispatch_attention(launch_context& work, const attention_shape& shape,
                               const attention_tiles& tiles) {
  const tensor_type& y = work.result_type();
  kernel k(work, "attention");
  if (tiles.splits == 1) {
    k.writer("write_y", work.result(), by_head(y.shape));
    return dispatch_teams(k, work, shape, tiles);
  }
  const dimensions extents{shape.heads * shape.rows(), tiles.splits, 4 * (shape.value_quads + 1)};
  const glsl::place parts =
      work.scratch(tensor::accumulator_of(y.element), tensor::product(extents));
  const std::vector<counter> by_split =
      ending_in_quads(row_major({"row", "split", "quad"}, extents));
  k.writer("write_part", parts, by_split);
  dispatch_teams(k, work, shape, tiles);

  kernel join(work, "join_attention");
  define_attention(join, y.element, shape, tiles);
  join.reader("read_part", parts, by_split);
  join.writer("write_y", work.result(), by_head(y.shape));
  join.dispatch(shaders::join_attention, extents[0] * shape.value_quads, 2 * tiles.splits);
}

/// A method that takes any number of tokens beside a cache gets the kernel for one token too.
inline void launch_attention(launch_context& work) {
  const attention_shape shape(work.operand_type(0), work.operand_type(2));
  const auto tiles = [&](const attention_shape& of) {
    return tiles_for(of, work.target(), work.result_type().element);
  };
  const auto for_all = [&] { dispatch_attention(work, shape, tiles(shape)); };
  attention_shape one = shape;
  one.queries = min_size(shape.queries, 1);
  if (!is_sometimes_one(shape.queries) || shape.keys == shape.queries || tiles(one).splits == 1)
    return for_all();
  work.when(shape.queries <= 1, [&] { dispatch_attention(work, one, tiles(one)); });
  work.when(shape.queries > 1, for_all);
}

struct attention_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::attention_op>(table, {fusion::anchor, nullptr, launch_attention});
  }
};

}
