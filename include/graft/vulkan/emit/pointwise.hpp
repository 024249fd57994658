// The kernel of a step that has only formulas. An invocation makes four neighbours in memory.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

#include <vector>

namespace graft::inline v0::vulkan::detail {

inline void fill(job& work, const glsl::place& where, value with) {
  constexpr std::int64_t steps_of_longest_formula = 2100;
  kernel k(work, "pointwise");
  element_code code(k.shader(), work.scope());
  const size_expr quads = ceil_div(where.count, 4);
  std::vector<glsl::assignment> elements;
  for (std::int64_t part = 0; part < 4; ++part) {
    const glsl::index at = glsl::index::of("quad", quads) * 4 + part;
    const auto [inside, local] = code.window(at, 0, where.count);
    elements.push_back({at, code.read(with, glsl::logical_position(code, where, local)), inside});
  }
  glsl::store(code, where, elements);
  k.dispatch(message("\nvoid run(int quad) {\n", code.text(), "}\n"), quads,
             4 * steps_of_longest_formula);
}

/// Channels stay side by side if an operand has them so.
inline size_expr inherited_stride(const job& work) {
  const tensor_type& type = work.graph().type_of(work.step().root);
  const size_expr stride = channel_stride(type);
  for (const value v : work.step().reads) {
    const auto stored = work.scope().stored.find(v);
    const tensor_type& read = work.graph().type_of(v);
    if (stride != 1 && stored != work.scope().stored.end() && stored->second.quad_stride != 1 &&
        read.rank() == type.rank() &&
        (read.size(1) == type.size(1) || stored->second.quad_stride == stride))
      return stride;
  }
  return 1;
}

inline void launch_pointwise(job& work) {
  fill(work, work.place_for(work.result(), inherited_stride(work)), work.step().root);
}

}
