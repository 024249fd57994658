// Checks, at compile time, that each pass of a pipeline finds what it needs.
#pragma once
#include <graft/pipeline/pipeline.hpp>

namespace graft::inline v0::detail {

/// Its arguments name the two in the compiler's message.
template <class Pass, class Needed, bool Met> struct need_of_pass {
  static_assert(Met || never<Pass, Needed>,
                "graft: this pass runs before any pass gives the property that it needs");
};

template <class Pass, class Held, class... Needed> constexpr void check_needs(list<Needed...>) {
  ((void)need_of_pass<Pass, Needed, Held::template contains<Needed>>{}, ...);
}

template <class Broken, class... Held>
join<std::conditional_t<Broken::template contains<Held>, list<>, list<Held>>...>
    unbroken(list<Held...>);

/// The properties that hold at some point. `>>` goes past one pass or pipeline.
template <class Domain, class Held> struct standing {
  using held = Held;

  template <class... Passes> constexpr auto through(list<Passes...>) const {
    return (*this >> ... >> std::type_identity<Passes>{});
  }

  template <class Pass> constexpr auto operator>>(std::type_identity<Pass>) const {
    if constexpr (composed<Pass>) {
      // A second round shows whether a pass breaks what one before it needs.
      if constexpr (Pass::repeats)
        return through(typename Pass::passes{}).through(typename Pass::passes{});
      else
        return through(typename Pass::passes{});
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
      return standing<Domain, join<decltype(unbroken<replaced>(Held{})), typename Pass::gives>>{};
    }
  }
};

/// The properties that hold after `Pipeline`.
template <class Pipeline, class Domain>
using established_by =
    typename decltype(standing<Domain, list<>>{} >> std::type_identity<Pipeline>{})::held;

}
