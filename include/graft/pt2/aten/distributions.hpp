// How a tensor's elements are distributed: the mode, medians that skip NaN, and histograms.
#pragma once
#include <graft/pt2/aten/movement.hpp>
#include <graft/pt2/aten/ordering.hpp>
#include <graft/pt2/aten/reductions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The sorted element at one `position` of each line, and where it was.
inline exprs pick_sorted(call& c, exprs sorted, std::int64_t axis, expr position) {
  c.ignore({"keepdim"});
  for (expr& part : sorted)
    part = part.apply(gather_op{axis}, position).reshape(c.result().shape);
  return sorted;
}

/// The end of the first of the longest runs in sorted order.
inline exprs most_frequent(call& c, expr x, std::int64_t axis) {
  const exprs sorted = top(x, axis, x.size(axis), true);
  const expr place = coordinate(x, axis);
  const expr earlier = sorted[0].take(axis, flat(place - 1).clamp(0, infinity));
  const expr start =
      equals(sorted[0], earlier).choose(0, place).apply(scan_op{reduction::max, axis});
  return pick_sorted(c, sorted, axis,
                     (place - start).apply(argmax_op{axis, false}).unsqueeze(axis));
}

/// Sorting puts NaN last.
inline exprs median_of_numbers(call& c, expr x, std::int64_t axis) {
  const expr count = equals(x, x).cast(dtype::int32).reduce(reduction::sum, {axis}, true);
  const expr middle = (count - 1).clamp(0, infinity).apply(binary::floor_divide, 2);
  return pick_sorted(c, top(x, axis, x.size(axis), true), axis, middle);
}

/// How many of the ascending `edges` are at most each element of `x`, by bisection.
inline expr edges_passed(expr edges, expr x) {
  const std::int64_t count = edges.size(0).fixed();
  expr passed = make_full(x.graph(), x.type().with(dtype::int32), 0);
  for (auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count)));
       step > 0; step /= 2) {
    const expr next = (passed + step).apply(binary::minimum, count);
    passed = (edges.take(0, next - 1) <= x).choose(next, passed);
  }
  return passed;
}

/// As `linspace` makes them: each is measured from the nearer end. Equal bounds are moved apart.
inline expr even_edges(expr low, expr high, std::int64_t bins) {
  const expr slack = equals(low, high).cast(low.element()) * 0.5;
  low = low - slack;
  high = high + slack;
  const expr width = (high - low) / bins;
  const expr place = make_iota(low.graph(), size_expr(bins) + 1).cast(low.element());
  const exprs sides{low + width * place, high - width * (bins - place)};
  return (place < (bins + 1) / 2).choose(sides[0], sides[1]);
}

/// The edges along one axis of a histogram, for the coordinates `x`.
inline expr bin_edges(call& c, expr x, std::size_t axis) {
  const auto holds_edges = [](const argument& given) {
    return given.name == "bins" && !given.items.empty() &&
           std::holds_alternative<operand>(given.items[0]);
  };
  if (std::ranges::any_of(c.arguments(), holds_edges)) {
    const exprs all = c.tensors("bins");
    if (axis >= all.size() || all[axis].rank() != 1)
      fail("it needs a list of edges for each axis");
    return all[axis];
  }
  const int_list counts = c.integers("bins", {100});
  const std::int64_t bins = counts[std::min(axis, counts.size() - 1)];
  if (bins < 1)
    fail("it needs at least one bin");
  const std::vector<double> range = c.has("range") ? c.reals("range") : std::vector<double>{};
  const exprs bounds =
      2 * axis + 1 < range.size() ? exprs{x.scalar(range[2 * axis]), x.scalar(range[2 * axis + 1])}
      : x.size(0) == 0            ? exprs{x.scalar(0), x.scalar(1)}
                       : exprs{x.reduce(reduction::min, {0}), x.reduce(reduction::max, {0})};
  return even_edges(bounds[0], bounds[1], bins);
}

/// `points` has a row for each. Gives the counts, and the edges of each axis. The last bin holds
/// its upper edge too.
inline exprs histogram_of_points(call& c, expr points) {
  const dimensions line{points.size(0)};
  const std::int64_t axes = unrolled(points.size(1));
  expr weights = c.has("weight") ? flat(c.tensor("weight")) : points.scalar(1).expand(line);
  expr cell = make_full(c.graph(), {dtype::int32, line}, 0);
  expr volumes = points.scalar(1);
  exprs results(1);
  for (std::int64_t axis = 0; axis < axes; ++axis) {
    const expr x = points.at(1, axis);
    const expr edges = results.emplace_back(bin_edges(c, x, results.size() - 1));
    const std::int64_t bins = edges.size(0).fixed() - 1;
    const exprs ends{edges.slice(0, 0, bins), edges.slice(0, 1, bins)};
    const expr passed = edges_passed(ends[0], x);
    const expr is_within = x <= edges.at(0, bins);
    weights = (is_within & (passed > 0)).choose(weights, 0);
    cell = cell * bins;
    cell = cell + (passed - 1).clamp(0, infinity);
    volumes = volumes.unsqueeze(axis);
    volumes = volumes * (ends[1] - ends[0]);
  }
  results[0] = put(full_like(volumes, 0), cell, weights, reduction::sum);
  if (c.flag("density"))
    results[0] = results[0] / weights.reduce(reduction::sum, {0}) / volumes;
  return results;
}

inline void add_distributions(spelling_table& t) {
  t.add("mode", along_axis(most_frequent));
  t.add("nanmedian.dim", along_axis(median_of_numbers));
  t.add("nanmedian", [](call& c) {
    const expr x = flat(c.self());
    return x.size(0) == 0 ? exprs{x.scalar(std::nan(""))} : median_of_numbers(c, x, 0);
  });
  t.add("histogram", [](call& c) { return histogram_of_points(c, flat(c.self()).unsqueeze(1)); });
  t.add("histogramdd", [](call& c) {
    const expr points = with_rank(c.self(), 2);
    return histogram_of_points(c, points.flatten(0, points.rank() - 2));
  });
}

}
