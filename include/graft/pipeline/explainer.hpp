// Why a rule did not fire.
#pragma once
#include <graft/ir/print.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0 {

namespace detail {

struct near_miss {
  int progress;
  node_id root;
  /// Empty if the whole pattern matched.
  std::optional<miss> cause;
};

/// The nodes at which at least the pattern's root matches, nearest first.
template <class Domain>
std::vector<near_miss> near_misses(const erased_rule<Domain>& rule, const graph<Domain>& g,
                                   const option_set& options) {
  std::vector<near_miss> found;
  search s(g, options);
  for (const node_id n : g.schedule()) {
    if (g.is_input_or_output(n))
      continue;
    s.restart();
    bool matches = false;
    do
      matches = rule.outline->matches(s, value{n, 0});
    while (!matches && s.retry());
    if (matches)
      found.push_back({largest_pattern, n, {}});
    else if (s.nearest.progress > 0)
      found.push_back({s.nearest.progress, n, s.nearest});
  }
  std::sort(found.begin(), found.end(), [](const near_miss& a, const near_miss& b) {
    return std::pair(b.progress, a.root) < std::pair(a.progress, b.root);
  });
  return found;
}

template <class Domain> std::string describe(const near_miss& near, const graph<Domain>& g) {
  std::string text = message("  ", to_text(g, near.root), "\n    ");
  if (!near.cause)
    return text + "the pattern matches, but the action declines or changes nothing\n";
  const part& failed = *near.cause->failed;
  text += failed.guard.empty() ? message(failed, " does not match: ", near.cause->reason, "\n")
                               : message("the guard \"", failed.guard, "\" does not hold\n");
  if (const value found = near.cause->found; found && found.node != near.root)
    text += message("    on ", to_text(g, found.node), "\n");
  return text;
}

} // namespace detail

/// Matches a rule once more when its pass has settled, so other runs pay nothing for it.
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

  void before_pass(pass_names, const graph_module<Domain>&) override {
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
      rule.pattern = to_string(*settled.outline);
      for (const detail::near_miss& near : detail::near_misses(settled, g, options)) {
        rule.forget_if_outdated();
        if (++rule.missed <= shown_)
          rule.misses += detail::describe(near, g);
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
  std::map<std::string, finding> rules_;
};

}
