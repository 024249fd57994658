// What a recursive path order must be like for one step to go down in it.
//
// Such an order ranks the operators. A term is above another if an operand of it is at least that;
// or if it is above all the other's operands, and has an operator of higher rank, or of equal rank
// with greater operands. Those are compared as multisets, which suits commutative operators, or
// else in turn from a chosen one, which orders re-association.
#pragma once
#include <graft/termination/detail/rule_case.hpp>
#include <graft/termination/detail/scratch.hpp>

namespace graft::inline v0::detail::ordering {

struct demand {
  enum kind : std::uint8_t {
    outranks,
    /// They have one rank, and both compare their operands as multisets.
    ties_with,
    compares_multisets,
    /// `other` is the position of the operand that is compared first.
    compares_in_turn,
    /// Among themselves, its nodes rank by the attribute `other`, or with 0 all have one rank.
    ranks_by,
  };

  std::uint64_t op = 0;
  kind is = outranks;
  std::uint64_t other = 0;
};

/// Ways to make something true, each a set of demands. Leaving a way out is safe.
struct ways : bounded<std::uint64_t, 12> {
  static constexpr ways only(std::uint64_t demands) { return {{{demands}, 1}}; }

  constexpr bool covers(std::uint64_t demands) const {
    for (int i = 0; i < size; ++i)
      if ((items[i] & ~demands) == 0)
        return true;
    return false;
  }

  constexpr void allow(std::uint64_t demands) {
    if (covers(demands))
      return;
    for (int i = size; i-- > 0;)
      if ((demands & ~items[i]) == 0)
        items[i] = items[--size];
    if (!is_full())
      add(demands);
  }
};

struct path_conditions {
  /// A bit of a way is a position here.
  bounded<demand, 64> demands;
  ways to_fall;
  ways not_to_rise;
};

class path_comparison {
public:
  path_conditions found;

  constexpr explicit path_comparison(const obligation& asked)
      : terms_(asked.in->terms.items), of_(asked.of), width_(terms_[of_.to].size),
        known_(terms_[of_.from].size * width_) {
    if (asked.in->reaches_aside)
      return;
    const outcome whole = compare(of_.from, of_.to);
    found.to_fall = whole.above;
    found.not_to_rise = whole.at_least;
  }

private:
  struct outcome {
    ways above;
    ways at_least;
  };

  constexpr ways both(const ways& a, const ways& b) {
    ways all;
    if (budget_.spend(5 + 10 * a.size * b.size))
      for (int i = 0; i < a.size; ++i)
        for (int j = 0; j < b.size; ++j)
          all.allow(a.items[i] | b.items[j]);
    return all;
  }

  static constexpr void allow(ways& all, const ways& more) {
    for (int i = 0; i < more.size; ++i)
      all.allow(more.items[i]);
  }

  constexpr ways demanding(std::uint64_t op, demand::kind is, std::uint64_t other = 0) {
    int i = 0;
    for (const demand* d = found.demands.items;
         i < found.demands.size && !(d[i].op == op && d[i].is == is && d[i].other == other);)
      ++i;
    if (i == found.demands.size && found.demands.is_full())
      return {};
    return ways::only(std::uint64_t{1}
                      << (i < found.demands.size ? i : found.demands.add({op, is, other})));
  }

  constexpr int end_of(int t) const { return t + terms_[t].size; }

  using positions = bounded<int, most_terms>;

  constexpr positions operands_of(int t) const {
    positions all;
    for (int i = t + 1; i < end_of(t); i = end_of(i))
      all.add(i);
    return all;
  }

  constexpr outcome compare(int s, int t) {
    const int place = (s - of_.from) * width_ + t - of_.to;
    if (!budget_.spend(known_[place] == 0 ? 100 : 5))
      return {};
    if (known_[place] == 0) {
      const outcome made = compare_anew(s, t);
      known_[place] = outcomes_.add(made) + 1;
    }
    return outcomes_[known_[place] - 1];
  }

  constexpr outcome compare_anew(int s, int t) {
    const term &left = terms_[s], &right = terms_[t];
    outcome result;
    if (left.is_variable && right.is_variable && left.identity == right.identity)
      result.at_least = ways::only(0);
    for (int i = s + 1; i < end_of(s) && !result.above.covers(0); i = end_of(i))
      allow(result.above, compare(i, t).at_least);
    if (!left.is_variable && !right.is_variable && !result.above.covers(0))
      compare_operators(s, t, result);
    allow(result.at_least, result.above);
    return result;
  }

