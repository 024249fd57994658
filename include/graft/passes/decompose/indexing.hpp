// Gathers, scatters, pads and slices from `take` and `concat`. Indices are valid by contract, so
// they fit int32.
#pragma once
#include <graft/passes/decompose/sorted_writes.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

/// The indices along `axis`, if they are the same in every line.
inline expr shared_line(const expr& indices, std::int64_t axis) {
  const expr line(indices.graph(), detail::unexpanded(indices.graph(), indices));
  const std::int64_t own_axis = axis - (indices.rank() - line.rank());
  const size_expr& length = indices.size(axis);
  const bool shared = line.type().count() == length &&
                      (length == 1 || (own_axis >= 0 && line.size(own_axis) == length));
  return shared ? line.reshape({length}) : expr();
}

inline expr gather_by_take(const gather_op& op, const expr& x, const expr& indices) {
  if (const expr line = shared_line(indices, op.axis); line.is_present())
    return x.take(op.axis, line);
  const expr at = around(indices.cast(dtype::int32), op.axis);
  const expr starts = positions(x.graph(), at.size(0)) * size_beside(at, x.size(op.axis));
  expr flat = at + starts.along(0, 3);
  if (at.size(2) != 1)
    flat = flat * size_beside(at, at.size(2)) + positions(x.graph(), at.size(2));
  return x.reshape({x.type().count()}).take(0, flat.reshape(indices.shape()));
}

/// Every position of `x` looks at every index, so the work is the product of their numbers.
inline expr scatter_by_comparing(const scatter_op& op, const expr& x, const expr& indices,
                                 const expr& source) {
  if (indices.type().count() == 0)
    return x;
  const expr line = shared_line(indices, op.axis);
  const expr at = line.is_present() ? line.along(1, 3) : around(indices, op.axis);
  if (!op.combine && at.size(1) == 1) { // With one write to a line, there is no last one to find.
    const expr own = positions(x.graph(), x.size(op.axis)).along(1, 3);
    const expr is_kept = own.apply(comparison::not_equal, at.cast(dtype::int32));
    const expr old = around(x, op.axis);
    return is_kept.choose(old, around(source, op.axis)).reshape(x.shape());
  }
  const expr targets = positions(x.graph(), x.size(op.axis)).along(1, 4);
  const expr hits = equals(at.cast(dtype::int32).unsqueeze(1), targets);
  const expr old = around(x, op.axis);
  const expr fresh = around(source, op.axis);
  if (op.combine) {
    const expr terms = hits.choose(fresh.unsqueeze(1), neutral(*op.combine, x));
    return old.apply(step_of(*op.combine), terms.reduce(*op.combine, {2})).reshape(x.shape());
  }
  // Counted from 1, so that 0 is the old element.
  const expr writers = (positions(x.graph(), at.size(1)) + 1).along(2, 4);
  const expr last = (hits.cast(dtype::int32) * writers).reduce(reduction::max, {2});
  const expr written = fresh.apply(gather_op{1}, at_least(last - 1, 0).expand(old.shape()));
  return (last > 0).choose(written, old).reshape(x.shape());
}

/// Whether a line has at most `few` writes or targets, or a handful of both.
inline bool has_few_pairs(const scatter_op& op, const expr& x, const expr& indices,
                          std::int64_t few) {
  constexpr std::int64_t pairs_in_line = 1 << 10, most_pairs = 1 << 26;
  const size_expr& writes = indices.size(op.axis);
  const size_expr& targets = x.size(op.axis);
  if (indices.type().count() == 0 || (!op.combine && writes == 1))
    return true;
  const size_expr pairs =
      targets * (op.combine ? indices : distinct_lines(indices, op.axis)).type().count();
  return !provably(most_pairs < pairs) && (provably(writes <= few) || provably(targets <= few) ||
                                           provably(writes * targets <= pairs_in_line));
}

