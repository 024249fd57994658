// A forward analysis on the classes of an e-graph's snapshot.
#pragma once
#include <graft/ir/detail/fact_store.hpp>
#include <graft/saturation/detail/enode_table.hpp>

namespace graft::inline v0::detail {

/// A class starts with the fact of its representative. If the analysis has `meet`, the facts of all
/// its other nodes are met with that. Each is true of the class, so it is sound to stop early.
template <class Analysis> class class_facts {
public:
  using fact = typename Analysis::fact;

  template <class Terms>
  class_facts(Terms& terms, const enode_table& table, const option_set& options)
      : options_(options), cells_(table.sorted_classes()) {
    for (class_id c = 1; c < cells_.size(); ++c)
      if (table.type_of(c) != no_type && table.begin_of(c) != table.end_of(c))
        cells_[c].held = transfer(terms, terms.representative(c));
    if constexpr (requires(const fact& a) { Analysis::meet(a, a); })
      sharpen(terms, table);
  }

  const fact& of(class_id c) const { return cells_[c].held; }

private:
  /// Around a cycle of classes, a range can go on shrinking for ever.
  static constexpr std::uint8_t most_sweeps = 8;

  struct cell {
    fact held{};
    std::uint8_t changed_in_sweep = 0;
  };

  template <class Terms> fact transfer(const Terms& terms, value v) {
    operands_.clear();
    for (std::size_t i = 0; i < terms.operand_count(v); ++i)
      operands_.push_back(&of(terms.class_of(terms.operand(v, i))));
    return call_transfer<Analysis>(terms, options_, operands_, v);
  }

  template <class Terms> void sharpen(Terms& terms, const enode_table& table) {
    values all(table.sorted_nodes());
    bool changed = true;
    for (std::uint8_t sweep = 1; changed && sweep <= most_sweeps; ++sweep) {
      changed = false;
      for (enode_id n = 0; n < all.size(); ++n) {
        cell& owner = cells_[table[n].owner];
        if (table.type_of(table[n].owner) == no_type ||
            (all[n] && !has_new_operand(terms, all[n], sweep)))
          continue;
        all[n] = all[n] ? all[n] : terms.term_of(n);
        if (fact met = Analysis::meet(owner.held, transfer(terms, all[n])); !(met == owner.held)) {
          owner = {std::move(met), sweep};
          changed = true;
        }
      }
    }
  }

  bool has_new_operand(const auto& terms, value v, std::uint8_t sweep) const {
    for (std::size_t i = 0; i < terms.operand_count(v); ++i)
      if (cells_[terms.class_of(terms.operand(v, i))].changed_in_sweep + 1 >= sweep)
        return true;
    return false;
  }

  const option_set& options_;
  /// By class.
  std::vector<cell> cells_;
  std::vector<const fact*> operands_;
};

}
