// Lowers the true cost of a selection, in which a shared node counts once.
#pragma once
#include <graft/saturation/detail/selection.hpp>

namespace graft::inline v0::detail {

/// The exact problem is NP-hard, so this is a local search. A window is a class and what only it
/// needs. It is taken out and chosen anew, with all that stays in the selection for free. That is a
/// branch and bound which allows one departure from the present choices, then two, and so on, until
/// it has tried all or has used its steps.
class window_search {
public:
  window_search(const extraction_problem& problem, selection& chosen)
      : problem_(problem), table_(problem.table), chosen_(chosen) {}

  void improve_each_class() {
    constexpr int most_sweeps = 8;
    constexpr std::size_t steps_per_sweep = std::size_t{1} << 22;
    bool gained = true;
    for (int sweep = 0; gained && sweep < most_sweeps; ++sweep) {
      gained = false;
      const std::vector<class_id> order = begin_sweep();
      const std::size_t steps =
          std::clamp<std::size_t>(steps_per_sweep / (order.size() + 1), 256, 4096);
      for (std::size_t i = order.size(); i-- > 0;)
        if (const class_record& target = classes_[order[i]];
            target.state == paid && target.position == i)
          gained |= improve({&order[i], 1}, steps);
    }
  }

  /// A small selection is one window, so that distant choices can change together.
  void improve_as_a_whole() {
    constexpr std::size_t steps = std::size_t{1} << 16;
    if (const std::vector<class_id> order = begin_sweep(); order.size() <= largest_window) {
      std::vector<class_id> roots;
      std::ranges::copy_if(order, std::back_inserter(roots),
                           [&](class_id c) { return std::ranges::count(problem_.roots, c) > 0; });
      improve(roots, steps);
    }
  }

private:
  static constexpr std::size_t largest_window = 64;
  /// It bounds the recursion too.
  static constexpr std::size_t most_choices = 2 * largest_window;
  /// The position of a class that has been chosen anew in this sweep.
  static constexpr std::uint32_t moved = ~0U;

  enum class_state : std::uint8_t {
    unpaid,
    paid, ///< It is in the selection, outside the window.
    open, ///< The search has chosen its node, and is choosing what that needs.
    closed,
  };

  struct class_record {
    std::uint32_t uses = 0;
    /// In the schedule at the start of the sweep.
    std::uint32_t position = 0;
    /// The window for which `needs_target` was found.
    std::uint32_t asked_in = 0;
    bool needs_target = false;
    class_state state = unpaid;
  };

  /// What is left to do: to provide a class, or to close it.
  struct goal {
    class_id of;
    bool closes;
    const goal* next;
  };

  std::vector<class_id> begin_sweep() {
    std::vector<class_id> order = problem_.schedule(chosen_);
    const std::vector<std::uint32_t> uses = problem_.count_uses(chosen_);
    classes_.assign(chosen_.size(), {});
    for (std::uint32_t i = 0; i < order.size(); ++i)
      classes_[order[i]] = {.uses = uses[order[i]], .position = i, .state = paid};
    return order;
  }

  /// There are several targets only if they are all the roots. Returns whether it gained.
  bool improve(std::span<const class_id> targets, std::size_t steps) {
    take_out(targets);
    std::vector<goal> goals(targets.size());
    for (std::size_t i = 0; i < goals.size(); ++i)
      goals[i] = {targets[i], false, i + 1 < goals.size() ? &goals[i + 1] : nullptr};
    steps_ = steps;
    has_gained_ = false;
    for (int departures = 1; std::exchange(was_limited_, false) && steps_ > 0; ++departures)
      solve(goals.data(), 0, departures);
    put_back();
    return has_gained_;
  }

  /// What the window alone needs but has no room for stays paid, and is listed in `cut_`.
  void take_out(std::span<const class_id> targets) {
    best_.clear();
    cut_.clear();
    bound_ = 0;
    was_limited_ = false;
    ++windows_;
    const auto include = [&](class_id c) {
      classes_[c].state = unpaid;
      best_.push_back(chosen_[c]);
      bound_ += problem_.costs[chosen_[c]];
      was_limited_ |= table_.end_of(c) - table_.begin_of(c) > 1;
    };
    for (const class_id target : targets) {
      target_position_ = classes_[target].position;
      include(target);
    }
    for (std::size_t i = 0; i < best_.size(); ++i)
      problem_.for_each_operand(best_[i], [&](class_id operand) {
        if (--classes_[operand].uses > 0 || classes_[operand].state == unpaid)
          return;
        if (best_.size() < largest_window)
          include(operand);
        else
          cut_.push_back(operand);
      });
    bound_ *= least_gain;
  }

