// Rules whose replacement is a formula: a plain function from an operator and its operands to an
// `expr`.
#pragma once
#include <graft/engine.hpp>
#include <graft/tensor/expr.hpp>

#include <tuple>

namespace graft::inline v0::tensor {

/// A formula's parameter for the value that it replaces.
struct root_expr : expr {
  using expr::expr;

  const tensor_operation& op() const { return graph().op(id()); }
  expr operand(std::size_t i) const { return {graph(), graph().operand(id(), i)}; }

  std::vector<expr> operands() const {
    std::vector<expr> all;
    for (const value v : graph().operands(id()))
      all.emplace_back(graph(), v);
    return all;
  }

  /// The same operator on other operands.
  expr on(const std::vector<expr>& others) const {
    return {graph(), graph().add_like(id(), values(others.begin(), others.end()))};
  }
};

namespace detail {

inline replacement replacement_of(const expr& made) {
  return made.is_present() ? replacement(made.id()) : decline;
}

inline replacement replacement_of(const std::vector<expr>& made) {
  return made.empty() ? decline : replacement(values(made.begin(), made.end()));
}

template <class Op> const Op& operator_of(const root_expr& root) {
  const Op* op = root.op().get_if<Op>();
  if (op == nullptr)
    fail("the formula takes ", Op::signature.name, ", but the pattern matched ", root.op().name());
  return *op;
}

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

template <auto Formula> struct formula_action {
  replacement operator()(auto m) const { return call(m, Formula); }

private:
  template <class Result, class... Parameters>
  static replacement call(const auto& m, Result (*)(Parameters...)) {
    static_assert((std::is_same_v<Parameters, const std::remove_cvref_t<Parameters>&> && ...),
                  "graft: the parameters of a formula are const references");
    [[maybe_unused]] constexpr std::size_t operands =
        (0 + ... + std::size_t{std::is_same_v<Parameters, const expr&>});
    static_assert((has_operands<std::remove_cvref_t<Parameters>>(operands) && ...),
                  "graft: the formula takes more operands than its operator has");
    [[maybe_unused]] std::size_t next = 0;
    // Braces evaluate the arguments in order.
    const std::tuple<std::remove_cvref_t<Parameters>...> arguments{
        argument<std::remove_cvref_t<Parameters>>(m, next)...};
    return replacement_of(std::apply(Formula, arguments));
  }

  template <class Parameter> static Parameter argument(const auto& m, std::size_t& next) {
    const root_expr root(m.graph(), m.root());
    if constexpr (std::is_same_v<Parameter, expr>) {
      if (next == root.graph().operand_count(root.id()))
        fail("the formula takes more operands than the ", next, " that ", root.op().name(), " has");
      return root.operand(next++);
    } else if constexpr (std::is_same_v<Parameter, root_expr>) {
      return root;
    } else if constexpr (operator_type<Parameter>) {
      return operator_of<Parameter>(root);
    } else {
      static_assert(may_be_options<Parameter>,
                    "graft: a formula takes its operator, an expr for each operand, a root_expr "
                    "and options, but this parameter is none of those");
      if (!states_defaults<Parameter> && !m.template has_options<Parameter>())
        fail("the formula takes ", graft::detail::type_name<Parameter>(),
             ", which can only be options, but none were set and it states no defaults");
      return m.template options<Parameter>();
    }
  }
};

} // namespace detail

/// The action that calls `Formula`. Its parameters are const references, and their types say what
/// they get: the root's operator, its next operand (`expr`), the root itself (`root_expr`), or else
/// options, which must be set unless they are a struct with default values. It returns an `expr`,
/// or one for each result; an empty one declines.
template <auto Formula> inline constexpr detail::formula_action<Formula> by;

/// The same rule, for where the guard holds. A backend keeps the operators that it has this way.
template <class Pattern, class Action>
constexpr auto only_if(const rule<Pattern, Action>& general, auto test) {
  return rule{general.name, where(Pattern{}, test), general.action};
}

}
