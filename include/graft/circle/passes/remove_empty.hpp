// Removes the operators on tensors without elements, which the runtimes misread or divide by.
#pragma once
#include <graft/circle/passes/widen_floats.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline bool is_empty(const expr& x) { return x.is_present() && x.type().count() == 0; }

inline expr without_elements(const root_expr& y) {
  if (!is_generic(y.op()) && !only_converts(y.op()))
    return {};
  if (y.graph().result_count(y.id()) != 1 || !is_empty(y) || !y.type().is_static())
    return {};
  return make_constant(y.graph(), array(y.element(), fixed_shape(y.shape())));
}

inline expr from_no_elements(const root_expr& y, const expr& x) {
  if (!is_empty(x) || is_empty(y))
    return {};
  if (const auto* reduce = y.op().get_if<reduce_op>())
    return (reduce->kind == reduction::mean ? x.scalar(std::numeric_limits<double>::quiet_NaN())
                                            : neutral(reduce->kind, x))
        .expand(y.shape());
  if (const auto* pad = y.op().get_if<pad_op>())
    return x.scalar(pad->fill).expand(y.shape());
  const bool has_bias = y.op().is<linear_op>() && y.operand(2).is_present();
  return (has_bias ? y.operand(2) : x.scalar(0)).expand(y.shape());
}

} // namespace detail

namespace rules {

// f(xs) → a constant, if it has no elements
inline constexpr rule drop_empty{"drop-empty", any_op<>(any, many(xs, maybe(any))),
                                 by<detail::without_elements>};

// sum(nothing) → 0, and likewise for other reductions, products and pads
inline constexpr rule fill_from_empty{
    "fill-from-empty", one_of(reduce(x), pad(x), matmul(x, any), linear(x, any, maybe(any))),
    by<detail::from_no_elements>};

} // namespace rules

struct remove_empty
    : tensor::functional_rewrite<"remove-empty", rules::drop_empty, rules::fill_from_empty> {
  static constexpr std::string_view summary =
      "Replaces what has no elements, or is computed from none";
};

}
