// Running a rule's guards and its action on a term that an e-graph has matched.
#pragma once
#include <graft/rewrite/context.hpp>
#include <graft/saturation/detail/equality_rule.hpp>
#include <graft/saturation/detail/proof_log.hpp>
#include <graft/saturation/detail/term_match.hpp>

namespace graft::inline v0::detail {

/// The match is built as ordinary nodes, so the rule runs just as it does for the greedy driver.
template <class Domain> class term_rewriter final : public match_oracle {
public:
  term_graph<Domain> terms;

  /// `log` may be null.
  term_rewriter(typed_egraph<Domain>& classes, const context<Domain>& c, proof_log<Domain>* log)
      : terms(classes, c.options), egraph_(classes), table_(classes.table), context_(c), log_(log) {
  }

  /// Must come before any other use, and after each change of the snapshot.
  void restart() {
    terms.forget_facts();
    drop_terms();
  }

  /// Ends the handles of `terms`, if that frees much.
  void tidy() {
    if (terms.is_cluttered())
      drop_terms();
  }

  bool suits(const pattern_step& step, enode_id n) override {
    const part& at = *step.at;
    const operation<Domain>& op = egraph_.operations[table_.symbol_of(n).op];
    if (at.op_id != 0 &&
        !(op.id() == at.op_id && require_one_type(op.info().key, at.op_type, at.word)))
      return false;
    if (at.trait != 0 && find_trait(op.info(), context_.options.template find<attached_traits>(),
                                    at.trait) == nullptr)
      return false;
    return std::all_of(&at - step.attribute_tests, &at,
                       [&](const part& with) { return passes(*with.test, n); });
  }

  bool passes(const value_test& test, enode_id n) override {
    return test.ask(*search_, terms.term_of(n)) == test.wanted;
  }

  class_id add_literal(const result_step<Domain>& step, std::uint32_t type) {
    tidy();
    return import(step.make_number(terms, egraph_.types[type]));
  }

  void apply(const equality_rule<Domain>& rule, const pattern_plan& plan, const term_match& match) {
    tidy();
    build_term(match);
    search_->restart(root_);
    for (std::size_t slot = 0; slot < plan.captures.size(); ++slot)
      bind(plan.captures[slot], match.bindings[slot]);
    on_error([&] { rewrite(rule, match); },
             [&](const error& cause) {
               const value origin = egraph_.founder_of(terms.class_of(root_));
               fail("rule ", rule.name, ", on ", term_text(terms, root_),
                    origin ? ", which equals " + egraph_.original.where(origin) : "", ": ",
                    cause.what());
             });
  }

private:
  void drop_terms() {
    terms.reset();
    search_.emplace(terms, context_.options, context_.enclosing);
    if (log_ != nullptr)
      log_->forget_terms();
  }

  /// Operands come after their user in the match, so it is built from the end.
  void build_term(const term_match& match) {
    nodes_.assign(match.nodes.size(), none);
    chosen_.resize(std::max(chosen_.size(), nodes_.size()));
    for (std::size_t i = 0; i < nodes_.size(); ++i)
      chosen_[i].clear();
    for (std::size_t i = nodes_.size(); i-- > 0;) {
      const auto [node, place, is_sibling] = match.nodes[i];
      nodes_[i] = is_sibling ? value{chosen_[i][0].node, table_.symbol_of(node).result}
                             : terms.term_of(node, chosen_[i]);
      if (i > 0) {
        values& operands = chosen_[place.parent];
        operands.resize(std::max<std::size_t>(operands.size(), place.position + 1));
        operands[place.position] = nodes_[i];
      }
    }
    root_ = nodes_[0];
  }

  value value_at(term_place place) const {
    if (place.parent == term_place::top)
      return root_;
    if (const values& chosen = chosen_[place.parent];
        place.position < chosen.size() && chosen[place.position])
      return chosen[place.position];
    const value user = nodes_[place.parent];
    return place.position < terms.operand_count(user) ? terms.operand(user, place.position) : none;
  }

  void bind(pattern_plan::named_slot name, term_match::binding slot) {
    if (slot.held == slot.unbound)
      return;
    if (name.kind == step_kind::many) {
      search_->bind(name.name, {nodes_[slot.place.parent], slot.place.position, slot.held});
    } else {
      const value v = value_at(slot.place);
      search_->bind(name.name, {v.node, v.index, 1}, name.kind == step_kind::node);
    }
  }

  void rewrite(const equality_rule<Domain>& rule, const term_match& match) {
    for (std::size_t i = match.guards.size(); i-- > 0;)
      if (!match.guards[i].at->guard_holds(*search_, value_at(match.guards[i].place)))
        return;
    replacement outcome = rule.replace(terms, *search_, root_);
    if (outcome.declined())
      return;
    const std::span<const value> with = outcome.values_for(terms.result_count(root_));
    if (with.size() != terms.result_count(root_))
      fail("the replacement has ", with.size(), " results, not ", terms.result_count(root_));
    for (std::uint32_t i = 0; i < with.size(); ++i)
      if (with[i])
        equate({root_, i}, with[i], rule.name);
  }

  void equate(value before, value after, std::string_view rule) {
    if (!terms.topology().holds(after))
      terms.topology().refuse("the replacement ", after);
    if (&terms.type_of(after) != &terms.type_of(before))
      fail("the replacement has type ", attribute_text(terms.type_of(after)), ", not ",
           attribute_text(terms.type_of(before)));
    const std::uint64_t changes = table_.changes();
    const class_id owner = terms.class_of(before);
    table_.unite(owner, import(after, owner));
    if (log_ != nullptr && table_.changes() != changes)
      log_->equate(terms, before, after, rule);
  }

  /// Adds the new nodes of a term to the e-graph, operands first. The last may go `into` a class.
  class_id import(value term, class_id into = absent_class) {
    const auto is_new = [&](value v) { return v && terms.class_of(v) == absent_class; };
    std::vector<class_id> operands;
    std::vector<class_id> results;
    for_each_new_node(terms, term, is_new, [&](node_id n) {
      if (!terms.is_pure(n))
        fail("an operator with effects cannot replace a pure one");
      operands.clear();
      for (std::size_t i = 0; i < terms.operand_count(n); ++i)
        operands.push_back(terms.class_of(terms.operand(n, i)));
      results.resize(terms.result_count(n));
      egraph_.add_like(terms, n, operands, results.data(), n == term.node ? into : absent_class);
      for (std::uint32_t i = 0; i < results.size(); ++i)
        terms.set_class({n, i}, results[i]);
    });
    return terms.class_of(term);
  }

  typed_egraph<Domain>& egraph_;
  enode_table& table_;
  const context<Domain>& context_;
  proof_log<Domain>* log_;
  std::optional<search> search_;
  /// By node of the match: its value, and those of its operands that the match has chosen.
  values nodes_;
  std::vector<values> chosen_;
  value root_;
};

}
