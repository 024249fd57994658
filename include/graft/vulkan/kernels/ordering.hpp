// Kernels in which the order along an axis matters: running totals and sorting.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/long_sums.hpp>

#include <algorithm>

namespace graft::inline v0::vulkan::detail {

inline void launch_scan(launch_context& work) {
  const auto& op = work.op<tensor::scan_op>();
  const tensor_type& type = work.result_type();
  const std::vector<counter> lines = lines_of(type.shape, {op.axis});
  const glsl::place y = work.place_for(work.result());
  kernel k(work, "scan");
  k.writer("write_y", y, lines);
  k.reader("read_y", y, lines);
  k.reader("read_x", work.operand(0), lines);
  k.define_types(type.element);
  define_reduction(k, op.kind, type.element);
  k.include(shaders::compensated_sum); // At any length, since PyTorch adds in double precision.
  k.define_flag("COMPENSATES", op.kind == tensor::reduction::sum && type.element == dtype::float32);
  k.define("LENGTH", type.size(op.axis));
  k.define("PIECE", piece_length);
  work.repeat(ceil_div(type.size(op.axis), piece_length),
              [&] { k.dispatch(shaders::scan, lines[0].over.count(), piece_length); });
}

/// A tournament: each round merges sorted runs, and keeps only the best k of each. So the work
/// shrinks from round to round, unless all elements are wanted.
inline void launch_top_k(launch_context& work) {
  constexpr std::int64_t ways = 8, most_search_steps = 32;
  const auto& op = work.op<tensor::top_k_op>();
  const tensor_type& x = work.operand_type(0);
  const std::vector<counter> lines = lines_of(x.shape, {op.axis});
  const size_expr& length = x.size(op.axis);
  const std::int64_t longest = std::min(length.range().high, work.target().storage_bytes / 4);
  const auto slots = [&](std::int64_t span) {
    return min_size(length, ceil_div(length, span) * min_size(op.k, span));
  };
  const auto by_slot = [&](std::int64_t span) {
    return row_major({"line", "slot"}, {lines[0].over.count(), slots(span)});
  };
  glsl::place order;
  for (std::int64_t span = 1; span == 1 || span < longest; span *= ways) {
    const bool is_last = span * ways >= longest;
    kernel k(work, "merge_runs");
    k.define_types(x.element);
    k.reader("read_x", work.operand(0), lines);
    if (span > 1)
      k.reader("read_order", order, by_slot(span));
    if (is_last) {
      const std::vector<counter> picked = lines_of(work.result_type().shape, {op.axis});
      k.writer("write_y", work.result(0), picked);
      k.writer("write_position", work.result(1), picked);
    } else {
      order = work.scratch(dtype::int32, lines[0].over.count() * slots(span * ways));
      k.writer("write_order", order, by_slot(span * ways));
    }
    define_order(k, x.element, op.smallest, false);
    k.define_flag("IS_FIRST", span == 1);
    k.define_flag("IS_LAST", is_last);
    k.define("WAYS", ways);
    k.define_shareable("LENGTH", length);
    k.define_shareable("SPAN", span);
    k.define_shareable("RUNS", ceil_div(length, span));
    k.define_shareable("KEPT", min_size(op.k, span));
    k.define_shareable("SLOTS", slots(span));
    k.define_shareable("NEXT_KEPT", min_size(op.k, span * ways));
    k.dispatch(shaders::merge_runs, lines[0].over.count() * slots(span), ways * most_search_steps);
  }
}

struct ordering_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::scan_op>(table, {fusion::standalone, nullptr, launch_scan});
    add_kernel<tensor::top_k_op>(table, {fusion::standalone, nullptr, launch_top_k});
  }
};

}
