// The sizes that a file declares for its dynamic extents. A runtime may allocate at them before its
// caller resizes the inputs, so the model must be able to run there.
#pragma once
#include <graft/circle/operators.hpp>
#include <graft/passes/detail/allowed_sizes.hpp>
#include <graft/passes/methods.hpp>

namespace graft::inline v0::circle::detail {

using tensor::detail::allowed_sizes;

/// What the operators of `g` ask of the sizes, whether or not a guard says so.
inline void require_runnable(allowed_sizes& sizes, const tensor_graph& g) {
  for (const node_id n : g.schedule())
    for (const value v : g.results(n)) {
      const tensor_type& type = g.type_of(v);
      if (type.is_static())
        continue;
      for (const size_expr& size : type.shape)
        sizes.require(size > 0);
      if (has_code(g, n, builtin::reshape))
        sizes.require(size_condition::equal(type.count(), g.type_of(g.operand(n, 0)).count()));
    }
}

/// For each function. A branch has the sizes of its method.
inline std::map<std::string, size_bindings> declared_sizes(const tensor_module& m) {
  std::map<std::string, size_bindings> declared;
  for (const std::string& method : methods_of(m)) {
    const allowed_sizes guarded(m.function(method));
    allowed_sizes runnable = guarded;
    std::vector<std::string> reached{method};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const tensor_graph& g = m.function(reached[i]);
      require_runnable(runnable, g);
      for (const node_id n : g.schedule())
        for (std::string& branch : g.op(n).callees())
          if (std::ranges::count(reached, branch) == 0)
            reached.push_back(std::move(branch));
    }
    std::optional<size_bindings> sizes = runnable.example();
    if (!sizes)
      sizes = guarded.example().value_or(size_bindings{});
    sizes->merge(runnable.least());
    for (const std::string& name : reached)
      declared.emplace(name, *sizes);
  }
  return declared;
}

}
