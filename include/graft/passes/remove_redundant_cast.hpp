// Drops casts that change nothing, and skips those that lose nothing on the way to another.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// cast(x, dtype of x) → x
inline constexpr rule drop_cast{"drop-cast", where(one_of(cast(x), bitcast(x)), keeps_type), x};

/// Integers may not pass through floats: a narrowing cast wraps the former, but not the latter.
inline constexpr auto only_widens = guard<"the new dtype holds every value of the old">([](auto m) {
  const dtype from = m.type(x).element, to = m.type(m.root()).element;
  return from == dtype::boolean ||
         (is_floating(from) == is_floating(to) && promote(from, to) == to);
});

// cast(cast(x, wider), t) → cast(x, t)
inline constexpr rule skip_widening_cast{"skip-widening-cast",
                                         cast[outer](where(cast(x), only_widens)), cast[outer](x)};

} // namespace rules

struct remove_redundant_cast
    : functional_rewrite<"remove-redundant-cast", rules::drop_cast, rules::skip_widening_cast> {
  static constexpr std::string_view summary = "Drops casts that change no value";
};

}
