// What ATen's operators have in common: axes, promotion, and the precision of half floats.
#pragma once
#include <graft/pt2/spelling.hpp>

namespace graft::inline v0::pt2::detail::aten {

using namespace graft::tensor;
using tensor::detail::equals, tensor::detail::infinity, tensor::detail::is_nan;

inline std::int64_t axis_of(call& c, expr x, std::int64_t fallback = 0, call::key k = "dim") {
  return wrap_axis(c.integer(k, fallback), x.rank());
}

inline int_list wrap_axes(int_list axes, std::int64_t rank) {
  for (std::int64_t& axis : axes)
    axis = wrap_axis(axis, rank);
  return axes;
}

/// One of `count` modes that ATen numbers from 0.
inline std::int64_t numbered_mode(call& c, call::key k, std::int64_t count, std::int64_t fallback) {
  const std::int64_t mode = c.integer(k, fallback);
  if (mode < 0 || mode >= count)
    fail("the ", k.name, ' ', mode, " is not supported");
  return mode;
}

/// `size(x, -1)` is that of the last axis.
inline size_expr size(expr x, std::int64_t axis) { return x.size(wrap_axis(axis, x.rank())); }

/// The sizes of the axes from `first` up to, not including, `last`.
inline dimensions sizes(expr x, std::int64_t first, std::int64_t last) {
  if (first < 0 || first > last || last > x.rank())
    fail("a tensor of rank ", x.rank(), " does not suit it");
  return {x.shape().begin() + first, x.shape().begin() + last};
}

template <class Lists = std::initializer_list<dimensions>> auto joined(const Lists& parts) {
  typename Lists::value_type all;
  for (const auto& part : parts)
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// Adds leading axes of size 1, if any are lacking.
inline expr with_rank(expr x, std::int64_t rank) {
  return x.reshape(joined({dimensions(std::max<std::int64_t>(rank - x.rank(), 0), 1), x.shape()}));
}

/// Drops leading axes of size 1, or adds them.
inline expr to_rank(expr x, std::int64_t rank) {
  return x.rank() > rank ? x.reshape(sizes(x, x.rank() - rank, x.rank())) : with_rank(x, rank);
}

/// Replaces one axis by several.
inline expr unflatten(expr x, std::int64_t axis, const dimensions& parts) {
  return x.reshape(joined({sizes(x, 0, axis), parts, sizes(x, axis + 1, x.rank())}));
}

inline expr number(tensor_graph& g, const size_expr& size, dtype element = dtype::int64) {
  return operand{make_size(g, size), true}.as(element);
}

inline bool has_unknown_size(const tensor_type& type) {
  return std::ranges::any_of(type.shape, size_table::is_unknown);
}

inline expr full_like(expr like, double fill) { return like.scalar(fill).expand(like.shape()); }
inline expr magnitude(expr x) { return x.apply(unary::abs); }
inline expr times(expr x, double factor) { return factor == 1 ? x : x * factor; }

using tensor::detail::unrolled;

[[noreturn]] inline void refuse_training() {
  fail("it is in training mode; call eval() on the model before exporting it");
}

/// PyTorch computes on half floats in float32, and rounds once. Integers keep their type.
inline dtype opmath_type(dtype element) {
  return is_floating(element) ? accumulator_of(element) : element;
}

/// As `result_type`, but integers become floats where the result is one, as in a true division.
inline dtype promoted_type(const call& c, std::initializer_list<operand> operands) {
  const bool has_floats = std::ranges::any_of(
      operands, [](const operand& x) { return !x.is_number && is_floating(x.value.element()); });
  return !has_floats && is_floating(c.result().element) ? c.result().element
                                                        : result_type(operands);
}

/// An argument in the precision in which the result is computed.
inline expr wide(call& c, call::key k) { return c.any(k).as(opmath_type(c.result().element)); }

/// The same for arguments that PyTorch first combines with each other, unless all are integers:
/// those stay integers, and wrap as they do there.
inline exprs wide_unless_integer(call& c, std::initializer_list<call::key> keys) {
  dtype common = dtype::boolean;
  for (const call::key k : keys)
    common = promote(common, c.tensor(k).element());
  exprs all;
  for (const call::key k : keys)
    all.push_back(is_integer(common) ? c.any(k).as(common) : wide(c, k));
  return all;
}

/// An operator that is composed of several. It gets its first argument `wide`, and its result is
/// rounded to the declared dtype.
inline converter composite(expr (*decomposition)(call&, expr)) {
  return {[decomposition](call& c) {
    return exprs{decomposition(c, wide(c, 0)).cast(c.result().element)};
  }};
}
inline converter composite(expr (*decomposition)(expr)) {
  return {[decomposition](call& c) {
    return exprs{decomposition(wide(c, 0)).cast(c.result().element)};
  }};
}

/// An operator on the axis `dim`, by default the last. It gets a tensor of rank 0 as one of rank 1.
inline converter along_axis(exprs (*read)(call&, expr, std::int64_t)) {
  return {[read](call& c) {
    const expr x = with_rank(c.self(), 1);
    exprs results = read(c, x, axis_of(c, x, -1));
    for (expr& result : results)
      result = c.result().rank() == 0 ? result.reshape({}) : result;
    return results;
  }};
}

}
