// Plain functions of the captures, as constants, operators, actions and guards.
#pragma once
#include <graft/match/detail/operands.hpp>
#include <graft/match/match.hpp>

namespace graft::inline v0 {

class replacement;

namespace detail {

template <class Match>
using domain_of = typename std::remove_cvref_t<decltype(std::declval<Match>().graph())>::domain;

template <class Result, class... Parameters>
list<std::remove_cvref_t<Parameters>...> parameters_of(Result (*)(Parameters...));

/// What a capture gives to a parameter of this type.
template <class Parameter, class Match, class Capture>
decltype(auto) argument_for(const Match& m, Capture name) {
  using domain = domain_of<Match>;
  constexpr bool is_data = std::is_same_v<Parameter, data_of<domain>>;
  constexpr bool is_number = std::is_same_v<Parameter, std::int64_t>;
  constexpr bool is_type = std::is_same_v<Parameter, typename domain::type>;
  static_assert(!(is_type && (is_data || is_number)),
                "graft: in this domain the parameter may mean a type or a constant; take a value");
  if constexpr (std::is_same_v<Parameter, value>) {
    return m.value_of(name);
  } else if constexpr (is_number) {
    return m.number(name);
  } else if constexpr (is_data) {
    return m.data(name);
  } else if constexpr (is_type) {
    return m.type(name);
  } else {
    static_assert(std::is_convertible_v<decltype(m[name]), Parameter> &&
                      !std::is_arithmetic_v<Parameter>,
                  "graft: the parameter for a capture is its value, values or operator, or the "
                  "domain's type or data, or a std::int64_t");
    return m[name];
  }
}

template <class Maker, class... Operands> struct computed_operator : maker<Maker, Operands...> {
  static value build(const auto& m) {
    const auto operands = build_operands<Operands...>(m);
    return m.graph().add(Maker::call(m), operands);
  }
};

template <auto Function, class... Captures> struct computed_pattern : maker<Captures...> {
  static_assert(
      requires { parameters_of(+Function); },
      "graft: computed takes a function, or a lambda that captures nothing and has no auto");
  static constexpr bool is_constant_leaf = true;

  template <class Match> static auto call(const Match& m) {
    return call(m, decltype(parameters_of(+Function)){});
  }

  template <class Match>
  static value build_as(const Match& m, const typename domain_of<Match>::type& type) {
    using result = decltype(call(m));
    if constexpr (std::is_same_v<result, data_of<domain_of<Match>>> &&
                  !std::is_same_v<result, std::int64_t>)
      return add_constant(m.graph(), type, call(m));
    else {
      static_assert(std::is_integral_v<result>,
                    "graft: a computed constant is the domain's data or an integer; a computed "
                    "operator needs its operands");
      return add_number(m.graph(), type, static_cast<std::int64_t>(call(m)));
    }
  }

  template <class Match> static auto build(const Match& m) {
    using result = decltype(call(m));
    if constexpr (list<value, values, replacement>::template contains<result>)
      return call(m);
    else
      return build_as(m, m.type(first_value<Captures...>(m)));
  }

  /// For a function that returns an operator.
  template <pattern... Operands>
  constexpr computed_operator<computed_pattern, Operands...> operator()(Operands...) const {
    return {};
  }

private:
  template <class Match, class... Parameters>
  static auto call(const Match& m, list<Parameters...>, auto&... leading) {
    static_assert(
        sizeof...(Parameters) == sizeof...(Captures),
        "graft: the function takes one parameter for each capture, perhaps after a graph");
    return Function(leading..., argument_for<Parameters>(m, Captures{})...);
  }

  template <class Match, class Domain, class... Parameters>
  static auto call(const Match& m, list<graph<Domain>, Parameters...>) {
    return call(m, list<Parameters...>{}, m.graph());
  }

  template <class... Candidates> static value first_value(const auto& m) {
    value found;
    const auto consider = [&](auto name) {
      if constexpr (std::is_same_v<decltype(m[name]), value>)
        found = found ? found : m[name];
    };
    (consider(Candidates{}), ...);
    (void)consider;
    return found ? found : m.root();
  }
};

template <class Model, class Leaf> struct like_pattern : maker<Model, Leaf> {
  static_assert(
      requires { Leaf::is_constant_leaf; }, "graft: like gives a type to lit or to computed");

  static value build(const auto& m) { return Leaf::build_as(m, m.type(Model{})); }
};

} // namespace detail

/// Calls `Function` on the captures. The type of each parameter says what it gets: the `value`, the
/// `values`, the operator, the domain's `type` or `data`, or a constant's `std::int64_t`. A graph
/// may come first. What it returns says where it can stand:
/// - data or an integer: as a constant, of the type of the first captured value or the root;
/// - an operator: before operands, as in `computed<merged>(inner, outer)(x)`;
/// - a `value`, `values` or a `replacement`: as a rule's action;
/// - a `bool`: in a `guard`.
template <auto Function, fixed_string... Names>
constexpr detail::computed_pattern<Function, capture<Names>...> computed(capture<Names>...) {
  return {};
}

/// In a replacement: the constant `Leaf`, with the type of the capture.
template <fixed_string Name, class Leaf>
constexpr detail::like_pattern<capture<Name>, Leaf> like(capture<Name>, Leaf) {
  return {};
}

}
