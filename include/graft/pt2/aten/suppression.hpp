// Non-maximum suppression, with the results of the greedy algorithm and without a loop.
#pragma once
#include <graft/pt2/aten/selections.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// For boxes [m, 4] and [n, 4], the intersection over the union, as [m, n]. Each step rounds as
/// torchvision's does.
inline expr overlaps(expr rows, expr columns) {
  const expr across = columns.transpose(0, 1);
  std::array<expr, 2> shared, of_rows, of_columns;
  for (const std::int64_t axis : {0, 1}) {
    const expr row_start = rows.slice(1, axis, 1);
    const expr row_end = rows.slice(1, axis + 2, 1);
    const expr column_start = across.slice(0, axis, 1);
    const expr column_end = across.slice(0, axis + 2, 1);
    const expr start = row_start.apply(binary::maximum, column_start);
    shared[axis] = (row_end.apply(binary::minimum, column_end) - start).clamp(0, infinity);
    of_rows[axis] = row_end - row_start;
    of_columns[axis] = column_end - column_start;
  }
  const expr intersection = shared[0] * shared[1];
  const expr row_areas = of_rows[0] * of_rows[1];
  return intersection / (of_columns[0] * of_columns[1] + row_areas - intersection);
}

/// torchvision compares a float32 with a float64, which is to compare with the float32 below that.
inline double threshold_for(dtype element, double threshold) {
  if (element != dtype::float32 || !(std::abs(threshold) < std::numeric_limits<float>::max()))
    return threshold;
  const auto nearest = static_cast<float>(threshold);
  return nearest > threshold ? std::nextafter(nearest, -HUGE_VALF) : nearest;
}

/// For boxes from the best to the worst, a row with 1 for each that no kept box before it overlaps,
/// and else 0.
///
/// Those of a block first meet the kept boxes of all earlier blocks. Among themselves, the answer
/// is the fixed point of `kept = relu(free - kept @ overlapping)`, and each step gets at least one
/// more box right. A step is one linear layer.
inline expr surviving(expr boxes, double threshold) {
  constexpr std::int64_t block = 64;
  const std::int64_t count = unrolled(boxes.size(0));
  expr kept = make_full(boxes.graph(), {dtype::float32, {1, 0}}, 0);
  for (std::int64_t first = 0; first < count; first += block) {
    const std::int64_t length = std::min(block, count - first);
    const expr own = boxes.slice(0, first, length);
    const auto hindrances = [&](expr others) {
      return (overlaps(own, others) > threshold).cast(dtype::float32);
    };
    expr free = kept.scalar(1).expand({1, length});
    if (first > 0) {
      const expr hits = kept.apply(linear_op{}, hindrances(boxes.slice(0, 0, first)));
      free = (1 - hits).clamp(0, infinity);
    }
    const expr order = make_iota(boxes.graph(), length);
    const expr is_earlier = (order < order.unsqueeze(1)).cast(dtype::float32);
    const expr minus_earlier = -is_earlier;
    const expr weights = hindrances(own) * minus_earlier;
    const expr bias = flat(free);
    expr guess = free;
    for (std::int64_t step = 1; step < length; ++step)
      guess = guess.apply(linear_op{}, weights, bias).clamp(0, infinity);
    kept = first > 0 ? make_concat({kept, guess}, 1) : guess;
  }
  return kept;
}

inline expr suppress(call& c) {
  const expr boxes = c.self();
  const expr scores = c.tensor("scores");
  check_floating(boxes.type(), "the boxes");
  check_rank(scores.type(), 1, "the scores");
  check_type(&boxes.type(), boxes.type().with({scores.size(0), 4}), "the boxes");
  const size_expr& count = scores.size(0);
  const std::int64_t most = count.range().high;
  if (most > limits::loop_steps)
    fail("it takes at most ", limits::loop_steps, " boxes, and their number must have a bound: ",
         "give its Dim a max, or keep the best with topk");

  const expr order = scores.apply(top_k_op{0, count, false}).result(1);
  const expr sorted = boxes.take(0, order).cast(opmath_type(boxes.element()));
  const double threshold = threshold_for(sorted.element(), c.real("iou_threshold"));
  const expr kept = surviving(sorted.pad(0, 0, most - count).reshape({most, 4}), threshold);

  // PyTorch declares that at least two boxes are kept, although its kernel may keep fewer.
  size_expr declared = c.result().size(0);
  if (size_table::is_unbounded(declared) && declared.range().low == 2)
    declared = c.symbols().new_count({provably(count > 0) ? 1 : 0, //
                                      std::min(declared.range().high, most)});
  return order.take(0, set_positions(c, flat(kept).slice(0, 0, count) > 0.5, declared));
}

}
