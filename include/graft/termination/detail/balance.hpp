// Which operators a step takes away and which it brings, in three ways of counting.
#pragma once
#include <graft/termination/detail/rule_case.hpp>

namespace graft::inline v0::detail::ordering {

enum class measure : std::uint8_t {
  /// The operators of the unfolded terms, where a shared node counts for each path to it.
  terms,
  /// The nodes of the graph. Using a capture twice is free, but a matched node may stay.
  nodes,
  /// The nodes that lack the mark of one rule which applies once. A marked root hands its mark on
  /// to the new nodes, so only a rewrite of unmarked roots counts.
  unmarked_nodes,
};

/// Positions among the terms of the case. What is on both sides is in neither.
struct balance {
  /// If not, the measure may grow by any amount.
  bool is_bounded = true;
  bounded<std::uint8_t, most_terms> lost;
  bounded<std::uint8_t, most_terms> gained;
};

/// `sets_mark` says that the marks which count are those of this rule.
constexpr balance balance_of(const rule_case& in, step of, measure counted, bool sets_mark) {
  const term* terms = in.terms.items;
  const bool unfolds = counted == measure::terms;
  balance found{.is_bounded = !(unfolds && in.reaches_aside), .lost = {}, .gained = {}};
  if (sets_mark) { // Its first root is retired or marked, and all that it makes is marked.
    found.lost.add(0);
    return found;
  }
  const int first = unfolds ? of.from : 0, last = unfolds ? first + terms[first].size : in.result;
  bool goes[most_terms]{};
  for (int i = first; i < last; ++i)
    goes[i] = unfolds || (terms[i].dies && (counted == measure::nodes || terms[i].is_root));
  const int end = unfolds ? of.to + terms[of.to].size : in.terms.size;
  for (int made = unfolds ? of.to : in.result; made < end; ++made) {
    if (!unfolds && !terms[made].is_new)
      continue;
    int twin = first;
    while (twin < last && !(goes[twin] && terms[twin].identity == terms[made].identity &&
                            terms[twin].is_variable == terms[made].is_variable))
      ++twin;
    if (twin < last)
      goes[twin] = false;
    else if (terms[made].is_variable)
      found.is_bounded = false;
    else
      found.gained.add(static_cast<std::uint8_t>(made));
  }
  for (int i = first; i < last; ++i)
    if (goes[i] && !(unfolds && terms[i].is_variable))
      found.lost.add(static_cast<std::uint8_t>(i));
  return found;
}

}
