// Drops an expand that changes nothing, or whose user would broadcast anyway.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// expand(x, shape of x) → x
inline constexpr rule drop_expand{"drop-expand", where(expand(x), keeps_type), x};

// expand(expand(x), s) → expand(x, s)
inline constexpr rule merge_expands{"merge-expands", expand[outer](expand(x)), expand[outer](x)};

inline constexpr auto keeps_matrix_size = guard<"only batch axes are stretched">([](auto m) {
  const dimensions& from = m.type(x).shape;
  return from.size() >= 2 &&
         std::equal(from.end() - 2, from.end(), m.type(m.root()).shape.end() - 2);
});

inline constexpr auto if_shape_stays = [](auto m) -> replacement {
  const value narrower = m.make(any_op<>[outer](many(xs), x, many(ys)));
  if (m.type(narrower) != m.type(m.root()))
    return decline;
  return narrower;
};

// f(..., expand(x), ...) → f(..., x, ...), if the other operands give the result its shape
inline constexpr rule broadcast_elementwise{
    "broadcast-elementwise", any_op<elementwise>[outer](many(xs), expand(x), many(ys)),
    if_shape_stays};

// matmul(expand(x), y) → matmul(x, y), likewise and on either side
inline constexpr rule broadcast_matmul{
    "broadcast-matmul", matmul[outer](many(xs), where(expand(x), keeps_matrix_size), many(ys)),
    if_shape_stays};

} // namespace rules

struct remove_redundant_expand
    : functional_rewrite<"remove-redundant-expand", rules::drop_expand, rules::merge_expands,
                         rules::broadcast_elementwise, rules::broadcast_matmul> {
  static constexpr std::string_view summary = "Drops expands that broadcasting makes needless";
};

}
