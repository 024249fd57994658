// Named functions, with what is known about them.
#pragma once
#include <graft/ir/graph.hpp>

#include <set>

namespace graft::inline v0 {

/// Functions by their names, of which `forward` is the main one. Copies are independent, and share
/// only what is immutable.
template <class Domain> struct graph_module {
  using domain = Domain;

  std::map<std::string, graph<Domain>, std::less<>> functions;
  attribute_map attributes;
  /// The names of the properties that passes have established.
  std::set<std::string, std::less<>> properties;

  graph_module() = default;

  /// A module whose only function is `forward`.
  explicit graph_module(graph<Domain> forward) { functions.emplace("forward", std::move(forward)); }

  /// Fails if there is none of that name.
  const graph<Domain>& function(std::string_view name = "forward") const {
    const auto found = functions.find(name);
    if (found == functions.end()) {
      std::string known;
      for (const auto& entry : functions)
        known += message(known.empty() ? "; it has " : ", ", entry.first);
      fail("the module has no function '", name, "'", known);
    }
    return found->second;
  }

  graph<Domain>& function(std::string_view name = "forward") {
    return const_cast<graph<Domain>&>(std::as_const(*this).function(name));
  }

  /// Whether a pass has given the property, and none has broken it since.
  template <class Property> bool has() const { return properties.contains(Property::name); }
};

}
