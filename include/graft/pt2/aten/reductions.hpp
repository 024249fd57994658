// Sums, extremes, statistics and norms over axes.
#pragma once
#include <graft/pt2/aten/functions.hpp>
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The arguments `dim` and `keepdim`. No axis means all of them.
struct over_axes {
  int_list axes;
  bool keep = false;

  over_axes(int_list listed, std::int64_t rank, bool keep)
      : axes(rank == 0 ? int_list{} : wrap_axes(std::move(listed), rank)), keep(keep) {
    std::sort(axes.begin(), axes.end());
  }
  over_axes(call& c, expr x)
      : over_axes(c.integers("dim", axis_range(0, x.rank())), x.rank(), c.flag("keepdim")) {}

  expr operator()(reduction kind, expr x) const { return x.reduce(kind, axes, keep); }
  /// In a shape that broadcasts to that of `x`.
  expr kept(reduction kind, expr x) const { return x.reduce(kind, axes, true); }
  size_expr count(expr x) const { return product(reorder(x.shape(), axes)); }
};

inline converter reducing(reduction kind) {
  return {[kind](call& c) {
    const expr x = c.self().cast(c.result().element);
    return exprs{over_axes(c, x)(kind, x)};
  }};
}

/// Here an empty list of axes reduces none.
inline converter quantifier(reduction kind) {
  return {[kind](call& c) {
    const expr x = c.self().cast(dtype::boolean);
    over_axes over(c, x);
    if (c.has("dim") && c.sizes("dim").empty())
      over.axes.clear();
    return exprs{over(kind, x).cast(c.result().element)};
  }};
}

inline expr position_of_extreme(call& c) {
  const expr x = c.has("dim") ? with_rank(c.self(), 1) : flat(c.self());
  c.ignore({"keepdim"});
  return x.apply(argmax_op{axis_of(c, x), c.name().ends_with("min")}).reshape(c.result().shape);
}

inline exprs extreme_and_position(call& c) {
  const reduction kind = c.name() == "min" ? reduction::min : reduction::max;
  return {over_axes(c, c.self())(kind, c.self()), position_of_extreme(c)};
}

inline expr mean_square(expr deviation, const over_axes& over, double correction) {
  if (correction == 0)
    return over(reduction::mean, deviation * deviation);
  const expr count = number(deviation.graph(), over.count(deviation), deviation.element());
  const expr freedom = (count - correction).clamp(0, infinity);
  return over(reduction::sum, deviation * deviation) / freedom;
}

inline expr variance(expr x, const over_axes& over, double correction) {
  return mean_square(x - over.kept(reduction::mean, x), over, correction);
}

/// It is finite also where the variance is not.
inline expr standard_deviation(expr x, const over_axes& over, double correction) {
  const expr deviation = x - over.kept(reduction::mean, x);
  const expr scale = scale_for_squares(over.kept(reduction::max, magnitude(deviation)));
  const expr scaled = root(mean_square(deviation * scale, over, correction));
  return scaled / scale.reshape(scaled.shape());
}

/// `var` or `std`, and for `var_mean` and `std_mean` the mean too.
inline exprs spread_and_mean(call& c) {
  const expr x = wide(c, 0);
  // The axes of prims::var are `dims`.
  const over_axes over =
      c.has("dims") ? over_axes(c.integers("dims"), x.rank(), false) : over_axes(c, x);
  const double correction = c.real("correction", c.real("unbiased", 1));
  const expr spread = c.name().starts_with("std") ? standard_deviation(x, over, correction)
                                                  : variance(x, over, correction);
  return {spread.cast(c.result().element), over(reduction::mean, x).cast(c.result().element)};
}

inline expr log_sum_exp(call& c, expr x) {
  const over_axes over(c, x);
  const expr largest = over.kept(reduction::max, x);
  const expr shift = is_infinite(largest).choose(0, largest);
  const expr rest = logarithm(over(reduction::sum, exponential(x - shift)));
  return rest + shift.reshape(rest.shape());
}

/// The largest of no magnitudes is 0.
inline expr extreme_magnitude(expr magnitudes, double order, const over_axes& over) {
  const expr extreme = over(order > 0 ? reduction::max : reduction::min, magnitudes);
  return provably(over.count(magnitudes) > 0) ? extreme : extreme.clamp(0, infinity);
}

inline expr vector_norm(expr x, double order, const over_axes& over) {
  if (order == 0)
    return over(reduction::sum, x.cast(dtype::boolean).cast(x.element()));
  if (order == 1 || over.count(x) == 1)
    return over(reduction::sum, magnitude(x));
  if (order == 2)
    return root(over(reduction::sum, x * x));
  if (std::isinf(order))
    return extreme_magnitude(magnitude(x), order, over);
  return over(reduction::sum, magnitude(x).apply(binary::pow, order)).apply(binary::pow, 1 / order);
}

/// Of a matrix, the norms 1 and infinity are the extremes of its column and row sums.
inline expr matrix_or_vector_norm(call& c, expr x) {
  const bool of_matrix = c.name() == "linalg_matrix_norm";
  const over_axes over(c.integers("dim", of_matrix ? int_list{-2, -1} : axis_range(0, x.rank())),
                       x.rank(), c.flag("keepdim"));
  if (!c.has("ord") || (c.holds<std::string_view>("ord") && c.text("ord", "") == "fro"))
    return vector_norm(x, 2, over);
  if (over.axes.size() == 1)
    return vector_norm(x, c.real("ord"), over);
  const double order = c.holds<std::string_view>("ord") ? 0 : c.real("ord");
  if (std::abs(order) != 1 && !std::isinf(order))
    fail("a norm of the singular values is not supported");
  const int_list axes = c.integers("dim", {-2, -1});
  if (axes.size() != 2)
    fail("a matrix has two axes, not ", axes.size());
  const std::int64_t summed = wrap_axis(axes[std::isinf(order) ? 1 : 0], x.rank());
  return extreme_magnitude(magnitude(x).reduce(reduction::sum, {summed}, true), order, over);
}

