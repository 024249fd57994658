// Small networks, and the kernels that they become.
#pragma once
#include "checks.hpp"

namespace vulkan_checks {

/// Builds a graph with random weights.
struct network {
  tensor_graph g;
  std::mt19937_64 random{1};

  expr input(const dimensions& shape, dtype element = dtype::float32) {
    return {g, g.input("x", {element, shape})};
  }
  expr weight(const dimensions& shape, dtype element = dtype::float32) {
    return make_constant(g, domain::sample({element, shape}, random));
  }
  expr conv3x3(const expr& x) {
    const expr filter = weight({x.size(1), x.size(1), 3, 3});
    return x.apply(conv_op{{1, 1}, {1, 1}, {1, 1}, {1, 1}, 1}, filter, weight({x.size(1)}));
  }
  expr dense(const expr& x, const size_expr& outputs) {
    return x.apply(linear_op{}, weight({outputs, x.shape().back()}));
  }
  tensor_module giving(const expr& y) {
    g.output("y", y);
    return tensor_module(g);
  }
};

inline vulkan::detail::draft_program drafted(const tensor_module& m,
                                             const context<domain>& c = {}) {
  return vulkan::backend<>().draft(lowered(m, c));
}

inline std::string families_of(const vulkan::detail::draft_program& draft) {
  std::string names;
  for (const gvk::dispatch& dispatch : draft.program.methods.at(0).dispatches) {
    const std::string& name = draft.program.shaders[dispatch.shader].name;
    names += message(names.empty() ? "" : " ", name.substr(0, name.rfind('_')));
  }
  return names;
}

}
