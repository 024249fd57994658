// Alternatives.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Kind>
inline constexpr bool is_operation_kind =
    !list<one_value, many_values, user_values>::contains<Kind>;

/// What one capture gives, over all the alternatives.
template <class First, class... Others> struct merged_binding {
  static constexpr bool alike =
      (std::is_same_v<typename First::kind, typename Others::kind> && ...);
  static_assert(alike || (is_operation_kind<typename First::kind> && ... &&
                          is_operation_kind<typename Others::kind>),
                "graft: the alternatives bind one capture to different kinds of thing");
  using type = bound<typename First::capture,
                     std::conditional_t<alike, typename First::kind, some_operation>,
                     (First::optional || ... || Others::optional)>;
};

template <class Bound, class... Others> constexpr auto if_common() {
  using name = typename Bound::capture;
  if constexpr ((binds<name, Others> && ...))
    return list<typename merged_binding<Bound, typename lookup<name, Others>::entry...>::type>{};
  else
    return list<>{};
}

template <class... Others, class... Bound>
join<decltype(if_common<Bound, Others...>())...> common_bindings(list<Bound...>);

inline bool match_one_of(search& s, const part& at, stored_value v) {
  const part* chosen = at.first_child();
  for (std::uint32_t to_skip = s.choose(at.singles); to_skip > 0; --to_skip)
    chosen = chosen->next();
  return chosen->matches(s, v);
}

template <class First, class... Others> struct one_of_pattern : wrapper<First, Others...> {
  using bindings =
      decltype(common_bindings<typename Others::bindings...>(typename First::bindings{}));

  template <class Graph> static constexpr void describe(part* out) {
    one_of_pattern::template describe_as<Graph>(
        {.word = "one_of", .role = part_role::choice, .matcher = match_one_of}, out);
  }
};

} // namespace detail

/// Tries each alternative together with the rest of the pattern. A capture can be read only if all
/// of them bind it; one that names different operators gives an `operation`.
template <class... Alternatives>
constexpr detail::one_of_pattern<Alternatives...> one_of(Alternatives...) {
  return {};
}

}
