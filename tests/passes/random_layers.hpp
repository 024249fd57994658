// Random steps that compute: arithmetic, layers, and near misses of the decompositions.
#pragma once
#include "random_movement.hpp"

namespace random_graphs {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline expr with_number(random_source& r, const expr& x) {
  const binary function = r.pick({binary::add, binary::sub, binary::mul, binary::div, binary::pow});
  const double number = function == binary::div || function == binary::pow
                            ? r.pick({1.0, 2.0})
                            : r.pick({0.0, -0.0, 1.0, 0.5});
  const dimensions shape = r.one_in(4) ? r.narrowed(x.shape()) : dimensions{};
  return x.apply(function, x.scalar(number).expand(shape));
}

inline expr with_tensor(random_source& r, const expr& x) {
  const dimensions shape = r.narrowed(x.shape());
  expr other = r.one_in(2) ? r.weight(shape) : r.input(shape);
  if (!shape.empty() && r.one_in(3))
    other = r.input(regrouped(r, shape)).reshape(shape);
  if (r.one_in(4))
    other = -other;
  return x.apply(r.pick({binary::add, binary::sub, binary::mul, binary::maximum}), other);
}

inline expr activated(random_source& r, const expr& x) {
  const clamp_op bounds{r.pick({-infinity, 0.0, 2.0}), r.pick({-1.0, 1.0, infinity})};
  const expr once = r.one_in(2) ? x.apply(bounds) : x.apply(r.pick({unary::neg, unary::tanh}));
  return r.one_in(2) ? activated(r, once) : once;
}

inline expr gated(random_source& r, const expr& x) {
  const double miss = r.one_in(4) ? 0.01 : 0;
  const std::int64_t which = r.below(4);
  if (which == 0)
    return x * x.apply(unary::sigmoid);
  if (which == 1)
    return x * (x + 3).clamp(miss, 6) / 6;
  const expr curve =
      which == 2
          ? (x / (std::sqrt(2.0) + miss)).apply(unary::erf)
          : ((x + x.apply(binary::pow, 3) * 0.044715) * (0.7978845608 + miss)).apply(unary::tanh);
  const expr gate = curve + 1;
  return r.one_in(2) ? x * 0.5 * gate : x * (gate * 0.5);
}

inline expr normalised(random_source& r, const expr& x) {
  const std::int64_t axis = r.below(x.rank());
  return r.one_in(3) ? x.apply(log_softmax_op{axis}) : x.apply(softmax_op{axis, r.one_in(2)});
}

/// Only fresh inputs are narrowed or compared: that would magnify a change in rounding.
inline expr with_casts(random_source& r, const expr& x) {
  expr other = r.input(x.shape());
  for (int i = 0; i < 2; ++i)
    other = other.apply(cast_op{
        r.pick({dtype::boolean, dtype::int32, dtype::float16, dtype::float32, dtype::float64})});
  return x + other.cast(x.element());
}

inline expr masked(random_source& r, const expr& x) {
  const expr fixed = make_scalar(r.g, dtype::boolean, r.one_in(2));
  const expr given = r.input(r.narrowed(x.shape()), dtype::boolean);
  const expr test =
      r.one_in(3) ? fixed : given.apply(r.pick({binary::bit_and, binary::bit_or}), fixed);
  return test.choose(x, r.input(x.shape()));
}

/// Operators that only a reader writes.
inline expr as_exported(random_source& r, const expr& x) {
  make_scalar(r.g, dtype::boolean, true).apply(assertion_op{"true"});
  const std::string name = message("s", r.g.size());
  const expr held(r.g, r.g.add(state_op{name, r.data({1})}));
  if (r.one_in(2))
    held.apply(unary::cos).apply(set_state_op{name});
  return x.apply(dropout_op{0.5, false}) + x.apply(copy_op{}, held);
}

inline expr transposed(const expr& x) { return x.transpose(x.rank() - 2, x.rank() - 1); }

/// As PyTorch decomposes a product: broadcast, merge the batch axes, multiply, split them.
inline expr batched_product(const expr& a, const expr& b) {
  const dimensions result = replaced(a.shape(), a.rank() - 1, b.shape().back());
  if (a.rank() < 3)
    return a.matmul(b);
  const expr left = a.flatten(0, a.rank() - 3);
  const expr right = b.expand(replaced(result, a.rank() - 2, a.shape().back()));
  return left.matmul(right.flatten(0, a.rank() - 3)).reshape(result);
}

inline expr multiplied(random_source& r, const expr& given) {
  expr x = given.rank() < 2 ? given.unsqueeze(0) : given;
  x = r.one_in(3) ? transposed(x) : x;
  dimensions shape = r.narrowed(spliced(x.shape(), x.rank() - 2, 2));
  shape.insert(shape.end(), {3, x.shape().back()});
  expr other = transposed(r.weight(shape));
  if (r.one_in(3)) {
    const dimensions sizes{x.shape().back(), 3};
    const expr matrix = r.one_in(2) ? r.weight(sizes) : r.input(sizes);
    other =
        matrix
            .reshape(spliced(dimensions(other.rank() - 2, 1), other.rank() - 2, 0, matrix.shape()))
            .expand(other.shape());
  }
  return r.one_in(2) ? x.matmul(other) : batched_product(x, other);
}

/// Mostly along `axis`, and sometimes along another of the same size.
inline expr scaled_or_shifted(random_source& r, const expr& x, std::int64_t axis) {
  axis = r.one_in(5) ? r.below(x.rank()) : axis;
  const binary function = r.pick({binary::add, binary::sub, binary::mul, binary::div});
  const expr numbers = r.weight(spliced(dimensions(x.rank() - axis, 1), 0, 1, {x.size(axis)}));
  const bool divides = function == binary::div && !constant_of(r.g, numbers);
  return x.apply(divides ? binary::mul : function, numbers);
}

inline expr batch_normalised(random_source& r, const expr& x) {
  if (x.rank() < 2 || !x.size(1).is_static())
    return x;
  const dimensions channels{x.size(1)};
  const values operands{x, r.weight(channels),
                        make_constant(r.g, compute(unary::exp, r.data(channels))),
                        r.maybe_weight(channels), r.maybe_weight(channels)};
  return {r.g, r.g.add(batch_norm_op{0.01}, operands)};
}

inline expr linear_layer(random_source& r, const expr& x) {
  const expr rows = r.one_in(2) && x.rank() > 1 ? x.flatten(0, x.rank() - 2) : x;
  const expr weight = r.weight({2, x.shape().back()});
  const expr y = rows.apply(linear_op{}, weight, r.maybe_weight({2}))
                     .reshape(replaced(x.shape(), x.rank() - 1, 2));
  if (r.one_in(4))
    return scaled_or_shifted(r, y.move_axis(y.rank() - 1, 0), 0);
  return r.one_in(3) ? batch_normalised(r, y) : scaled_or_shifted(r, y, y.rank() - 1);
}

inline expr convolved(random_source& r, const expr& given) {
  const expr x = r.one_in(3) ? padded(r, given) : given;
  if (x.rank() < 3 || !x.size(1).is_static())
    return x;
  const std::int64_t groups = x.size(1).fixed() % 2 == 0 ? r.pick({1, 2}) : 1;
  const bool transposes = r.one_in(3);
  dimensions filter =
      transposes ? dimensions{x.size(1), 2} : dimensions{2 * groups, floor_div(x.size(1), groups)};
  conv_op op{{}, {}, {}, {}, groups};
  while (std::ssize(filter) < x.rank()) {
    filter.push_back(r.pick({1, 2}));
    op.stride.push_back(r.pick({1, 2}));
    op.dilation.push_back(r.pick({1, 2}));
    op.pad_before.push_back(transposes ? 0 : r.below(2));
    op.pad_after.push_back(transposes ? -r.below(2) : 2 - op.pad_before.back());
  }
  const values operands{x, r.weight(filter), r.maybe_weight({2 * groups})};
  const conv_transpose_op reverse{op.stride, op.pad_before, op.pad_after, op.dilation, groups};
  const expr y(r.g, transposes ? r.g.add(reverse, operands) : r.g.add(op, operands));
  return r.one_in(2) ? batch_normalised(r, y) : scaled_or_shifted(r, y, 1);
}

/// A sum over 8-bit weights, of which there are too many to fold their cast.
inline expr with_quantized_weights(random_source& r, const expr& x) {
  const array codes = (r.data({2, 600}) * 60).to(dtype::int8);
  const dimensions scales = r.pick({dimensions{}, dimensions{2, 1}, dimensions{600}});
  const expr scale = make_constant(r.g, r.data(scales) * 0.001 + 0.003);
  const expr weights = make_constant(r.g, codes).cast(dtype::float32) * scale;
  return x + weights.reduce(reduction::max, {0, 1}).cast(x.element());
}

inline expr norm_written_out(random_source& r, const expr& given) {
  const auto mean = [&](const expr& e) {
    return e.reduce(reduction::mean, {r.one_in(6) ? 0 : e.rank() - 1}, true);
  };
  const expr x = r.one_in(2) ? given - mean(given) : given;
  const expr power = mean(r.one_in(2) ? x * x : x.apply(binary::pow, 2)) + 0.1;
  const expr y = r.one_in(2) ? x * power.apply(unary::rsqrt) : x / power.apply(unary::sqrt);
  return scaled_or_shifted(r, scaled_or_shifted(r, y, y.rank() - 1), y.rank() - 1);
}

/// The heads of a key or a value, repeated in a row as attention can share them, or as a block.
inline expr repeated_heads(random_source& r, const dimensions& shape, bool in_a_row) {
  const std::int64_t axis = std::ssize(shape) - 3;
  if (floor_mod(shape[axis], 2) != 0)
    return r.input(shape);
  const dimensions few = replaced(shape, axis, floor_div(shape[axis], 2));
  const std::int64_t copies = in_a_row ? axis + 1 : axis;
  return r.input(few).unsqueeze(copies).expand(spliced(few, copies, 0, {2})).reshape(shape);
}

inline expr attended(random_source& r, const expr& x) {
  if (x.rank() < 2)
    return x;
  const dimensions pairs = replaced(x.shape(), x.rank() - 1, x.size(x.rank() - 2));
  const dtype element = r.pick({dtype::boolean, dtype::float32});
  const expr mask =
      r.one_in(3) ? r.input(r.narrowed(pairs), element) : make_scalar(r.g, element, r.below(2));
  const expr bounded = x.apply(unary::tanh);
  return bounded.apply(attention_op{0.5, r.one_in(2)}, bounded, x, mask.expand(pairs));
}

inline expr attention_decomposed(random_source& r, const expr& query) {
  if (query.rank() < 3)
    return query;
  const dimensions shape = replaced(query.shape(), query.rank() - 2, r.shape(1)[0]);
  const bool in_a_row = !r.one_in(4);
  const expr key = repeated_heads(r, shape, in_a_row);
  const expr content = repeated_heads(r, shape, in_a_row);
  const expr scaled = query.apply(unary::tanh) * 0.5;
  expr scores = batched_product(scaled, transposed(key) * 0.5);
  if (r.one_in(2))
    scores = scores +
             r.input(r.narrowed(scores.shape()), dtype::boolean).choose(query.scalar(0), -infinity);
  const std::int64_t axis = scores.rank() - (r.one_in(6) ? 2 : 1);
  const expr seen =
      (!scores.apply(comparison::equal, -infinity)).reduce(reduction::max, {axis}, true);
  const expr weights = scores.apply(softmax_op{axis, false});
  return batched_product((!seen).choose(make_full(r.g, weights.type(), 0), weights), content);
}

} // namespace random_graphs
