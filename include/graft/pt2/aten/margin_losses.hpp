// Losses that ask for a margin between scores or distances.
#pragma once
#include <graft/pt2/aten/losses.hpp>
#include <graft/pt2/aten/reductions.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline expr hinge(expr x) { return x.clamp(0, infinity); }

/// The mean over the classes of what each other class lacks to the margin.
inline expr multi_margin_loss(call& c, expr x) {
  const expr scores = with_rank(x, 2);
  const expr target = flat(c.tensor("target")).unsqueeze(1);
  expr lack = hinge(c.real("margin", 1) - scores.apply(gather_op{1}, target) + scores);
  lack = c.real("p", 1) == 2 ? lack * lack : lack;
  lack = c.has("weight") ? lack * wide(c, "weight").take(0, target) : lack;
  const expr losses =
      equals(coordinate(scores, 1), target).choose(0, lack).reduce(reduction::mean, {1});
  return total_loss(c, losses).reshape(c.result().shape);
}

/// A row of targets lists classes up to its first -1. Each is to beat every class not listed.
inline expr multilabel_margin_loss(call& c, expr x) {
  const expr scores = with_rank(x, 2);
  const expr target = with_rank(c.tensor("target"), 2);
  const expr listed = (target >= 0).cast(dtype::int64).apply(scan_op{reduction::min, 1}) > 0;
  const expr hits =
      listed.unsqueeze(2) & equals(target.unsqueeze(2), make_iota(c.graph(), scores.size(1)));
  const expr counts = listed.unsqueeze(2) & !hits.reduce(reduction::max, {1}, true);
  const expr picked = scores.apply(gather_op{1}, hinge(target));
  const expr lack = counts.choose(hinge(1 - picked.unsqueeze(2) + scores.unsqueeze(1)), 0);
  return total_loss(c, lack.reduce(reduction::sum, {1}).reduce(reduction::mean, {1}))
      .reshape(c.result().shape);
}

inline expr triplet_margin_loss(call& c, expr x) {
  const auto apart = [&](expr a, expr b) {
    return distance((a - b).cast(x.element()) + c.real("eps", 1e-6), c.real("p", 2));
  };
  const exprs points = wide_unless_integer(c, {0, 1, 2});
  const expr anchor = points[0];
  const expr positive = points[1];
  const expr negative = points[2];
  expr far = apart(anchor, negative);
  far = c.flag("swap") ? far.apply(binary::minimum, apart(positive, negative)) : far;
  return total_loss(c, hinge(c.real("margin", 1) + apart(anchor, positive) - far));
}

/// Where the labels are -1. PyTorch compares in their own type, so among bytes that is 255.
inline expr is_negative_label(call& c, call::key labels) {
  return equals(wide(c, labels), c.tensor(labels).element() == dtype::uint8 ? 255 : -1);
}

inline expr cosine_embedding_loss(call& c, expr first) {
  const exprs pair = wide_unless_integer(c, {0, 1});
  const expr a = pair[0];
  const expr b = pair[1];
  const expr target = wide(c, 2);
  const auto dot = [&](expr x, expr y) {
    return (x * y).cast(first.element()).reduce(reduction::sum, {x.rank() - 1});
  };
  const expr cosine = dot(a, b) / root((dot(a, a) + 1e-12) * (dot(b, b) + 1e-12));
  const expr apart = is_negative_label(c, 2).choose(hinge(cosine - c.real("margin", 0)), 0);
  return total_loss(c, equals(target, 1).choose(1 - cosine, apart));
}

inline expr hinge_embedding_loss(call& c, expr x) {
  const expr target = wide(c, 1);
  const expr apart = equals(target, 1).choose(0, hinge(c.real("margin", 1) - x));
  return total_loss(c, apart + is_negative_label(c, 1).choose(0, x));
}

inline expr margin_ranking_loss(call& c, expr x) {
  const exprs inputs = wide_unless_integer(c, {0, 1, 2});
  const expr lag = (inputs[1] - inputs[0]) * inputs[2];
  return total_loss(c, hinge(lag.cast(x.element()) + c.real("margin", 0)));
}

inline void add_margin_losses(spelling_table& t) {
  t.add("multi_margin_loss", composite(multi_margin_loss));
  t.add("multilabel_margin_loss multilabel_margin_loss_forward", composite(multilabel_margin_loss));
  t.add("triplet_margin_loss", composite(triplet_margin_loss));
  t.add("cosine_embedding_loss", composite(cosine_embedding_loss));
  t.add("hinge_embedding_loss", composite(hinge_embedding_loss));
  t.add("margin_ranking_loss", composite(margin_ranking_loss));
  t.add("soft_margin_loss",
        composite([](call& c, expr x) { return total_loss(c, soft_plus(-x * wide(c, 1))); }));
}

}