inline expr distance(expr difference, double order, bool keep = false) {
  return vector_norm(difference, order, {{-1}, difference.rank(), keep});
}

inline expr all_distances(expr a, expr b, double order) {
  return distance(a.unsqueeze(a.rank() - 1) - b.unsqueeze(b.rank() - 2), order);
}

/// The distances above the diagonal, row by row.
inline expr distances_within(call& c, expr x) {
  const std::int64_t count = x.size(0).fixed();
  const auto list_pairs = [count] {
    int_list pairs;
    for (std::int64_t i = 0; i < count * count; ++i)
      if (i / count < i % count)
        pairs.push_back(i);
    return array::of({std::ssize(pairs)}, pairs);
  };
  const lazy_array pairs =
      lazy_array::deferred(dtype::int64, {checked_multiply(count, count - 1) / 2}, list_pairs);
  return flat(all_distances(x, x, c.real("p", 2))).take(0, make_constant(c.graph(), pairs));
}

inline expr cosine_similarity(call& c, expr a) {
  const expr b = wide(c, 1);
  const dimensions shape = broadcast_shapes(a.shape(), b.shape());
  over_axes over({c.integer("dim", 1)}, std::ssize(shape), true);
  const auto direction = [&](expr x) {
    return x / vector_norm(x.expand(shape), 2, over).clamp(c.real("eps", 1e-8), infinity);
  };
  const expr both = direction(a) * direction(b);
  over.keep = false;
  return over(reduction::sum, both);
}

/// Sums over the axes that a broadcast from the result's shape would add or stretch.
inline expr sum_to_size(call& c) {
  c.ignore({"size"});
  const expr x = c.self().cast(c.result().element);
  const dimensions kept = with_rank(make_full(c.graph(), c.result(), 0), x.rank()).shape();
  int_list axes = axis_range(0, x.rank());
  const std::int64_t added = x.rank() - c.result().rank();
  std::erase_if(axes, [&](std::int64_t axis) {
    return axis >= added && (kept[axis] != 1 || x.size(axis) == 1);
  });
  return x.reduce(reduction::sum, axes).reshape(c.result().shape);
}

inline expr without_nan(expr x) { return is_nan(x).choose(0, x); }

inline void add_reductions(spelling_table& t) {
  t.add("sum", reducing(reduction::sum));
  t.add("sum_to_size", sum_to_size, sharing::if_rearranged);
  t.add("mean", reducing(reduction::mean));
  t.add("prod", reducing(reduction::prod));
  t.add("amax max", reducing(reduction::max));
  t.add("amin min", reducing(reduction::min));
  t.add("any", quantifier(reduction::max));
  t.add("all", quantifier(reduction::min));
  t.add("argmax argmin", position_of_extreme);
  t.add("max.dim min.dim", extreme_and_position);
  t.add("aminmax", [](call& c) {
    const over_axes over(c, c.self());
    return exprs{over(reduction::min, c.self()), over(reduction::max, c.self())};
  });
  t.add("count_nonzero", [](call& c) {
    return over_axes(c, c.self())(reduction::sum, c.self().cast(dtype::boolean).cast(dtype::int64));
  });
  t.add("nansum", [](call& c) {
    return over_axes(c, c.self())(reduction::sum, without_nan(c.self()).cast(c.result().element));
  });
  t.add("nanmean", composite([](call& c, expr x) {
          const over_axes over(c, x);
          return over(reduction::sum, without_nan(x)) /
                 over(reduction::sum, equals(x, x).cast(x.element()));
        }));
  t.add("trace", composite([](expr x) { return diagonal(x, 0, 1).reduce(reduction::sum, {0}); }));
  t.add("var std var_mean std_mean prims::var", spread_and_mean);
  t.add("logsumexp special_logsumexp", composite(log_sum_exp));

  t.add("linalg_vector_norm norm frobenius_norm", composite([](call& c, expr x) {
          return vector_norm(x, c.real("ord", c.real("p", 2)), {c, x});
        }));
  t.add("linalg_norm linalg_matrix_norm", composite(matrix_or_vector_norm));
  t.add("dist",
        composite([](call& c, expr x) { return distance(flat(x - wide(c, 1)), c.real("p", 2)); }));
  t.add("pairwise_distance", composite([](call& c, expr x) {
          const exprs points = wide_unless_integer(c, {0, 1});
          const expr apart = (points[0] - points[1]).cast(x.element());
          return distance(apart + c.real("eps", 1e-6), c.real("p", 2), c.flag("keepdim"));
        }));
  t.add("cdist _cdist_forward _euclidean_dist", composite([](call& c, expr x) {
          c.ignore({"compute_mode"});
          return all_distances(x, wide(c, 1), c.real("p", 2));
        }));
  t.add("pdist _pdist_forward", composite(distances_within));
  t.add("cosine_similarity", composite(cosine_similarity));
}

}
