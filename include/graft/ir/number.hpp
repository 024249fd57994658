// Constants as integers.
//
// The domain gives `static std::optional<std::int64_t> to_number(type, data)` and
// `static data from_number(type, std::int64_t)`. Where `data` is a number itself, it needs neither.
#pragma once
#include <graft/ir/evaluate.hpp>

#include <cmath>

namespace graft::inline v0::detail {

/// Nothing unless the conversion is exact. -0 is not 0.
template <class Number> std::optional<std::int64_t> as_integer(Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    if (!(std::abs(number) < 0x1p63) || number != std::trunc(number) ||
        (number == 0 && std::signbit(number)))
      return {};
  } else if (std::cmp_greater(+number, std::numeric_limits<std::int64_t>::max())) {
    return {};
  }
  return static_cast<std::int64_t>(number);
}

/// Nothing unless `v` is a constant, and an integer.
template <class Domain> std::optional<std::int64_t> number_of(const graph<Domain>& g, value v) {
  constexpr bool has_hook = requires { Domain::to_number(g.type_of(v), evaluate_constant(g, v)); };
  static_assert(has_hook || std::is_arithmetic_v<data_of<Domain>>,
                "graft: to match numbers, the domain needs to_number(type, data)");
  if (!v || !g.op(v).template has<constant_like>() || !g.op(v).evaluates())
    return {};
  if constexpr (has_hook)
    return Domain::to_number(g.type_of(v), evaluate_constant(g, v));
  else
    return as_integer(evaluate_constant(g, v));
}

template <class Domain>
value add_constant(graph<Domain>& g, const typename Domain::type& type, data_of<Domain> data) {
  static_assert(
      requires { Domain::constant(g, type, std::move(data)); },
      "graft: to make constants, the domain needs constant(graph&, type, data)");
  return Domain::constant(g, type, std::move(data));
}

template <class Domain>
[[gnu::noinline]] value add_number(graph<Domain>& g, const typename Domain::type& type,
                                   std::int64_t number) {
  if constexpr (requires { Domain::from_number(type, number); }) {
    return add_constant(g, type, Domain::from_number(type, number));
  } else {
    static_assert(std::is_arithmetic_v<data_of<Domain>>,
                  "graft: to make numbers, the domain needs from_number(type, std::int64_t)");
    const auto data = static_cast<data_of<Domain>>(number);
    if (as_integer(data) != number)
      fail("the domain's data cannot hold ", number, "; its from_number must say what that is");
    return add_constant(g, type, data);
  }
}

}
