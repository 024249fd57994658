// Drops and merges reshapes, and moves them past other operators where that leaves fewer.
#pragma once
#include <graft/passes/detail/hoisting.hpp>
#include <graft/passes/normalize_view_base.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// reshape(x, shape of x) → x
inline constexpr rule drop_reshape{"drop-reshape", where(reshape(x), keeps_type), x};

constexpr auto hoisting_over(std::string_view name, auto operand) {
  return rule{name, reshape(only_use(operand)), by<detail::hoist_reshape>};
}

// reshape(f(x, y)) → f(reshape(x), reshape(y)), for an elementwise f, if that leaves fewer reshapes
inline constexpr auto reshape_before_elementwise =
    hoisting_over("reshape-before-elementwise", any_op<elementwise>(many(xs)));

// reshape(permute(x)) → permute(reshape(x))
inline constexpr auto reshape_before_permute = hoisting_over("reshape-before-permute", permute(x));

// reshape(matmul(x, y)) → matmul(reshape(x), reshape(y))
inline constexpr auto reshape_before_product =
    hoisting_over("reshape-before-product", matmul(x, y));

// reshape(softmax(x)) → softmax(reshape(x)), and likewise for any operator along one axis
inline constexpr auto reshape_before_softmax =
    hoisting_over("reshape-before-softmax", any_op<interfaces::axes>(many(xs)));

// reshape(permute(reshape(x))) → reshape(permute(x))
inline constexpr rule reshape_after_permute{
    "reshape-after-permute", reshape[outer](only_use(permute[inner](as(z, reshape(x))))),
    [](auto m) -> replacement {
      const auto axes = detail::permute_first(m.type(x).shape, m.type(z).shape, m[inner].axes);
      if (!axes)
        return decline("the inner reshape cannot pass the permute");
      return expr_of(m, x).permute(*axes).reshape(m.type(outer).shape).id();
    }};

inline constexpr auto keeps_rows = guard<"the last axis keeps its length">(
    [](auto m) { return detail::same_last_axes(m.type(x).shape, m.type(m.root()).shape, 1); });

// reshape(linear(reshape(x))) → reshape(linear(x))
inline constexpr rule reshape_after_linear{
    "reshape-after-linear",
    reshape[outer](only_use(linear[inner](where(reshape(x), keeps_rows), w, maybe(bias)))),
    reshape[outer](linear[inner](x, w, bias))};

// reshape(attention(q, reshape(k), v)) → reshape(attention(reshape(q), k, reshape(v)))
inline constexpr rule reshape_after_attention{
    "reshape-after-attention",
    reshape(only_use(as(x, attention(any, reshape(y), any, maybe(any))))),
    by<detail::regroup_attention>(x, y)};

} // namespace rules

struct remove_redundant_reshape
    : functional_rewrite<"remove-redundant-reshape", rules::drop_reshape, rules::merge_reshapes,
                         rules::reshape_before_elementwise, rules::reshape_before_permute,
                         rules::reshape_before_softmax, rules::reshape_before_product,
                         rules::reshape_after_permute, rules::reshape_after_linear,
                         rules::reshape_after_attention> {
  static constexpr std::string_view summary =
      "Drops and merges reshapes, also across other operators";
};

}