  constexpr void compare_operators(int s, int t, outcome& result) {
    const head &f = terms_[s].top, &g = terms_[t].top;
    const bool are_known = f.op != unknown_op && g.op != unknown_op;
    const bool are_same = are_known ? f.op == g.op : terms_[s].identity == terms_[t].identity;
    ways above_operands = ways::only(0);
    for (int j = t + 1; j < end_of(t) && above_operands.size > 0; j = end_of(j))
      above_operands = both(above_operands, compare(s, j).above);
    if (above_operands.size == 0 || !(are_known || are_same))
      return;
    const positions left = operands_of(s), right = operands_of(t);
    budget_.spend(10 * (left.size + right.size));
    const ways tied = terms_[s].identity == terms_[t].identity ? ways::only(0) : tying(f, g);
    if (are_same)
      compare_in_place(left, right, tied, result);
    if (!are_known)
      return;
    allow(result.above, both(above_operands, outranking(f, g)));
    if (are_same && f.ordered_operands == 1)
      return;
    const bool must_choose = are_same && f.ordered_operands > 0;
    use uses[most_terms]{};
    compare_multisets(left, right, 0, uses,
                      must_choose ? both(tied, demanding(f.op, demand::compares_multisets)) : tied,
                      result);
    if (are_same && are_fixed(left, f) && are_fixed(right, f))
      for (int first = 0; first < left.size; ++first)
        compare_in_turn(
            left, right, first,
            both(both(above_operands, tied), demanding(f.op, demand::compares_in_turn, first)),
            result);
  }

  constexpr ways outranking(const head& f, const head& g) {
    if (f.op != g.op)
      return demanding(f.op, demand::outranks, g.op);
    ways all;
    for (const attribute_value& ours : f.attributes)
      for (const attribute_value& theirs : g.attributes)
        if (ours.name == theirs.name && ours.value != theirs.value) {
          const ways by_it = demanding(f.op, demand::ranks_by, ours.name);
          allow(all, both(by_it, demanding(ours.key(f.op), demand::outranks, theirs.key(g.op))));
        }
    return all;
  }

  constexpr ways tying(const head& f, const head& g) {
    ways all = f.op == g.op ? ways::only(0) : demanding(f.op, demand::ties_with, g.op);
    for (const head* each : {&f, &g})
      if (each->has_attributes)
        all = both(all, demanding(each->op, demand::ranks_by, 0));
    for (const attribute_value& ours : f.attributes)
      for (const attribute_value& theirs : g.attributes)
        if (f.op == g.op && ours.name == theirs.name && ours.value == theirs.value)
          allow(all, demanding(f.op, demand::ranks_by, ours.name));
    return all;
  }

  constexpr bool are_fixed(const positions& operands, const head& top) const {
    for (const int operand : operands)
      if (terms_[operand].is_run)
        return false;
    return operands.size == top.ordered_operands;
  }

  /// This holds however the operator compares its operands, so it serves an unknown one too.
  constexpr void compare_in_place(const positions& left, const positions& right, const ways& tied,
                                  outcome& result) {
    if (left.size != right.size)
      return;
    outcome so_far{{}, tied};
    for (int i = 0; i < left.size && so_far.at_least.size > 0; ++i) {
      if (terms_[left.items[i]].is_run != terms_[right.items[i]].is_run)
        return;
      const outcome next = compare(left.items[i], right.items[i]);
      so_far.above = both(so_far.above, next.at_least);
      allow(so_far.above, both(so_far.at_least, next.above));
      so_far.at_least = both(so_far.at_least, next.at_least);
    }
    allow(result.above, so_far.above);
    allow(result.at_least, so_far.at_least);
  }

  constexpr void compare_in_turn(const positions& left, const positions& right, int first,
                                 ways so_far, outcome& result) {
    for (int turn = 0; turn < left.size && so_far.size > 0; ++turn) {
      const int i = (first + turn) % left.size;
      const outcome next = compare(left.items[i], right.items[i]);
      allow(result.above, both(so_far, next.above));
      so_far = both(so_far, next.at_least);
    }
  }

  enum class use : std::uint8_t { unused, is_above_some, stands_for_one };

  /// Gives each of `right`, from `given` on, to an operand on the left, which is at least it and
  /// has no other, or is above all that it has.
  constexpr void compare_multisets(const positions& left, const positions& right, int given,
                                   use* uses, const ways& so_far, outcome& result) {
    if (so_far.size == 0 || !budget_.spend(10 * left.size))
      return;
    if (given == right.size) {
      allow(result.at_least, so_far);
      for (int i = 0; i < left.size; ++i)
        if (uses[i] != use::stands_for_one && !terms_[left.items[i]].is_run)
          allow(result.above, so_far);
      return;
    }
    for (int i = 0; i < left.size; ++i) {
      const use before = uses[i];
      if (before == use::stands_for_one)
        continue;
      const outcome next = compare(left.items[i], right.items[given]);
      uses[i] = use::is_above_some;
      compare_multisets(left, right, given + 1, uses, both(so_far, next.above), result);
      uses[i] = use::stands_for_one;
      if (before == use::unused && !next.above.covers(0))
        compare_multisets(left, right, given + 1, uses, both(so_far, next.at_least), result);
      uses[i] = before;
    }
  }

  const term* terms_;
  step of_;
  int width_;
  effort budget_;
  /// For each pair of terms, one more than the position of its outcome, or 0.
  scratch<int> known_;
  scratch<outcome> outcomes_;
};

}
