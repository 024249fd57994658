// Narrows the rules for which no order was found to a few that have none even by themselves.
#pragma once
#include <graft/termination/detail/search.hpp>
#include <graft/termination/verdict.hpp>

namespace graft::inline v0::detail::ordering {

/// With the culprits so far, the shortest run of suspects that has no order ends in one more
/// culprit. Bisection finds it.
struct inquiry {
  obligation_set suspects;
  /// The culprits have no order together with the suspects below `high`, and have one with any run
  /// that ends before `low`.
  int high = 0;
  int low = 0;
  obligation_set culprits = {};
  std::size_t culprit_count = 0;

  constexpr bool is_over() const {
    return high == 0 || culprit_count == termination_verdict::most_rules;
  }

  /// After each new culprit, it first asks whether that was the last.
  constexpr int middle() const { return low == 0 ? 0 : (low + high) / 2; }

  constexpr obligation_set next_trial() const {
    obligation_set tried = obligation_set::first(middle());
    for (std::size_t i = 0; i < std::size(tried.words); ++i)
      tried.words[i] = (tried.words[i] & suspects.words[i]) | culprits.words[i];
    return tried;
  }

  constexpr inquiry after(const progress& trial) const {
    inquiry next = *this;
    if (trial.has_shown_all()) {
      next.low = middle() + 1;
    } else {
      next.high = middle();
      next.suspects = trial.open;
    }
    while (next.high > 0 && !next.suspects.has(next.high - 1))
      --next.high;
    if (next.high > 0 && next.low >= next.high) {
      next.culprits.add(--next.high);
      ++next.culprit_count;
      next.low = 0;
    }
    return next;
  }
};

template <class Group, inquiry State>
inline constexpr obligation_set culprits_of = [] {
  if constexpr (State.is_over())
    return State.culprits;
  else
    return culprits_of<Group, State.after(advanced<Group, progress{State.next_trial()}>)>;
}();

}
