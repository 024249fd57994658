// Facts that flow from operands to results.
#pragma once
#include <graft/ir/detail/fact_store.hpp>

namespace graft::inline v0::detail {

/// If a node's facts are known, so are those of its operands. After an edit, facts are computed
/// again from there on, operands first, for as long as they change.
template <class Analysis, class Domain>
class forward_facts final : public fact_store<Analysis, Domain> {
  using base = fact_store<Analysis, Domain>;

public:
  using base::base;
  using typename base::fact;

  const fact& of(value v) {
    if (this->has_stale())
      settle();
    require(v);
    return this->at(v);
  }

  void note(const splicer& change, node_id root) override {
    revisit(root);
    for (const node_id n : change.touched)
      revisit(n);
  }

  void settle() override {
    for (node_id n = this->next_stale(); n != no_node; n = this->next_stale()) {
      this->for_each_operand(n, [&](value operand, std::uint32_t) { require(operand); });
      if (!compute(n))
        continue;
      this->changed_nodes_.push_back(n);
      this->for_each_user(n, [&](node_id user, std::uint32_t) { revisit(user); });
    }
  }

private:
  void revisit(node_id n) {
    if (this->is_known(n) && !this->links_[n].retired)
      this->invalidate(n, this->links_.rank(n));
  }

  void require(node_id wanted) {
    if (this->is_known(wanted))
      return;
    this->make_room();
    const auto operands = [&](node_id n, const auto& visit) {
      this->for_each_operand(n, [&](value operand, std::uint32_t) { visit(operand); });
    };
    this->ensure(wanted, operands, [&](node_id n) { compute(n); });
  }

  /// Returns whether a fact changed.
  bool compute(node_id n) {
    this->inputs_.clear();
    for (std::uint32_t i = 0; i < this->links_[n].operand_count; ++i) {
      const value operand = this->links_.operand(n, i);
      this->inputs_.push_back(operand ? &this->at(operand) : &of_absent_);
    }
    bool changed = false;
    for (std::uint32_t i = 0; i < this->links_[n].result_count; ++i)
      changed |= this->store({n, i}, this->transfer(value{n, i}));
    return changed;
  }

  const fact of_absent_{};
};

}
