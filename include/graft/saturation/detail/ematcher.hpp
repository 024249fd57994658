// E-matching: every way in which a pattern matches a term of the e-graph's snapshot.
#pragma once
#include <graft/saturation/detail/term_match.hpp>

namespace graft::inline v0::detail {

/// Each function matches one step in every way, and calls `then` for each. It returns true to stop
/// the search, and otherwise leaves `match` as it found it. Guards are only listed.
class ematcher {
public:
  term_match match;
  /// The search stops when it has tried this many more nodes. The operands of a long list count
  /// too, when it is read and again for each match, since that is what applying the match costs.
  std::uint64_t tries_left = 0;

  ematcher(enode_table& table, match_oracle& oracle) : table_(table), oracle_(oracle) {}

  /// Calls `found` for each match at one of `roots` that holds a node which changed in round
  /// `since` or later. Returns whether it was stopped.
  bool find_all(const pattern_plan& plan, std::span<const enode_id> roots, std::uint32_t since,
                continuation found) {
    match.bindings.assign(plan.captures.size(), {});
    match.guards.clear();
    since_ = since;
    const auto report = [&] { return is_fresh_ && found(); };
    for (const enode_id root : roots) {
      match.nodes.clear();
      match.nodes.push_back({root, {}});
      is_fresh_ = table_[root].round >= since;
      if (solve(plan.steps[0], {table_[root].owner, {}, 0}, report))
        return true;
    }
    return false;
  }

private:
  static constexpr std::uint32_t unpinned = ~0U;

  /// What a step is to match: any node of a class, or the one that the match has chosen already.
  struct subject {
    class_id of;
    term_place place;
    std::uint32_t pinned = unpinned;
  };

  /// The operands of a chosen node, while they are dealt out to the children of `step`.
  struct operand_row {
    const pattern_step* step;
    std::uint32_t parent;
    std::vector<class_id> classes = {};
    /// The positions of the leading operands that commute, in the order that is being tried.
    std::vector<std::uint32_t> order = {};

    subject at(std::uint32_t position) const {
      return {position < classes.size() ? classes[position] : absent_class, {parent, position}};
    }
  };

  [[gnu::always_inline]] bool solve(const pattern_step& step, subject v, continuation then) {
    if (step.kind == step_kind::capture)
      return v.of != absent_class && bind(step, v.of, v.place, then);
    return step.kind == step_kind::node ? solve_node(step, v, then) : solve_other(step, v, then);
  }

  bool solve_other(const pattern_step& step, subject v, continuation then) {
    const pattern_step& inner = *step.first_child();
    if (step.kind == step_kind::guard) {
      match.guards.push_back({step.at, v.place});
      return solve(inner, v, then) || (match.guards.pop_back(), false);
    }
    const bool is_present = v.of != absent_class;
    switch (step.kind) {
    case step_kind::any:
      return is_present && then();
    case step_kind::absent:
      return !is_present && then();
    case step_kind::maybe:
      return inner.kind == step_kind::capture ? bind(inner, v.of, v.place, then)
             : is_present                     ? solve(inner, v, then)
                                              : then();
    case step_kind::one_of:
      for (const pattern_step* each = &inner; each != step.next(); each = each->next())
        if (solve(*each, v, then))
          return true;
      return false;
    case step_kind::as:
      return solve(inner, v, [&] { return name(step, v, then); });
    case step_kind::typed:
      return is_present && passes(step, table_.type_of(v.of), table_.begin_of(v.of)) &&
             solve(inner, v, then);
    case step_kind::literal:
    case step_kind::constant:
      return solve_constant(step, v, then);
    case step_kind::result:
      return step.at->result == 0 ? solve(inner, v, then) : solve_result(step, v, then);
    default:
      return solve(inner, v, then);
    }
  }

  [[gnu::always_inline]] bool bind(const pattern_step& step, std::uint32_t held, term_place place,
                                   continuation then) {
    term_match::binding& slot = match.bindings[step.slot];
    if (slot.held != slot.unbound)
      return slot.held == held && then();
    slot = {held, place};
    return then() || (slot.held = slot.unbound, false);
  }

  /// A rule may rely on what `as` has matched, so its place counts even if the name has one.
  bool name(const pattern_step& step, subject v, continuation then) {
    term_match::binding& slot = match.bindings[step.slot];
    const term_match::binding earlier = slot;
    if (earlier.held != slot.unbound && earlier.held != v.of)
      return false;
    slot = {v.of, v.place};
    return then() || (slot = earlier, false);
  }

