// The loss functions that a model may return beside its predictions.
#pragma once
#include <graft/pt2/aten/activations.hpp>
#include <graft/pt2/aten/positions.hpp>

#include <numbers>

namespace graft::inline v0::pt2::detail::aten {

/// By the argument `reduction`: 0 keeps each loss, 1 takes their mean and 2 their sum.
inline expr total_loss(call& c, expr losses) {
  const std::int64_t mode = numbered_mode(c, "reduction", 3, 1);
  return mode == 0 ? losses
                   : flat(losses).reduce(mode == 1 ? reduction::mean : reduction::sum, {0});
}

inline expr apply_weight(call& c, expr losses) {
  return c.has("weight") ? losses * wide(c, "weight") : losses;
}

/// Half the square of an error up to `delta`, and linear beyond.
inline expr huber(expr error, double delta) {
  const expr inner = magnitude(error).clamp(0, delta);
  return inner * (magnitude(error) - inner * 0.5);
}

inline std::int64_t class_axis(expr scores) { return scores.rank() == 1 ? 0 : 1; }

/// Each class's weighted loss.
inline expr class_losses(call& c, expr scores) {
  return c.has("weight") ? -scores * wide(c, "weight").along(class_axis(scores), scores.rank())
                         : -scores;
}

/// The mean is over the weights of the targets that are not ignored. PyTorch compares them with
/// `ignore_index` as int64.
inline expr negative_log_likelihood(call& c, expr scores) {
  const std::int64_t axis = class_axis(scores);
  const expr target = c.tensor("target").cast(dtype::int64);
  const expr ignored = equals(target, number(c.graph(), c.integer("ignore_index", -100)));
  const expr classes = ignored.choose(0, target);
  const expr weights = c.has("weight") ? wide(c, "weight").take(0, classes) : scores.scalar(1);
  expr losses = -scores.apply(gather_op{axis}, classes.unsqueeze(axis)).squeeze(axis) * weights;
  if (const double smoothing = c.real("label_smoothing", 0); smoothing != 0)
    losses = losses * (1 - smoothing) +
             class_losses(c, scores).reduce(reduction::mean, {axis}) * smoothing;
  const expr total = total_loss(c, ignored.choose(0, losses));
  return c.integer("reduction", 1) == 1 ? total / total_loss(c, ignored.choose(0, weights)) : total;
}

/// The target is a class, or each class's probability.
inline expr cross_entropy(call& c, expr x) {
  const std::int64_t axis = class_axis(x);
  const expr scores = x.apply(log_softmax_op{axis});
  if (!is_floating(c.tensor("target").element()))
    return negative_log_likelihood(c, scores);
  c.ignore({"ignore_index"});
  const double smoothing = c.real("label_smoothing", 0);
  const expr even = smoothing / number(c.graph(), x.size(axis), x.element());
  const expr target = times(wide(c, "target"), 1 - smoothing) + even;
  return total_loss(c, (class_losses(c, scores) * target).reduce(reduction::sum, {axis}));
}

inline expr divergence(call& c, expr x) {
  const expr y = wide(c, 1);
  if (c.flag("log_target"))
    return total_loss(c, exponential(y) * (y - x));
  return total_loss(c, equals(y, 0).choose(0, y * logarithm(y)) - y * x);
}

/// `full` adds Stirling's estimate of log(target!).
inline expr poisson_loss(call& c, expr x) {
  const expr y = wide(c, 1);
  const double epsilon = c.real("eps");
  const expr losses = c.flag("log_input") ? exponential(x) - y * x : x - y * logarithm(x + epsilon);
  if (!c.flag("full"))
    return total_loss(c, losses);
  const expr estimate = y * logarithm(y) - y + logarithm(y * (2 * std::numbers::pi)) * 0.5;
  return total_loss(c, losses + (y <= 1).choose(0, estimate));
}

inline void add_losses(spelling_table& t) {
  t.add("l1_loss",
        composite([](call& c, expr x) { return total_loss(c, magnitude(x - wide(c, 1))); }));
  t.add("mse_loss", composite([](call& c, expr x) {
          const expr error = x - wide(c, 1);
          return total_loss(c, error * error);
        }));
  t.add("huber_loss", composite([](call& c, expr x) {
          return total_loss(c, huber(x - wide(c, 1), c.real("delta", 1)));
        }));
  t.add("smooth_l1_loss", composite([](call& c, expr x) {
          const double beta = c.real("beta", 1);
          return total_loss(c, beta == 0 ? magnitude(x - wide(c, 1))
                                         : huber(x - wide(c, 1), beta) / beta);
        }));
  t.add("nll_loss nll_loss_nd nll_loss_forward nll_loss2d nll_loss2d_forward",
        composite(negative_log_likelihood));
  t.add("cross_entropy_loss", composite(cross_entropy));
  t.add("kl_div", composite(divergence));
  t.add("poisson_nll_loss", composite(poisson_loss));
  t.add("binary_cross_entropy", composite([](call& c, expr x) {
          const expr y = wide(c, 1);
          const expr of_misses = (y - 1) * (-x).apply(unary::log1p).clamp(-100, infinity);
          return total_loss(c, apply_weight(c, of_misses - y * logarithm(x).clamp(-100, infinity)));
        }));
  t.add("binary_cross_entropy_with_logits", composite([](call& c, expr x) {
          const expr y = wide(c, 1);
          const expr positive = c.has("pos_weight") ? y * wide(c, "pos_weight") : y;
          return total_loss(c, apply_weight(c, positive * soft_plus(-x) + (1 - y) * soft_plus(x)));
        }));
}

}
