// What a pattern captures, as a list of types.
#pragma once
#include <graft/ir/list.hpp>

#include <cstdint>

namespace graft::inline v0::detail {

// What a capture gives is one of these, or an operator's type.
struct one_value;
struct many_values;
struct some_operation;
/// One value for each of the nodes that `every_user` matched.
struct user_values;

template <class Capture, class Kind, bool Optional = false> struct bound {
  using capture = Capture;
  using kind = Kind;
  static constexpr bool optional = Optional;
};

/// Nothing if `Capture` is void.
template <class Capture, class Kind>
using bound_if = std::conditional_t<std::is_void_v<Capture>, list<>, list<bound<Capture, Kind>>>;

template <class... Bound>
list<bound<typename Bound::capture, typename Bound::kind, true>...> made_optional(list<Bound...>);

/// `Bindings`, for a pattern that may not take part in the match.
template <class Bindings> using optionally = decltype(made_optional(Bindings{}));

/// The position of `Capture`, where it is not optional if there is such; or -1.
template <class Capture, class... Bound> constexpr int position_of(list<Bound...>) {
  constexpr bool named[]{std::is_same_v<Capture, typename Bound::capture>..., false};
  constexpr bool optional[]{Bound::optional..., false};
  int found = -1;
  for (int i = 0; i < int{sizeof...(Bound)}; ++i)
    if (named[i] && (found < 0 || optional[found]))
      found = i;
  return found;
}

/// Whether no capture holds a run of operands in one place, and something else in another.
template <class... Bound> constexpr bool keeps_runs_apart(list<Bound...>) {
  constexpr std::uint64_t ids[]{Bound::capture::id..., 0};
  constexpr bool is_run[]{std::is_same_v<typename Bound::kind, many_values>..., false};
  for (int i = 0; i < int{sizeof...(Bound)}; ++i)
    for (int j = 0; is_run[i] && j < int{sizeof...(Bound)}; ++j)
      if (ids[i] == ids[j] && !is_run[j])
        return false;
  return true;
}

template <int I, class List> struct type_at;
template <class First, class... Rest> struct type_at<0, list<First, Rest...>> {
  using type = First;
};
template <int I, class First, class... Rest>
  requires(I > 0)
struct type_at<I, list<First, Rest...>> : type_at<I - 1, list<Rest...>> {};

template <class Capture, class Bindings>
inline constexpr bool binds = position_of<Capture>(Bindings{}) >= 0;

template <class Capture, class Bindings, bool = binds<Capture, Bindings>> struct lookup {
  static constexpr int position = position_of<Capture>(Bindings{});
  using entry = typename type_at<position, Bindings>::type;
};

template <class Capture, class Bindings> struct lookup<Capture, Bindings, false> {
  static_assert(never<Capture>, "graft: the pattern does not bind this capture; a guard "
                                "sees only the captures inside its own where()");
  // Even then it finds something, so that no other error follows.
  static constexpr int position = 0;
  using entry = bound<Capture, one_value>;
};

}
