// Any operator that has a trait.
#pragma once
#include <graft/match/capture.hpp>
#include <graft/match/detail/operands.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_any_op(search& s, const part& at, stored_value v) {
  if (!s.require_present(at, v))
    return false;
  if (at.trait != 0 && !s.has_trait(v, at.trait))
    return s.reject(at, v, "its operator lacks the trait");
  return match_node(s, at, v, commuting_operands(at, s.signature(v)));
}

template <class Trait, class Capture, class... Operands>
struct any_op_pattern : composite<Operands...> {
  using bindings =
      join<bound_if<Capture, some_operation>, typename composite<Operands...>::bindings>;

  template <class Graph> static constexpr void describe(part* out) {
    any_op_pattern::template describe_as<Graph>(
        {.word = std::is_void_v<Trait> ? "any_op" : name_of<Trait>.text,
         .role = part_role::node,
         .matcher = match_any_op,
         .capture = name_of<Capture>,
         .trait = name_of<Trait>.id},
        out);
  }

  static value build(const auto& m)
    requires(!std::is_void_v<Capture>)
  {
    return m.graph().add_like(m.value_of(Capture{}), build_operands<Operands...>(m));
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
