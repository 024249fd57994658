// What each tensor operator becomes when its operands are padded. None lets the padding reach an
// element of its result, or serve as an index.
#pragma once
#include <graft/pt2/program/padded.hpp>

#include <span>

namespace graft::inline v0::pt2::detail::padding {

using namespace graft::tensor;
using aten::equals, aten::infinity;

/// A node, with its operands as they are held. An absent one has no `data`.
struct node {
  const count_table& counts;
  const tensor_operation& op;
  std::vector<padded> operands;
  /// That of its first result, before padding.
  dimensions shape;

  const padded& operator[](std::size_t i) const { return operands[i]; }
  tensor_graph& graph() const { return counts.graph(); }

  /// The same operator on the present operands.
  expr repeated() const {
    values all;
    for (const padded& x : operands)
      all.push_back(x.data);
    return {graph(), graph().add(op, all)};
  }
};

[[noreturn]] inline void refuse() {
  fail("the size of an axis that it works along depends on data, and padding would change its "
       "result; use a mask, or a fixed number of elements as from topk or nonzero_static");
}

// Elementwise operators.

inline expr each_element(node n) {
  for (padded& x : n.operands)
    x = x.aligned(n.shape);
  return n.repeated();
}

/// An integer cannot be divided by 0, not even in the padding.
inline expr divide(node n) {
  if (is_integer(n[1].data.element()) && scalar_of(n.graph(), n[1].data).value_or(0) == 0) {
    const expr divisor = n[1].aligned(n.shape).data.expand(n.counts.bounds(n.shape));
    const padded all{&n.counts, divisor, n.shape};
    n.operands[1] = all.with(all.filled(1));
  }
  return each_element(std::move(n));
}

inline expr expand(const node& n, const padded& x) {
  return x.aligned(n.shape).data.expand(n.counts.bounds(n.shape));
}

/// For an operator that treats the positions of its first operand apart, but for the axes from
/// `first` up to `last`.
inline expr each_of_batch(const node& n, std::int64_t first, std::int64_t last) {
  for (std::int64_t axis = std::max<std::int64_t>(first, 0); axis < last; ++axis)
    if (n[0].is_counted(axis) || size_table::is_counted(n.shape[axis]))
      refuse();
  if (std::any_of(n.operands.begin() + 1, n.operands.end(),
                  [](const padded& x) { return x.is_counted(); }))
    refuse();
  return n.repeated();
}

// Movement.

/// For each counted axis, and for the end, how many elements the axes before it have: first in a
/// run, and then with the padding.
inline dimensions outer_sizes(const count_table& counts, const dimensions& shape) {
  const dimensions held = counts.bounds(shape);
  dimensions all;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    if (size_table::is_counted(shape[axis]))
      all.insert(all.end(),
                 {product(std::span(shape).first(axis)), product(std::span(held).first(axis))});
  all.push_back(product(held));
  return all;
}

/// Row-major positions in the shape `from`, as those with the same coordinates in `to`.
inline expr repositioned(const count_table& counts, expr positions, const dimensions& from,
                         const dimensions& to) {
  if (from.empty() || std::equal(from.begin() + 1, from.end(), to.begin() + 1))
    return positions;
  expr total = positions.scalar(0);
  size_expr stride = 1;
  for (std::size_t axis = from.size() - 1; axis > 0; stride *= to[axis--]) {
    const expr length = counts.value_of(max_size(from[axis], 1));
    const expr coordinate = positions.apply(binary::remainder, length);
    total = total + coordinate * counts.value_of(stride);
    positions = positions.apply(binary::floor_divide, length);
  }
  return total + positions * counts.value_of(stride);
}

/// Where each counted axis stays the outermost of those that it is merged with, the padding stays
/// at the end. Otherwise each element is fetched.
inline expr reshape(const node& n) {
  const padded& x = n[0];
  const dimensions held = n.counts.bounds(n.shape);
  n.counts.check_equal(product(x.shape), product(n.shape));
  if (outer_sizes(n.counts, x.shape) == outer_sizes(n.counts, n.shape))
    return x.data.reshape(held);
  const expr all = make_iota(n.graph(), product(held));
  const expr dense = repositioned(n.counts, all, held, n.shape);
  const expr sources = repositioned(n.counts, dense, x.shape, x.data.shape());
  return aten::flat(x.data).take(0, confined(sources, x.data.type().count())).reshape(held);
}

inline expr slice(const node& n, const slice_op& op) {
  const padded& x = n[0];
  const size_expr length = n.counts.bound(op.length);
  const size_expr available = x.data.size(op.axis);
  if (provably(op.length > 0)) {
    const size_expr last = op.start + (op.length - 1) * op.step;
    const char* const text = "a position lies within the selection";
    n.counts.check_at_most(0, op.step > 0 ? op.start : last, text);
    n.counts.check_at_most((op.step > 0 ? last : op.start) + 1, x.shape[op.axis], text);
  }
  const bool fits = !size_table::is_counted(op.start) && op.step > 0 &&
                    provably(op.start + (length - 1) * op.step < available);
  if (fits || (!size_table::is_counted(op.start) && length == op.length && !x.is_counted(op.axis)))
    return x.data.slice(op.axis, op.start, length, op.step);
  const expr start = n.counts.value_of(op.start);
  return x.data.take(op.axis, confined(start + aten::steps(n.graph(), length, op.step), available));
}

/// An axis of `length` positions that holds `part` at `start`, `start + step`, ..., and otherwise
/// `rest`, which broadcasts.
inline expr placed(const padded& part, const update_slice_op& at, const size_expr& length,
                   expr rest) {
  const count_table& counts = *part.counts;
  const size_expr available = part.data.size(at.axis);
  if (available == 0)
    return rest.expand(replaced(part.data.shape(), at.axis, length));
  const expr count = counts.value_of(part.shape[at.axis]);
  const expr all = make_iota(counts.graph(), length);
  if (at.start == 0 && at.step == 1) {
    const expr contents = resized(part.data, at.axis, length);
    return (all < count).along(at.axis, part.rank()).choose(contents, rest);
  }
  const expr offset = all - counts.value_of(at.start);
  const expr index = at.step == 1 ? offset : offset.apply(binary::floor_divide, at.step);
  expr hit = index >= 0;
  hit = hit & (index < count);
  hit = at.step == 1 ? hit : hit & equals(index * at.step, offset);
  const expr contents = part.data.take(at.axis, confined(index, available));
  return hit.along(at.axis, part.rank()).choose(contents, rest);
}

inline expr update_slice(node n, const update_slice_op& op) {
  n.operands[1] = n[1].aligned(n.shape, op.axis);
  if (!n[1].is_counted(op.axis) && !n[0].is_counted(op.axis) && !size_table::is_counted(op.start))
    return n.repeated();
  return placed(n[1], op, n[0].data.size(op.axis), n[0].data);
}

inline expr pad(const node& n, const pad_op& op) {
  padded x = n[0];
  pad_op plain = op;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_counted = x.is_counted(axis) || size_table::is_counted(op.before[axis]) ||
                            size_table::is_counted(op.after[axis]);
    if (!is_counted || (op.before[axis] == 0 && op.after[axis] == 0))
      continue;
    if (op.mode != pad_mode::constant)
      refuse();
    n.counts.check_at_most(0, op.after[axis], "a selection fits in what it is padded to");
    x.data = placed(x, {axis, op.before[axis], 1}, n.counts.bound(n.shape[axis]),
                    x.data.scalar(op.fill));
    plain.before[axis] = plain.after[axis] = 0;
  }
  return x.data.apply(plain);
}

