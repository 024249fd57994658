// Alternatives.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Kind>
inline constexpr bool is_operation_kind =
    !std::is_same_v<Kind, one_value> && !std::is_same_v<Kind, many_values>;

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

template <class First, class... Others> struct one_of_pattern : composite<First, Others...> {
  using bindings =
      decltype(common_bindings<typename Others::bindings...>(typename First::bindings{}));

  static constexpr void describe(part* out) {
    one_of_pattern::describe_as({.word = "one_of", .role = part_role::choice}, out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    return match_chosen<First, Others...>(g, s, v, part + 1, s.choose(1 + sizeof...(Others)));
  }

private:
  template <class Next, class... Rest>
  static bool match_chosen(const auto& g, search& s, value v, int part, std::uint32_t to_skip) {
    if constexpr (sizeof...(Rest) > 0)
      if (to_skip > 0)
        return match_chosen<Rest...>(g, s, v, part + Next::parts, to_skip - 1);
    return Next::match(g, s, v, part);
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
