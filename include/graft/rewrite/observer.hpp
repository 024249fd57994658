// Run-time hooks that hear of each pass and each rewrite. What a hook throws ends the run.
#pragma once
#include <graft/ir/module.hpp>
#include <graft/rewrite/detail/rule_set.hpp>

#include <chrono>

namespace graft::inline v0 {

/// The pass that is running. Rule passes that share a worklist run as one, so there may be several
/// names.
using pass_names = std::span<const std::string_view>;

namespace detail {

[[gnu::cold]] inline std::string join_names(pass_names names) {
  std::string text;
  for (const std::string_view name : names)
    text += message(text.empty() ? "" : ", ", name);
  return text;
}

/// Such as "compose-permutes (remove-redundant-permute)".
inline std::string rule_in_pass(std::string_view rule, std::string_view pass) {
  return pass.empty() ? std::string(rule) : message(rule, " (", pass, ")");
}

} // namespace detail

/// One rewrite that is about to be made, as `observer::before_rewrite` hears of it. What it refers
/// to is valid during that call.
template <class Domain> struct rewrite_event {
  /// Empty for a rule that runs outside any pass.
  std::string_view pass;
  std::string_view rule;
  /// The graph, in which the new nodes are still drafts.
  const graph<Domain>& in;
  /// The node that is replaced.
  node_id root;
  /// What replaces each result of the root, or of each of `roots` in turn.
  std::span<const value> with;
  /// Nodes from this number on were made by the rule.
  std::size_t first_new;
  /// All that are replaced. The first is `root`.
  std::span<const node_id> roots = {};
};

/// The base of whatever follows a run. Override the hooks that you need, and put the object's
/// address in `context::observers`.
template <class Domain> class observer {
public:
  observer() = default;
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;
  virtual ~observer() = default;

  /// A pass is about to run on this module.
  virtual void before_pass(pass_names, const graph_module<Domain>&) {}
  /// The pass has run, and `changed` says whether it changed anything.
  virtual void after_pass(pass_names, const graph_module<Domain>&, bool /*changed*/) {}

  /// A rule is about to replace a node. Both the root and its replacement can be read.
  virtual void before_rewrite(const rewrite_event<Domain>&) {}
  /// The replacement has been made in this graph.
  virtual void after_rewrite(const graph<Domain>&) {}

  /// A rule got past the decision tree at some node, and trying it took this long.
  virtual void after_attempt(std::string_view /*pass*/, std::string_view /*rule*/, bool /*fired*/,
                             std::chrono::nanoseconds) {}

  /// None of the rules applies anywhere in the graph.
  virtual void after_settling(const detail::rule_set<Domain>&, const graph<Domain>&,
                              const option_set&) {}
};

}
