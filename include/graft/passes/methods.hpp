// The functions of a module that its users call.
#pragma once
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::tensor {

/// The names of the functions that are no branch of another, with `forward` first.
inline std::vector<std::string> methods_of(const tensor_module& m) {
  std::vector<std::string> names;
  for (const auto& function : m.functions)
    names.insert(function.first == "forward" ? names.begin() : names.end(), function.first);
  for (const auto& function : m.functions)
    for (const node_id n : function.second.schedule())
      for (const std::string& callee : function.second.op(n).callees())
        std::erase(names, callee);
  return names;
}

}
