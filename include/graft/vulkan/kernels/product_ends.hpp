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
  uint row = uint(min(i, ROWS - 1)), image = row / uint(PIXELS), pixel = row - image * uint(PIXELS);
  return Row(int(image), int(pixel), coordinates(int(pixel), OUTPUT));
}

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

/// From `read_x` it defines `input_at`; and `finish` and `write_y`, given the counters of the
/// result.
inline void define_ends(kernel& k, job& work, const product_shape& shape, const bounds& clamp,
                        const zero_points& zeros, const std::vector<counter>& y) {
  const dtype element = work.result_type().element;
  k.define_types(element);
  k.define("ROWS", shape.rows);
  k.define("INPUTS", shape.inputs);
  k.define("INPUT_ZERO", zeros[0]);
  k.define("WEIGHT_ZERO", zeros[1]);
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

}
