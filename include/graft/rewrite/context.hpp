// How passes are to run.
#pragma once
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0 {

/// The options, observers and limits of one `run` or `rewrite`.
template <class Domain> struct context {
  /// For passes and rules that take some.
  option_set options;
  /// The names of passes to leave out.
  std::set<std::string, std::less<>> skip;
  /// They are not owned. The first hears last of a pass's start, and first of its end.
  std::vector<observer<Domain>*> observers;

  /// Whether the verifier runs after each pass that changed something.
  bool verify = false;

  /// Rules that rewrite more often than these two allow together are taken to loop. A higher limit
  /// suits rules that work in very many small steps, but reports a real loop later.
  std::size_t rewrites_per_graph = 100'000;
  std::size_t rewrites_per_node = 20;
  /// Likewise for the rounds of a `fixpoint`.
  std::size_t rounds = 100;

  /// What `m.module()` gives to a rule. `run` sets it for its passes.
  const graph_module<Domain>* enclosing = nullptr;
  /// Whether the first sweep of the rules goes from the outputs to the inputs. That suits rules
  /// which should take the largest tree below a node, as in instruction selection.
  bool users_first = false;
};

}
