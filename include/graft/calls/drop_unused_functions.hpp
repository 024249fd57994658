// Erases the functions that no entry point reaches. Fails if a callee or an entry point is missing.
#pragma once
#include <graft/calls/detail/call_graph.hpp>
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0 {

/// An option: the functions that are called from outside. They stay, and keep their signatures.
struct entry_points {
  std::vector<std::string> names = {"forward"};
};

namespace detail {

/// Returns whether there were any others.
template <class Domain> bool keep_reached_from(graph_module<Domain>& m, const name_set& roots) {
  const name_set reached = call_graph<Domain>(m).reached_from(roots);
  return std::erase_if(m.functions, [&](const auto& f) { return !reached.contains(f.first); }) != 0;
}

template <class Domain>
name_set entry_points_of(const graph_module<Domain>& m, const option_set& options) {
  const std::vector<std::string>& names = options.get<entry_points>().names;
  for (const std::string& name : names)
    if (!m.functions.contains(name))
      fail("the module lacks the entry point @", name, "; name its own in the option entry_points");
  return {names.begin(), names.end()};
}

} // namespace detail

struct drop_unused_functions : detail::generic_pass<"drop-unused-functions"> {
  static constexpr std::string_view summary = "Erases the functions that no entry point reaches";

  template <class Domain> static bool run(graph_module<Domain>& m, context<Domain>& c) {
    return detail::keep_reached_from(m, detail::entry_points_of(m, c.options));
  }
};

}
