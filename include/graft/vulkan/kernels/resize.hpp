// Resampling, one axis a dispatch. The positions and weights are those of `tensor::resize_taps`.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>

#include <string>

namespace graft::inline v0::vulkan::detail {

/// The distance between samples, in input pixels. Where it can, the host divides. On the device,
/// `quotient` rounds the same for all sizes up to half a million.
inline std::string step_text(const tensor::resize_op& op, std::int64_t axis, const size_expr& from,
                             const size_expr& to) {
  const bool aligns = op.align_corners && !op.copies();
  if ((from.is_static() && to.is_static()) || (!aligns && !op.scales.empty()))
    return glsl::literal(dtype::float32,
                         tensor::detail::resize_step(op, axis, from.constant(), to.constant()));
  return aligns ? "(TO > 1 ? quotient(float(FROM - 1), float(TO - 1)) : 0.0)"
                : "quotient(float(FROM), float(TO))";
}

inline void launch_resize(launch_context& work) {
  const auto& op = work.op<tensor::resize_op>();
  const dtype element = work.result_type().element;
  dimensions shape = work.operand_type(0).shape;
  kernel::tensor_ref source = work.operand(0);
  for (std::int64_t axis = 2; axis < std::ssize(shape); ++axis) {
    const size_expr from = shape[axis];
    const size_expr to = op.sizes[axis - 2];
    kernel k(work, "resize");
    k.reader("read_x", source, lines_of(shape, {axis}));
    shape[axis] = to;
    if (axis + 1 == std::ssize(shape))
      source = work.result();
    else
      source = work.scratch(op.copies() ? element : tensor::accumulator_of(element),
                            tensor::product(shape));
    k.writer("write_y", source, lines_of(shape, {axis}));
    k.define_types(element);
    k.define("NEAREST", int(tensor::resize_mode::nearest));
    k.define("LINEAR", int(tensor::resize_mode::linear));
    k.define("AREA", int(tensor::resize_mode::area));
    k.define("MODE", int(op.mode));
    k.define_flag("COPIES", op.copies());
    k.define_flag("ALIGNS_CORNERS", op.align_corners);
    k.define_flag("ANTIALIAS", op.antialias);
    k.define("FROM", from);
    k.define("TO", to);
    k.define("INNER", tensor::product(std::span(shape).subspan(axis + 1)));
    k.define_text("STEP", step_text(op, axis - 2, from, to));
    const std::int64_t widths = op.antialias ? 4 : op.mode == tensor::resize_mode::area ? 1 : 0;
    // Beside the taps, two long divisions.
    k.shader().library.integers = true;
    k.dispatch(shaders::resize, tensor::product(shape),
               widths * ceil_div(from, max_size(to, 1)) + 140);
  }
}

struct resize_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::resize_op>(table, {fusion::standalone, nullptr, launch_resize});
  }
};

}
