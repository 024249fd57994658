// Resampling, one axis a dispatch. The positions and weights are those of `tensor::resize_taps`.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>

#include <string>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view resize_source = R"glsl(
#if !COPIES
SCALAR filter_weight(SCALAR offset) {
  SCALAR x = abs(offset), slope = ANTIALIAS == 1 ? -0.5 : -0.75;
  if (MODE == LINEAR) return max(1.0 - x, 0.0);
  if (x < 1.0) return ((slope + 2.0) * x - (slope + 3.0)) * x * x + 1.0;
  return x < 2.0 ? (((x - 5.0) * x + 8.0) * x - 4.0) * slope : 0.0;
}

// floor((i * FROM + extra) / TO), whose product may pass 32 bits.
int scaled(int i, int extra) {
  uvec2 product = long_add(long_mul(to_long(i), to_long(FROM)), to_long(extra));
  return int(unsigned_divide(product, to_long(TO)).x);
}
#endif

void run(int id) {
  int i = id / INNER % TO, line = id / INNER / TO * INNER + id % INNER;
  precise float position = float(i) * STEP, centre = (float(i) + 0.5) * STEP;
#if COPIES
  write_y(line, i, read_x(line, min(int(MODE == NEAREST ? position : centre), FROM - 1)));
#else
  precise float source = ALIGNS_CORNERS == 1 && ANTIALIAS == 0 ? position : centre - 0.5;
  int reach = MODE == LINEAR ? 1 : 2;
  int first = int(floor(source)) + 1 - reach, last = first + 2 * reach;
  float width = 1.0;
  if (MODE == AREA) {
    first = scaled(i, 0);
    last = scaled(i + 1, TO - 1);
  } else if (ANTIALIAS == 1 && FROM != TO) {
    width = max(STEP, 1.0);
    first = max(int(centre - float(reach) * width + 0.5), 0);
    last = min(int(centre + float(reach) * width + 0.5), FROM);
  } else if ((MODE == LINEAR || ANTIALIAS == 1) && FROM == TO) {
    source = float(i);
    first = i;
    last = i + 1;
  }
  SCALAR total = 0.0, weights = 0.0;
  for (int k = first; k < last; ++k) {
    SCALAR weight = MODE == AREA ? SCALAR(1) : filter_weight((SCALAR(k) - source) / width);
    total += weight * read_x(line, clamp(k, 0, FROM - 1));
    weights += weight;
  }
  write_y(line, i, (MODE == AREA || ANTIALIAS == 1) && weights != 0.0 ? total / weights : total);
#endif
}
)glsl";

/// The distance between samples, in input pixels. Where it can, the host divides: it rounds
/// exactly.
inline std::string step_text(const tensor::resize_op& op, std::int64_t axis, const size_expr& from,
                             const size_expr& to) {
  const bool aligns = op.align_corners && !op.copies();
  if ((from.is_static() && to.is_static()) || (!aligns && !op.scales.empty()))
    return glsl::literal(dtype::float32,
                         tensor::detail::resize_step(op, axis, from.constant(), to.constant()));
  return aligns ? "(TO > 1 ? float(FROM - 1) / float(TO - 1) : 0.0)" : "(float(FROM) / float(TO))";
}

inline void launch_resize(job& work) {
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
    k.dispatch(resize_source, tensor::product(shape),
               widths * ceil_div(from, max_size(to, 1)) + 140);
  }
}

struct resize_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::resize_op>(table, {fusion::standalone, nullptr, launch_resize});
  }
};

}
