// The rounds of equality saturation, and the backing off from rules that explode.
#pragma once
#include <graft/saturation/detail/ematcher.hpp>
#include <graft/saturation/detail/result_builder.hpp>
#include <graft/saturation/detail/term_rewriter.hpp>

namespace graft::inline v0::detail {

template <class Domain> class saturator {
public:
  saturator(typed_egraph<Domain>& classes, term_rewriter<Domain>& rewriter,
            std::span<const equality_rule<Domain>> rules, const saturation_options& options)
      : egraph_(classes), table_(classes.table), rewriter_(rewriter), options_(options),
        matcher_(table_, rewriter), usual_matches_(std::max<std::size_t>(1000, 2 * table_.size())) {
    for (const equality_rule<Domain>& rule : rules) {
      pattern_plan plan(*rule.flat_pattern, table_.symbols);
      result_builder<Domain> builder(classes, rule, plan);
      rules_.push_back({&rule, std::move(plan), std::move(builder), {rule.name}});
    }
  }

  saturation_report run() {
    saturation_report report{.reason = stop_reason::round_limit, .nodes = {table_.size()}};
    while (report.rounds() < options_.rounds && report.reason == stop_reason::round_limit) {
      const std::uint64_t changes = table_.changes();
      const bool is_whole = run_round();
      table_.repair();
      report.nodes.push_back(table_.size());
      if (!is_whole)
        report.reason = stop_reason::node_limit;
      else if (table_.changes() == changes)
        report.reason = stop_reason::saturated;
    }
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
    /// It has seen every match among nodes from before this round.
    std::uint32_t seen = 0;
    std::uint32_t resumes = 0;
  };

  /// Returns false if it met the limit on nodes. If the others add nothing, the resting rules are
  /// woken, so a round that changes nothing has tried them all.
  bool run_round() {
    egraph_.take_snapshot();
    rewriter_.restart();
    list_roots();
    table_.begin_round();
    const std::uint64_t changes = table_.changes();
    for (active_rule& each : rules_)
      if (each.resumes <= table_.round() && !run_rule(each))
        return false;
    while (table_.changes() == changes) {
      const auto first_to_wake = std::ranges::min_element(rules_, {}, [&](const active_rule& each) {
        return each.resumes > table_.round() ? each.resumes : ~0U;
      });
      if (first_to_wake == rules_.end() || first_to_wake->resumes <= table_.round())
        break;
      first_to_wake->resumes = 0;
      if (!run_rule(*first_to_wake))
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

  /// As in egg, each rest doubles both the matches that are allowed and the next rest.
  bool backs_off(active_rule& each) {
    constexpr std::uint32_t first_rest = 5;
    const std::size_t doublings = std::min<std::size_t>(each.counts.rests, 24);
    std::uint64_t allowed = std::uint64_t{usual_matches_} << doublings;
    if (!options_.backs_off || !for_each_match(each, [&] { return allowed-- == 0; }))
      return false;
    ++each.counts.rests;
    each.resumes = table_.round() + (first_rest << doublings);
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
      if (table_.size() >= options_.nodes)
        return true;
      const std::uint64_t changes = table_.changes();
      if (!is_direct || !each.builder.apply(matcher_.match, literal))
        rewriter_.apply(*each.rule, each.plan, matcher_.match);
      each.counts.applied += table_.changes() != changes ? 1 : 0;
      return false;
    };
    if (for_each_match(each, apply))
      return false;
    each.seen = table_.round();
    return true;
  }

  typed_egraph<Domain>& egraph_;
  enode_table& table_;
  term_rewriter<Domain>& rewriter_;
  const saturation_options& options_;
  ematcher matcher_;
  /// A large graph has many matches of the tamest rule.
  std::size_t usual_matches_;
  std::vector<active_rule> rules_;
  /// The nodes of the snapshot at which a rule can apply, by family.
  std::vector<std::vector<enode_id>> roots_;
};

}
