// Kernels in which the order along an axis matters: running totals and sorting.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/long_sums.hpp>

#include <algorithm>
#include <bit>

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

/// How many bits the positions on an axis take.
inline size_expr position_bits(const size_expr& length, std::int64_t longest) {
  size_expr bits;
  for (std::int64_t reach = 1; reach < std::min(length.range().high, longest); reach *= 2)
    bits += indicator(size_expr(reach) < length);
  return bits;
}

inline void launch_top_k(launch_context& work) {
  const auto& op = work.op<tensor::top_k_op>();
  const tensor_type& x = work.operand_type(0);
  const std::vector<counter> lines = lines_of(x.shape, {op.axis});
  const glsl::place order = work.scratch(dtype::int32, x.count());

  kernel number(work, "number");
  number.writer("write_order", order, lines);
  number.define("LENGTH", x.size(op.axis));
  number.dispatch(shaders::number, x.count());

  kernel sort(work, "sort");
  sort.writer("write_order", order, lines);
  sort.reader("read_order", order, lines);
  sort.reader("read_x", work.operand(0), lines);
  define_order(sort, x.element, op.smallest, false);
  sort.define("LENGTH", x.size(op.axis));
  const size_expr stages = position_bits(x.size(op.axis), work.target().storage_bytes / 4);
  work.repeat(floor_div(stages * (stages + 1), 2),
              [&] { sort.dispatch(shaders::sort, x.count(), 32); });

  kernel pick(work, "pick");
  const std::vector<counter> picked = lines_of(work.result_type().shape, {op.axis});
  pick.reader("read_order", order, lines);
  pick.reader("read_x", work.operand(0), lines);
  pick.writer("write_y", work.result(0), picked);
  pick.writer("write_position", work.result(1), picked);
  pick.define("TAKEN", op.k);
  pick.dispatch(shaders::pick, work.result_type().count());
}

struct ordering_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::scan_op>(table, {fusion::standalone, nullptr, launch_scan});
    add_kernel<tensor::top_k_op>(table, {fusion::standalone, nullptr, launch_top_k});
  }
};

}
