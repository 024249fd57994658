// Rules whose action is a plain function from operators and operands to an `expr`.
#pragma once
#include <graft/engine.hpp>
#include <graft/tensor/expr.hpp>

#include <tuple>

namespace graft::inline v0::tensor {

/// The parameter of such a function for the value that it replaces.
struct root_expr : expr {
  using expr::expr;
  root_expr(tensor_graph& g, value v, const graft::detail::search& run) : expr(g, v), run_(&run) {}

  /// The operator that is being replaced.
  const tensor_operation& op() const { return graph().op(id()); }
  /// Fails if the operator takes no such operand. One that is left out is not present.
  expr operand(std::size_t i) const { return {graph(), graph().operand(id(), i)}; }

  std::vector<expr> operands() const {
    std::vector<expr> all;
    for (const value v : graph().operands(id()))
      all.emplace_back(graph(), v);
    return all;
  }

  /// The same operator on other operands. Fails if they do not suit it.
  expr on(const std::vector<expr>& others) const {
    return {graph(), graph().add_like(id(), values(others.begin(), others.end()))};
  }

  /// Those of the run; none outside a rule.
  const option_set& options() const { return run_ ? run_->options : graft::detail::no_options; }

  /// The operator's answer, or nothing if it lacks the interface.
  template <class Interface> auto ask(const auto&... arguments) const {
    return graft::ask<Interface>(op(), options(), arguments...);
  }

  /// What an analysis knows of `v`. Fails for a node that the rule has just made.
  template <class Analysis> typename Analysis::fact fact(value v) const {
    if (run_ != nullptr)
      return graft::detail::ask_analysis<Analysis, domain>(*run_, graph(), v);
    return facts<domain>(graph()).of<Analysis>(v);
  }

private:
  const graft::detail::search* run_ = nullptr;
};

/// What such a function returns if it may `decline("a reason")`.
struct rewrite_result : replacement {
  rewrite_result(replacement given) : replacement(std::move(given)) {}
  rewrite_result(const expr& made)
      : replacement(made.is_present() ? replacement(made.id()) : nothing()) {}
  /// One for each result of the root.
  rewrite_result(const std::vector<expr>& made)
      : replacement(made.empty() ? nothing() : replacement(values(made.begin(), made.end()))) {}

private:
  static replacement nothing() { return decline("its function gives nothing"); }
};

namespace detail {

template <class Parameter>
concept may_be_options =
    (std::is_class_v<Parameter> || std::is_enum_v<Parameter>) &&
    !list<value, values, node_id, std::vector<expr>, std::optional<expr>, tensor_type, dtype, array,
          lazy_array, size_expr, tensor_graph, tensor_operation>::contains<Parameter>;

/// Whether it is a plain struct that gives its members values.
template <class Options>
concept states_defaults =
    std::is_aggregate_v<Options> && !std::is_trivially_default_constructible_v<Options>;

template <class Parameter> constexpr bool has_operands(std::size_t count) {
  if constexpr (operator_type<Parameter>)
    return Parameter::signature.variadic ||
           count <= Parameter::signature.operands + Parameter::signature.optional;
  else
    return true;
}

/// Hands a function its arguments: the captures in turn, or without any, the root's operands.
struct argument_source {
  const root_expr& root;
  std::span<const value> captured;
  std::size_t taken = 0;

  expr next_value() {
    if (!captured.empty())
      return {root.graph(), captured[taken++]};
    if (taken == root.graph().operand_count(root.id()))
      fail("the formula takes more operands than the ", taken, " that ", root.op().name(), " has");
    return root.operand(taken++);
  }

  template <class Parameter> Parameter next() {
    if constexpr (std::is_same_v<Parameter, expr>) {
      return next_value();
    } else if constexpr (std::is_same_v<Parameter, root_expr>) {
      return root;
    } else if constexpr (operator_type<Parameter>) {
      const tensor_operation& op =
          captured.empty() ? root.op() : root.graph().op(captured[taken++]);
      if (const auto* typed = op.get_if<Parameter>())
        return *typed;
      fail("the formula takes ", Parameter::signature.name, ", but the pattern matched ",
           op.name());
    } else {
      static_assert(may_be_options<Parameter>,
                    "graft: a formula takes its operator, an expr for each operand, a root_expr "
                    "and options, but this parameter is none of those");
      if (!states_defaults<Parameter> && root.options().find<Parameter>() == nullptr)
        fail("the formula takes ", graft::detail::type_name<Parameter>(),
             ", which can only be options, but none were set and it states no defaults");
      return root.options().get<Parameter>();
    }
  }
};

template <std::size_t Captures, class Result, class... Parameters>
replacement call_formula(Result (*formula)(Parameters...),
                         [[maybe_unused]] argument_source source) {
  static_assert((std::is_same_v<Parameters, const std::remove_cvref_t<Parameters>&> && ...),
                "graft: the parameters of a formula are const references");
  [[maybe_unused]] constexpr std::size_t operands =
      (0 + ... + std::size_t{std::is_same_v<Parameters, const expr&>});
  if constexpr (Captures == 0)
    static_assert((has_operands<std::remove_cvref_t<Parameters>>(operands) && ...),
                  "graft: the formula takes more operands than its operator has");
  else
    static_assert(Captures == (operands + ... + operator_type<std::remove_cvref_t<Parameters>>),
                  "graft: by<f>(captures...) needs a capture for each expr and each operator of f");
  // Braces evaluate the arguments in order.
  const std::tuple<std::remove_cvref_t<Parameters>...> arguments{
      source.next<std::remove_cvref_t<Parameters>>()...};
  return rewrite_result(std::apply(formula, arguments));
}

template <auto Formula, class... Captures> struct formula_action {
  template <class Match>
    requires(!pattern<Match>)
  replacement operator()(const Match& m) const {
    const std::array<value, sizeof...(Captures)> captured{m.value_of(Captures{})...};
    return call_formula<sizeof...(Captures)>(Formula, {{m.graph(), m.root(), m.state()}, captured});
  }

  template <fixed_string... Names>
  constexpr formula_action<Formula, capture<Names>...> operator()(capture<Names>...) const {
    return {};
  }
};

} // namespace detail

/// The action that calls `Formula`. Its parameters are const references, and their types say what
/// they get: the root's operator, its next operand (`expr`), the root itself (`root_expr`), or else
/// options, which must be set unless they are a struct with default values. As `by<f>(inner, x)`,
/// each operator and each `expr` comes from the next capture instead.
///
/// It returns an `expr`, one for each result, or a `rewrite_result`. An empty one declines.
template <auto Formula> inline constexpr detail::formula_action<Formula> by;

/// The same rule, for where the guard holds. A backend keeps the operators that it has this way.
template <class Pattern, class Action>
constexpr auto only_if(const rule<Pattern, Action>& general, auto test) {
  return rule{general.name, where(Pattern{}, test), general.action};
}

/// Rules in order. Lists add up, so that a backend can take whole families of them.
template <const auto&... Rules> struct rule_list {
  template <const auto&... More>
  constexpr rule_list<Rules..., More...> operator+(rule_list<More...>) const {
    return {};
  }
};

}
