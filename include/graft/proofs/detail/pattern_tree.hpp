// A rule as data: its pattern with all that is needed to build it, and what its code can read.
#pragma once
#include <graft/engine.hpp>
#include <graft/proofs/detail/attribute_maker.hpp>

namespace graft::inline v0::detail::proving {

/// What guards or an action can read.
struct reading {
  /// A lambda, or a function that takes a value or the graph, may look at anything.
  bool is_opaque = false;
  std::set<std::uint64_t> captures = {};
  /// Those that it writes with `lit`.
  std::vector<std::int64_t> literals = {};
};

template <class... Children> void note_reading(const composite<Children...>&, reading&);
template <fixed_string Name> void note_reading(const capture<Name>&, reading&) {}

template <std::int64_t Number> void note_reading(const literal_pattern<Number>&, reading& read) {
  read.literals.push_back(Number);
}

template <class Parameter> inline constexpr bool shows_the_graph = false;
template <> inline constexpr bool shows_the_graph<value> = true;
template <> inline constexpr bool shows_the_graph<values> = true;
template <class Domain> inline constexpr bool shows_the_graph<graph<Domain>> = true;

template <auto Function, class... Captures>
void note_reading(const computed_pattern<Function, Captures...>&, reading& read) {
  const auto any_shows = []<class... P>(list<P...>) { return (shows_the_graph<P> || ...); };
  read.is_opaque = read.is_opaque || any_shows(decltype(parameters_of(+Function)){});
  (read.captures.insert(Captures::id), ...);
}

template <class... Children>
void note_reading(const composite<Children...>&, [[maybe_unused]] reading& read) {
  (note_reading(Children{}, read), ...);
}

template <class Code> reading reading_of(const Code&) {
  reading read{!pattern<Code> && !list<erased_tag, decline_tag>::contains<Code>};
  if constexpr (pattern<Code>)
    note_reading(Code{}, read);
  return read;
}

template <fixed_string Name, class Test> reading reading_of(const named_guard<Name, Test>&) {
  return reading_of(Test{});
}

/// An attribute that `with` gives.
struct fixed_attribute {
  std::string_view name;
  void (*set)(void* op);
};

enum class combinator : std::uint8_t {
  any,
  absent,
  as,
  constant,
  literal,
  power_of_two,
  typed,
  one_of,
  maybe,
  many,
  only_use,
  where,
  result,
  after,
  together,
  every_user,
  operation
};

/// A bare capture is `as(name, any)`.
template <class Domain> struct pattern_tree {
  combinator kind;
  std::vector<pattern_tree> children = {};
  part_name capture = {};
  /// Of a literal or a result.
  std::int64_t number = 0;
  std::optional<typename Domain::type> type = {};
  /// Of a guard.
  reading reads = {};

  // Of an operation.
  /// Null for `any_op`.
  const op_info<Domain>* info = nullptr;
  part_name trait = {};
  std::vector<fixed_attribute> fixed = {};
  /// Null if the attributes cannot be made up.
  operation<Domain> (*make)(attribute_maker<Domain>&, std::span<const std::string_view>) = nullptr;
};

template <class Domain> struct tree_reader {
  using tree = pattern_tree<Domain>;
  using enum combinator;

  template <class... P> static tree over(combinator kind, part_name name = {}) {
    return {kind, {read(P{})...}, name};
  }

  static tree numbered(tree made, std::int64_t number) { return made.number = number, made; }

  static tree read(any_pattern) { return {any}; }
  static tree read(absent_pattern) { return {absent}; }
  template <fixed_string Name> static tree read(capture<Name>) {
    return over<any_pattern>(as, name_of<capture<Name>>);
  }
  template <class C, class P> static tree read(as_pattern<C, P>) { return over<P>(as, name_of<C>); }
  template <class P> static tree read(constant_pattern<P>) { return over<P>(constant); }
  template <std::int64_t N> static tree read(literal_pattern<N>) { return numbered({literal}, N); }
  template <class P> static tree read(power_of_two_pattern<P>) { return over<P>(power_of_two); }
  template <class... P> static tree read(one_of_pattern<P...>) { return over<P...>(one_of); }
  template <class P> static tree read(maybe_pattern<P>) { return over<P>(maybe); }
  template <class P> static tree read(only_use_pattern<P>) { return over<P>(only_use); }
  template <class P, class W> static tree read(after_pattern<P, W>) { return over<P, W>(after); }
  template <class... P> static tree read(together_pattern<P...>) { return over<P...>(together); }

  template <class C, class... Each> static tree read(many_pattern<C, Each...>) {
    return over<Each...>(many, name_of<C>);
  }

  template <class C, class P> static tree read(every_user_pattern<C, P>) {
    return over<P>(every_user, name_of<C>);
  }

  template <std::uint32_t N, class P> static tree read(result_pattern<N, P>) {
    return N == 0 ? read(P{}) : numbered(over<P>(result), N);
  }

  template <auto Type, class P> static tree read(typed_pattern<Type, P>) {
    tree made = over<P>(typed);
    made.type = typename Domain::type{Type};
    return made;
  }

  template <class P, class Guard> static tree read(where_pattern<P, Guard>) {
    tree made = over<P>(where);
    made.reads = reading_of(Guard{});
    return made;
  }

  template <class Trait, class C, class... P> static tree read(any_op_pattern<Trait, C, P...>) {
    tree made = over<P...>(operation, name_of<C>);
    made.trait = name_of<Trait>;
    return made;
  }

  template <class Op, class C, class... P> static tree read(op_pattern<Op, C, P...>) {
    tree made = over<P...>(operation, name_of<C>);
    made.info = &info_of<Op, Domain>();
    if constexpr (attribute_maker<Domain>::template can_make<Op>())
      made.make = make_up<Op>;
    return made;
  }

  template <fixed_string Name, auto Value, class P>
  static tree read(with_pattern<attribute_is<Name, Value>, P>) {
    using with = with_pattern<attribute_is<Name, Value>, P>;
    tree made = read(P{});
    made.fixed.push_back({Name.view(), [](void* op) {
                            with::set_attribute(*static_cast<typename with::op_type*>(op));
                          }});
    return made;
  }

  template <class Op>
  static graft::operation<Domain> make_up(attribute_maker<Domain>& maker,
                                          std::span<const std::string_view> fixed) {
    Op op{};
    maker.fill_members(op, Op::signature.name, fixed);
    return op;
  }
};

template <class Domain> struct rule_outline {
  const erased_rule<Domain>& rule;
  pattern_tree<Domain> pattern;
  reading action;
  reading guards = {};
  /// Of the pattern and the result.
  std::vector<std::int64_t> literals = action.literals;
  std::set<combinator> kinds = {};

  rule_outline(const erased_rule<Domain>& erased, pattern_tree<Domain> tree, reading by_action)
      : rule(erased), pattern(std::move(tree)), action(std::move(by_action)) {
    survey(pattern, false);
  }

  /// Whether more than the pattern's own shape, attributes and constants can matter.
  bool sees_the_graph() const { return action.is_opaque || guards.is_opaque; }

private:
  void survey(const pattern_tree<Domain>& at, bool is_in_sight) {
    kinds.insert(at.kind);
    guards.is_opaque = guards.is_opaque || at.reads.is_opaque;
    guards.captures.insert(at.reads.captures.begin(), at.reads.captures.end());
    if (is_in_sight && at.capture.id != 0)
      guards.captures.insert(at.capture.id);
    if (at.kind == combinator::literal)
      literals.push_back(at.number);
    for (const pattern_tree<Domain>& child : at.children)
      survey(child, is_in_sight || at.reads.is_opaque);
  }
};

}
