// Drops an expand that changes nothing, and moves others past operators that broadcast.
#pragma once
#include <graft/passes/detail/regrouping.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// expand(x, shape of x) → x
inline constexpr rule drop_expand{"drop-expand", where(expand(x), keeps_type), x};

// expand(expand(x), s) → expand(x, s)
inline constexpr rule merge_expands{"merge-expands", expand[outer](expand(x)), expand[outer](x)};

inline constexpr auto expand_afterwards = [](auto m) -> value {
  const value narrower = m.make(any_op<>[outer](many(xs), x, many(ys)));
  return expr_of(m, narrower).expand(m.type(outer).shape);
};

// f(..., expand(x), ...) → expand(f(..., x, ...)), where another operand may do the expanding
inline constexpr rule broadcast_elementwise{
    "broadcast-elementwise", any_op<elementwise>[outer](many(xs), expand(x), many(ys)),
    expand_afterwards};

inline constexpr auto keeps_matrix_size = guard<"only batch axes are stretched">(
    [](auto m) { return detail::same_last_axes(m.type(x).shape, m.type(m.root()).shape, 2); });

// matmul(expand(x), y) → expand(matmul(x, y)), likewise and on either side
inline constexpr rule broadcast_matmul{
    "broadcast-matmul", matmul[outer](many(xs), where(expand(x), keeps_matrix_size), many(ys)),
    expand_afterwards};

// attention(x, y, z, expand(w)) → attention(x, y, z, w)
inline constexpr rule broadcast_mask{"broadcast-mask", attention[outer](x, y, z, expand(w)),
                                     attention[outer](x, y, z, w)};

} // namespace rules

struct remove_redundant_expand
    : functional_rewrite<"remove-redundant-expand", rules::drop_expand, rules::merge_expands,
                         rules::broadcast_elementwise, rules::broadcast_matmul,
                         rules::broadcast_mask> {
  static constexpr std::string_view summary = "Drops expands that broadcasting makes needless";
};

}