  /// Calls `visit(number in the match)` with `node` as the subject's.
  template <class Visit>
  [[gnu::always_inline]] bool choose(enode_id node, subject v, const Visit& visit) {
    if (v.pinned != unpinned)
      return visit(v.pinned);
    const bool was_fresh = std::exchange(is_fresh_, is_fresh_ || table_[node].round >= since_);
    match.nodes.push_back({node, v.place});
    if (visit(static_cast<std::uint32_t>(match.nodes.size() - 1)))
      return true;
    match.nodes.pop_back();
    is_fresh_ = was_fresh;
    return false;
  }

  std::pair<enode_id, enode_id> nodes_of(subject v) const {
    if (v.pinned == unpinned)
      return {table_.begin_of(v.of), table_.end_of(v.of)};
    return {match.nodes[v.pinned].node, match.nodes[v.pinned].node + 1};
  }

  bool solve_constant(const pattern_step& step, subject v, continuation then) {
    const auto go_on = [&](std::uint32_t chosen) {
      return step.size == 1 ? then() : solve(*step.first_child(), {v.of, v.place, chosen}, then);
    };
    for (auto [n, end] = nodes_of(v); n != end && table_.symbol_of(n).family == constant_family;
         ++n)
      if ((step.at->test == nullptr || passes(step, table_[n].symbol, n)) && choose(n, v, go_on))
        return true;
    return false;
  }

  bool solve_result(const pattern_step& step, subject v, continuation then) {
    for (auto [n, end] = nodes_of(v); n != end; ++n) {
      const symbol label = table_.symbol_of(n);
      if (label.family == hidden_family || label.result != std::uint32_t(step.at->result))
        continue;
      const symbol_id first = table_.symbols.result_of(table_[n].symbol, label.family, 0);
      const enode_id sibling = table_.position_of({first, table_[n].first, absent_class, 0, 0});
      const auto go_on = [&](std::uint32_t parent) {
        match.nodes[parent].is_sibling = true;
        const subject whole{table_[sibling].owner, {parent, 0}};
        const bool stops = choose(sibling, whole, [&](std::uint32_t chosen) {
          return solve(*step.first_child(), {whole.of, whole.place, chosen}, then);
        });
        match.nodes[parent].is_sibling = stops;
        return stops;
      };
      if (choose(n, v, go_on))
        return true;
    }
    return false;
  }

  bool solve_node(const pattern_step& step, subject v, continuation then) {
    const auto [begin, end] = nodes_of(v);
    const bool is_any_family = step.family == hidden_family || v.pinned != unpinned;
    enode_id n = begin;
    for (; n != end && (is_any_family || table_.symbol_of(n).family == constant_family); ++n)
      if (try_node(step, n, v, then))
        return true;
    const class_id first = known_first_operand(step);
    for (n = table_.lower_bound(n, end, step.family, first);
         n != end && table_.symbol_of(n).family == step.family &&
         (first == absent_class || table_[n].first == first);
         ++n)
      if (try_node(step, n, v, then))
        return true;
    return false;
  }

  /// Where an earlier capture fixes it, only a few of a large class's nodes need be read.
  class_id known_first_operand(const pattern_step& step) const {
    if (step.size == 1 || step.first_child()->kind != step_kind::capture ||
        step.at->commuting != 0 || table_.symbols.has_tuples(step.family))
      return absent_class;
    const std::uint32_t held = match.bindings[step.first_child()->slot].held;
    return held == term_match::binding::unbound ? absent_class : held;
  }

  [[gnu::always_inline]] bool try_node(const pattern_step& step, enode_id n, subject v,
                                       continuation then) {
    if (--tries_left == 0)
      return true;
    return suits(step, n) && choose(n, v, [&](std::uint32_t chosen) {
             const auto go_on = [&] { return solve_operands(step, n, chosen, then); };
             return step.at->capture.id == 0 ? go_on()
                                             : bind(step, table_.symbol_of(n).op, v.place, go_on);
           });
  }

  [[gnu::always_inline]] bool solve_operands(const pattern_step& step, enode_id n,
                                             std::uint32_t chosen, continuation then) {
    const symbol& label = table_.symbol_of(n);
    const std::uint32_t count = label.operand_count;
    if (label.kind != symbol_kind::operation || count > 2 || count != step.at->singles ||
        step.at->spreads != 0)
      return solve_row(step, table_.whole_of(n), chosen, then);
    const subject left{table_[n].first, {chosen, 0}};
    const subject right{table_[n].second, {chosen, 1}};
    if (count < 2)
      return count == 0 ? then() : solve(*step.first_child(), left, then);
    const bool tries_both = label.commuting == 2 && left.of != right.of;
    return solve_pair(*step.first_child(), left, right, then) ||
           (tries_both && solve_pair(*step.first_child(), right, left, then));
  }

