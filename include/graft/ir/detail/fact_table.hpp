// What all analyses share: knowing which facts are computed, and which are stale.
#pragma once
#include <graft/ir/detail/splice.hpp>

namespace graft::inline v0::detail {

/// The facts of one analysis on one graph. A fact is computed when it is first asked for, after
/// those that it depends on, and from then on is kept up to date.
class fact_table {
public:
  const type_key* analysis = nullptr;
  std::unique_ptr<fact_table> next;

  fact_table(const topology& links, record_array<node_id>& changed_nodes)
      : links_(links), changed_nodes_(changed_nodes) {}
  fact_table(const fact_table&) = delete;
  fact_table& operator=(const fact_table&) = delete;
  virtual ~fact_table() = default;

  /// Hears of an edit at `root`, which may live on with another operator.
  virtual void note(const splicer& change, node_id root) = 0;
  /// Makes every known fact exact, and lists the nodes whose facts changed.
  virtual void settle() = 0;

protected:
  enum state : std::uint8_t { unknown, expanded, known, stale };

  bool is_known(node_id n) const {
    return index_of(n) < states_.size() && states_[index_of(n)] >= known;
  }

  /// Computes the facts of `start`, depth first and without recursion. `sources(n, visit)` lists
  /// the nodes whose facts those of `n` depend on.
  template <class Sources, class Compute>
  void ensure(node_id start, const Sources& sources, const Compute& compute) {
    states_.extend_to(links_.first_draft());
    while (!stack_.empty()) // A transfer function has failed.
      if (state& left = states_[index_of(stack_.pop_back())]; left == expanded)
        left = unknown;
    for (stack_.push_back(start); !stack_.empty();) {
      const node_id n = stack_.back();
      if (states_[index_of(n)] == unknown) {
        states_[index_of(n)] = expanded;
        sources(n, [&](node_id source) {
          if (states_[index_of(source)] == unknown)
            stack_.push_back(source);
        });
        continue;
      }
      if (states_[index_of(n)] == expanded) {
        compute(n);
        states_[index_of(n)] = known;
      }
      stack_.pop_back();
    }
  }

  /// Queues a node whose facts are known. The one with the lowest `order` comes out first.
  void invalidate(node_id n, std::uint32_t order) {
    if (index_of(n) >= states_.size() || states_[index_of(n)] != known)
      return;
    states_[index_of(n)] = stale;
    stale_.push_back(std::uint64_t{~order} << 32 | index_of(n));
    std::push_heap(stale_.begin(), stale_.end());
  }

  bool has_stale() const { return !stale_.empty(); }

  /// `no_node` if there is none.
  node_id next_stale() {
    while (!stale_.empty()) {
      std::pop_heap(stale_.begin(), stale_.end());
      const auto n = node_id(static_cast<std::uint32_t>(stale_.pop_back()));
      states_[index_of(n)] = known;
      if (!links_[n].retired)
        return n;
    }
    return no_node;
  }

  template <class Visit> void for_each_operand(node_id n, const Visit& visit) const {
    for (std::uint32_t i = 0; i < links_[n].operand_count; ++i)
      if (const value v = links_.operand(n, i))
        visit(v, i);
  }

  /// Calls `visit(user, position)` for each use of a result.
  template <class Visit> void for_each_user(node_id n, const Visit& visit) const {
    links_.for_each_use(n, [&](node_id user, std::uint32_t slot) {
      if (slot < links_[user].order_slot())
        visit(user, slot - links_[user].first_slot);
    });
  }

  const topology& links_;
  record_array<node_id>& changed_nodes_;

private:
  record_array<state> states_;
  record_array<node_id> stack_;
  record_array<std::uint64_t> stale_;
};

/// The analyses that have been asked about one graph.
class analysis_set {
public:
  std::unique_ptr<fact_table> first;
  /// The nodes whose facts have changed. A driver takes them out.
  record_array<node_id> changed_nodes;
  /// Whether a driver tells the tables of each edit. If not, any edit makes them start afresh.
  bool is_driven = false;
  /// Whether an analysis runs backward, and so must hear of every use.
  bool follows_uses = false;
  /// Gets a line for each fact that is asked for, if it is not null.
  std::string* log = nullptr;

  /// Null if the analysis has no table yet.
  [[gnu::always_inline]] fact_table* find(const type_key& analysis, const topology& links) {
    if (!is_driven && revision_ != links.revision()) {
      revision_ = links.revision();
      first.reset();
    }
    fact_table* table = first.get();
    while (table != nullptr && table->analysis != &analysis)
      table = table->next.get();
    return table;
  }

  fact_table* add(const type_key& analysis, std::unique_ptr<fact_table> table) {
    table->analysis = &analysis;
    table->next = std::move(first);
    first = std::move(table);
    return first.get();
  }

private:
  std::uint64_t revision_ = 0;
};

}
