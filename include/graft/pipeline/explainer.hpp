// Why a rule did not fire.
#pragma once
#include <graft/ir/print.hpp>
#include <graft/rewrite/detail/rule_applier.hpp>

namespace graft::inline v0 {

namespace detail {

struct near_miss {
  int progress;
  node_id root;
  /// The lines below the root's own.
  std::string cause;
};

/// Tries a rule again, on a copy of the graph and without letting it apply.
template <class Domain> class miss_finder {
public:
  miss_finder(const erased_rule<Domain>& rule, const graph<Domain>& g, const context<Domain>& c)
      : rule_(rule), copy_(g), applier_(copy_, c) {
    applier_.obstacle = &obstacle_;
    applier_.matching.analyses.log = &facts_;
    applier_.matching.analyses.is_driven = true; // Nothing changes, so the facts can stay.
  }

  /// The nodes at which at least the pattern's root matches, nearest first.
  std::vector<near_miss> find() {
    std::vector<near_miss> found;
    for (const node_id n : copy_.schedule())
      if (std::optional<near_miss> near = copy_.is_input_or_output(n) ? std::nullopt : miss_at(n))
        found.push_back(std::move(*near));
    std::sort(found.begin(), found.end(), [](const near_miss& a, const near_miss& b) {
      return std::pair(b.progress, a.root) < std::pair(a.progress, b.root);
    });
    return found;
  }

private:
  std::optional<near_miss> miss_at(node_id n) {
    obstacle_.clear();
    facts_.clear();
    const auto try_rule = [&] { applier_.apply({}, rule_, n); };
    if (const std::optional<std::string> failure = failure_of(try_rule))
      obstacle_ = *failure;
    if (!obstacle_.empty())
      return near_miss{largest_pattern, n,
                       message("    the pattern matches, but ", obstacle_, "\n", facts_)};
    if (rule_.roots == nullptr || applier_.last_search == root_finder::failed)
      return describe(applier_.matching.nearest, n);
    if (applier_.last_search == root_finder::alone)
      return near_miss{1, n, "    no other node matches with it\n"};
    return applier_.last_search == root_finder::no_root ? miss_of_any_root(n) : std::nullopt;
  }

  std::optional<near_miss> miss_of_any_root(node_id n) {
    search& s = applier_.matching;
    miss nearest;
    for (const part* root = rule_.roots->first_child(); root != rule_.roots->next();
         root = root->next()) {
      s.restart(n);
      if (s.matches_somehow(*root, value{n, 0}, [] {}))
        return near_miss{1, n,
                         copy_.is_pure(n)
                             ? "    the rule applies once at a place, and has done so here\n"
                             : "    only a pure operator can be one of several roots\n"};
      nearest = s.nearest.progress > nearest.progress ? s.nearest : nearest;
    }
    return describe(nearest, n);
  }

  std::optional<near_miss> describe(const miss& nearest, node_id n) const {
    if (nearest.progress <= 0)
      return {};
    const part& failed = *nearest.failed;
    std::string text = failed.guard.empty()
                           ? message("    ", failed, " does not match: ", nearest.reason, "\n")
                           : message("    the guard \"", failed.guard, "\" does not hold\n");
    if (const value found = nearest.found; found && found.node != n)
      text += message("    on ", to_text(copy_, found.node), "\n");
    return near_miss{nearest.progress, n, failed.guard.empty() ? text : text + facts_};
  }

  const erased_rule<Domain>& rule_;
  graph<Domain> copy_;
  rule_applier<Domain> applier_;
  std::string obstacle_;
  std::string facts_;
};

} // namespace detail

/// An observer that says why a rule did not fire. It tries the rule once more when its pass has
/// settled, so other runs pay nothing for it.
template <class Domain> class explainer : public observer<Domain> {
public:
  /// `name` is that of a rule, or of a pass to explain all its rules.
  explicit explainer(std::string name, std::size_t misses_shown = 5)
      : name_(std::move(name)), shown_(misses_shown) {}

  /// For each rule: how often it fired, and its nearest misses when its pass last had any to show.
  std::string report() const {
    std::string text;
    for (const auto& [name, rule] : rules_) {
      text += message(name, ": ", rule.pattern, "\nfired ", rule.fired,
                      rule.fired == 1 ? " time" : " times");
      if (rule.missed == 0)
        text +=
            rule.fired == 0 ? "; no node has the operator at its root\n" : ", and missed nowhere\n";
      else
        text += message(", and missed at ", rule.missed, rule.missed == 1 ? " node" : " nodes",
                        rule.missed > shown_ ? "; the nearest are:\n" : ":\n", rule.misses);
    }
    return text.empty() ? message("no rule or rule pass called ", name_, " ran\n") : text;
  }

  void after_pass(pass_names, const graph_module<Domain>&, bool) override { module_ = nullptr; }

  void before_pass(pass_names, const graph_module<Domain>& m) override {
    module_ = &m;
    for (auto& entry : rules_)
      entry.second.outdated = true;
  }

  void before_rewrite(const rewrite_event<Domain>& event) override {
    if (event.rule == name_ || event.pass == name_) {
      finding& rule = rules_[detail::rule_in_pass(event.rule, event.pass)];
      ++rule.fired;
      rule.forget_if_outdated();
    }
  }

  void after_settling(const detail::rule_set<Domain>& set, const graph<Domain>& g,
                      const option_set& options) override {
    for (const detail::erased_rule<Domain>& settled : set.rules) {
      if (settled.name != name_ && set.pass != name_)
        continue;
      finding& rule = rules_[detail::rule_in_pass(settled.name, set.pass)];
      rule.pattern = to_string(*settled.flat_pattern);
      context<Domain> unobserved;
      unobserved.options = options;
      unobserved.enclosing = module_;
      for (const detail::near_miss& near : detail::miss_finder(settled, g, unobserved).find()) {
        rule.forget_if_outdated();
        if (++rule.missed <= shown_)
          rule.misses += message("  ", to_text(g, near.root), "\n", near.cause);
      }
    }
  }

private:
  struct finding {
    std::string pattern;
    std::size_t fired = 0;
    std::size_t missed = 0;
    std::string misses;
    /// Whether the misses are from an earlier pass than the one under way.
    bool outdated = false;

    void forget_if_outdated() {
      if (std::exchange(outdated, false)) {
        missed = 0;
        misses.clear();
      }
    }
  };

  std::string name_;
  std::size_t shown_;
  const graph_module<Domain>* module_ = nullptr;
  std::map<std::string, finding> rules_;
};

}
