// Drops and merges reshapes, and moves them past other operators where that leaves fewer.
#pragma once
#include <graft/passes/detail/hoisting.hpp>
#include <graft/passes/normalize_view_base.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// reshape(x, shape of x) → x
inline constexpr rule drop_reshape{"drop-reshape", where(reshape(x), keeps_type), x};

inline constexpr auto saves_a_reshape =
    guard<"the operands can take the new shape, with fewer reshapes">([](auto m) {
      constexpr int operators_in_sight = 3;
      const value operand = m.graph().operand(m.root(), 0);
      return detail::reshapes_added(m.graph(), operand, m.type(m.root()).shape,
                                    operators_in_sight) < 1;
    });

constexpr auto needless_reshape_of(auto operand) {
  return where(reshape(only_use(operand)), saves_a_reshape);
}

// reshape(f(x, y)) → f(reshape(x), reshape(y)), for an elementwise f
inline constexpr rule reshape_before_elementwise{"reshape-before-elementwise",
                                                 needless_reshape_of(any_op<elementwise>(many(xs))),
                                                 detail::hoist_reshape};

// reshape(permute(x)) → permute(reshape(x))
inline constexpr rule reshape_before_permute{
    "reshape-before-permute", needless_reshape_of(permute(x)), detail::hoist_reshape};

// reshape(softmax(x)) → softmax(reshape(x))
inline constexpr rule reshape_before_softmax{
    "reshape-before-softmax", needless_reshape_of(one_of(softmax(x), log_softmax(x))),
    detail::hoist_reshape};

// reshape(matmul(x, y)) → matmul(reshape(x), reshape(y)), and likewise for linear
inline constexpr rule reshape_before_product{
    "reshape-before-product", needless_reshape_of(one_of(matmul(x, y), linear(x, y, maybe(bias)))),
    detail::hoist_reshape};

// reshape(permute(reshape(x))) → reshape(permute(x))
inline constexpr rule reshape_after_permute{
    "reshape-after-permute", reshape[outer](only_use(permute[inner](as(z, reshape(x))))),
    [](auto m) -> replacement {
      const auto axes = detail::permute_first(m.type(x).shape, m.type(z).shape, m[inner].axes);
      if (!axes)
        return decline;
      return expr_of(m, x).permute(*axes).reshape(m.type(outer).shape).id();
    }};

inline constexpr auto keeps_rows = guard<"the last axis keeps its length">(
    [](auto m) { return detail::same_last_axes(m.type(x).shape, m.type(m.root()).shape, 1); });

// reshape(linear(reshape(x))) → reshape(linear(x))
inline constexpr rule reshape_after_linear{
    "reshape-after-linear",
    reshape[outer](only_use(linear[inner](where(reshape(x), keeps_rows), w, maybe(bias)))),
    reshape[outer](linear[inner](x, w, bias))};

} // namespace rules

struct remove_redundant_reshape
    : functional_rewrite<"remove-redundant-reshape", rules::drop_reshape, rules::merge_reshapes,
                         rules::reshape_before_elementwise, rules::reshape_before_permute,
                         rules::reshape_before_softmax, rules::reshape_before_product,
                         rules::reshape_after_permute, rules::reshape_after_linear> {
  static constexpr std::string_view summary =
      "Drops and merges reshapes, also across other operators";
};

}
