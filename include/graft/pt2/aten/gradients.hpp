// `torch.gradient`: the slope of sampled data, by finite differences.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The slope of the parabola through each three neighbors. At the ends it is that of the nearest
/// chord, or for an `edge_order` of 2 that of the nearest parabola. `gaps` lie between the samples.
inline expr slope_along(expr y, std::int64_t axis, expr gaps, std::int64_t edge_order) {
  const size_expr count = y.size(axis) - 1;
  const auto lower = [&](expr v) { return v.slice(axis, 0, v.size(axis) - 1); };
  const auto upper = [&](expr v) { return v.slice(axis, 1, v.size(axis) - 1); };
  const auto first = [&](expr v) { return v.slice(axis, 0, 1); };
  const auto last = [&](expr v) { return v.slice(axis, v.size(axis) - 1, 1); };
  gaps = gaps.expand({count}).along(axis, y.rank());
  const exprs ends{lower(y), upper(y)};
  const expr chords = (ends[1] - ends[0]) / gaps;
  const exprs near{lower(chords), upper(chords), lower(gaps), upper(gaps)};
  const expr change = near[1] - near[0];
  const expr bend = change / (near[2] + near[3]);
  exprs parts{first(chords), near[0] + bend * near[2], last(chords)};
  if (edge_order == 2) {
    const exprs bends{first(bend), last(bend)};
    parts[0] = parts[0] - bends[0] * first(gaps);
    parts[2] = parts[2] + bends[1] * last(gaps);
  }
  return make_concat(parts, axis);
}

/// `spacing` is one step for all axes, or for each a step or the samples' coordinates.
inline exprs gradient(call& c) {
  const expr y = wide(c, 0);
  const int_list axes = wrap_axes(c.integers("dim", axis_range(0, y.rank())), y.rank());
  const exprs spacings = c.has("spacing") ? c.tensors("spacing") : exprs{y.scalar(1)};
  if (spacings.size() != 1 && spacings.size() != axes.size())
    fail("it needs one spacing, or one for each axis");
  exprs slopes;
  for (const std::int64_t axis : axes) {
    const expr given = spacings[std::min(slopes.size(), spacings.size() - 1)];
    expr gaps = operand{given, given.rank() == 0}.as(y.element());
    if (gaps.rank() > 0) {
      const expr later = gaps.slice(0, 1, gaps.size(0) - 1);
      gaps = later - gaps.slice(0, 0, later.size(0));
    }
    slopes.push_back(
        slope_along(y, axis, gaps, c.integer("edge_order", 1)).cast(c.result().element));
  }
  return slopes;
}

inline void add_gradients(spelling_table& t) { t.add("gradient", gradient); }

}
