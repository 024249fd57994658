// Checks, at compile time, that each pass of a pipeline finds what it needs.
#pragma once
#include <graft/pipeline/pipeline.hpp>

namespace graft::inline v0::detail {

/// Stands among the properties that hold in the place of one that `Pass` has undone.
template <class Property, class Pass> struct undone {};

template <class Property, class Held> struct culprit : std::type_identity<list<>> {};
template <class Property, class Pass>
struct culprit<Property, undone<Property, Pass>> : std::type_identity<list<Pass>> {};

template <class Property, class... Held>
join<typename culprit<Property, Held>::type...> culprits(list<Held...>);

/// Its arguments name the property and the passes in the compiler's message.
template <class Needed, class UndoneBy> struct undone_need {
  static_assert(UndoneBy::size == 0 || never<Needed, UndoneBy>,
                "graft: a pass undoes a property that is needed after it; move it before the pass "
                "that gives the property");
};

template <class Needed, class Held> constexpr bool is_met() {
  if constexpr (Held::template contains<Needed>)
    return true;
  else
    return sizeof(undone_need<Needed, decltype(culprits<Needed>(Held{}))>) == 0;
}

/// Its arguments name the two in the compiler's message.
template <class Pass, class Needed, bool Met> struct need_of_pass {
  static_assert(Met || never<Pass, Needed>,
                "graft: this pass runs before any pass gives the property that it needs");
};

template <class Pass, class Held, class... Needed> constexpr void check_needs(list<Needed...>) {
  ((void)need_of_pass<Pass, Needed, is_met<Needed, Held>()>{}, ...);
}

template <class Property>
concept knows_its_breakers = requires { typename Property::broken_by; };

template <class Property, class Pass, class Held> constexpr bool is_undone_by() {
  if constexpr (!knows_its_breakers<Property>)
    return false;
  else if constexpr (requires { requires Held::template contains<typename Property::until>; })
    return false;
  else
    return is_among(Pass::name, Property::broken_by::names);
}

/// What is left of `Held` after `Pass`, apart from those in `Replaced`.
template <class Pass, class Replaced, class... Held>
join<std::conditional_t<Replaced::template contains<Held>, list<>,
                        list<std::conditional_t<is_undone_by<Held, Pass, list<Held...>>(),
                                                undone<Held, Pass>, Held>>>...>
    unbroken(list<Held...>);

/// What a fixpoint that holds `Pass` gives once it settles, though another member undoes it.
template <class Pass> struct restored_by;

template <class... Passes> join<typename restored_by<Passes>::type...> restored(list<Passes...>);

template <class... Given>
join<std::conditional_t<knows_its_breakers<Given>, list<Given>, list<>>...>
    breakable(list<Given...>);

template <class Pass> struct restored_by {
  using type = decltype(breakable(typename Pass::gives{}));
};
template <composed Pass> struct restored_by<Pass> {
  using type = decltype(restored(typename Pass::passes{}));
};

/// The properties that hold at some point. `>>` goes past one pass or pipeline.
template <class Domain, class Held> struct standing {
  using held = Held;

  template <class... Passes> constexpr auto through(list<Passes...>) const {
    return (*this >> ... >> std::type_identity<Passes>{});
  }

  template <class Pass> constexpr auto operator>>(std::type_identity<Pass>) const {
    if constexpr (composed<Pass>) {
      // A second round shows whether a pass breaks what one before it needs.
      if constexpr (Pass::repeats) {
        using twice = decltype(through(typename Pass::passes{}).through(typename Pass::passes{}));
        return standing<Domain, join<typename twice::held, typename restored_by<Pass>::type>>{};
      } else {
        return through(typename Pass::passes{});
      }
    } else {
      static_assert(
          requires {
            Pass::name;
            typename Pass::needs;
          }, "graft: this is not a pass; derive it from pass<\"name\"> or rewrite_pass");
      static_assert(is_list<typename Pass::needs> && is_list<typename Pass::gives> &&
                        is_list<typename Pass::breaks>,
                    "graft: needs, gives and breaks are lists, such as list<tidy>");
      check_needs<Pass, Held>(needs_of<Pass, Domain>{});
      using replaced = join<typename Pass::breaks, typename Pass::gives>;
      return standing<Domain,
                      join<decltype(unbroken<Pass, replaced>(Held{})), typename Pass::gives>>{};
    }
  }
};

template <class Pipeline, class Domain>
using established_by =
    typename decltype(standing<Domain, list<>>{} >> std::type_identity<Pipeline>{})::held;

}
