// Reductions, softmax and the norms.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/shared_lines.hpp>
#include <graft/vulkan/ops/norm.hpp>

#include <string>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view reduce_source = R"glsl(
void run(int id) {
  SCALAR total = IDENTITY;
#if ADDS_FLOATS
  SUM_MY_PART(SCALAR, total, i, read_x(LINE_OF(id), i))
#else
  FOR_MY_PART(i, total = combine(total, read_x(LINE_OF(id), i)))
#endif
  MERGE_LANES(total, combine)
#if IS_MEAN
  total = quotient(total, SCALAR(LENGTH));
#elif ADDS_FLOATS
  total = hidden(total); // An empty sum times infinity is NaN.
#endif
  if (LANE == 0 && !IS_REPEAT(id)) write_y(LINE_OF(id), total);
}
)glsl";

inline constexpr std::string_view argmax_partial = R"glsl(
struct Candidate { SCALAR x; int i; };
)glsl";

inline constexpr std::string_view argmax_source = R"glsl(
Candidate better(Candidate a, Candidate b) {
  if (precedes(b.x, b.i, a.x, a.i)) return b;
  return a;
}

void run(int id) {
  Candidate best = Candidate(read_x(LINE_OF(id), 0), 0);
  FOR_MY_PART(i, best = better(best, Candidate(read_x(LINE_OF(id), i), i)))
  MERGE_LANES(best, better)
  if (LANE == 0 && !IS_REPEAT(id)) write_y(LINE_OF(id), to_long(best.i));
}
)glsl";

inline constexpr std::string_view softmax_source = R"glsl(
void run(int id) {
  int line = LINE_OF(id);
  SCALAR top = -infinity(), total = 0.0;
  FOR_MY_PART(i, top = maximum(top, read_x(line, i)))
  MERGE_LANES(top, maximum)
  SUM_MY_PART(SCALAR, total, i, exponential(read_x(line, i) - top))
  MERGE_LANES(total, combine)
  if (IS_REPEAT(id)) return;
#if IS_LOG
  SCALAR shift = logarithm(total);
  FOR_MY_PART(i, write_y(line, i, read_x(line, i) - top - shift))
#else
  bool is_empty = IS_SAFE == 1 && top == -infinity();
  FOR_MY_PART(i, write_y(line, i, is_empty ? 0.0 : exponential(read_x(line, i) - top) / total))
#endif
}
)glsl";

inline constexpr std::string_view norm_source = R"glsl(
SCALAR squared(SCALAR x) { return x * x; }

void run(int id) {
  int line = LINE_OF(id);
  SCALAR mean = 0.0, squares = 0.0;
#if CENTRES
  // Summing differences from the first element keeps the digits of a line that is far from 0.
  SCALAR first = read_x(line, 0);
  SUM_MY_PART(SCALAR, mean, i, read_x(line, i) - first)
  MERGE_LANES(mean, combine)
  mean = first + mean / SCALAR(LENGTH);
#endif
  SUM_MY_PART(SCALAR, squares, i, squared(read_x(line, i) - mean))
  MERGE_LANES(squares, combine)
  if (IS_REPEAT(id)) return;
  SCALAR scale = 1.0 / square_root(squares / SCALAR(LENGTH) + EPSILON);
  FOR_MY_PART(i, write_y(line, i, AFFINE((read_x(line, i) - mean) * scale, i)))
}
)glsl";

inline std::vector<counter> read_lines(kernel& k, const job& work, const int_list& axes) {
  const tensor_type& x = work.operand_type(0);
  const std::vector<counter> lines = lines_of(x.shape, axes);
  k.define_types(x.element);
  k.reader("read_x", work.operand(0), lines);
  return lines;
}

