// Shows that rules end, by taking them out one order at a time.
//
// If no rule goes up in some order without infinite descent, those that go down fire only finitely
// often, and it is enough to show that the others end. Rewriting a shared node rewrites its every
// copy in the unfolded terms of the outputs and effects, so an order on terms serves for graphs.
#pragma once
#include <graft/termination/detail/precedence.hpp>
#include <graft/termination/detail/weights.hpp>

namespace graft::inline v0::detail::ordering {

/// In the order in which they are tried.
enum class technique : std::uint8_t { terms, nodes, marks, terms_of_joint_rules, paths, none };

struct progress {
  obligation_set open;
  technique next = technique::terms;
  /// For `marks`: the obligation from which on it looks for a rule that applies once.
  int marking = 0;
  bool must_estimate = false;
  bool has_ordered_terms = false;

  constexpr bool has_shown_all() const { return open == obligation_set{}; }
  constexpr bool is_over() const { return next == technique::none || has_shown_all(); }
};

/// An order on terms looks at one output or effect at a time, so from then on nodes are counted
/// below one of those too. A joint rule can move nodes from below one to below another. So where
/// there is such a rule, nodes are counted first or never.
constexpr bool suits(technique asked, std::span<const obligation> all, const progress& state) {
  bool has_joint = false;
  for (int i = 0, count = static_cast<int>(all.size()); i < count && !has_joint; ++i)
    has_joint = all.data()[i].in->is_joint && state.open.has(i);
  if (asked == technique::nodes || asked == technique::marks)
    return !(has_joint && state.has_ordered_terms);
  return asked == technique::paths || has_joint == (asked == technique::terms_of_joint_rules);
}

/// Tries the next technique. `conditions` is needed only for `paths`.
constexpr progress advance(std::span<const obligation> all, progress state,
                           std::span<const path_conditions* const> conditions) {
  const obligation_set before = state.open;
  const technique tried = std::exchange(state.next, technique(int(state.next) + 1));
  if (!suits(tried, all, state))
    return state;
  if (tried == technique::paths) {
    precedence_search(conditions, before).close(state.open);
  } else if (tried != technique::marks) {
    const measure counted = tried == technique::nodes ? measure::nodes : measure::terms;
    weight_search weights(all, before, counted);
    if (std::exchange(state.must_estimate, false))
      weights.close_by_estimate(state.open);
    else
      state.must_estimate = !weights.close(state.open);
    state.next = state.must_estimate ? tried : state.next;
  } else {
    int& i = state.marking;
    while (i < std::ssize(all) && !(all[i].applies_once && before.has(i)))
      ++i;
    if (i < std::ssize(all)) {
      const int rule = all[i].rule;
      weight_search(all, before, measure::unmarked_nodes, rule).close(state.open);
      while (i < std::ssize(all) && all[i].rule == rule)
        ++i;
      state.next = technique::marks;
    }
  }
  if (state.open == before)
    return state;
  const bool counts_nodes = tried == technique::nodes || tried == technique::marks;
  return {.open = state.open, .has_ordered_terms = state.has_ordered_terms || !counts_nodes};
}

// Each variable below is one constant evaluation, with an allowance of steps of its own. `Group`
// has an array `obligations`.

template <class Group, std::size_t I>
inline constexpr path_conditions conditions_of = path_comparison(Group::obligations[I]).found;

template <class Group, std::size_t I, bool IsOpen>
inline constexpr const path_conditions* conditions_if = nullptr;
template <class Group, std::size_t I>
inline constexpr const path_conditions* conditions_if<Group, I, true> = &conditions_of<Group, I>;

template <class Group, progress State, std::size_t... I>
constexpr progress advance_with(std::index_sequence<I...>) {
  [[maybe_unused]] constexpr bool is_open[]{State.open.has(I)..., false};
  const std::array<const path_conditions*, sizeof...(I)> conditions{
      conditions_if<Group, I, is_open[I]>...};
  return advance(Group::obligations, State, conditions);
}

/// After up to 2 to the `Doublings` techniques. Doubling keeps the instantiations shallow.
template <class Group, progress State, int Doublings = 20>
inline constexpr progress advanced = [] {
  if constexpr (State.is_over())
    return State;
  else if constexpr (Doublings > 0)
    return advanced<Group, advanced<Group, State, Doublings - 1>, Doublings - 1>;
  else
    return advance_with<Group, State>(std::make_index_sequence < State.next == technique::paths
                                          ? Group::obligations.size()
                                          : 0 > {});
}();

}
