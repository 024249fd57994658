// Keeps long sums accurate in a runtime that adds their terms one by one, where the error grows
// with their number.
#pragma once
#include <graft/circle/passes/fit_ranks.hpp>
#include <graft/circle/passes/to_channels_last.hpp>
#include <graft/passes/decompose/reductions.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// The most that `count` can be in a tensor of floats that a runtime holds.
inline std::int64_t most_floats(const size_expr& count) {
  return std::min(count.range().high, byte_limit / std::int64_t{sizeof(float)});
}

inline constexpr std::int64_t longest_block = 256;

/// `count` blocks of `length` hold all the terms of a sum, and maybe a few zeros.
struct blocks {
  size_expr count;
  size_expr length;
};

/// A dynamic number of terms is shared out evenly, so that a short sum gets no padding.
inline blocks blocks_of(const size_expr& terms) {
  if (terms.is_static())
    for (std::int64_t length = longest_block; length >= longest_block / 4; --length)
      if (terms.fixed() % length == 0)
        return {terms.fixed() / length, length};
  const std::int64_t most = (most_floats(terms) + longest_block - 1) / longest_block;
  const size_expr count = min_size(max_size(ceil_div(terms, longest_block), 1), most);
  return {count, min_size(ceil_div(terms, count), longest_block)};
}

/// Reduces one axis in up to three stages, and keeps it. The stages of a mean have the shape of a
/// global pool.
inline expr in_stages(reduction kind, const expr& x, std::int64_t axis) {
  const size_expr outer = product(std::span(x.shape()).first(axis));
  const size_expr inner = product(std::span(x.shape()).subspan(axis + 1));
  const auto reduced = [&](const expr& terms, const blocks& by) {
    const size_expr rows = outer * by.count;
    if (inner == 1)
      return terms.reshape({rows, by.length}).reduce(kind, {1}, true);
    return kind == reduction::mean
               ? terms.reshape({rows, 1, by.length, inner}).reduce(kind, {1, 2}, true)
               : terms.reshape({rows, by.length, inner}).reduce(kind, {1}, true);
  };
  expr rest = x;
  size_expr terms = x.size(axis);
  double dilution = 1;
  for (int stage = 0; stage < 2 && most_floats(terms) > longest_block; ++stage) {
    const blocks by = blocks_of(terms);
    const size_expr padded = by.count * by.length;
    rest = reduced(rest.reshape({outer, terms, inner}).pad(1, 0, padded - terms), by);
    if (kind == reduction::mean)
      dilution *= static_cast<double>(padded.fixed()) / static_cast<double>(terms.fixed());
    terms = by.count;
  }
  rest = reduced(rest, {1, terms}).reshape(replaced(x.shape(), axis, 1));
  return dilution == 1 ? rest : rest * dilution;
}

/// A global pool of a feature map needs no blocks and no sizes: its rows are blocks already. Both
/// stages are lowered at once, since only their product is thought to be long.
inline expr pooled_by_rows(const target& runtime, const reduce_op& op, const root_expr& y,
                           const expr& x) {
  const builtin code = *code_for(op, x.type());
  if (x.rank() != 4 || op.axes != int_list{1, 2} || x.size(1).is_static() ||
      x.size(2).is_static() || !runtime->runs(code, x.element()) || !comes_from_image(x.graph(), x))
    return {};
  const expr rows = make_builtin(code, x.type().with(replaced(x.shape(), 2, 1)),
                                 {x, make_axes(x.graph(), {2})}, {{"keep_dims", true}});
  return make_builtin(code, y.type(), {rows, make_axes(x.graph(), op.axes)},
                      {{"keep_dims", op.keep_dims}});
}

inline expr staged_sum(const target& runtime, const reduce_op& op, const root_expr& y,
                       const expr& x) {
  const size_expr terms = product(reorder(x.shape(), op.axes));
  if ((op.kind != reduction::sum && op.kind != reduction::mean) || x.element() != dtype::float32 ||
      most_floats(terms) <= runtime->longest_sum)
    return {};
  if (const expr pooled = pooled_by_rows(runtime, op, y, x); pooled.is_present())
    return pooled;
  if (op.kind == reduction::mean && !terms.is_static())
    return decompose::mean_by_sum(op, x);
  int_list roles(x.rank());
  for (const std::int64_t axis : op.axes)
    roles[axis] = 1;
  const axis_runs runs(roles);
  expr rest = runs.merged(x);
  for (auto axis = op.axes.rbegin(); axis != op.axes.rend(); ++axis)
    if (rest.size(runs[*axis]) != 1)
      rest = in_stages(op.kind, rest, runs[*axis]);
  return rest.reshape(y.shape());
}

/// A term less the step that the running sum took is what that step lost to rounding. The running
/// sum of those losses has losses of its own, so a longer axis takes more rounds.
inline expr compensated_scan(const target& runtime, const scan_op& op, const expr& x) {
  constexpr std::int64_t most_compensated = 1 << 21;
  const size_expr& length = x.size(op.axis);
  const std::int64_t most = most_floats(length);
  if (op.kind != reduction::sum || x.element() != dtype::float32 ||
      most <= runtime->longest_running_sum || !runtime->runs(builtin::cumsum, dtype::float32))
    return {};
  if (provably(length > most_compensated))
    return decompose::scanned(op, x);
  const bool merges = x.rank() > 4;
  const std::int64_t axis = merges ? 1 : op.axis;
  const auto running = [&](const expr& terms) {
    return make_builtin(builtin::cumsum, terms.type(),
                        {terms, shaped_sizes(x.graph(), {axis}, {})});
  };
  expr terms = merges ? around(x, op.axis) : x;
  const expr rough = running(terms);
  expr sums = rough;
  expr correction;
  for (int rounds = most <= 1 << 15 ? 1 : most <= 1 << 19 ? 2 : 3; rounds > 0; --rounds) {
    terms = terms - (sums - sums.pad(axis, 1, 0).slice(axis, 0, length));
    sums = running(terms);
    correction = correction.is_present() ? correction + sums : sums;
  }
  return (rough.apply(unary::abs) < infinity).choose(rough + correction, rough).reshape(x.shape());
}

} // namespace detail

namespace rules {

// sum(x) → sum(sum(x in blocks)), and so for a mean
inline constexpr rule stage_sum{"stage-sum", reduce(x), by<detail::staged_sum>};

// scan(x) → s + CUMSUM(x - (s - shift(s))), where s = CUMSUM(x)
inline constexpr rule compensate_scan{"compensate-scan", scan(x), by<detail::compensated_scan>};

} // namespace rules

struct sum_in_stages
    : tensor::functional_rewrite<"sum-in-stages", rules::stage_sum, rules::compensate_scan> {
  static constexpr std::string_view summary =
      "Adds up long sums in blocks, and gives long running sums back what they lose";
};

}