  void put_back() {
    for (const enode_id n : best_) {
      class_record& owner = classes_[table_[n].owner];
      chosen_[table_[n].owner] = n;
      owner.state = paid;
      owner.position = has_gained_ ? moved : owner.position;
      problem_.for_each_operand(n, [&](class_id operand) { ++classes_[operand].uses; });
    }
    while (!cut_.empty()) {
      const class_id c = cut_.pop_back();
      if (classes_[c].uses > 0 || std::exchange(classes_[c].state, unpaid) == unpaid)
        continue;
      problem_.for_each_operand(chosen_[c], [&](class_id operand) {
        --classes_[operand].uses;
        cut_.push_back(operand);
      });
    }
  }

  void solve(const goal* next, double spent, int departures) {
    for (; next != nullptr && !next->closes; next = next->next) {
      const class_state state = next->of == absent_class ? closed : classes_[next->of].state;
      if (state == unpaid)
        return choose(*next, spent, departures);
      if (state == open || (state == paid && needs_target(next->of, 0)))
        return; // It would close a cycle.
    }
    if (next != nullptr) {
      classes_[next->of].state = closed;
      solve(next->next, spent, departures);
      classes_[next->of].state = open;
    } else if (spent < bound_) {
      best_ = path_;
      bound_ = spent * least_gain;
      has_gained_ = true;
    }
  }

  /// Departures come first, since those near the target change the most.
  void choose(const goal& wanted, double spent, int departures) {
    const class_id c = wanted.of;
    if (path_.size() == most_choices)
      return;
    classes_[c].state = open;
    was_limited_ |= departures == 0 && table_.end_of(c) - table_.begin_of(c) > 1;
    for (enode_id n = table_.begin_of(c); departures > 0 && steps_ > 0 && n != table_.end_of(c);
         ++n)
      if (n != chosen_[c])
        try_node(n, wanted.next, spent, departures - 1);
    try_node(chosen_[c], wanted.next, spent, departures);
    classes_[c].state = unpaid;
  }

  void try_node(enode_id n, const goal* rest, double spent, int departures) {
    if (steps_ == 0)
      return;
    --steps_;
    if (spent + problem_.costs[n] >= bound_)
      return;
    const goal close{table_[n].owner, true, rest};
    const goal second{table_[n].second, false, &close};
    const goal first{table_[n].first, false, &second};
    path_.push_back(n);
    solve(&first, spent + problem_.costs[n], departures);
    path_.pop_back();
  }

  /// For a paid class; true also where that is too deep to tell. Targets go from users to operands,
  /// so nothing has changed below a class that came before the target, and it cannot need it.
  bool needs_target(class_id c, std::size_t depth) {
    class_record& known = classes_[c];
    if (known.state != paid || depth == largest_window)
      return true;
    if (known.position < target_position_)
      return false;
    if (std::exchange(known.asked_in, windows_) != windows_) {
      steps_ -= steps_ > 0 ? 1 : 0;
      known.needs_target = steps_ == 0;
      problem_.for_each_operand(chosen_[c], [&](class_id operand) {
        known.needs_target = known.needs_target || needs_target(operand, depth + 1);
      });
    }
    return known.needs_target;
  }

  const extraction_problem& problem_;
  const enode_table& table_;
  selection& chosen_;
  std::vector<class_record> classes_;
  record_array<class_id> cut_;
  /// The nodes of the best window so far, and of the one being tried.
  std::vector<enode_id> best_;
  std::vector<enode_id> path_;
  double bound_ = 0;
  std::size_t steps_ = 0;
  std::uint32_t windows_ = 0;
  std::uint32_t target_position_ = 0;
  /// Whether more departures might find more.
  bool was_limited_ = false;
  bool has_gained_ = false;
};

/// The cheaper of two local optima: one from the original, and one from the leaves up.
inline selection select_cheapest(const extraction_problem& problem,
                                 std::span<const enode_id> originals) {
  const enode_table& table = problem.table;
  selection fresh = cheapest_by_flow(
      problem,
      problem.count_uses(with_originals(selection(table.sorted_classes()), table, originals)));
  selection kept = with_originals(fresh, table, originals);
  window_search(problem, kept).improve_each_class();
  window_search(problem, fresh).improve_each_class();
  if (problem.cost_of(fresh) < problem.cost_of(kept) * least_gain)
    kept = std::move(fresh);
  window_search(problem, kept).improve_as_a_whole();
  return kept;
}

}