/// The parts are joined with their padding, which the positions of the result then skip.
inline expr concat(node n, const concat_op& op) {
  for (padded& part : n.operands)
    part = part.aligned(n.shape, op.axis);
  const expr joined = n.repeated();
  const expr all = make_iota(n.graph(), n.counts.bound(n.shape[op.axis]));
  expr sources = all;
  size_expr end;
  for (const padded& part : std::span(n.operands).first(n.operands.size() - 1)) {
    end += part.shape[op.axis];
    if (!part.is_counted(op.axis))
      continue;
    const expr gap = n.counts.value_of(part.data.size(op.axis) - part.shape[op.axis]);
    sources = sources + (all >= n.counts.value_of(end)).cast(dtype::int64) * gap;
  }
  return sources.id() == all.id() ? joined
                                  : joined.take(op.axis, confined(sources, joined.size(op.axis)));
}

// Indexing.

/// The indices into an axis of `x`, with 0 for their padding.
inline expr safe_indices(const padded& indices, const padded& x, std::int64_t axis) {
  if (x.is_counted(axis)) {
    const expr count = x.counts->value_of(x.shape[axis]);
    x.counts->check(indices.with(indices.data.cast(dtype::int64) < count).filled(1),
                    "an index lies within the selection");
  }
  return indices.filled(0);
}

