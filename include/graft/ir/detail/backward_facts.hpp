// Facts that flow from users to their operands.
#pragma once
#include <graft/ir/detail/fact_store.hpp>

namespace graft::inline v0::detail {

/// If a node's facts are known, so are those of its users. A new use is joined in before the next
/// answer, which keeps the facts sound. A lost use can only sharpen them, and that takes a scan of
/// all the other uses, so it waits for `settle`.
template <class Analysis, class Domain>
class backward_facts final : public fact_store<Analysis, Domain> {
  using base = fact_store<Analysis, Domain>;

public:
  using base::base;
  using typename base::fact;

  static_assert(
      requires(const fact& a) {
        { Analysis::join(a, a) } -> std::convertible_to<fact>;
      }, "graft: a backward analysis needs a static join(fact, fact)");

  const fact& of(value v) {
    join_new_uses();
    require(v);
    return this->at(v);
  }

  void note(const splicer& change, node_id) override {
    for (const node_id n : change.created)
      changed_users_.push_back(n);
    for (const node_id n : change.touched)
      changed_users_.push_back(n);
    for (const node_id n : change.released)
      revisit(n);
  }

  void settle() override {
    join_new_uses();
    for (node_id n = this->next_stale(); n != no_node; n = this->next_stale())
      if (compute(n)) {
        this->changed_nodes_.push_back(n);
        this->for_each_operand(n, [&](value operand, std::uint32_t) { revisit(operand); });
      }
  }

private:
  void revisit(node_id n) { this->invalidate(n, ~this->links_.rank(n)); }

  void join_new_uses() {
    while (!changed_users_.empty()) {
      const node_id user = changed_users_.pop_back();
      if (this->links_[user].retired)
        continue;
      this->for_each_operand(user, [&](value operand, std::uint32_t position) {
        if (!this->is_known(operand))
          return;
        require(user);
        revisit(operand);
        if (this->store(operand, Analysis::join(this->at(operand), need(user, position)))) {
          changed_users_.push_back(operand);
          this->changed_nodes_.push_back(operand);
        }
      });
    }
  }

  void require(node_id wanted) {
    if (this->is_known(wanted))
      return;
    this->make_room();
    const auto users = [&](node_id n, const auto& visit) {
      this->for_each_user(n, [&](node_id user, std::uint32_t) { visit(user); });
    };
    this->ensure(wanted, users, [&](node_id n) { compute(n); });
  }

  fact need(node_id user, std::size_t position) {
    this->inputs_.clear();
    for (std::uint32_t i = 0; i < this->links_[user].result_count; ++i)
      this->inputs_.push_back(&this->at({user, i}));
    return this->transfer(user, position);
  }

  /// Returns whether a fact changed.
  bool compute(node_id n) {
    bool changed = false;
    for (std::uint32_t i = 0; i < this->links_[n].result_count; ++i) {
      fact joined{};
      this->for_each_user(n, [&](node_id user, std::uint32_t position) {
        if (this->links_.operand(user, position).index == i)
          joined = Analysis::join(joined, need(user, position));
      });
      changed |= this->store({n, i}, std::move(joined));
    }
    return changed;
  }

  /// The nodes that are new, or have a new operand or a new fact.
  record_array<node_id> changed_users_;
};

}
