// A value of a given type.
#pragma once
#include <graft/match/detail/equality_test.hpp>
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Type, auto Value> struct type_question {
  static_assert(requires { Type{Value}; }, "graft: this is not a type of the domain");

  static constexpr std::uint64_t id = hash_text("type");
  static constexpr const char* reason = "it has another type";
  static constexpr Type wanted() { return Type{Value}; }
  static std::string text() { return attribute_text(wanted()); }

  static const Type* subject(const auto& g, value v) {
    return g.topology().holds(v) ? &g.type_of(v) : nullptr;
  }
};

template <class Graph, class Fallback> struct type_in : std::type_identity<typename Graph::type> {};
template <class Fallback> struct type_in<void, Fallback> : std::type_identity<Fallback> {};

template <auto Type, class Pattern> struct typed_pattern : wrapper<Pattern> {
  template <class Graph> static constexpr void describe(part* out) {
    using type = typename type_in<Graph, std::remove_cv_t<decltype(Type)>>::type;
    typed_pattern::template describe_as<Graph>(
        {.word = "typed",
         .role = part_role::wrapper,
         .matcher = match_tested,
         .test = &equality_test<type_question<type, Type>, type>::template test<Graph>},
        out);
  }

  static value build(const auto& m)
    requires requires { Pattern::is_constant_leaf; }
  {
    return Pattern::build_as(m, {Type});
  }
};

} // namespace detail

/// What `Pattern` matches, if its type is `Type`. In a replacement it gives a constant that type.
template <auto Type, class Pattern> constexpr detail::typed_pattern<Type, Pattern> typed(Pattern) {
  return {};
}

}