inline expr gather(const node& n, const gather_op& op) {
  const expr x = n[0].aligned(n.shape, op.axis).data;
  return x.apply(op, safe_indices(n[1], n[0], op.axis));
}

/// What the padding writes goes to a spare position at the end.
inline expr scatter(const node& n, const scatter_op& op) {
  const padded indices = n[1].aligned(n.shape, op.axis);
  const expr source = n[2].aligned(indices.shape).data;
  const expr safe = safe_indices(indices, n[0], op.axis);
  if (!indices.is_counted(op.axis))
    return n[0].data.apply(op, safe, source);
  const size_expr length = n[0].data.size(op.axis);
  const expr spare = aten::number(n.graph(), length);
  const expr where = indices.with(safe.cast(dtype::int64)).filled(op.axis, spare);
  return n[0].data.pad(op.axis, 0, 1).apply(op, where, source).slice(op.axis, 0, length);
}

// Reductions.

inline expr reduce(const node& n, const reduce_op& op) {
  padded x = n[0];
  const dtype element = x.data.element();
  const size_expr count = product(reorder(x.shape, op.axes));
  const bool divides = op.kind == reduction::mean && size_table::is_counted(count);
  const reduction kind = divides ? reduction::sum : op.kind;
  if (tensor::detail::is_extremum(kind) && is_integer(element) && size_table::is_counted(count))
    n.counts.check_at_most(1, count, "a selection whose extreme is taken is not empty");
  x.data = divides ? x.data.cast(accumulator_of(element)) : x.data;
  for (const std::int64_t axis : op.axes)
    x.data = x.neutralized(axis, kind);
  const expr total = x.data.reduce(kind, op.axes, op.keep_dims);
  return divides ? (total / n.counts.value_of(count).cast(total.element())).cast(element) : total;
}

inline expr argmax(const node& n, const argmax_op& op) {
  if (n[0].is_counted(op.axis))
    n.counts.check_at_most(1, n[0].shape[op.axis], "a selection that is searched is not empty");
  return n[0].filled_with_first(op.axis).apply(op);
}

inline expr normalize(node n) {
  const auto [axis, ignored] =
      *ask<tensor::detail::normalizing>(n.op, graft::detail::no_options, n[0].rank());
  if (!ignored)
    return each_of_batch(n, axis, axis + 1);
  n.operands[0].data = n[0].filled(axis, *ignored);
  return n.repeated();
}

/// Equals keep their order, so padding that ties with the last element comes after it. The largest
/// float may be NaN.
inline expr top_k(const node& n, const top_k_op& op) {
  const padded& x = n[0];
  expr keys = x.data;
  if (x.is_counted(op.axis)) {
    const reduction last = op.smallest ? reduction::max : reduction::min;
    keys = is_floating(keys.element()) && !op.smallest
               ? x.filled(op.axis, -infinity)
               : x.filled(op.axis, x.neutralized(op.axis, last).reduce(last, {op.axis}, true));
    n.counts.check_at_most(op.k, x.shape[op.axis],
                           "a selection has as many elements as are picked");
  }
  const size_expr count = min_size(n.counts.bound(op.k), keys.size(op.axis));
  return keys.apply(top_k_op{op.axis, count, op.smallest});
}

// Products.

/// Gives two axes that are summed over one size, and zeros for padding.
inline void contract(padded& a, std::int64_t of_a, padded& b, std::int64_t of_b) {
  a = a.aligned(of_a, common_size(a.shape[of_a], b.shape[of_b], "the inner sizes"));
  b = b.aligned(of_b, a.shape[of_a]);
  a.data = a.filled(of_a, 0);
  b.data = b.filled(of_b, 0);
}

