// What every product kernel has before and after its sums: zero points, padding, bias and bounds.
#pragma once
#include <graft/vulkan/kernels/elementwise.hpp>
#include <graft/vulkan/kernels/windows.hpp>
#include <graft/vulkan/ops/product.hpp>

#include <vector>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view input_source = R"glsl(
struct Row { int image, pixel; ivec3 at; };

// A row beyond the end repeats the last.
Row row_at(int i) {
  int row = min(i, ROWS - 1), image = IS_ONE_IMAGE == 1 ? 0 : int(uint(row) / uint(PIXELS));
  int pixel = row - image * PIXELS;
  return Row(image, pixel, coordinates(pixel, OUTPUT));
}

// Zero in the padding, and in the channels that only fill the last quad.
QUAD input_at(int group, int image, int source, int quad) {
  QUAD x = read_x(group, image, IS_PADDED == 1 ? max(source, 0) : source, quad);
#if HAS_INPUT_ZERO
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

/// Defines `bias_of(group, block)`, which is zero if `bias` is absent.
inline void define_bias(kernel& k, const job& work, value bias, const size_expr& groups,
                        const size_expr& outputs) {
  if (!bias)
    return k.define_text("bias_of(group, block)", "QUAD(0)");
  const size_expr group_stride = work.graph().type_of(bias).count() == outputs ? 0 : outputs;
  k.reader("bias_of", bias,
           {each("group", groups, group_stride), in_quads(each("quad", outputs, 1))});
}

/// From `read_x` it defines `input_at`; and `bias_of`, `bounded` and `write_y`, given the counters
/// of the result.
inline void define_ends(kernel& k, job& work, const product_shape& shape, const bounds& clamp,
                        const zero_points& zeros, const std::vector<counter>& y) {
  const dtype element = work.result_type().element;
  k.define_types(element);
  k.define_loose("ROWS", shape.rows);
  k.define_loose("INPUTS", shape.inputs);
  k.define_loose("INPUT_ZERO", zeros[0]);
  k.define_loose("WEIGHT_ZERO", zeros[1]);
  k.define_flag("HAS_INPUT_ZERO", zeros[0] != 0);
  k.define_flag("IS_ONE_IMAGE", y[1].over.count() == 1);
  k.shader().append(input_source);

  define_bias(k, work, work.operand(2), shape.groups, shape.outputs);
  glsl::block code(k.shader());
  for (int c = 0; c < 4 && clamp != unbounded; ++c)
    code.statement(message(
        "y[", c, "] = ", clamped(code, element, message("y[", c, ']'), clamp[0], clamp[1])));
  k.shader().append(message("\nQUAD bounded(QUAD y) {\n", code.text(), "  return y;\n}\n"));
  k.writer("write_y", work.result(), y);
}

}
