// Any operator that has a trait.
#pragma once
#include <graft/match/capture.hpp>
#include <graft/match/detail/operands.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Trait, class Capture, class... Operands>
struct any_op_pattern : composite<Operands...> {
  using row = operand_row<Operands...>;
  using bindings =
      join<bound_if<Capture, some_operation>, typename composite<Operands...>::bindings>;

  static constexpr void describe(part* out) {
    any_op_pattern::describe_as({.word = std::is_void_v<Trait> ? "any_op" : capture_name<Trait>(),
                                 .role = part_role::node,
                                 .capture = capture_name<Capture>()},
                                out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    if (!s.require_present(part, v))
      return false;
    if constexpr (!std::is_void_v<Trait>)
      if (!g.op(v).has(Trait::id))
        return s.reject(part, v, "its operator lacks the trait");
    return enter_node<Capture>(s, v, part) &&
           row::match(g, s, v, row::commuting(g.op(v).signature()), part);
  }

  static value build(const auto& m)
    requires(!std::is_void_v<Capture>)
  {
    return m.graph().add_like(m.value_of(Capture{}), row::build(m));
  }
};

template <class Trait, class Capture = void> struct any_op_word {
  template <fixed_string Name>
  constexpr any_op_word<Trait, capture<Name>> operator[](capture<Name>) const {
    return {};
  }

  template <class... Operands>
  constexpr any_op_pattern<Trait, Capture, Operands...> operator()(Operands...) const {
    return {};
  }
};

} // namespace detail

/// Used as an `op` is. Its capture gives an `operation`. Without a trait it takes every operator.
template <class Trait = void> inline constexpr detail::any_op_word<Trait> any_op;

}
