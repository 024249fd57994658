// Finds the one rewrite, or the one pass, that makes a module go wrong.
#pragma once
#include <graft/pipeline/detail/listing.hpp>
#include <graft/rewrite/context.hpp>

namespace graft::inline v0 {

/// What `bisect` finds: the first rewrite, or the first pass, after which the module is wrong.
struct faulty_step {
  std::string pass;
  /// The rule, and the node that it replaced. Both are empty if the pass is not made of rules.
  std::string rule;
  std::string place;
  /// The nodes that went (-) and came (+).
  std::string change;
  /// What the judge said of the module after this step.
  std::string symptom;
};

/// A sentence that names the step and the symptom, and then the change.
inline std::string to_string(const faulty_step& step) {
  return message(step.rule.empty()
                     ? "the pass " + step.pass
                     : message("the rule ", detail::rule_in_pass(step.rule, step.pass), ", on ",
                               step.place, ","),
                 " changes the results: ", step.symptom, "\n", step.change);
}

namespace detail {

/// What the replacement reads, the nodes from there to the root, and the new nodes.
template <class Domain> std::string describe_change(const rewrite_event<Domain>& event) {
  constexpr std::size_t most_shown = 12;
  const graph<Domain>& g = event.in;
  std::set<node_id> read(event.with.begin(), event.with.end());
  std::string added;
  for (std::size_t n = event.first_new; n < g.size(); ++n) {
    for (const value v : g.operands(node_id(n)))
      read.insert(v);
    added += "+ " + to_text(g, node_id(n)) + "\n";
  }
  std::set<node_id> seen = read;
  std::vector<node_id> replaced(event.roots.begin(), event.roots.end());
  seen.insert(replaced.begin(), replaced.end());
  for (std::size_t i = 0; i < replaced.size(); ++i)
    for (const value v : g.operands(replaced[i]))
      if (v && replaced.size() < most_shown && seen.insert(v).second)
        replaced.push_back(v);

  text_writer out;
  for (const node_id n : read)
    if (n != no_node && index_of(n) < event.first_new && std::ranges::count(event.roots, n) == 0 &&
        read.size() <= most_shown)
      out << "  " << to_text(g, n) << '\n';
  for (auto n = replaced.rbegin(); n != replaced.rend(); ++n)
    out << "- " << to_text(g, *n) << '\n';
  out << added;
  if (!event.with.empty()) {
    node_printer<Domain> printer(g, out, {});
    values old;
    for (const node_id root : event.roots)
      append_values(old, g.results(root));
    printer.print(old);
    out << (event.roots.size() > 1 ? " are now " : " is now ");
    printer.print(event.with);
    out << '\n';
  }
  return out.take();
}

/// Numbers the rewrites and the passes that change the module, and stops a run after one of them.
template <class Domain> class step_counter : public observer<Domain> {
public:
  struct reached {};

  std::size_t steps = 0;
  faulty_step last;
  graph_module<Domain> snapshot;

  /// Steps count from 1.
  explicit step_counter(std::size_t stop_after) : stop_after_(stop_after) {}

  bool has_stopped() const { return stop_after_ != 0 && steps >= stop_after_; }

  void before_pass(pass_names, const graph_module<Domain>& m) override {
    module_ = &m;
    if (is_due())
      before_ = m;
  }

  void before_rewrite(const rewrite_event<Domain>& event) override {
    if (is_due() && is_in_module(event.in))
      last = {std::string(event.pass),
              std::string(event.rule),
              event.in.where(event.root),
              describe_change(event),
              {}};
  }

  void after_rewrite(const graph<Domain>& g) override {
    if (is_in_module(g))
      count();
  }

  void after_pass(pass_names names, const graph_module<Domain>& m, bool changed) override {
    if (changed && is_due()) {
      last = {join_names(names), {}, {}, {}, {}};
      for (const auto& [name, g] : m.functions) {
        listing lines;
        if (before_.functions.contains(name))
          lines.update(before_.function(name));
        last.change += before_.functions.empty() ? "" : lines.update(g);
      }
    }
    if (changed)
      count();
  }

private:
  bool is_due() const { return steps + 1 == stop_after_; }

  /// A pass may also rewrite a scratch graph of its own.
  bool is_in_module(const graph<Domain>& g) const {
    return module_ != nullptr &&
           std::any_of(module_->functions.begin(), module_->functions.end(),
                       [&](const auto& entry) { return &entry.second == &g; });
  }

  void count() {
    if (++steps == stop_after_) {
      snapshot = *module_;
#ifdef __cpp_exceptions
      throw reached{}; // It only saves time.
#endif
    }
  }

  std::size_t stop_after_;
  const graph_module<Domain>* module_ = nullptr;
  graph_module<Domain> before_;
};

} // namespace detail

/// `transform(module&, context&)` runs some passes, the same way each time. `judge(module)` returns
/// what is wrong with a module, or nothing; it may also fail. If it objects to the transformed
/// module, the step that first makes it object is found in about log2(steps) runs. Fails if
/// `transform` does, or if the original is wrong already, or no step is to blame.
template <class Domain, class Transform, class Judge>
std::optional<faulty_step> bisect(const graph_module<Domain>& original, Transform transform,
                                  Judge judge, const context<Domain>& settings = {}) {
  using counter = detail::step_counter<Domain>;
  const auto run_with = [&](counter& steps) -> std::optional<std::string> {
    graph_module<Domain> m = original;
    context<Domain> c = settings;
    c.observers = {&steps};
#ifdef __cpp_exceptions
    try {
      transform(m, c);
    } catch (const typename counter::reached&) { // NOLINT(bugprone-empty-catch)
    }
#else
    transform(m, c);
#endif
    std::optional<std::string> symptom;
    const graph_module<Domain>& judged = steps.has_stopped() ? steps.snapshot : m;
    const auto failure = detail::failure_of([&] { symptom = judge(judged); });
    return failure ? failure : symptom;
  };

  counter whole(0);
  if (!run_with(whole))
    return {};
  if (const std::optional<std::string> symptom = judge(original))
    fail("the module is judged wrong before any pass: ", *symptom);
  std::optional<faulty_step> found;
  for (std::size_t good = 0, bad = whole.steps + 1; bad - good > 1;) {
    const std::size_t middle = good + (bad - good) / 2;
    counter part(middle);
    if (std::optional<std::string> symptom = run_with(part)) {
      bad = middle;
      found = std::move(part.last);
      found->symptom = std::move(*symptom);
    } else
      good = middle;
  }
  if (!found)
    fail("the module goes wrong outside any pass that reports a change");
  return found;
}

}
