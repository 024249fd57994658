// A rule as saturation holds it, and the rules that it refuses.
#pragma once
#include <graft/match/any_op.hpp>
#include <graft/match/literal.hpp>
#include <graft/match/op.hpp>
#include <graft/rewrite/rule.hpp>
#include <graft/saturation/detail/term_graph.hpp>

namespace graft::inline v0::detail {

/// One step in building a result, on a stack of classes.
template <class Domain> struct result_step {
  static constexpr std::size_t most_operands = 3;

  /// That of the value to push, or of the operation to apply. It is 0 for the other kinds.
  std::uint64_t capture = 0;
  bool applies_operation = false;
  std::uint32_t operand_count = 0;
  /// For an operator without attributes.
  const op_info<Domain>& (*info)() = nullptr;
  /// For `lit`.
  value (*make_number)(graph<Domain>&, const typename Domain::type&) = nullptr;
};

/// A result that is made of captures, literals and operators alone, as steps. Such a rule runs on
/// the e-graph itself, with no term built for it. `count` is 0 for any other.
template <class Domain, class Bindings> class plain_result {
public:
  static constexpr std::size_t most_steps = 32;

  result_step<Domain> steps[most_steps]{};
  std::size_t count = 0;

  template <class Action> constexpr explicit plain_result(std::type_identity<Action> action) {
    if (!add(action))
      count = 0;
  }

private:
  template <class Name> static constexpr bool is_present = !lookup<Name, Bindings>::entry::optional;

  constexpr bool push(const result_step<Domain>& step) {
    if (count == most_steps || step.operand_count > step.most_operands)
      return false;
    steps[count++] = step;
    return true;
  }

  template <class Other> constexpr bool add(std::type_identity<Other>) { return false; }

  template <fixed_string Name> constexpr bool add(std::type_identity<capture<Name>>) {
    return holds_one_value<capture<Name>, Bindings> && is_present<capture<Name>> &&
           push({capture<Name>::id});
  }

  template <std::int64_t Number> constexpr bool add(std::type_identity<literal_pattern<Number>>) {
    return push({.make_number = [](graph<Domain>& g, const typename Domain::type& type) {
      return add_number(g, type, Number);
    }});
  }

  template <class Op, class... Operands>
  constexpr bool add(std::type_identity<op_pattern<Op, void, Operands...>>) {
    return (add(std::type_identity<Operands>{}) && ...) &&
           push({0, true, sizeof...(Operands), info_of<Op, Domain>});
  }

  template <class Op, fixed_string Name, class... Operands>
  constexpr bool add(std::type_identity<op_pattern<Op, capture<Name>, Operands...>>) {
    return add_captured<capture<Name>, Operands...>();
  }

  template <class Trait, fixed_string Name, class... Operands>
  constexpr bool add(std::type_identity<any_op_pattern<Trait, capture<Name>, Operands...>>) {
    return add_captured<capture<Name>, Operands...>();
  }

  template <class Name, class... Operands> constexpr bool add_captured() {
    return !holds_one_value<Name, Bindings> && is_present<Name> &&
           (add(std::type_identity<Operands>{}) && ...) &&
           push({Name::id, true, sizeof...(Operands)});
  }
};

template <class Domain> struct equality_rule {
  std::string_view name;
  const part* flat_pattern;
  replacement (*replace)(term_graph<Domain>&, const search&, node_id);
  /// Empty unless the result is plain.
  std::span<const result_step<Domain>> result;
};

template <class Tree, class Test> constexpr bool has_part(Test test) {
  if constexpr (pattern<Tree>)
    return std::ranges::any_of(flat_pattern_of<Tree, void>.parts, test);
  else
    return false;
}

/// A class, so that the compiler names the rule.
template <const auto& Rule> struct saturation_takes {
  using before = pattern_of<Rule>;
  using after = std::remove_cv_t<decltype(Rule.action)>;
  static constexpr auto is_roots = [](const part& at) { return at.role == part_role::roots; };
  static constexpr auto is_effect = [](const part& at) {
    return at.is_effect || at.role == part_role::sequel;
  };

  static_assert(!has_part<before>(is_roots),
                "graft: saturate cannot use a rule with several roots; put it in a rewrite_pass");
  static_assert(!has_part<before>(is_effect) && !has_part<after>(is_effect),
                "graft: saturate cannot use a rule on operators that are not pure, since it keeps "
                "every read and write as it is; put it in a rewrite_pass");
  static_assert(!std::is_same_v<after, erased_tag>,
                "graft: saturate cannot use a rule that erases its root, since that states no "
                "equality; put it in a rewrite_pass");
  static_assert(!Rule.applies_once,
                "graft: saturate cannot use a rule that applies once, since equal terms share no "
                "place; give it the rule without once()");

  static constexpr bool value = true;
};

template <class Domain, const auto& Rule>
inline constexpr plain_result<Domain, typename pattern_of<Rule>::bindings> plain_result_of{
    std::type_identity<typename saturation_takes<Rule>::after>{}};

template <class Domain, const auto& Rule> constexpr equality_rule<Domain> make_equality_rule() {
  using terms = term_graph<Domain>;
  constexpr const part* flat_pattern = flat_pattern_of<pattern_of<Rule>, terms>.parts;
  static_assert(!roots_at_result(flat_pattern),
                "graft: the root of a pattern is a whole node, so it takes no result<N>");
  constexpr const auto& result = plain_result_of<Domain, Rule>;
  return {Rule.name, flat_pattern, run_action<terms, Rule>, {result.steps, result.count}};
}

}
