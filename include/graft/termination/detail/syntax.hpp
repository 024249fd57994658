// Both sides of a rule as flat data, less all that has no bearing on whether it ends.
#pragma once
#include <graft/engine.hpp>
#include <graft/termination/detail/head.hpp>

namespace graft::inline v0::detail::ordering {

/// A rule with more ways to match is not looked into.
inline constexpr int most_cases = 256;

enum class form : std::uint8_t {
  capture,
  /// A capture that may hold any number of values, or none.
  run,
  any,
  absent,
  op,
  constant,
  with,
  as,
  only_use,
  maybe,
  many,
  one_of,
  after,
  together,
  every_user,
};

/// One combinator. Its children follow it, each with its own children.
struct phrase {
  form kind = form::any;
  /// 0 if it has none.
  std::uint64_t capture = 0;
  /// Of a `with`, only the attribute.
  head top = {};
  int size = 1;
  /// How many cases its alternatives make, up to one more than `most_cases`.
  int cases = 1;
};

template <int Capacity> class syntax {
public:
  bounded<phrase, Capacity> phrases;
  /// Whether some part runs code that may make any nodes.
  bool is_opaque = false;

  template <class Pattern> constexpr explicit syntax(Pattern whole) { write(whole); }

private:
  template <class... Children> constexpr void add(const phrase& top) {
    const int position = phrases.add(top);
    (write(Children{}), ...);
    phrase& made = phrases.items[position];
    made.size = phrases.size - position;
    const bool is_choice =
        top.kind == form::one_of || top.kind == form::maybe || top.kind == form::many;
    made.cases = top.kind == form::one_of ? 0 : 1;
    for (const phrase* child = &made + 1; child != &made + made.size; child += child->size)
      made.cases = std::min(is_choice ? made.cases + child->cases : made.cases * child->cases,
                            most_cases + 1);
  }

  constexpr void write(auto) { is_opaque = true; }

  template <fixed_string Name> constexpr void write(capture<Name> c) { add({form::capture, c.id}); }
  constexpr void write(any_pattern) { add({form::any}); }
  constexpr void write(absent_pattern) { add({form::absent}); }

  template <class Op, class Name, class... P> constexpr void write(op_pattern<Op, Name, P...>) {
    add<P...>({form::op, name_of<Name>.id, head_of<Op>()});
  }

  template <class Trait, class Name, class... P>
  constexpr void write(any_op_pattern<Trait, Name, P...>) {
    const bool is_constant = std::is_same_v<Trait, constant_like>;
    add<P...>({form::op, name_of<Name>.id, {is_constant ? constant_op : unknown_op}});
  }

  template <fixed_string Name, auto Value, class P>
  constexpr void write(with_pattern<attribute_is<Name, Value>, P> whole) {
    using question = typename decltype(whole)::question;
    phrase made{form::with};
    if constexpr (std::is_integral_v<typename question::type> ||
                  std::is_enum_v<typename question::type>)
      made.top.set({hash_text(Name.view()), static_cast<std::int64_t>(question::wanted())});
    add<P>(made);
  }

  // Constants

  template <std::int64_t N> constexpr void write(literal_pattern<N>) { add_constant(); }
  template <class P> constexpr void write(constant_pattern<P>) { add<P>({form::constant}); }
  template <class P> constexpr void write(power_of_two_pattern<P>) { add<P>({form::constant}); }
  constexpr void add_constant() { add({form::op, 0, {constant_op}}); }

  // A function is no obstacle if it cannot add nodes, and its type says what it returns.

  template <class Parameter> static constexpr bool is_graph(Parameter*) { return false; }
  template <class Domain> static constexpr bool is_graph(graph<Domain>*) { return true; }

  template <class Result, class... Parameters> constexpr auto result_of(Result (*)(Parameters...)) {
    is_opaque |= (is_graph(static_cast<std::remove_reference_t<Parameters>*>(nullptr)) || ...);
    return std::type_identity<std::remove_cvref_t<Result>>{};
  }

  template <auto Function, class... C> constexpr void write(computed_pattern<Function, C...>) {
    const auto result = result_of(+Function);
    is_opaque |= list<value, values, replacement>::contains<typename decltype(result)::type>;
    add_constant();
  }

  template <auto Function, class... C, class... P>
  constexpr void write(computed_operator<computed_pattern<Function, C...>, P...>) {
    const auto result = result_of(+Function);
    using made = typename decltype(result)::type;
    if constexpr (operator_type<made>)
      add<P...>({form::op, 0, head_of<made>()});
    else
      is_opaque = true;
  }

  // These only narrow what matches, choose a type, or choose among the results of one node.

  template <class P, class Guard> constexpr void write(where_pattern<P, Guard>) { write(P{}); }
  template <auto Type, class P> constexpr void write(typed_pattern<Type, P>) { write(P{}); }
  template <class Model, class P> constexpr void write(like_pattern<Model, P>) { write(P{}); }
  template <std::uint32_t N, class P> constexpr void write(result_pattern<N, P>) { write(P{}); }

  template <class Name, class P> constexpr void write(as_pattern<Name, P>) {
    add<P>({form::as, Name::id});
  }

  template <class P> constexpr void write(maybe_pattern<P>) {
    if constexpr (is_capture<P>)
      add({form::run, P::id});
    else
      add<P>({form::maybe});
  }

  template <class Name, class... P> constexpr void write(many_pattern<Name, P...>) {
    add<P...>({sizeof...(P) == 0 ? form::run : form::many, Name::id});
  }

  template <class P> constexpr void write(only_use_pattern<P>) { add<P>({form::only_use}); }
  template <class... P> constexpr void write(one_of_pattern<P...>) { add<P...>({form::one_of}); }
  template <class P, class Write> constexpr void write(after_pattern<P, Write>) {
    add<P>({form::after});
  }
  template <class... P> constexpr void write(together_pattern<P...>) {
    add<P...>({form::together});
  }
  template <class Name, class P> constexpr void write(every_user_pattern<Name, P>) {
    add<P>({form::every_user});
  }
};

template <class Pattern> inline constexpr syntax<Pattern::parts> syntax_of{Pattern{}};

}
