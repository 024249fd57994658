// The kernel of formulas alone. An invocation makes four neighbours in memory.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

#include <vector>

namespace graft::inline v0::vulkan::detail {

inline void fill(launch_context& work, const glsl::place& where, value with) {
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
  k.dispatch({"pointwise", {}, message("\nvoid run(int quad) {\n", code.text(), "}\n")}, quads,
             4 * steps_of_longest_formula);
}

inline void launch_pointwise(launch_context& work) {
  fill(work, work.place_for(work.result()), work.fused().root);
}

}
