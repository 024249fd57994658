// An e-graph: all the forms of a graph that some rules make equal.
#pragma once
#include <graft/saturation/detail/extractor.hpp>
#include <graft/saturation/detail/saturator.hpp>

namespace graft::inline v0 {

/// Counts each operator as 1.
struct node_count {
  int operator()(const auto& /*graph*/, node_id) const { return 1; }
};

/// The cheapest graph that `egraph::extract` found, and what it saves.
template <class Domain> struct extraction {
  /// The original itself, unless another graph costs less.
  graph<Domain> best;
  bool is_cheaper = false;
  double cost_before = 0;
  double cost_after = 0;
  /// The chain of rules from the original to `best`, if the options ask for it.
  std::vector<proof_step> steps = {};
};

/// All the forms of a graph that some rules make equal. It keeps a copy of the graph, whose handles
/// it takes, and of the context, whose options hold its `saturation_options`. If a rule fails, what
/// the others have found stays.
template <class Domain> class egraph {
public:
  explicit egraph(const graph<Domain>& g, const context<Domain>& c = {})
      : context_(c), options_(context_.options.template get<saturation_options>()), classes_(g),
        log_(options_.explains ? std::make_unique<detail::proof_log<Domain>>(g) : nullptr),
        rewriter_(classes_, context_, log_.get()) {}
  egraph(const egraph&) = delete;
  egraph& operator=(const egraph&) = delete;
  ~egraph() = default;

  /// Applies the rules until they add nothing, or a limit is met. It may be called again.
  template <const auto&... Rules> saturation_report saturate() {
    static constexpr std::array<detail::equality_rule<Domain>, sizeof...(Rules)> rules{
        detail::make_equality_rule<Domain, Rules>()...};
    return saturate(rules);
  }

  /// How many e-nodes it holds.
  std::size_t size() const { return classes_.table.size(); }

  /// Whether the rules have shown that two values of the graph are equal. It fails for a value that
  /// no output or effect needs.
  bool are_equal(value a, value b) { return class_of(a) == class_of(b); }

  /// The chain of rules between two equal values. Fails unless the options asked for explanations.
  std::vector<proof_step> explain(value from, value to) {
    if (log_ == nullptr)
      fail("the e-graph has recorded no steps; set saturation_options::explains");
    if (!are_equal(from, to))
      fail("no rules have made ", classes_.original.where(from), " equal to ",
           classes_.original.where(to));
    return log_->explain(from, to);
  }

  /// `Cost{}(graph, node)` is what one node costs without its operands. A graph costs the sum over
  /// its nodes. It fails for a cost that is negative or NaN.
  template <class Cost = node_count> extraction<Domain> extract() {
    return extract(detail::call_cost<Cost, Domain>);
  }

private:
  saturation_report saturate(std::span<const detail::equality_rule<Domain>> rules) {
    classes_.table.repair();
    return detail::saturator<Domain>(classes_, rewriter_, rules, options_).run();
  }

  /// The search works on estimates, so the last word goes to the costs of the two real graphs.
  extraction<Domain> extract(detail::cost_function<Domain> cost) {
    classes_.table.repair();
    detail::extractor<Domain> chooser(classes_, rewriter_, cost, context_.options);
    graph<Domain> best = chooser.extract();
    std::vector<proof_step> steps =
        log_ != nullptr ? log_->explain(best) : std::vector<proof_step>{};
    best.compact();
    const detail::total_cost before = chooser.cost_of(classes_.original);
    const detail::total_cost after = chooser.cost_of(best);
    if (!after.is_below(before))
      return {classes_.original, false, before.sum(), before.sum()};
    return {std::move(best), true, before.sum(), after.sum(), std::move(steps)};
  }

  detail::class_id class_of(value v) {
    if (!classes_.original.topology().holds(v))
      classes_.original.topology().refuse("the value to compare ", v);
    if (classes_.class_of(v) == detail::absent_class)
      fail(classes_.original.where(v),
           " is not in the e-graph, since nothing needs it; make it an output");
    classes_.table.repair();
    return classes_.table.find(classes_.class_of(v));
  }

  context<Domain> context_;
  const saturation_options& options_;
  detail::typed_egraph<Domain> classes_;
  std::unique_ptr<detail::proof_log<Domain>> log_;
  detail::term_rewriter<Domain> rewriter_;
};

}