/// Aligns all but the last two axes with those of the result.
inline padded batched(const padded& x, dimensions result) {
  std::copy(x.shape.end() - 2, x.shape.end(), result.end() - 2);
  return x.aligned(result);
}

inline expr matmul(const node& n, const matmul_op& op) {
  padded a = batched(n[0], n.shape);
  padded b = batched(n[1], n.shape);
  contract(a, a.rank() - (op.transpose_a ? 2 : 1), b, b.rank() - (op.transpose_b ? 1 : 2));
  return a.data.apply(op, b.data);
}

inline expr linear(node n) {
  contract(n.operands[0], n[0].rank() - 1, n.operands[1], 1);
  if (n[2].data.is_present())
    n.operands[2] = n[2].aligned(0, n.shape.back());
  return n.repeated();
}

/// The mask hides the padding among the keys.
inline expr attention(node n) {
  const std::int64_t last = n[0].rank() - 1;
  padded& key = n.operands[1];
  padded& content = n.operands[2];
  padded& mask = n.operands[3];
  if (n[0].is_counted(last) || key.is_counted(last))
    refuse();
  key = batched(key, n.shape);
  content = batched(content, n.shape);
  contract(key, last - 1, content, last - 1);
  const size_expr& keys = key.shape[last - 1];
  if (mask.data.is_present())
    mask = mask.aligned(replaced(n.shape, last, keys));
  if (key.is_counted(last - 1)) {
    const expr shown = n.counts.is_element(keys).unsqueeze(0);
    if (!mask.data.is_present())
      mask.data = shown;
    else if (mask.data.element() == dtype::boolean)
      mask.data = shown & mask.data;
    else
      mask.data = shown.choose(mask.data, -infinity);
  }
  return n.repeated();
}

/// Its results are the node's, with any amount of padding. Fails for an operator that has no rule.
inline expr rebuilt(const node& n) {
  const tensor_operation& op = n.op;
  if (op.is<floor_divide_op>() || op.is<remainder_op>() || op.is<fmod_op>())
    return divide(n);
  if (op.has<elementwise>())
    return each_element(n);
  if (op.is<permute_op>() || op.is<dropout_op>())
    return n.repeated();
  if (op.is<expand_op>())
    return expand(n, n[0]);
  if (op.is<copy_op>())
    return expand(n, n[1]).cast(n[0].data.element());
  if (op.is<reshape_op>())
    return reshape(n);
  if (op.is<linear_op>())
    return linear(n);
  if (op.is<attention_op>())
    return attention(n);
  if (const auto* it = op.get_if<iota_op>())
    return make_iota(n.graph(), n.counts.bound(it->length));
  if (const auto* it = op.get_if<sym_size_op>())
    return n.counts.value_of(it->size);
  if (const auto* it = op.get_if<slice_op>())
    return slice(n, *it);
  if (const auto* it = op.get_if<update_slice_op>())
    return update_slice(n, *it);
  if (const auto* it = op.get_if<pad_op>())
    return pad(n, *it);
  if (const auto* it = op.get_if<concat_op>())
    return concat(n, *it);
  if (const auto* it = op.get_if<take_op>())
    return n[0].data.take(it->axis, safe_indices(n[1], n[0], it->axis));
  if (const auto* it = op.get_if<gather_op>())
    return gather(n, *it);
  if (const auto* it = op.get_if<scatter_op>())
    return scatter(n, *it);
  if (const auto* it = op.get_if<reduce_op>())
    return reduce(n, *it);
  if (const auto* it = op.get_if<scan_op>())
    return n[0].neutralized(it->axis, it->kind).apply(*it);
  if (const auto* it = op.get_if<argmax_op>())
    return argmax(n, *it);
  if (const auto* it = op.get_if<top_k_op>())
    return top_k(n, *it);
  if (op.has<tensor::detail::normalizing>())
    return normalize(n);
  if (const auto* it = op.get_if<matmul_op>())
    return matmul(n, *it);
  if (op.has<interfaces::spatial>())
    return each_of_batch(n, 1, n[0].rank());
  if (op.is<bitcast_op>())
    return each_of_batch(n, n[0].rank() - 1, n[0].rank());
  if (op.is<batch_norm_op>() || op.is<quantize_op>() || op.is<dequantize_op>())
    return each_of_batch(n, 0, 0);
  refuse();
}

}
