// The order in which a driver visits nodes.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

/// One sweep over the graph, and then the nodes around what changed, oldest first. A change
/// spreads to users only when its node's turn comes, so many changes to a much-used value cost one
/// scan of its users.
class worklist {
public:
  static constexpr std::uint16_t no_cause = 0xffff;

  struct item {
    node_id node = no_node;
    /// How many levels of users are to be visited after it.
    std::uint8_t reach = 0;
    /// The rule whose rewrite led here.
    std::uint16_t cause = no_cause;
  };

  /// The graph's `count` nodes are in topological order.
  worklist(std::size_t count, bool users_first) : last_(count), users_first_(users_first) {}

  /// The node is `no_node` at the end.
  item pop() {
    if (first_ < last_)
      return {node_id(users_first_ ? --last_ : first_++)};
    sweeping_ = false;
    if (taken_ == round_.size()) {
      std::swap(round_, next_round_);
      next_round_.clear();
      taken_ = 0;
    }
    if (round_.empty())
      return {};
    const node_id n = round_[taken_++];
    const waiting entry = std::exchange(waiting_[index_of(n)], {});
    return {n, entry.reach, entry.cause};
  }

  /// While this holds, the users of the last node are yet to come.
  bool sweeping() const { return sweeping_ && !users_first_; }

  void push(item next) {
    const std::size_t n = index_of(next.node);
    if (n >= first_ && n < last_)
      return;
    while (n >= waiting_.size())
      waiting_.push_back({});
    waiting& entry = waiting_[n];
    if (!entry.queued)
      next_round_.push_back(next.node);
    entry = {true, std::max(entry.reach, next.reach), next.cause};
  }

private:
  struct waiting {
    bool queued = false;
    std::uint8_t reach = 0;
    std::uint16_t cause = no_cause;
  };

  /// The sweep has yet to reach the nodes between these.
  std::size_t first_ = 0;
  std::size_t last_;
  bool users_first_;
  bool sweeping_ = true;
  record_array<waiting> waiting_;
  record_array<node_id> round_;
  std::size_t taken_ = 0;
  record_array<node_id> next_round_;
};

}
