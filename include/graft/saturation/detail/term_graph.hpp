// An ordinary graph of terms from an e-graph, in which guards, actions, analyses and costs run.
#pragma once
#include <graft/saturation/detail/class_facts.hpp>
#include <graft/saturation/detail/typed_egraph.hpp>

namespace graft::inline v0::detail {

/// It begins as a copy of the original. A class is shown by its representative: a constant if it
/// has one, and otherwise its oldest term. That is a true member, down to the inputs, so whatever a
/// rule concludes from it holds for the class.
template <class Domain> class term_graph : public graph<Domain> {
public:
  /// Tells `graft::fact_of` to ask this graph.
  static constexpr bool keeps_facts = true;

  term_graph(typed_egraph<Domain>& classes, const option_set& options)
      : egraph_(classes), table_(classes.table), options_(options) {}

  /// Drops every term, and so ends all handles.
  void reset() {
    static_cast<graph<Domain>&>(*this) = egraph_.original;
    this->topology_.has_true_uses = false;
    this->set_provenance({});
    representatives_.clear();
    classes_.clear();
    for (std::size_t n = 0; n < this->size(); ++n)
      if (!this->is_retired(node_id(n)))
        for (std::uint32_t i = 0; i < this->result_count(node_id(n)); ++i)
          set_class({node_id(n), i}, egraph_.class_of({node_id(n), i}));
    needed_ = this->size();
  }

  /// For a new snapshot.
  void forget_facts() { facts_.clear(); }

  /// Whether enough of its terms have served their turn to pay for a `reset`.
  bool is_cluttered() const {
    return this->size() > 2 * needed_ + table_.sorted_classes() / 8 + 4096;
  }

  /// Absent for a node that an action has made.
  class_id class_of(value v) const {
    return v && place_of(v) < classes_.size() ? classes_[place_of(v)] : absent_class;
  }

  void set_class(value v, class_id c) {
    classes_.extend_to(place_of(v) + 1);
    classes_[place_of(v)] = c;
  }

  value representative(class_id wanted) {
    if (wanted == absent_class)
      return none;
    representatives_.extend_to(table_.sorted_classes());
    std::vector<class_id> operands;
    for (record_array<class_id> open; !representatives_[wanted];) {
      const class_id c = open.empty() ? wanted : open.pop_back();
      if (representatives_[c] || take_original(c))
        continue;
      const enode_id n = oldest_node(c);
      const std::size_t waiting = open.size();
      open.push_back(c);
      table_.list_operands(table_.whole_of(n), operands);
      for (const class_id operand : operands)
        if (operand != absent_class && !representatives_[operand])
          open.push_back(operand);
      if (open.size() == waiting + 1) {
        representatives_[open.pop_back()] = term_of(n);
        ++needed_;
      }
    }
    return representatives_[wanted];
  }

  /// Adds the e-node on these operands. A representative stands in for each that is `none`.
  value term_of(enode_id n, std::span<const value> chosen = {}) {
    const enode_id whole = table_.whole_of(n);
    const symbol label = table_.symbol_of(whole);
    const std::uint32_t index = table_.symbol_of(n).result;
    if (label.kind == symbol_kind::input || label.kind == symbol_kind::effect)
      return {node_id(label.op), index};
    std::vector<class_id> classes;
    table_.list_operands(whole, classes);
    values operands(classes.size());
    for (std::size_t i = 0; i < classes.size(); ++i)
      operands[i] = i < chosen.size() && chosen[i] ? chosen[i] : representative(classes[i]);
    const node_id made = this->add(egraph_.operations[label.op], operands);
    if (whole == n)
      set_class({made, 0}, table_[n].owner);
    else
      set_result_classes(made, n);
    return {made, index};
  }

  /// What holds for the value's whole class.
  template <class Analysis> typename Analysis::fact fact_of(value v) const {
    static_assert(!Analysis::is_backward,
                  "graft: saturate cannot use a rule that asks a backward analysis, since equal "
                  "terms have different users; put it in a rewrite_pass");
    if (!this->topology().holds(v))
      this->topology().refuse("the value has no fact, since it ", v);
    if (class_of(v) == absent_class)
      fail("a new node has no facts until its rule has succeeded");
    using table = class_facts<Analysis>;
    auto known = std::ranges::find(facts_, &key_of<Analysis>, &known_facts::analysis);
    if (known == facts_.end()) {
      // Terms are only added, and a guard cannot see that.
      auto made = std::make_shared<const table>(const_cast<term_graph&>(*this), table_, options_);
      known = facts_.insert(facts_.end(), {&key_of<Analysis>, std::move(made)});
    }
    return static_cast<const table*>(known->table.get())->of(class_of(v));
  }

private:
  struct known_facts {
    const type_key* analysis;
    std::shared_ptr<const void> table;
  };

  std::size_t place_of(value v) const { return this->topology()[v].first_result + v.index; }

  bool take_original(class_id c) {
    if (table_.constant_in(c) == no_enode)
      representatives_[c] = egraph_.founder_of(c);
    return static_cast<bool>(representatives_[c]);
  }

  /// A constant, or else a node whose operands are older than its class.
  enode_id oldest_node(class_id c) const {
    enode_id n = table_.begin_of(c);
    while (table_.constant_in(c) == no_enode && std::max(table_[n].first, table_[n].second) >= c)
      ++n;
    return n;
  }

  void set_result_classes(node_id made, enode_id one_result) {
    const enode known = table_[one_result];
    const symbol_family family = table_.symbol_of(one_result).family;
    for (std::uint32_t i = 0; i < this->result_count(made); ++i) {
      const symbol_id label = table_.symbols.result_of(known.symbol, family, i);
      set_class({made, i},
                table_[table_.position_of({label, known.first, absent_class, 0, 0})].owner);
    }
  }

  typed_egraph<Domain>& egraph_;
  enode_table& table_;
  const option_set& options_;
  /// By class.
  record_array<stored_value> representatives_;
  /// By result.
  record_array<class_id> classes_;
  /// How many nodes are the original's, or representatives.
  std::size_t needed_ = 0;
  mutable std::vector<known_facts> facts_;
};

}