inline void launch_reduce(job& work) {
  const auto& op = work.op<tensor::reduce_op>();
  kernel k(work, "reduce");
  const auto lines = read_lines(k, work, op.axes);
  k.writer("write_y", work.result(), {each("line", work.result_type().count(), 1)});
  define_reduction(k, op.kind, work.result_type().element);
  k.define_text("PARTIAL", "SCALAR");
  k.define_flag("IS_MEAN", op.kind == tensor::reduction::mean);
  const dtype element = work.result_type().element;
  const bool adds = op.kind == tensor::reduction::sum || op.kind == tensor::reduction::mean;
  k.define_flag("ADDS_FLOATS", adds && is_floating(element));
  dispatch_rows(k, work.target(), lines[0].over.count(), lines[1].over.count(), element, 1,
                reduce_source);
}

inline void launch_argmax(job& work) {
  const auto& op = work.op<tensor::argmax_op>();
  kernel k(work, "argmax");
  const auto lines = read_lines(k, work, {op.axis});
  k.writer("write_y", work.result(), {each("line", work.result_type().count(), 1)});
  define_order(k, work.operand_type(0).element, op.smallest, true);
  k.shader().append(argmax_partial);
  k.define_text("PARTIAL", "Candidate");
  dispatch_rows(k, work.target(), lines[0].over.count(), lines[1].over.count(), dtype::int64, 1,
                argmax_source);
}

/// For a kernel that sums over a line and then writes the whole of it.
inline void rewrite_lines(kernel& k, job& work, std::int64_t axis, std::string_view source) {
  const auto lines = read_lines(k, work, {axis});
  k.writer("write_y", work.result(), lines);
  define_reduction(k, tensor::reduction::sum, work.result_type().element);
  k.define_text("PARTIAL", "SCALAR");
  dispatch_rows(k, work.target(), lines[0].over.count(), lines[1].over.count(),
                work.result_type().element, 3, source);
}

inline void launch_softmax(job& work) {
  const auto* plain = work.graph().get_if<tensor::softmax_op>(work.node());
  kernel k(work, "softmax");
  k.define_flag("IS_LOG", plain == nullptr);
  k.define_flag("IS_SAFE", plain != nullptr && plain->safe);
  rewrite_lines(k, work, plain != nullptr ? plain->axis : work.op<tensor::log_softmax_op>().axis,
                softmax_source);
}

inline void launch_norm(job& work) {
  const auto* layer = work.graph().get_if<run_layer_norm_op>(work.node());
  const tensor_type& type = work.result_type();
  const size_expr length = type.shape.back();
  kernel k(work, "norm");
  if (!work.operand(1)) {
    k.define_text("AFFINE(y, i)", "(y)");
  } else if (layer != nullptr) {
    k.reader("read_pack", work.operand(1),
             row_major({"block", "which", "part"}, {ceil_div(length, 4), 2, 4}));
    k.define_text(
        "AFFINE(y, i)",
        "((y) * SCALAR(read_pack(i >> 2, 0, i & 3)) + SCALAR(read_pack(i >> 2, 1, i & 3)))");
  } else {
    k.reader("read_weight", work.operand(1), {each("i", length, 1)});
    k.define_text("AFFINE(y, i)", "((y) * SCALAR(read_weight(i)))");
  }
  k.define_flag("CENTRES", layer != nullptr);
  k.define_text("EPSILON",
                glsl::literal(type.element, layer != nullptr
                                                ? layer->epsilon
                                                : work.op<tensor::rms_norm_op>().epsilon));
  rewrite_lines(k, work, type.rank() - 1, norm_source);
}

struct row_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    add_kernel<tensor::reduce_op>(table, {reduction, nullptr, launch_reduce});
    add_kernel<tensor::argmax_op>(table, {reduction, nullptr, launch_argmax});
    add_kernel<tensor::softmax_op>(table, {anchor, nullptr, launch_softmax});
    add_kernel<tensor::log_softmax_op>(table, {anchor, nullptr, launch_softmax});
    add_kernel<tensor::rms_norm_op>(table, {anchor, nullptr, launch_norm});
    add_kernel<run_layer_norm_op>(table, {anchor, nullptr, launch_norm});
  }
};

}
