// Dataflow analyses: a type of fact, and a transfer function.
#pragma once
#include <graft/ir/detail/backward_facts.hpp>
#include <graft/ir/detail/forward_facts.hpp>

namespace graft::inline v0 {

/// The base of an analysis that has `static Fact transfer(graph, value, variadic<Fact> operands)`.
/// An absent operand has the fact `Fact{}`.
template <fixed_string Name, class Fact> struct forward_analysis {
  static constexpr std::string_view name = Name.view();
  static constexpr bool is_backward = false;
  using fact = Fact;
};

/// The base of an analysis that says what one use needs of its operand, in
/// `static Fact transfer(graph, node_id user, std::size_t position, variadic<Fact> results)`, and
/// what two need together, in `static Fact join(Fact, Fact)`. A value with no use has `Fact{}`.
template <fixed_string Name, class Fact> struct backward_analysis {
  static constexpr std::string_view name = Name.view();
  static constexpr bool is_backward = true;
  using fact = Fact;
};

namespace detail {

template <class Analysis, class Domain>
using table_of = std::conditional_t<Analysis::is_backward, backward_facts<Analysis, Domain>,
                                    forward_facts<Analysis, Domain>>;

template <class Analysis, class Domain>
[[gnu::cold]] fact_table* add_table(analysis_set& set, const graph<Domain>& g,
                                    const option_set& options) {
  if (Analysis::is_backward)
    g.topology().require_true_uses();
  set.follows_uses = set.follows_uses || Analysis::is_backward;
  return set.add(key_of<Analysis>,
                 std::make_unique<table_of<Analysis, Domain>>(g, options, set.changed_nodes));
}

template <class Analysis, class Domain>
typename Analysis::fact find_fact(analysis_set& set, const graph<Domain>& g,
                                  const option_set& options, value v) {
  const topology& links = g.topology();
  if (!links.holds(v))
    links.refuse("the value has no fact, since it ", v);
  if (links.is_draft(v))
    fail("a new node has no facts until its rule has succeeded");
  fact_table* table = set.find(key_of<Analysis>, links);
  if (table == nullptr)
    table = add_table<Analysis>(set, g, options);
  return static_cast<table_of<Analysis, Domain>*>(table)->of(v);
}

} // namespace detail

/// The facts of a graph's values, outside a rule. Each is computed once, until the graph changes.
/// The graph and the options must outlive it. `of` fails for a draft, or a value that is not live.
template <class Domain> class facts {
public:
  explicit facts(const graph<Domain>& g, const option_set& options = detail::no_options)
      : graph_(g), options_(options) {}
  template <class... Options> explicit facts(const graph<Domain>&&, const Options&...) = delete;
  facts(const graph<Domain>&, const option_set&&) = delete;
  facts(const facts&) = delete;
  facts& operator=(const facts&) = delete;
  ~facts() = default;

  /// The fact that `Analysis` finds for `v`.
  template <class Analysis> typename Analysis::fact of(value v) {
    return detail::find_fact<Analysis>(analyses_, graph_, options_, v);
  }

private:
  const graph<Domain>& graph_;
  const option_set& options_;
  detail::analysis_set analyses_;
};

}
