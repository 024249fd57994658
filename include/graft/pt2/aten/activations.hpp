// Activation functions, softmax and dropout.
#pragma once
#include <graft/pt2/aten/functions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// log(1 + exp(x)), in a form that does not overflow.
inline expr soft_plus(expr x) {
  return x.clamp(0, infinity) + exponential(-magnitude(x)).apply(unary::log1p);
}

inline expr leaky(expr x, expr slope) { return (x > 0).choose(x, x * slope); }

/// `x` where it is positive, else alpha * (exp(rate * x) - 1).
inline expr exponential_unit(expr x, double alpha, double rate = 1) {
  return (x > 0).choose(x, times(times(x, rate).apply(unary::expm1), alpha));
}

inline expr gelu(call& c) {
  const bool by_tanh = c.mode("approximate", {"none", "tanh"}) == "tanh";
  return c.self().apply(by_tanh ? unary::gelu_tanh : unary::gelu);
}

inline exprs softmax(call& c, expr x, std::int64_t axis) {
  c.ignore({"half_to_float"});
  x = x.cast(c.result().element);
  if (c.name().ends_with("log_softmax"))
    return {x.apply(log_softmax_op{axis})};
  return {x.apply(softmax_op{axis, c.name() == "_safe_softmax"})};
}

inline expr dropout(call& c) {
  const double rate = c.real("p");
  return c.self().apply(dropout_op{rate, c.flag("train", true) && rate > 0});
}

inline void add_activations(spelling_table& t) {
  t.add("relu", [](call& c) { return c.self().clamp(0, infinity); });
  t.add("relu6", [](call& c) { return c.self().clamp(0, 6); });
  t.add("hardtanh",
        [](call& c) { return c.self().clamp(c.real("min_val", -1), c.real("max_val", 1)); });
  t.add("sigmoid special_expit", of_floats(unary::sigmoid));
  t.add("silu", of_floats(unary::silu));
  t.add("hardswish", of_floats(unary::hardswish));
  t.add("gelu", gelu);
  t.add("hardsigmoid", composite([](expr x) { return (x + 3).clamp(0, 6) / 6; }));
  t.add("mish", composite([](expr x) { return x * soft_plus(x).apply(unary::tanh); }));
  t.add("log_sigmoid log_sigmoid_forward", composite([](expr x) { return -soft_plus(-x); }));
  t.add("softplus", composite([](call& c, expr x) {
          const double beta = c.real("beta", 1);
          const expr scaled = times(x, beta);
          return (scaled > c.real("threshold", 20)).choose(x, times(soft_plus(scaled), 1 / beta));
        }));

  t.add("leaky_relu", composite([](call& c, expr x) {
          return leaky(x, x.scalar(c.real("negative_slope", 0.01)));
        }));
  t.add("prelu", [](call& c) {
    const expr x = c.self();
    const expr slope = c.tensor("weight");
    return leaky(x, product(slope.shape()) == 1 ? slope.reshape({}) : slope.along(1, x.rank()));
  });
  t.add("_prelu_kernel", [](call& c) { return leaky(c.self(), c.tensor("weight")); });
  t.add("rrelu rrelu_with_noise rrelu_with_noise_functional", composite([](call& c, expr x) {
          c.ignore({"noise"});
          if (c.flag("training"))
            refuse_training();
          return leaky(x, x.scalar((c.real("lower", 1.0 / 8) + c.real("upper", 1.0 / 3)) / 2));
        }));
  t.add("elu", composite([](call& c, expr x) {
          return times(exponential_unit(x, c.real("alpha", 1), c.real("input_scale", 1)),
                       c.real("scale", 1));
        }));
  t.add("selu", composite([](expr x) {
          return exponential_unit(x, 1.6732632423543772) * 1.0507009873554805;
        }));
  t.add("celu", composite([](call& c, expr x) {
          return exponential_unit(x, c.real("alpha", 1), 1 / c.real("alpha", 1));
        }));

  t.add("threshold", composite([](call& c, expr x) {
          return (x <= wide(c, "threshold")).choose(wide(c, "value"), x);
        }));
  t.add("hardshrink",
        [](call& c) { return (magnitude(c.self()) <= c.real("lambd", 0.5)).choose(0, c.self()); });
  t.add("softshrink", composite([](call& c, expr x) {
          return x - x.clamp(-c.real("lambd", 0.5), c.real("lambd", 0.5));
        }));
  t.add("glu", composite([](call& c, expr x) {
          const std::int64_t axis = axis_of(c, x, -1);
          const size_expr half = floor_div(x.size(axis), 2);
          return x.slice(axis, 0, half) * x.slice(axis, half, half).apply(unary::sigmoid);
        }));

  t.add(
      "softmax _softmax _safe_softmax special_softmax log_softmax _log_softmax special_log_softmax",
      along_axis(softmax));
  t.add("dropout feature_dropout alpha_dropout feature_alpha_dropout", dropout, sharing::always);
  t.add("native_dropout", dropout);
}

}
