// Quantiles, histograms, integrals, and bounds on norms.
#pragma once
#include <graft/pt2/aten/ordering.hpp>
#include <graft/pt2/aten/reductions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Sorting puts NaN last, so `nanquantile` only has to count the other elements.
inline expr quantile(call& c, expr x) {
  c.ignore({"keepdim"});
  x = c.has("dim") ? with_rank(x, 1) : flat(x);
  const std::int64_t last = x.rank() - 1;
  const expr sorted = top(x.move_axis(axis_of(c, x), last), last, x.size(axis_of(c, x)), true)[0];
  const expr numbers =
      equals(sorted, sorted).cast(x.element()).reduce(reduction::sum, {last}, true);
  const expr highest = number(c.graph(), sorted.size(last) - 1, x.element());
  expr rank = flat(wide(c, "q")) * (numbers - 1).clamp(0, infinity);
  if (c.name() == "quantile")
    rank = (numbers <= highest).choose(highest, rank);

  const auto at = [&](unary rounding) {
    return sorted.apply(gather_op{last}, rank.apply(rounding).cast(dtype::int64));
  };
  const std::string_view mode =
      c.mode("interpolation", {"linear", "lower", "higher", "midpoint", "nearest"});
  expr found = at(mode == "higher" ? unary::ceil : mode == "nearest" ? unary::round : unary::floor);
  if (mode == "linear" || mode == "midpoint") {
    const expr share = mode == "linear" ? rank - rank.apply(unary::floor) : x.scalar(0.5);
    found = interpolate(found, at(unary::ceil), share);
  }
  return found.move_axis(last, 0).reshape(c.result().shape);
}

/// Equal bounds stand for those of the data.
inline expr histogram(call& c, expr x) {
  x = flat(x);
  const bool bounded = c.real("min", 0) != c.real("max", 0);
  const expr least = bounded ? x.scalar(c.real("min", 0)) : x.reduce(reduction::min, {0});
  const expr most = bounded ? x.scalar(c.real("max", 0)) : x.reduce(reduction::max, {0});
  const expr slack = equals(least, most).cast(x.element());
  const expr bins = number(c.graph(), c.size("bins", 100), x.element());
  const expr inside = (least <= x) & (x <= most);
  const expr bin =
      ((x - least + slack) * bins / (most - least + slack * 2)).apply(binary::minimum, bins - 1);
  return x.scalar(0)
      .expand({c.size("bins", 100)})
      .apply(scatter_op{0, reduction::sum}, inside.choose(bin, 0).cast(dtype::int64),
             inside.cast(x.element()));
}

/// The area between each two neighbors, summed in all or step by step.
inline expr trapezoid(call& c, expr y) {
  std::int64_t axis = axis_of(c, y, -1);
  const size_expr count = max_size(y.size(axis) - 1, 0);
  const dtype element = y.element();
  expr widths = y.scalar(c.real("dx", 1));
  if (c.has("x")) {
    const exprs inputs = wide_unless_integer(c, {0, "x"});
    const expr points = inputs[1];
    const expr x = points.rank() == 1 ? points.along(axis, y.rank()) : with_rank(points, y.rank());
    axis += x.rank() - y.rank();
    y = with_rank(inputs[0], x.rank());
    widths = x.slice(axis, 1, count) - x.slice(axis, 0, count);
  }
  const expr twice = (y.slice(axis, 1, count) + y.slice(axis, 0, count)) * widths;
  const expr areas = twice.cast(element) * 0.5;
  return c.name() == "cumulative_trapezoid" ? areas.apply(scan_op{reduction::sum, axis})
                                            : areas.reduce(reduction::sum, {axis});
}

/// Each round doubles how many elements a position has taken in.
inline exprs running_log_sum_exp(call& c, expr x, std::int64_t axis) {
  const std::int64_t length = x.size(axis).fixed();
  x = x.cast(opmath_type(x.element()));
  for (std::int64_t reach = 1; reach < length; reach = checked_multiply(reach, 2))
    x = log_add_exp(x, x.slice(axis, 0, length - reach).pad(axis, reach, 0, -infinity));
  return {x.cast(c.result().element)};
}

/// Shrinks each slice along `axis` whose norm is over `limit`.
inline expr within_norm(expr x, std::int64_t axis, double order, double limit) {
  int_list others = axis_range(0, x.rank());
  std::erase(others, axis);
  const expr norm = vector_norm(x, order, {others, x.rank(), true});
  return (norm > limit).choose(x * (limit / (norm + 1e-7)), x);
}

/// Only the rows that are looked up shrink.
inline expr embedding_within_norm(call& c, expr table) {
  const expr rows = wrap_indices(flat(c.tensor("indices")), table.size(0));
  const expr shrunk = within_norm(table.take(0, rows), 0, c.real("norm_type"), c.real("max_norm"));
  return table.apply(scatter_op{0, {}}, rows.unsqueeze(1).expand(shrunk.shape()), shrunk);
}

inline void add_statistics(spelling_table& t) {
  t.add("quantile nanquantile", composite(quantile));
  t.add("histc", composite(histogram));
  t.add("trapezoid trapz cumulative_trapezoid", composite(trapezoid));
  t.add("logcumsumexp", along_axis(running_log_sum_exp));
  t.add("renorm", composite([](call& c, expr x) {
          return within_norm(x, axis_of(c, x), c.real("p"), c.real("maxnorm"));
        }));
  t.add("embedding_renorm", composite(embedding_within_norm));
}

}
