// Reductions, softmax and the norms.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/shared_lines.hpp>
#include <graft/vulkan/ops/norm.hpp>

#include <string>

namespace graft::inline v0::vulkan::detail {

inline std::vector<counter> read_lines(kernel& k, const launch_context& work,
                                       const int_list& axes) {
  const tensor_type& x = work.operand_type(0);
  const std::vector<counter> lines = lines_of(x.shape, axes);
  k.define_types(x.element);
  k.reader("read_x", work.operand(0), lines);
  return lines;
}

inline void launch_reduce(launch_context& work) {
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
                shaders::reduce);
}

inline void launch_argmax(launch_context& work) {
  const auto& op = work.op<tensor::argmax_op>();
  kernel k(work, "argmax");
  const auto lines = read_lines(k, work, {op.axis});
  k.writer("write_y", work.result(), {each("line", work.result_type().count(), 1)});
  define_order(k, work.operand_type(0).element, op.smallest, true);
  k.shader().append("\nstruct Candidate { SCALAR x; int i; };\n");
  k.define_text("PARTIAL", "Candidate");
  dispatch_rows(k, work.target(), lines[0].over.count(), lines[1].over.count(),
                work.operand_type(0).element, 1, shaders::argmax);
}

/// For a kernel that sums over a line and then writes the whole of it.
inline void rewrite_lines(kernel& k, launch_context& work, std::int64_t axis,
                          const shaders::file& source) {
  const auto lines = read_lines(k, work, {axis});
  k.writer("write_y", work.result(), lines);
  define_reduction(k, tensor::reduction::sum, work.result_type().element);
  k.define_text("PARTIAL", "SCALAR");
  dispatch_rows(k, work.target(), lines[0].over.count(), lines[1].over.count(),
                work.result_type().element, 3, source);
}

inline void dispatch_softmax(launch_context& work, std::int64_t axis, bool is_log, bool is_safe) {
  kernel k(work, "softmax");
  k.define_flag("IS_LOG", is_log);
  k.define_flag("IS_SAFE", is_safe);
  k.shader().library.elementary = true;
  rewrite_lines(k, work, axis, shaders::softmax);
}

inline void launch_softmax(launch_context& work) {
  const auto& op = work.op<tensor::softmax_op>();
  dispatch_softmax(work, op.axis, false, op.safe);
}

inline void launch_log_softmax(launch_context& work) {
  dispatch_softmax(work, work.op<tensor::log_softmax_op>().axis, true, false);
}

template <class Norm> void launch_norm(launch_context& work) {
  constexpr bool is_layer_norm = std::same_as<Norm, run_layer_norm_op>;
  const tensor_type& type = work.result_type();
  const size_expr length = type.shape.back();
  kernel k(work, "norm");
  if (!work.operand(1)) {
    k.shader().define("AFFINE", "(y)", "(y, i)");
  } else if (is_layer_norm) {
    k.reader("read_pack", work.operand(1),
             row_major({"block", "which", "part"}, {ceil_div(length, 4), 2, 4}));
    k.shader().define(
        "AFFINE",
        "((y) * SCALAR(read_pack(i >> 2, 0, i & 3)) + SCALAR(read_pack(i >> 2, 1, i & 3)))",
        "(y, i)");
  } else {
    k.reader("read_weight", work.operand(1), {each("i", length, 1)});
    k.shader().define("AFFINE", "((y) * SCALAR(read_weight(i)))", "(y, i)");
  }
  k.define_flag("CENTERS", is_layer_norm);
  k.define_text("EPSILON", glsl::literal(type.element, work.op<Norm>().epsilon));
  rewrite_lines(k, work, type.rank() - 1, shaders::norm);
}

struct row_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    add_kernel<tensor::reduce_op>(table, {reduction, nullptr, launch_reduce});
    add_kernel<tensor::argmax_op>(table, {reduction, nullptr, launch_argmax});
    add_kernel<tensor::softmax_op>(table, {anchor, nullptr, launch_softmax});
    add_kernel<tensor::log_softmax_op>(table, {anchor, nullptr, launch_log_softmax});
    add_kernel<tensor::rms_norm_op>(table, {anchor, nullptr, launch_norm<tensor::rms_norm_op>});
    add_kernel<run_layer_norm_op>(table, {anchor, nullptr, launch_norm<run_layer_norm_op>});
  }
};

}
