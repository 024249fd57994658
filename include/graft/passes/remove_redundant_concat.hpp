// Flattens nested concatenations, and drops or joins their pieces.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// concat(x) → x
inline constexpr rule drop_concat{"drop-concat", concat(x), x};

// concat(..., concat(ys...), ...) → concat(..., ys..., ...)
inline constexpr rule flatten_concats{
    "flatten-concats",
    where(concat[outer](many(xs), only_use(concat[inner](many(ys))), many(zs)), same_axis),
    concat[outer](many(xs), many(ys), many(zs))};

inline constexpr auto adds_nothing =
    guard<"x is empty along the axis, and is not the only piece">([](auto m) {
      return m.type(x).size(m[outer].axis) == 0 && m.graph().operand_count(m.root()) > 1;
    });

// concat(..., empty, ...) → concat(...)
inline constexpr rule drop_empty_piece{
    "drop-empty-piece", where(concat[outer](many(xs), x, many(ys)), adds_nothing),
    [](auto m) -> value {
      // The empty piece may have spelt the other sizes with simpler formulas.
      return expr_of(m, m.make(m[outer], xs, ys)).reshape(m.type(outer).shape);
    }};

inline constexpr capture<"left"> left;
inline constexpr capture<"right"> right;

inline constexpr auto slices_adjoin =
    guard<"the right slice goes on where the left one ends">([](auto m) {
      const slice_op &first = m[left], &second = m[right];
      return first.axis == m[outer].axis && second.axis == first.axis &&
             second.step == first.step && second.start == first.start + first.length * first.step;
    });

// concat(..., x[a:b], x[b:c], ...) → concat(..., x[a:c], ...)
inline constexpr rule join_slices{
    "join-slices",
    where(concat[outer](many(xs), slice[left](x), slice[right](x), many(ys)), slices_adjoin),
    [](auto m) {
      const slice_op& first = m[left];
      const value both =
          expr_of(m, x).slice(first.axis, first.start, first.length + m[right].length, first.step);
      return m.make(m[outer], xs, both, ys);
    }};

} // namespace rules

struct remove_redundant_concat
    : functional_rewrite<"remove-redundant-concat", rules::drop_concat, rules::flatten_concats,
                         rules::drop_empty_piece, rules::join_slices> {
  static constexpr std::string_view summary = "Flattens concatenations, and drops needless pieces";
};

}
