// Writes into part of a tensor: into a copy of it, or into a state itself.
#pragma once
#include <graft/vulkan/emit/pointwise.hpp>
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/ops/write_box.hpp>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view index_out_of_range = "an index is out of range";

class box_writer {
public:
  box_writer(write_box_op op, value source, value indices, glsl::place target)
      : op_(std::move(op)), source_(source), indices_(indices), target_(std::move(target)) {}

  /// With `saved`, it keeps there what it overwrites.
  void write(launch_context& work, const std::optional<glsl::place>& saved = {}) const {
    kernel k = start(work, "scatter");
    k.reader("read_source", source_, lines(work));
    if (op_.combine || saved)
      k.reader("read_y", target_, in_target(work));
    if (op_.combine)
      define_reduction(k, *op_.combine, target_.element);
    if (saved)
      k.writer("write_saved", *saved, lines(work));
    k.define_flag("SAVES", saved.has_value());
    k.define_flag("RESTORES", false);
    dispatch(k, work);
  }

  void restore(launch_context& work, const glsl::place& saved) const {
    kernel k = start(work, "roll_back");
    k.reader("read_saved", saved, lines(work));
    k.define_flag("SAVES", false);
    k.define_flag("RESTORES", true);
    dispatch(k, work);
  }

private:
  std::vector<counter> lines(const launch_context& work) const {
    return lines_of(work.graph().type_of(source_).shape,
                    indices_ ? int_list{op_.axis} : int_list{});
  }

  std::vector<counter> in_target(const launch_context& work) const {
    const dimensions strides = glsl::strides_of(work.result_type().shape);
    std::vector<counter> counters{each("start", target_.count, 1), {"line", {}}, {"i", {}}};
    for (std::int64_t axis = 0; axis < std::ssize(strides); ++axis)
      counters[indices_ && axis == op_.axis ? 2 : 1].over.then(op_.sizes[axis], strides[axis]);
    return counters;
  }

  kernel start(launch_context& work, std::string_view family) const {
    const dimensions strides = glsl::strides_of(work.result_type().shape);
    kernel k(work, family);
    k.writer("write_y", target_, in_target(work));
    k.define("START",
             std::inner_product(strides.begin(), strides.end(), op_.starts.begin(), size_expr()));
    k.define("EXTENT", indices_ ? op_.sizes[op_.axis] : 1);
    k.define_flag("IS_INDEXED", static_cast<bool>(indices_));
    k.define_flag("COMBINES", op_.combine.has_value());
    if (indices_) {
      const dtype element = work.graph().type_of(indices_).element;
      k.reader("read_index", indices_, lines(work));
      k.shader().define("AS_LONG", glsl::converted(element, dtype::int64, "x"), "(x)");
      k.shader().uses_status = true;
    }
    return k;
  }

  void dispatch(kernel& k, launch_context& work) const {
    const std::vector<counter> counters = lines(work);
    k.define("LENGTH", counters[1].over.count());
    k.define("PIECE", piece_length);
    work.repeat(ceil_div(counters[1].over.count(), piece_length),
                [&] { k.dispatch(shaders::scatter, counters[0].over.count(), piece_length); });
  }

  write_box_op op_;
  value source_;
  value indices_;
  glsl::place target_;
};

inline void launch_scatter(launch_context& work) {
  const auto& op = work.op<tensor::scatter_op>();
  const dimensions& shape = work.result_type().shape;
  const glsl::place y = work.place_for(work.result());
  fill(work, y, work.operand(0));
  box_writer({dimensions(shape.size()), shape, op.axis, op.combine}, work.operand(2),
             work.operand(1), y)
      .write(work);
}

inline void launch_write_box(launch_context& work) {
  const glsl::place y = work.place_for(work.result());
  const box_writer writer(work.op<write_box_op>(), work.operand(1), work.operand(2), y);
  if (!work.scope().in_state.contains(work.result())) {
    fill(work, y, work.operand(0));
    return writer.write(work);
  }
  const glsl::place saved = work.scratch(y.element, work.operand_type(1).count());
  writer.write(work, saved);
  work.scope().roll_backs.emplace_back(
      [writer, saved, later = work]() mutable { writer.restore(later, saved); });
}

struct scatter_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    add_kernel<tensor::scatter_op>(table,
                                   {standalone, nullptr, launch_scatter, index_out_of_range});
    add_kernel<write_box_op>(table, {standalone, nullptr, launch_write_box, index_out_of_range});
  }
};

}
