// The terms that rules have equated, from which a chain of rules is found afterwards.
#pragma once
#include <graft/saturation/detail/proof_forest.hpp>
#include <graft/saturation/detail/terms.hpp>
#include <graft/saturation/options.hpp>

namespace graft::inline v0::detail {

/// It keeps a graph of its own, which begins as the original, and knows nothing of the e-graph. So
/// a run that explains nothing pays nothing, and a chain is checked apart from what found it.
template <class Domain> class proof_log {
public:
  explicit proof_log(const graph<Domain>& original)
      : history_(original), forest_(history_.topology()), order_(original.schedule()),
        originals_(original.size()) {
    for (const node_id n : order_)
      forest_.add(n, is_symmetric(n));
    forget_terms();
  }

  /// The graph of the terms to come is a fresh copy of the original.
  void forget_terms() {
    copies_.resize(originals_);
    std::generate(copies_.begin(), copies_.end(), [n = 0U]() mutable { return node_id(n++); });
  }

  void equate(const graph<Domain>& terms, value before, value after, std::string_view rule) {
    const value from = copy(terms, before, copies_);
    forest_.equate(from, copy(terms, after, copies_), static_cast<std::uint32_t>(rules_.size()));
    rules_.push_back(rule);
  }

  /// For two values of the original.
  std::vector<proof_step> explain(value from, value to) { return explain({{from, to}}); }

  /// From the original to a graph with the same inputs, effects and outputs.
  std::vector<proof_step> explain(const graph<Domain>& result) {
    std::vector<node_id> copies(result.size(), no_node);
    std::vector<std::pair<value, value>> pairs;
    auto twin = order_.begin();
    for (const node_id n : result.schedule()) {
      if (result.is_pure(n))
        continue;
      twin = std::find_if(twin, order_.end(), [&](node_id old) { return !history_.is_pure(old); });
      copies[index_of(n)] = *twin++;
      for (std::size_t i = 0; i < result.operand_count(n); ++i)
        pairs.emplace_back(history_.operand(copies[index_of(n)], i),
                           copy(result, result.operand(n, i), copies));
    }
    return explain(pairs);
  }

private:
  bool is_symmetric(node_id n) const {
    const op_signature& signature = history_.op(n).signature();
    return signature.commutative && signature.operands == 2 && history_.operand_count(n) == 2;
  }

  value copy(const graph<Domain>& from, value term, std::vector<node_id>& copies) {
    copies.resize(from.size(), no_node);
    const auto copy_of = [&](value v) { return v ? value{copies[index_of(v)], v.index} : none; };
    const auto is_new = [&](value v) { return v && !copy_of(v); };
    for_each_new_node(from, term, is_new, [&](node_id n) {
      values operands = from.operands(n);
      std::ranges::transform(operands, operands.begin(), copy_of);
      const node_id made = copies[index_of(n)] = history_.add(from.op(n), operands);
      forest_.add(made, is_symmetric(made));
    });
    return copy_of(term);
  }

  std::vector<proof_step> explain(const std::vector<std::pair<value, value>>& pairs) {
    std::vector<proof_forest::link> chain;
    std::set<value> explained;
    for (const auto& [from, to] : pairs) {
      if (!forest_.are_equal(from, to))
        fail("no rules have made ", term_text(history_, from), " equal to ",
             term_text(history_, to));
      forest_.explain(from, to, chain, explained);
    }
    std::vector<proof_step> steps;
    for (const proof_forest::link& each : chain)
      steps.push_back({std::string(rules_[each.equation]), each.is_backward,
                       term_text(history_, each.from), term_text(history_, each.to)});
    return steps;
  }

  graph<Domain> history_;
  proof_forest forest_;
  std::vector<node_id> order_;
  std::size_t originals_;
  /// What each node of the terms' graph is in `history_`.
  std::vector<node_id> copies_;
  /// By equation.
  std::vector<std::string_view> rules_;
};

}
