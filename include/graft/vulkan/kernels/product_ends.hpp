// What every product kernel has before and after its sums: zero points, padding, bias and bounds.
#pragma once
#include <graft/vulkan/kernels/elementwise.hpp>
#include <graft/vulkan/kernels/windows.hpp>
#include <graft/vulkan/ops/product.hpp>

#include <vector>

namespace graft::inline v0::vulkan::detail {

/// For `product_shape::variant`.
inline std::uint64_t variant_of(const bounds& clamp, const zero_points& zeros,
                                const tensor_type& x) {
  return hash_combine(attribute_traits<bounds>::hash(clamp),
                      2 * std::uint64_t(x.element) + (zeros[0] != 0));
}

/// Defines `bias_of(group, block)`, which is zero if `bias` is absent.
inline void define_bias(kernel& k, const launch_context& work, value bias, const size_expr& groups,
                        const size_expr& outputs) {
  if (!bias)
    return k.shader().define("bias_of", "VEC4(0)", "(group, block)");
  const size_expr group_stride = work.graph().type_of(bias).count() == outputs ? 0 : outputs;
  k.reader("bias_of", bias,
           {each("group", groups, group_stride), in_quads(each("quad", outputs, 1))});
}

/// From `read_x` it defines `input_at`; and `bias_of`, `bounded` and `write_y`, given the counters
/// of the result.
inline void define_ends(kernel& k, launch_context& work, const product_shape& shape,
                        const bounds& clamp, const zero_points& zeros,
                        const std::vector<counter>& y) {
  const dtype element = work.result_type().element;
  k.define_types(element);
  k.define("PHASES", shape.phases);
  k.define_shareable("ROWS", shape.rows);
  k.define_shareable("INPUTS", shape.inputs);
  k.define_shareable("INPUT_ZERO", zeros[0]);
  k.define_shareable("WEIGHT_ZERO", zeros[1]);
  k.define_flag("HAS_INPUT_ZERO", zeros[0] != 0);
  k.define_flag("HAS_WEIGHT_ZERO", zeros[1] != 0);
  k.define_flag("IS_ONE_IMAGE", y[1].over.count() == 1);
  k.include(shaders::product_input);

  define_bias(k, work, work.operand(2), shape.groups, shape.outputs);
  glsl::block code(k.shader());
  for (int c = 0; c < 4 && clamp != unbounded; ++c)
    code.statement(message(
        "y[", c, "] = ", clamped(code, element, message("y[", c, ']'), clamp[0], clamp[1])));
  k.shader().append(message("\nVEC4 bounded(VEC4 y) {\n", code.text(), "  return y;\n}\n"),
                    "bounded");
  k.writer("write_y", work.result(), y);
}

}
