// The verdict on a pass or a pipeline.
#pragma once
#include <graft/termination/detail/blame.hpp>
#include <graft/termination/detail/passes.hpp>

namespace graft::inline v0::detail::ordering {

/// Returns their number, and lists as many as `out` has room for.
constexpr int list_obligations(std::span<const pass_entry> passes, std::span<obligation> out) {
  int count = 0, number = 0;
  for (const pass_entry& holder : passes)
    for (const rule_entry& rule : holder.rules) {
      for (const rule_case* each : rule.cases)
        for (const step& of : each->steps) {
          if (count < std::ssize(out))
            out[count] = {each, of, number, rule.applies_once};
          ++count;
        }
      ++number;
    }
  return count;
}

/// The first pass or rule that cannot be looked into, if any.
constexpr termination_verdict find_obstacle(std::span<const pass_entry> passes) {
  int steps = 0;
  for (const pass_entry& holder : passes) {
    if (holder.is_opaque)
      return {termination_verdict::opaque_pass, holder.name};
    for (const rule_entry& rule : holder.rules) {
      if (rule.obstacle != termination_verdict::ends)
        return {rule.obstacle, holder.name, {rule.name}, 1};
      for (const rule_case* each : rule.cases)
        steps += each->steps.size;
      if (steps > most_obligations)
        return {termination_verdict::too_many_cases, holder.name, {rule.name}, 1};
    }
  }
  return {};
}

constexpr termination_verdict name_culprits(std::span<const pass_entry> passes,
                                            std::span<const obligation> all,
                                            const obligation_set& culprits) {
  termination_verdict verdict{termination_verdict::might_loop};
  for (int i = 0; i < std::ssize(all); ++i) {
    if (!culprits.has(i))
      continue;
    const pass_entry* holder = passes.data();
    std::size_t position = all[i].rule;
    for (; position >= holder->rules.size(); ++holder)
      position -= holder->rules.size();
    if (verdict.rule_count == 0)
      verdict.pass = holder->name;
    if (const std::string_view name = holder->rules[position].name; !verdict.blames(name))
      verdict.rule_names[verdict.rule_count++] = name;
  }
  return verdict;
}

/// Passes whose rules may fire in any order.
template <class... Passes> struct group {
  static constexpr std::array<pass_entry, sizeof...(Passes)> passes{describe_pass<Passes>()...};
  static constexpr int count = list_obligations(passes, {});
  static constexpr std::array<obligation, count> obligations = [] {
    std::array<obligation, count> all{};
    list_obligations(passes, all);
    return all;
  }();
};

template <class... Passes> constexpr termination_verdict judge_together(list<Passes...>) {
  using all = group<Passes...>;
  if constexpr (constexpr termination_verdict obstacle = find_obstacle(all::passes); !obstacle)
    return obstacle;
  else if constexpr (constexpr progress outcome =
                         advanced<all, progress{obligation_set::first(all::count)}>;
                     outcome.has_shown_all())
    return {};
  else
    return name_culprits(all::passes, all::obligations,
                         culprits_of<all, inquiry{outcome.open, all::count}>);
}

template <class Pass> constexpr auto innermost_passes() {
  if constexpr (composed<Pass>)
    return []<class... Inner>(list<Inner...>) {
      return join<decltype(innermost_passes<Inner>())...>{};
    }(typename Pass::passes{});
  else
    return list<Pass>{};
}

/// Passes in sequence end if each does. Those that repeat must end together.
template <class Pass> constexpr termination_verdict judge() {
  if constexpr (!composed<Pass> || requires { requires Pass::repeats; })
    return judge_together(innermost_passes<Pass>());
  else
    return []<class... Inner>(list<Inner...>) {
      termination_verdict verdict;
      static_cast<void>((... && (verdict = judge<Inner>())));
      return verdict;
    }(typename Pass::passes{});
}

}
