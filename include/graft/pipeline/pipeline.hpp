// Passes in sequence, and edits of such a sequence.
#pragma once
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0 {

template <class... Passes> struct pipeline;
template <class... Passes> struct fixpoint;

namespace detail {

template <class Pass>
concept composed = requires { typename Pass::passes; };

template <class T>
concept is_rule = requires { typename T::pattern_type; };

template <bool Repeats, class... Passes>
std::conditional_t<Repeats, fixpoint<Passes...>, pipeline<Passes...>> compose(list<Passes...>);

/// What a nested pipeline becomes when an edit reaches into it. It still answers to `Before`.
template <class Before, class Now> struct edited : Now {};

/// The pipeline as it would be written out, with no memory of edits.
template <class Pass> struct plain : std::type_identity<Pass> {};
template <class Before, class Now> struct plain<edited<Before, Now>> : plain<Now> {};
template <class... Passes>
struct plain<pipeline<Passes...>> : std::type_identity<pipeline<typename plain<Passes>::type...>> {
};
template <class... Passes>
struct plain<fixpoint<Passes...>> : std::type_identity<fixpoint<typename plain<Passes>::type...>> {
};

/// Whether an edit that names `Target` means `Pass`: as it is, or as it was before other edits.
template <class Target, class Pass>
inline constexpr bool answers_to =
    std::is_same_v<typename plain<Target>::type, typename plain<Pass>::type>;
template <class Target, class Before, class Now>
inline constexpr bool answers_to<Target, edited<Before, Now>> =
    answers_to<Target, Now> || answers_to<Target, Before>;

template <class Target, class Pass> constexpr bool holds_pass();

template <class Target, class... Passes> constexpr bool any_holds_pass(list<Passes...>) {
  return (holds_pass<Target, Passes>() || ...);
}

template <class Target, class Pass> constexpr bool holds_pass() {
  if constexpr (composed<Pass> && !answers_to<Target, Pass>)
    return any_holds_pass<Target>(typename Pass::passes{});
  else
    return answers_to<Target, Pass>;
}

/// Puts the list `With` in the place of each `Target` among `Passes`, at any depth.
template <class Target, class With, bool Repeats, class Passes> struct substituted;

/// Where `Target` itself is put back, it is `Found`, with the edits that it has had.
template <class Target, class Found, class... With>
list<std::conditional_t<std::is_same_v<With, Target>, Found, With>...> keeping(list<With...>);

template <class Target, class With, class Pass> constexpr auto substitute_in() {
  if constexpr (answers_to<Target, Pass>)
    return decltype(keeping<Target, Pass>(With{})){};
  else if constexpr (holds_pass<Target, Pass>())
    return list<edited<
        Pass, typename substituted<Target, With, Pass::repeats, typename Pass::passes>::type>>{};
  else
    return list<Pass>{};
}

template <class Target, class With, bool Repeats, class... Passes>
struct substituted<Target, With, Repeats, list<Passes...>> {
  using type =
      decltype(compose<Repeats>(join<decltype(substitute_in<Target, With, Passes>())...>{}));
};

template <class Target, bool Present> struct pass_to_edit {
  static_assert(Present, "graft: the pipeline does not hold the pass that this edit names");
  using type = Target;
};

template <bool Repeats, class... Passes> struct sequence {
  static_assert(!(is_rule<Passes> || ...),
                "graft: a pipeline holds passes; put a rule in rewrite_pass<name, rules...>");
  using passes = list<Passes...>;
  static constexpr bool repeats = Repeats;

  // Each edit reaches into nested pipelines, and touches every occurrence. A nested pipeline
  // keeps its name through edits inside it.

  /// The pipeline with `With...` in the place of `Target`. The build fails if it holds no `Target`.
  template <class Target, class... With>
  using replace =
      typename substituted<typename pass_to_edit<Target, any_holds_pass<Target>(passes{})>::type,
                           list<With...>, Repeats, passes>::type;

  template <class Target> using without = replace<Target>;
  template <class Target, class... Added> using before = replace<Target, Added..., Target>;
  template <class Target, class... Added> using after = replace<Target, Target, Added...>;
};

} // namespace detail

/// Runs each pass once. It can stand wherever a pass can.
template <class... Passes> struct pipeline : detail::sequence<false, Passes...> {};

/// Repeats the passes until none changes anything. Neighbouring rule passes share one worklist.
template <class... Passes> struct fixpoint : detail::sequence<true, Passes...> {};

}
