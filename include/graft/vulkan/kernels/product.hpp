// Matrix products and convolutions. A row is a pixel of an image, and a column an output channel.
#pragma once
#include <graft/vulkan/kernels/elementwise.hpp>
#include <graft/vulkan/kernels/windows.hpp>
#include <graft/vulkan/ops/product.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan {
namespace detail {

inline constexpr std::string_view product_source = R"glsl(
// An invocation keeps TILE_ROWS rows by 4 * TILE_BLOCKS columns in registers. Its rows lie
// ROW_TILES apart, so that neighbouring invocations read and write neighbouring pixels.
QUAD sum[TILE_ROWS][TILE_BLOCKS];

void accumulate(QUAD x[TILE_ROWS], int group, int first_block, int depth) {
#if SHUFFLES
  // Each of eight invocations fetches one column's weights, and all of them use it.
  int lane = int(gl_SubgroupInvocationID);
  UNROLL(pair, TILE_BLOCKS / 2) {
    QUAD mine = read_w(group, min(first_block + 2 * pair + (lane >> 2), BLOCKS - 1), depth, lane & 3, 0) - WEIGHT_ZERO;
    UNROLL(n, 8) UNROLL(c, 4) {
      SCALAR w = subgroupShuffle(mine[c], n);
      UNROLL(m, TILE_ROWS) sum[m][2 * pair + n / 4][n % 4] += x[m][c] * w;
    }
  }
#else
  UNROLL(b, TILE_BLOCKS) UNROLL(n, 4) {
    QUAD w = read_w(group, min(first_block + b, BLOCKS - 1), depth, n, 0) - WEIGHT_ZERO;
    UNROLL(c, 4) UNROLL(m, TILE_ROWS) sum[m][b][n] += x[m][c] * w[c];
  }
#endif
}

void run(int id) {
  int first_row = id % ROW_TILES, first_block = id / ROW_TILES % COLUMN_TILES * TILE_BLOCKS;
  int group = GROUPS == 1 ? 0 : id / ROW_TILES / COLUMN_TILES;
  int image[TILE_ROWS];
  ivec3 pixel[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    uint row = uint(min(first_row + m * ROW_TILES, ROWS - 1));
    image[m] = int(row / uint(PIXELS));
    pixel[m] = coordinates(int(row % uint(PIXELS)), OUTPUT);
    UNROLL(b, TILE_BLOCKS) sum[m][b] = QUAD(0);
  }

  [[dont_unroll]] for (int tap = 0; tap < TAPS; ++tap) {
    int source[TILE_ROWS];
    UNROLL(m, TILE_ROWS) source[m] = source_of(pixel[m], tap);
    [[dont_unroll]] for (int first = 0; first < QUADS; first += DEPTH) UNROLL(u, DEPTH) {
      if (QUADS % DEPTH != 0 && first + u >= QUADS) continue;
      QUAD x[TILE_ROWS];
      UNROLL(m, TILE_ROWS) x[m] = input_at(group, image[m], source[m], first + u);
      accumulate(x, group, first_block, tap * QUADS + first + u);
    }
  }

  // The rows move up in turn, so that what is fused into write_y is compiled once and not per row.
  [[dont_unroll]] for (int row = first_row; row < ROWS; row += ROW_TILES) {
    UNROLL(b, TILE_BLOCKS) if (BLOCKS % TILE_BLOCKS == 0 || first_block + b < BLOCKS)
      write_y(group, row / PIXELS, row % PIXELS, first_block + b, finish(sum[0][b], group, first_block + b));
    UNROLL(m, TILE_ROWS - 1) sum[m] = sum[m + 1];
  }
}
)glsl";

inline constexpr std::string_view depthwise_source = R"glsl(
// An invocation makes four channels of TILE_ROWS pixels, which share the fetches of the weights.
void run(int id) {
  int first_row = id % ROW_TILES, block = id / ROW_TILES;
  int row[TILE_ROWS];
  QUAD sum[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = min(first_row + m * ROW_TILES, ROWS - 1);
    sum[m] = QUAD(0);
  }
  [[dont_unroll]] for (int tap = 0; tap < TAPS; ++tap) {
    QUAD w = read_w(block, tap, 0) - WEIGHT_ZERO;
    UNROLL(m, TILE_ROWS)
      sum[m] += w * input_at(0, row[m] / PIXELS, source_of(coordinates(row[m] % PIXELS, OUTPUT), tap), block);
  }
  UNROLL(m, TILE_ROWS) if (first_row + m * ROW_TILES < ROWS)
    write_y(0, row[m] / PIXELS, row[m] % PIXELS, block, finish(sum[m], 0, block));
}
)glsl";

inline constexpr std::string_view input_source = R"glsl(
// Zero in the padding, and in the channels that only fill the last quad.
QUAD input_at(int group, int image, int source, int quad) {
  QUAD x = read_x(group, image, IS_PADDED == 1 ? max(source, 0) : source, quad);
#if INPUT_ZERO != 0
  x = mix(QUAD(0), x - INPUT_ZERO, lessThan(4 * quad + ivec4(0, 1, 2, 3), ivec4(INPUTS)));
#endif
  return mix(x, QUAD(0), bvec4(IS_PADDED == 1 && source < 0));
}
)glsl";

/// The sizes of a product. `inputs` and `outputs` are those of one group.
struct product_shape {
  size_expr groups;
  size_expr rows;
  size_expr inputs;
  size_expr outputs;
  std::int64_t taps = 1;
};

