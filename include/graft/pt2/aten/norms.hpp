// Normalization layers.
#pragma once
#include <graft/pt2/aten/reductions.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline constexpr double usual_epsilon = 1e-5;

/// With stored statistics, or else with those of the batch.
inline expr batch_norm(call& c) {
  c.ignore({"momentum", "exponential_average_factor"});
  const expr x = c.self();
  expr mean = c.maybe("running_mean");
  expr spread = c.maybe("running_var");
  if (c.flag("training") || !mean.is_present()) {
    if (mean.is_present())
      refuse_training();
    int_list axes = axis_range(0, x.rank());
    std::erase(axes, 1);
    const over_axes over(axes, x.rank(), false);
    const expr exact = x.cast(opmath_type(x.element()));
    mean = over(reduction::mean, exact);
    spread = variance(exact, over, 0);
  }
  return x.apply(batch_norm_op{c.real("eps", c.real("epsilon", usual_epsilon))}, mean, spread,
                 c.maybe("weight"), c.maybe("bias"));
}

/// Merges the axes of `normalized_shape`, which are the last ones, into one.
inline expr rows_to_normalize(call& c) {
  const expr x = c.self();
  return x.flatten(x.rank() - std::ssize(c.sizes("normalized_shape")), x.rank() - 1);
}

inline expr flat_or_absent(expr x) { return x.is_present() ? flat(x) : x; }

inline expr layer_norm(call& c) {
  return rows_to_normalize(c)
      .apply(layer_norm_op{c.real("eps", usual_epsilon)}, flat_or_absent(c.maybe("weight")),
             flat_or_absent(c.maybe("bias")))
      .reshape(c.self().shape());
}

inline expr rms_norm(call& c) {
  const double precision = c.self().element() == dtype::float64
                               ? std::numeric_limits<double>::epsilon()
                               : std::numeric_limits<float>::epsilon();
  return rows_to_normalize(c)
      .apply(rms_norm_op{c.real("eps", precision)}, flat_or_absent(c.maybe("weight")))
      .reshape(c.self().shape());
}

/// Adds the results of a `native_` norm: the mean and the inverse deviation of the `rows`.
inline exprs with_statistics(call& c, expr normalized, expr rows) {
  if (c.results().size() != 3)
    return {normalized};
  rows = rows.cast(opmath_type(rows.element()));
  const over_axes over({-1}, rows.rank(), false);
  const auto declared = [&](expr x, std::size_t i) {
    return x.reshape(c.results()[i].shape).cast(c.results()[i].element);
  };
  const expr spread = variance(rows, over, 0) + c.real("eps", usual_epsilon);
  return {normalized, declared(over(reduction::mean, rows), 1),
          declared(spread.apply(unary::rsqrt), 2)};
}

inline expr group_rows(expr x, const size_expr& groups) {
  return x.reshape(
      {x.size(0), groups, floor_div(x.size(1), groups) * product(sizes(x, 2, x.rank()))});
}

/// Statistics are per group of channels; scale and shift are per channel.
inline expr group_norm(call& c, expr x, const size_expr& groups) {
  x = group_rows(x, groups).apply(layer_norm_op{c.real("eps", usual_epsilon)}).reshape(x.shape());
  x = c.has("weight") ? x * wide(c, "weight").along(1, x.rank()) : x;
  return c.has("bias") ? x + wide(c, "bias").along(1, x.rank()) : x;
}

inline expr instance_norm(call& c, expr x) {
  c.ignore({"momentum"});
  if (!c.flag("use_input_stats"))
    return batch_norm(c);
  if (c.has("running_mean"))
    refuse_training();
  return group_norm(c, x, x.size(1));
}

/// The norm over all axes but `dim`, or over all if that is -1.
inline expr norm_except(call& c, expr x, double order) {
  int_list axes = axis_range(0, x.rank());
  if (c.integer("dim", 0) != -1)
    std::erase(axes, axis_of(c, x));
  return vector_norm(x, order, {axes, x.rank(), c.integer("dim", 0) != -1});
}

inline void add_norms(spelling_table& t) {
  t.add(
      "batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training "
      "_native_batch_norm_legit_functional _batch_norm_no_update cudnn_batch_norm",
      batch_norm);
  t.add("layer_norm native_layer_norm",
        [](call& c) { return with_statistics(c, layer_norm(c), rows_to_normalize(c)); });
  t.add("rms_norm _fused_rms_norm", rms_norm);
  t.add("group_norm native_group_norm", [](call& c) {
    c.ignore({"N", "C", "HxW"});
    const size_expr groups = c.size(c.has("group") ? "group" : "num_groups");
    const expr y = group_norm(c, wide(c, 0), groups).cast(c.result().element);
    return with_statistics(c, y, group_rows(c.self(), groups));
  });
  t.add("instance_norm", composite(instance_norm));
  t.add("norm_except_dim",
        composite([](call& c, expr x) { return norm_except(c, x, c.real("pow", 2)); }));
  t.add("_weight_norm _weight_norm_interface",
        composite([](call& c, expr x) { return x * (wide(c, "g") / norm_except(c, x, 2)); }));
}

}
