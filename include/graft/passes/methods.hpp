// The functions of a module that its users call.
#pragma once
#include <graft/rewrite/convert.hpp>
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::tensor {

/// The attribute in which a method that has become `forward` keeps its own name. A compiled file
/// answers to both.
inline constexpr const char* alias_attribute = "alias";

/// The second name of a method. Empty if the function has no other name.
inline std::string alias_of(const tensor_graph& g) {
  const auto found = g.attributes.find(alias_attribute);
  return found == g.attributes.end() ? "" : found->second;
}

/// The names of the functions that are no branch of another, with `forward` first.
inline std::vector<std::string> methods_of(const tensor_module& m) {
  std::set<std::string> branches;
  for (const auto& function : m.functions)
    for (const node_id n : function.second.schedule())
      for (std::string& callee : function.second.op(n).callees())
        branches.insert(std::move(callee));
  std::vector<std::string> names;
  for (const auto& function : m.functions)
    if (!branches.contains(function.first))
      names.insert(function.first == "forward" ? names.begin() : names.end(), function.first);
  return names;
}

}
