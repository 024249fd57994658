// From an e-graph and a cost to the cheapest graph that can be found.
#pragma once
#include <graft/saturation/detail/term_rewriter.hpp>
#include <graft/saturation/detail/window_search.hpp>

#include <cmath>

namespace graft::inline v0::detail {

template <class Domain>
using cost_function = double (*)(const graph<Domain>&, node_id, const option_set&);

template <class Cost, class Domain>
double call_cost(const graph<Domain>& g, node_id n, [[maybe_unused]] const option_set& options) {
  constexpr bool takes_options = requires { static_cast<double>(Cost{}(g, n, options)); };
  static_assert(
      takes_options || requires { static_cast<double>(Cost{}(g, n)); },
      "graft: a cost is a type with operator()(const graph&, node_id) const that returns a number");
  if constexpr (takes_options)
    return static_cast<double>(Cost{}(g, n, options));
  else
    return static_cast<double>(Cost{}(g, n));
}

/// The cost of a graph, with its nodes of infinite cost counted apart.
struct total_cost {
  std::size_t forbidden = 0;
  double rest = 0;

  double sum() const { return forbidden > 0 ? std::numeric_limits<double>::infinity() : rest; }

  bool is_below(const total_cost& other) const {
    return forbidden != other.forbidden ? forbidden < other.forbidden
                                        : rest < other.rest * least_gain;
  }
};

template <class Domain> class extractor {
public:
  extractor(typed_egraph<Domain>& classes, term_rewriter<Domain>& rewriter,
            cost_function<Domain> cost, const option_set& options)
      : egraph_(classes), table_(classes.table), rewriter_(rewriter), cost_(cost),
        options_(options) {}

  total_cost cost_of(const graph<Domain>& g) const {
    total_cost total;
    for (const node_id n : g.schedule())
      if (const double own = g.is_input_or_output(n) ? 0 : cost_of(g, n); std::isinf(own))
        ++total.forbidden;
      else
        total.rest += own;
    return total;
  }

  /// It has all the effects of the original, even reads that it does not use.
  graph<Domain> extract() {
    egraph_.take_snapshot();
    rewriter_.restart();
    const std::vector<enode_id> originals = egraph_.original_nodes();
    const extraction_problem problem{table_, node_costs(), egraph_.roots()};
    const selection chosen = select_cheapest(problem, originals);
    const std::vector<class_id> order = problem.schedule(chosen);
    return build(order, chosen, sources(problem, order, chosen, originals));
  }

private:
  double cost_of(const graph<Domain>& g, node_id n) const {
    const double own = cost_(g, n, options_);
    if (!(own >= 0))
      fail("the cost of ", term_text(g, {n, 0}), " is ", own, ", but must be 0 or more");
    return own;
  }

  /// The cost is asked once for each operation on operands of the same types or constants.
  std::vector<double> node_costs() {
    std::vector<std::uint64_t> looks(table_.sorted_classes());
    for (class_id c = 0; c < looks.size(); ++c)
      looks[c] = table_.constant_in(c) == no_enode
                     ? table_.type_of(c)
                     : std::uint64_t{table_[table_.constant_in(c)].symbol} << 32;
    intern_table asked;
    std::vector<double> answers;
    std::vector<double> costs(table_.sorted_nodes());
    std::vector<class_id> operands;
    for (enode_id n = 0; n < costs.size(); ++n) {
      if (!table_.symbol_of(n).is_node() || table_.symbol_of(n).kind == symbol_kind::input)
        continue;
      std::uint64_t key = table_[n].symbol;
      table_.list_operands(n, operands);
      for (const class_id operand : operands)
        key = hash_combine(key, looks[operand]);
      std::uint32_t answer = asked.find(key, [](std::uint32_t) { return true; });
      if (answer == intern_table::missing) {
        answer = asked.add(key);
        rewriter_.tidy();
        answers.push_back(cost_of(rewriter_.terms, rewriter_.terms.term_of(n)));
      }
      costs[n] = answers[answer];
    }
    bound_infinities(costs);
    return costs;
  }

  /// An infinite cost becomes more than all the others together.
  static void bound_infinities(std::vector<double>& costs) {
    double sum = 1;
    for (const double own : costs)
      sum += std::isinf(own) ? 0 : own;
    std::ranges::replace(costs, std::numeric_limits<double>::infinity(), sum);
  }

  /// By class: the node of the original whose origin it takes. That is its own, or else one that it
  /// equals, or else its user's.
  std::vector<node_id> sources(const extraction_problem& problem, std::span<const class_id> order,
                               const selection& chosen, std::span<const enode_id> originals) const {
    std::vector<node_id> all(chosen.size(), no_node);
    for (auto c = static_cast<class_id>(originals.size()); c-- > 1;)
      if (const class_id owner = table_[originals[c]].owner; chosen[owner] == originals[c])
        all[owner] = egraph_.founder_of(c);
    for (std::size_t i = order.size(); i-- > 0;) {
      const class_id c = order[i];
      all[c] = all[c] != no_node ? all[c] : egraph_.founder_of(c).node;
      problem.for_each_operand(chosen[c], [&](class_id operand) {
        if (all[operand] == no_node && !egraph_.founder_of(operand))
          all[operand] = all[c];
      });
    }
    return all;
  }

  graph<Domain> build(std::span<const class_id> order, const selection& chosen,
                      std::span<const node_id> sources) {
    const graph<Domain>& original = egraph_.original;
    graph<Domain> made;
    made.attributes = original.attributes;
    values inputs(original.size());
    for (const value v : original.inputs()) {
      made.set_provenance(original.provenance_of(v));
      inputs[index_of(v)] = made.add(original.op(v));
    }
    values built(chosen.size());
    std::vector<class_id> classes;
    for (const class_id c : order) {
      const symbol label = table_.symbol_of(chosen[c]);
      if (label.kind == symbol_kind::input) {
        built[c] = inputs[label.op];
      } else if (label.kind == symbol_kind::result) {
        built[c] = {built[table_[chosen[c]].first].node, label.result};
      } else if (label.kind != symbol_kind::cell) {
        const bool is_effect = label.kind == symbol_kind::effect;
        table_.list_operands(chosen[c], classes);
        values operands;
        for (std::size_t i = is_effect ? 1 : 0; i < classes.size(); ++i)
          operands.push_back(built[classes[i]]);
        made.set_provenance(original.provenance_of(sources[c]));
        built[c] = made.add(
            is_effect ? original.op(node_id(label.op)) : egraph_.operations[label.op], operands);
      }
    }
    for (const node_id n : original.topology().outputs) {
      made.set_provenance(original.provenance_of(n));
      made.add(original.op(n), built[egraph_.class_of(original.operand(n, 0))]);
    }
    made.set_provenance({});
    return made;
  }

  typed_egraph<Domain>& egraph_;
  const enode_table& table_;
  term_rewriter<Domain>& rewriter_;
  cost_function<Domain> cost_;
  const option_set& options_;
};

}