  [[gnu::always_inline]] bool solve_pair(const pattern_step& first, subject a, subject b,
                                         continuation then) {
    return solve(first, a, [&] { return solve(*first.next(), b, then); });
  }

  [[gnu::noinline]] bool solve_row(const pattern_step& step, enode_id n, std::uint32_t chosen,
                                   continuation then) {
    operand_row row{&step, chosen};
    const bool is_new = table_.list_operands(n, row.classes) >= since_;
    if (spend(row.classes.size()))
      return true;
    const bool was_fresh = std::exchange(is_fresh_, is_fresh_ || is_new);
    if (const std::uint32_t commuting = table_.symbol_of(n).commuting;
        step.at->leading_singles >= commuting)
      row.order.resize(commuting);
    std::iota(row.order.begin(), row.order.end(), 0);
    do
      if (deal(row, step.first_child(), 0, then))
        return true;
    while (std::next_permutation(row.order.begin(), row.order.end()));
    is_fresh_ = was_fresh;
    return false;
  }

  /// Matches the operands from `next` on against the steps from `child` on.
  bool deal(const operand_row& row, const pattern_step* child, std::uint32_t next,
            continuation then) {
    const auto count = static_cast<std::uint32_t>(row.classes.size());
    if (child == row.step->next())
      return std::all_of(row.classes.begin() + next, row.classes.end(),
                         [](class_id c) { return c == absent_class; }) &&
             (spend(count) || then());
    if (child->kind != step_kind::many)
      return solve(*child, row.at(next < row.order.size() ? row.order[next] : next),
                   [&] { return deal(row, child->next(), std::min(next + 1, count), then); });
    std::uint32_t singles = 0;
    bool is_last_run = true;
    for (const pattern_step* later = child->next(); later != row.step->next();
         later = later->next())
      if (later->kind == step_kind::many)
        is_last_run = false;
      else
        ++singles;
    const std::uint32_t spare = count - std::min(count, next + singles);
    for (std::uint32_t length = is_last_run ? spare : 0; length <= spare; ++length)
      if (solve_run(*child, row, next, length,
                    [&] { return deal(row, child->next(), next + length, then); }))
        return true;
    return false;
  }

  /// Returns whether that used up the tries.
  bool spend(std::uint64_t tries) {
    tries_left -= std::min(tries, tries_left);
    return tries_left == 0;
  }

  /// The first operand binds the captures. The others only have to agree, in whichever way.
  bool solve_run(const pattern_step& step, const operand_row& row, std::uint32_t first,
                 std::uint32_t length, continuation then) {
    const auto named = [&] {
      return is_same_run(match.bindings[step.slot], row, first) &&
             bind(step, length, {row.parent, first}, then);
    };
    if (step.size == 1 || length == 0)
      return named();
    return solve(*step.first_child(), row.at(first), [&] {
      const term_match earlier = match;
      const bool was_fresh = is_fresh_;
      bool agree = true;
      for (std::uint32_t i = first + 1; agree && tries_left > 0 && i < first + length; ++i)
        agree = solve(*step.first_child(), row.at(i), [] { return true; });
      if (tries_left == 0 || (agree && named()))
        return true;
      match.rewind_to(earlier);
      is_fresh_ = was_fresh;
      return false;
    });
  }

  bool is_same_run(const term_match::binding& earlier, const operand_row& row,
                   std::uint32_t first) const {
    if (earlier.held == earlier.unbound)
      return true;
    std::vector<class_id> held;
    table_.list_operands(table_.whole_of(match.nodes[earlier.place.parent].node), held);
    return first + earlier.held <= row.classes.size() &&
           std::equal(row.classes.begin() + first, row.classes.begin() + first + earlier.held,
                      held.begin() + earlier.place.position);
  }

  [[gnu::always_inline]] bool suits(const pattern_step& step, enode_id n) {
    return step.remembered(table_[n].symbol, [&] {
      const symbol label = table_.symbol_of(n);
      return label.family != hidden_family && label.result == 0 && oracle_.suits(step, n);
    });
  }

  /// `key` is all that the answer depends on.
  bool passes(const pattern_step& step, std::uint32_t key, enode_id n) {
    return step.remembered(key, [&] { return oracle_.passes(*step.at->test, n); });
  }

  enode_table& table_;
  match_oracle& oracle_;
  std::uint32_t since_ = 0;
  bool is_fresh_ = false;
};

}