inline expr scatter_by_gathers(const scatter_op& op, const expr& x, const expr& indices,
                               const expr& source) {
  constexpr std::int64_t few = 16;
  if (has_few_pairs(op, x, indices, few))
    return scatter_by_comparing(op, x, indices, source);
  return indices.size(op.axis).range().low == 0
             ? with_spare_write(op, x, indices, source)
             : scatter_by_sorting(op, x, indices, source, place_by_search);
}

inline expr update_by_parts(const update_slice_op& op, const expr& x, const expr& part) {
  const size_expr& size = x.size(op.axis);
  const size_expr& length = part.size(op.axis);
  const size_expr end = op.start + length;
  const auto is_decided = [](const size_expr& rest) { return rest == 0 || provably(rest > 0); };
  if (op.step == 1 && is_decided(op.start) && is_decided(size - end)) {
    std::vector<expr> pieces{x.slice(op.axis, 0, op.start), part,
                             x.slice(op.axis, end, size - end)};
    std::erase_if(pieces, [&](const expr& piece) { return piece.size(op.axis) == 0; });
    return make_concat(pieces, op.axis).reshape(x.shape());
  }
  const expr own = positions(x.graph(), size);
  const expr offset = own - size_beside(own, op.start);
  // A step that int32 cannot hold is never taken, so any other that leaves the axis will do.
  constexpr std::int64_t longest = highest_integer(dtype::int32);
  const std::int64_t step = std::clamp(op.step, -longest, longest);
  const expr k = offset.apply(binary::floor_divide, step);
  const expr inside = equals(k * step, offset) & (k >= 0) & (k < size_beside(k, length));
  return make_concat({x, part}, op.axis)
      .take(op.axis, inside.choose(k + size_beside(k, size), own));
}

inline expr slice_taken(const slice_op& op, const expr& x) {
  const expr steps = positions(x.graph(), op.length);
  return x.take(op.axis, steps * op.step + size_beside(steps, op.start));
}

inline expr pad_axis(const pad_op& op, const expr& x, std::int64_t axis) {
  const size_expr& before = op.before[axis];
  const size_expr& after = op.after[axis];
  if (op.mode == pad_mode::constant) {
    const auto margin = [&](const size_expr& width) {
      return x.scalar(op.fill).expand(replaced(x.shape(), axis, width));
    };
    const expr begun = before == 0 ? x : make_concat({margin(before), x}, axis);
    return after == 0 ? begun : make_concat({begun, margin(after)}, axis);
  }
  const expr steps = positions(x.graph(), before + x.size(axis) + after);
  const expr at = steps - size_beside(steps, before);
  const expr edge = at_most(at_least(at, 0), size_beside(at, x.size(axis) - 1));
  return x.take(axis, op.mode == pad_mode::reflect ? edge * 2 - at : edge);
}

inline expr pad_by_copies(const pad_op& op, const expr& x) {
  expr y = x;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    if (op.before[axis] != 0 || op.after[axis] != 0)
      y = pad_axis(op, y, axis);
  return y;
}

} // namespace decompose

namespace decompositions {

/// gather(x, indices) → take(flat x, the flat positions)
inline constexpr rule decompose_gather{"decompose-gather", gather(x, y),
                                       by<decompose::gather_by_take>};

/// scatter(x, indices, source)[i] → source[the last j with indices[j] = i], else x[i]
inline constexpr rule decompose_scatter{"decompose-scatter", scatter(x, y, z),
                                        by<decompose::scatter_by_gathers>};

/// update_slice(x, part) → concat(what is before, part, what is after)
inline constexpr rule decompose_update_slice{"decompose-update-slice", update_slice(x, y),
                                             by<decompose::update_by_parts>};

/// slice(x) → take(x, start + step·iota)
inline constexpr rule decompose_slice{"decompose-slice", slice(x), by<decompose::slice_taken>};

/// pad(x) → concat(fill, x, fill), or take(x, positions folded back at the edges)
inline constexpr rule decompose_pad{"decompose-pad", pad(x), by<decompose::pad_by_copies>};

} // namespace decompositions

}