/// The tile that takes the least time, counting the rows and columns that it computes in vain.
inline tile best_tile(const profile& target, const product_shape& shape, dtype element) {
  constexpr std::int64_t usual_dynamic_size = 128;
  const auto usual = [&](const size_expr& size) {
    return std::max<std::int64_t>(
        size.known().value_or(std::min(size.range().high, usual_dynamic_size)), 1);
  };
  const auto time = [&](const tile& t) {
    if (t.shuffles && element == dtype::float64)
      return HUGE_VAL;
    return t.cost * double(round_up(usual(shape.rows), t.rows * (t.shuffles ? 8 : 1))) *
           double(round_up(usual(shape.outputs), t.columns));
  };
  return *std::min_element(target.tiles.begin(), target.tiles.end(),
                           [&](const tile& a, const tile& b) { return time(a) < time(b); });
}

/// Defines `read_x`, `input_at`, `finish` and `write_y`, given the counters of `x` and `y`.
inline void define_ends(kernel& k, job& work, const product_shape& shape, const bounds& clamp,
                        const zero_points& zeros, const std::vector<counter>& x,
                        const std::vector<counter>& y) {
  const dtype element = work.result_type().element;
  k.define_types(element);
  k.define("ROWS", shape.rows);
  k.define("INPUTS", shape.inputs);
  k.define("INPUT_ZERO", zeros[0]);
  k.define("WEIGHT_ZERO", zeros[1]);
  k.reader("read_x", work.operand(0), x);
  k.shader().append(input_source);

  glsl::block code(k.shader());
  if (work.operand(2)) {
    const size_expr group_stride =
        work.operand_type(2).count() == shape.outputs ? 0 : shape.outputs;
    k.reader("read_bias", work.operand(2),
             {each("group", shape.groups, group_stride), in_quads(each("quad", shape.outputs, 1))});
    code.statement("y += read_bias(group, block)");
  }
  for (int c = 0; c < 4 && clamp != unbounded; ++c)
    code.statement(message(
        "y[", c, "] = ", clamped(code, element, message("y[", c, ']'), clamp[0], clamp[1])));
  k.shader().append(
      message("\nQUAD finish(QUAD y, int group, int block) {\n", code.text(), "  return y;\n}\n"));
  k.writer("write_y", work.result(), y);
}

inline void dispatch_product(kernel& k, job& work, const product_shape& shape) {
  const tile chosen = best_tile(work.target(), shape, work.result_type().element);
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr quads = ceil_div(shape.inputs, 4);
  const std::int64_t lanes = chosen.shuffles ? 8 : 1;
  const size_expr row_tiles = ceil_div(shape.rows, chosen.rows * lanes) * lanes;
  const size_expr column_tiles = ceil_div(shape.outputs, chosen.columns);
  const std::int64_t depth =
      shape.taps * quads.known().value_or(0) / (gvk::most_loop_steps / 2) + 1;
  if (chosen.shuffles) {
    k.shader().require("GL_KHR_shader_subgroup_shuffle");
    k.set_workgroup(lanes);
    work.scope().method.program().require(gvk::shuffle_feature);
  }
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"group", "block", "depth", "column", "quad"},
                                     {shape.groups, blocks, shape.taps * quads, 4, 4})));
  k.define_flag("SHUFFLES", chosen.shuffles);
  k.define("TILE_ROWS", chosen.rows);
  k.define("TILE_BLOCKS", chosen.columns / 4);
  k.define("ROW_TILES", row_tiles);
  k.define("COLUMN_TILES", column_tiles);
  k.define("GROUPS", shape.groups);
  k.define("BLOCKS", blocks);
  k.define("QUADS", quads);
  k.define("DEPTH", depth);
  k.dispatch(product_source, shape.groups * column_tiles * row_tiles,
             shape.taps * (ceil_div(quads, depth) + 2) + chosen.rows + 2);
}

inline void dispatch_depthwise(kernel& k, job& work, const product_shape& shape) {
  constexpr std::int64_t tile_rows = 4;
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr row_tiles = ceil_div(shape.rows, tile_rows);
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"block", "tap", "quad"}, {blocks, shape.taps, 4})));
  k.define("TILE_ROWS", tile_rows);
  k.define("ROW_TILES", row_tiles);
  k.dispatch(depthwise_source, blocks * row_tiles, shape.taps);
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
  kernel k(work, "linear");
  define_window(k, {}, {}, {});
  define_ends(k, work, shape, op.clamp, op.zeros, by_row(shape.inputs), by_row(shape.outputs));
  dispatch_product(k, work, shape);
}

inline void launch_conv(job& work) {
  const auto& op = work.op<run_conv_op>();
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  const std::int64_t groups = op.is_depthwise() ? 1 : op.conv.groups;
  const product_shape shape{groups, y.size(0) * tensor::product(spatial_sizes(y)),
                            floor_div(x.size(1), groups), floor_div(y.size(1), groups), op.taps()};
  work.place_for(work.result(), channel_stride(y));
  kernel k(work, op.is_depthwise() ? "depthwise" : "conv");
  define_window(k,
                {op.kernel(), op.conv.stride, op.conv.pad_before, op.conv.pad_after,
                 op.conv.dilation, op.transposed},
                spatial_sizes(x), spatial_sizes(y));
  define_ends(k, work, shape, op.clamp, op.zeros, by_channel(x, groups), by_channel(y, groups));
  (op.is_depthwise() ? dispatch_depthwise : dispatch_product)(k, work, shape);
}

}

struct product_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<run_linear_op>(table, {fusion::anchor, nullptr, detail::launch_linear});
    add_kernel<run_conv_op>(table, {fusion::anchor, nullptr, detail::launch_conv});
  }
};

}
