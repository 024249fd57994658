// Where the facts of an analysis are kept, and how its transfer function is called.
#pragma once
#include <graft/ir/detail/fact_table.hpp>
#include <graft/ir/graph.hpp>
#include <graft/support/options.hpp>

namespace graft::inline v0::detail {

template <class Analysis, class Domain, class... Place>
typename Analysis::fact call_transfer(const graph<Domain>& g, const option_set& options,
                                      std::span<const typename Analysis::fact* const> facts,
                                      Place... place) {
  const variadic<typename Analysis::fact> inputs(facts);
  constexpr bool takes_options = requires { Analysis::transfer(g, place..., inputs, options); };
  static_assert(
      takes_options || requires { Analysis::transfer(g, place..., inputs); },
      "graft: a forward analysis needs a static transfer(graph, value, operand facts), "
      "and a backward one transfer(graph, user, operand position, result facts)");
  if constexpr (takes_options)
    return Analysis::transfer(g, place..., inputs, options);
  else
    return Analysis::transfer(g, place..., inputs);
}

template <class Analysis, class Domain> class fact_store : public fact_table {
public:
  using fact = typename Analysis::fact;
  static_assert(std::regular<fact>, "graft: a fact needs a default value, copies and ==");

  fact_store(const graph<Domain>& g, const option_set& options,
             record_array<node_id>& changed_nodes)
      : fact_table(g.topology(), changed_nodes), graph_(g), options_(options) {}

protected:
  /// It lasts until `make_room`.
  fact& at(value v) { return cells_[links_[v].first_result + v.index].held; }

  void make_room() {
    if (cells_.size() < links_.results.size())
      cells_.resize(links_.results.size() + links_.results.size() / 8);
  }

  /// Returns whether that changed it.
  bool store(value v, fact found) { return !(at(v) == found) && (at(v) = std::move(found), true); }

  /// Calls it with `place...`, then the facts in `inputs_`.
  template <class... Place> fact transfer(Place... place) const {
    return call_transfer<Analysis>(graph_, options_, {inputs_.begin(), inputs_.size()}, place...);
  }

  record_array<const fact*> inputs_;

private:
  /// A vector of flags would have no addresses.
  struct cell {
    fact held{};
  };

  const graph<Domain>& graph_;
  const option_set& options_;
  std::vector<cell> cells_;
};

}
