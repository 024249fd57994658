// Evaluates pure operators whose operands are all constant.
//
// The domain makes the result's node: `static value constant(graph&, const type&, data)`. One that
// folds lazily or selectively gives `static replacement fold(graph&, node_id)` instead.
#pragma once
#include <graft/match/any.hpp>
#include <graft/match/any_op.hpp>
#include <graft/match/constant.hpp>
#include <graft/match/many.hpp>
#include <graft/match/maybe.hpp>
#include <graft/match/one_of.hpp>
#include <graft/match/where.hpp>
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0 {

namespace detail {

/// Nothing if the operator cannot be evaluated, or fails: then it is left for the run to report.
template <class Domain>
std::optional<std::vector<data_of<Domain>>> try_evaluating(const graph<Domain>& g, node_id n) {
  if (!g.op(n).evaluates() || (!has_exceptions && !g.op(n).callees().empty()))
    return {};
  std::optional<std::vector<data_of<Domain>>> folded;
  failure_of([&] {
    segmented<data_of<Domain>, 8> held;
    std::vector<const data_of<Domain>*> operands;
    for (const value v : g.operands(n)) {
      if (v && !g.op(v).has(constant_like::id))
        return;
      operands.push_back(v ? &held.emplace_back(evaluate_constant(g, v)) : nullptr);
    }
    state_of<Domain> state{};
    bool is_undefined = false;
    if (auto results = evaluate_node<Domain>(g, n, operands, state, {}, &is_undefined);
        !is_undefined)
      folded = std::move(results);
  });
  return folded;
}

template <class Domain> replacement fold(graph<Domain>& g, node_id n) {
  if constexpr (requires { Domain::fold(g, n); })
    return Domain::fold(g, n);
  else {
    static_assert(
        requires(data_of<Domain> data) { Domain::constant(g, g.type_of(none), data); },
        "graft: fold_constants needs the domain to give constant() or fold()");
    auto results = try_evaluating(g, n);
    if (!results)
      return decline("it cannot be evaluated here");
    values constants = g.results(n);
    for (value& v : constants)
      v = Domain::constant(g, g.type_of(v), std::move((*results)[v.index]));
    return constants;
  }
}

inline constexpr auto can_be_folded = guard<"it is pure, and not yet a constant">([](auto m) {
  return m.graph().is_pure(m.root()) && !m.graph().op(m.root()).has(constant_like::id);
});

/// A domain may leave a cheap view of a constant as it is, and still fold what uses it.
inline constexpr auto nearly_constant = one_of(constant(any), any_op<>(constant(any)));

// f(constants...) → constant
inline constexpr rule fold_operator{
    "fold-operator", where(any_op<>(many(captures::xs, maybe(nearly_constant))), can_be_folded),
    [](auto m) { return fold(m.graph(), m.root()); }};

} // namespace detail

struct fold_constants : rewrite_pass<"fold-constants", detail::fold_operator> {
  static constexpr std::string_view summary = "Evaluates operators whose operands are all constant";
  static constexpr bool generic = true;
};

}
