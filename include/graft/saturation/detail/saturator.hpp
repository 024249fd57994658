// The rounds of equality saturation.
#pragma once
#include <graft/saturation/detail/backoff.hpp>
#include <graft/saturation/detail/ematcher.hpp>
#include <graft/saturation/detail/result_builder.hpp>
#include <graft/saturation/detail/term_rewriter.hpp>

namespace graft::inline v0::detail {

template <class Domain> class saturator {
public:
  saturator(typed_egraph<Domain>& classes, term_rewriter<Domain>& rewriter,
            std::span<const equality_rule<Domain>> rules, const saturation_options& options)
      : egraph_(classes), table_(classes.table), rewriter_(rewriter), options_(options),
        matcher_(table_, rewriter) {
    for (const equality_rule<Domain>& rule : rules) {
      pattern_plan plan(*rule.flat_pattern, table_.symbols);
      result_builder<Domain> builder(classes, rule, plan);
      rules_.push_back({&rule,
                        std::move(plan),
                        std::move(builder),
                        {rule.name},
                        backoff(table_.size(), options.nodes)});
    }
  }

  saturation_report run() {
    saturation_report report{.nodes = {table_.size()}};
    std::optional<stop_reason> reason;
    while (!reason && report.rounds() < options_.rounds) {
      reason = run_round();
      report.nodes.push_back(table_.size());
    }
    report.reason = reason.value_or(stop_reason::round_limit);
    for (const active_rule& each : rules_)
      report.rules.push_back(each.counts);
    return report;
  }

private:
  struct active_rule {
    const equality_rule<Domain>* rule;
    pattern_plan plan;
    result_builder<Domain> builder;
    saturation_report::rule_counts counts;
    backoff pace;
    /// It has seen every match among nodes from before this round.
    std::uint32_t seen = 0;
  };

  std::optional<stop_reason> run_round() {
    egraph_.take_snapshot();
    rewriter_.restart();
    list_roots();
    table_.begin_round();
    const std::uint64_t changes = table_.changes();
    const bool is_whole = run_rules();
    table_.repair();
    // A round counts some nodes twice, which `repair` then finds to be one.
    if (!is_whole && table_.load() >= options_.nodes - options_.nodes / 10)
      return stop_reason::node_limit;
    if (!is_whole || table_.changes() != changes)
      return {};
    const auto has_run = [&](const active_rule& each) { return each.seen == table_.round(); };
    return std::ranges::all_of(rules_, has_run) ? stop_reason::saturated : stop_reason::match_limit;
  }

  /// Returns false if it met the limit on nodes. While nothing changes, resting rules are woken,
  /// that with the shortest rest first.
  bool run_rules() {
    const std::uint64_t changes = table_.changes();
    for (active_rule& each : rules_)
      if (each.pace.resumes() <= table_.round() && !run_rule(each))
        return false;
    while (table_.changes() == changes) {
      active_rule* next = nullptr;
      for (active_rule& each : rules_)
        if (each.seen != table_.round() && !each.pace.gave_up_in(table_.round()) &&
            (next == nullptr || each.pace.resumes() < next->pace.resumes()))
          next = &each;
      if (next == nullptr)
        break;
      if (!run_rule(*next))
        return false;
    }
    return true;
  }

  void list_roots() {
    roots_.clear();
    for (enode_id n = 0; n < table_.sorted_nodes(); ++n)
      if (const symbol& label = table_.symbol_of(n);
          label.family != hidden_family && label.result == 0) {
        roots_.resize(std::max<std::size_t>(roots_.size(), label.family + 1));
        roots_[label.family].push_back(n);
      }
  }

  /// A guard or an action may see more than has been matched, such as a fact that has sharpened.
  /// So only a plain rule can pass over the matches that it has seen.
  bool for_each_match(const active_rule& each, continuation found) {
    const std::vector<symbol_family>& wanted = each.plan.root_families;
    const std::uint32_t since = each.builder.is_plain() ? each.seen : 0;
    for (symbol_family family = 0; family < roots_.size(); ++family)
      if ((wanted.empty() || std::ranges::count(wanted, family) > 0) &&
          matcher_.find_all(each.plan, roots_[family], since, found))
        return true;
    return false;
  }

  /// The matches are counted first, since half of an explosive rule's would still crowd out others.
  bool backs_off(active_rule& each) {
    if (!options_.backs_off)
      return false;
    std::uint64_t matches_left = each.pace.most_matches();
    matcher_.tries_left = each.pace.most_tries();
    if (!for_each_match(each, [&] { return matches_left-- == 0; }))
      return false;
    each.pace.rest(table_.round());
    ++each.counts.rests;
    return true;
  }

  bool run_rule(active_rule& each) {
    if (backs_off(each))
      return true;
    const bool is_direct = each.builder.is_plain() && !options_.explains;
    const auto literal = [&](const result_step<Domain>& step, std::uint32_t type) {
      return rewriter_.add_literal(step, type);
    };
    const auto apply = [&] {
      if (table_.load() >= options_.nodes)
        return true;
      const std::uint64_t changes = table_.changes();
      if (!is_direct || !each.builder.apply(matcher_.match, literal))
        rewriter_.apply(*each.rule, each.plan, matcher_.match);
      each.counts.applied += table_.changes() != changes ? 1 : 0;
      return false;
    };
    matcher_.tries_left = ~std::uint64_t{0};
    if (for_each_match(each, apply))
      return false;
    each.seen = table_.round();
    each.pace.wake();
    return true;
  }

  typed_egraph<Domain>& egraph_;
  enode_table& table_;
  term_rewriter<Domain>& rewriter_;
  const saturation_options& options_;
  ematcher matcher_;
  std::vector<active_rule> rules_;
  /// The nodes of the snapshot at which a rule can apply, by family.
  std::vector<std::vector<enode_id>> roots_;
};

}
