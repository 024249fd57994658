// A linear layer of one row or a few, on a CPU: its time is that of reading and unpacking weights.
#pragma once
#include <graft/vulkan/kernels/tiles.hpp>
#include <graft/vulkan/ops/packed_weights.hpp>

namespace graft::inline v0::vulkan::detail {

/// With more rows, the tiled product is quicker.
inline constexpr std::int64_t most_stream_rows = 4;

inline bool is_stream_product(const tensor_graph& g, node_id n, const product_shape& shape,
                              const profile& target) {
  const value pack = g.operand(n, 1);
  const auto* quantized = g.get_if<dequantize_pack_op>(pack);
  const bool is_stream = quantized != nullptr ? quantized->streams : g.is<streamed_op>(pack);
  return target.streams_weights && is_stream && constant_of(g, g.operand(pack, 0)) != nullptr &&
         g.type_of({n, 0}).element == dtype::float32 &&
         provably_at_most(shape.rows, most_stream_rows);
}

inline void define_stream_format(kernel& k, const launch_context& work) {
  const auto* op = work.graph().get_if<dequantize_pack_op>(work.operand(1));
  const dtype element = work.operand_type(1).element;
  const std::int64_t bits = op != nullptr ? op->code_bits : 8 * std::int64_t(size_of(element));
  const bool is_signed = op != nullptr || element == dtype::int8;
  k.define("BITS", bits);
  k.define_text("FLIP", !is_signed ? "0" : bits == 4 ? "0x88888888" : "0x80808080");
  k.define("OFFSET",
           (is_signed ? std::int64_t{1} << (bits - 1) : 0) + work.op<run_linear_op>().zeros[1]);
  k.define("SCALE_STEPS", op != nullptr ? divide_up(op->block, stream_step)
                          : bits <= 8   ? 1
                                        : most_stream_steps);
  k.define("SCALE_BITS", op != nullptr ? op->scale_bits : 0);
  k.define_flag("HAS_ZERO_POINTS", op != nullptr && op->has_zero_points);
  if (op != nullptr) {
    k.define_shareable("FIRST_SCALE", op->first_scale() / 4);
    k.define_shareable("FIRST_ZERO_POINT", op->first_zero_point() / 4);
  }
}

inline void dispatch_stream_product(kernel& k, launch_context& work, const product_shape& shape) {
  const std::int64_t steps = divide_up(shape.inputs.fixed(), stream_step);
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const glsl::place words =
      work.scope().place_of(work.graph().operand(work.operand(1), 0))->as_words();
  k.reader("read_texel", words, {in_quads(each("texel", words.count, 1))});
  define_stream_format(k, work);
  k.define_shareable("STEPS", steps);
  k.define_shareable("BLOCKS", blocks);
  define_shuffles(k, work, true);
  k.dispatch(shaders::stream_product,
             shape.rows * ceil_div(blocks, stream_blocks) * shuffling_lanes, 3 * steps);
}

}
