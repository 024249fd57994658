// Looks for one path order in which no step goes up, and some go down.
#pragma once
#include <graft/termination/detail/numbering.hpp>
#include <graft/termination/detail/path_order.hpp>

namespace graft::inline v0::detail::ordering {

/// The demands that have been granted. They can be taken back, the last first.
class precedence {
public:
  /// Returns whether it agrees with the others. If not, part of it may have been granted.
  constexpr bool grant(const demand& asked, effort& budget) {
    budget.spend(40);
    if (asked.is == demand::ranks_by) // This is a second decision, so it has a key of its own.
      return decide(number_of(~asked.op), asked.other);
    const int f = number_of(asked.op);
    if (asked.is == demand::compares_multisets || asked.is == demand::compares_in_turn)
      return decide(f, asked.is == demand::compares_in_turn ? asked.other : multisets);
    const int g = number_of(asked.other);
    const bool is_below = reaches(g, f, budget), is_above = reaches(f, g, budget);
    const bool ties = asked.is == demand::ties_with;
    if (ties ? is_below != is_above : is_below)
      return false;
    if (!is_above)
      link(f, g);
    if (ties && !is_below)
      link(g, f);
    return !ties || (decide(f, multisets) && decide(g, multisets));
  }

  constexpr int grants() const { return trail_.size; }

  constexpr void keep_first(int count) {
    while (trail_.size > count) {
      const change& last = trail_[--trail_.size];
      if (last.to < 0)
        operators_[last.from].status = undecided;
      else
        operators_[last.from].last_edge = last.earlier_edge;
    }
  }

private:
  static constexpr std::uint64_t undecided = ~std::uint64_t{0}, multisets = undecided - 1;

  struct ranked {
    std::uint64_t status = undecided;
    int last_edge = -1;
    int visit = 0;
  };

  /// An edge to an operator of no higher rank, or with `to` below 0 a status. Only ties make
  /// cycles.
  struct change {
    int from;
    int to;
    int earlier_edge;
  };

  constexpr int number_of(std::uint64_t op) {
    const int number = numbers_.number_of(op);
    if (number == operators_.size) {
      operators_.add({});
      stack_.add(0);
    }
    return number;
  }

  constexpr bool decide(int op, std::uint64_t status) {
    if (operators_[op].status == undecided) {
      operators_[op].status = status;
      trail_.add({op, -1, -1});
    }
    return operators_[op].status == status;
  }

  constexpr void link(int from, int to) {
    operators_[from].last_edge = trail_.add({from, to, operators_[from].last_edge});
  }

  constexpr bool reaches(int from, int to, effort& budget) {
    ranked* operators = operators_.items;
    const change* edges = trail_.items;
    int* const bottom = stack_.items;
    int* top = bottom;
    *top++ = from;
    operators[from].visit = ++visits_;
    while (top != bottom)
      for (int e = operators[*--top].last_edge; e >= 0; e = edges[e].earlier_edge, --budget.left)
        if (operators[edges[e].to].visit != visits_) {
          *top++ = edges[e].to;
          operators[edges[e].to].visit = visits_;
        }
    return operators[to].visit == visits_;
  }

  numbering numbers_;
  scratch<ranked> operators_;
  scratch<change> trail_;
  scratch<int> stack_;
  int visits_ = 0;
};

/// Chooses a way for each step, and backtracks. After a few dead ends it starts again with the step
/// that got stuck, since the choice to blame may lie far back.
class precedence_search {
public:
  /// Of `all`, only those that are open are read.
  constexpr precedence_search(std::span<const path_conditions* const> all,
                              const obligation_set& open) {
    for (const bool is_forced : {true, false})
      for (std::size_t i = 0; i < all.size(); ++i)
        if (open.has(static_cast<int>(i)) && (all[i]->not_to_rise.size <= 1) == is_forced)
          choices_.add({static_cast<int>(i), all[i]});
    budget_.spend(20 * static_cast<int>(all.size()));
  }

  /// Takes out of `open` what goes down.
  constexpr void close(obligation_set& open) {
    while (budget_.left > 0) {
      const auto [finding, deepest] = search();
      for (const choice& made : choices_)
        if (finding == found && made.falls())
          open.remove(made.obligation);
      if (finding != stuck)
        return;
      budget_.spend(5 * (deepest + choices_.size));
      for (int i = deepest; i > 0; --i)
        std::swap(choices_.items[i], choices_.items[i - 1]);
    }
  }

private:
  struct choice {
    int obligation;
    const path_conditions* of;
    /// Counts the ways to fall, and then those not to rise.
    int way = -1;
    int grants_before = 0;

    constexpr bool falls() const { return way < of->to_fall.size; }
  };

  enum ending : std::uint8_t { found, impossible, stuck };

  constexpr std::pair<ending, int> search() {
    const int count = choices_.size;
    ranks_.keep_first(0);
    int deepest = 0;
    for (int depth = 0, dead_ends = 0; dead_ends < patience_ && budget_.left > 0;) {
      if (depth == count) {
        for (const choice& made : choices_)
          if (made.falls())
            return {found, 0};
        budget_.spend(5 * count);
      } else if (choose_next(choices_[depth])) {
        deepest = std::min(std::max(deepest, ++depth), count - 1);
        continue;
      }
      ++dead_ends;
      if (--depth < 0)
        return {impossible, 0};
    }
    for (choice& made : choices_)
      made.way = -1;
    patience_ += patience_ / 2;
    return {stuck, deepest};
  }

  /// Leaves the choice unmade once its ways run out.
  constexpr bool choose_next(choice& at) {
    if (at.way < 0)
      at.grants_before = ranks_.grants();
    const ways &falling = at.of->to_fall, &level = at.of->not_to_rise;
    while (++at.way < falling.size + level.size) {
      ranks_.keep_first(at.grants_before);
      budget_.spend(10);
      std::uint64_t left = at.falls() ? falling.items[at.way] : level.items[at.way - falling.size];
      if (!at.falls() && falling.covers(left))
        continue;
      while (left != 0 && ranks_.grant(at.of->demands.items[std::countr_zero(left)], budget_))
        left &= left - 1;
      if (left == 0)
        return true;
    }
    at.way = -1;
    return false;
  }

  effort budget_;
  precedence ranks_;
  scratch<choice> choices_;
  int patience_ = 16;
};

}
