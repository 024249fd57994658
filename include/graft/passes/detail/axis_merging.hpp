// An operator on fewer axes, for a kernel that takes at most `limit`: neighbours that it treats
// alike are merged. Most of these leave it to the caller to reshape the result.
#pragma once
#include <graft/passes/decompose/indexing.hpp>

namespace graft::inline v0::tensor::detail {

/// Runs of neighbouring axes that become one axis each.
class axis_runs {
public:
  /// An axis with this role joins any neighbour.
  static constexpr std::int64_t idle = -1;

  /// Neighbours with the same role merge.
  explicit axis_runs(const int_list& roles) {
    std::int64_t current = idle;
    for (const std::int64_t role : roles) {
      count_ += role != idle && current != idle && role != current ? 1 : 0;
      current = role == idle ? current : role;
      run_of_.push_back(count_ - 1);
    }
  }

  std::int64_t count() const { return count_; }
  std::int64_t operator[](std::int64_t axis) const { return run_of_[axis]; }

  /// A shorter shape is aligned with the last axes, as in broadcasting.
  dimensions merged(const dimensions& shape) const {
    dimensions sizes(count_, 1);
    for (std::size_t i = 0; i < shape.size(); ++i)
      sizes[run_of_[run_of_.size() - shape.size() + i]] *= shape[i];
    return sizes;
  }

  expr merged(const expr& x) const { return x.rank() == 0 ? x : x.reshape(merged(x.shape())); }

private:
  int_list run_of_;
  std::int64_t count_ = 1;
};

/// An axis's role is the set of operands that are repeated along it.
inline int_list broadcast_roles(const dimensions& result, const std::vector<expr>& operands) {
  int_list roles;
  for (std::int64_t axis = 0; axis < std::ssize(result); ++axis) {
    std::int64_t role = 0;
    for (const expr& operand : operands) {
      const std::int64_t own = axis - (std::ssize(result) - operand.rank());
      role = 2 * role + (own < 0 || operand.size(own) == 1 ? 1 : 0);
    }
    roles.push_back(result[axis] == 1 ? axis_runs::idle : role);
  }
  return roles;
}

/// If the operands broadcast in too many ways, they are expanded first.
inline expr merge_elementwise_axes(const root_expr& y, std::int64_t limit) {
  std::vector<expr> operands = y.operands();
  const axis_runs runs(broadcast_roles(y.shape(), operands));
  for (expr& operand : operands) {
    operand = runs.merged(operand);
    if (runs.count() > limit && operand.rank() > 0)
      operand = operand.expand(runs.merged(y.shape())).reshape({y.type().count()});
  }
  return y.on(operands);
}

inline expr merge_expand_axes(const root_expr& y, const expr& x, std::int64_t limit) {
  const axis_runs runs(broadcast_roles(y.shape(), {x}));
  const dimensions from = runs.merged(x.shape());
  const dimensions to = runs.merged(y.shape());
  if (runs.count() <= limit)
    return x.reshape(from).expand(to);
  const auto axis = std::ranges::mismatch(from, to).in1 - from.begin();
  return x.reshape(from).expand(replaced(from, axis, to[axis])).expand(to);
}

/// One run of axes at a time goes to its place, past all those that are not yet in theirs.
inline expr permute_in_steps(expr x, const int_list& axes) {
  int_list order = axis_range(0, x.rank());
  dimensions shape = x.shape();
  for (std::int64_t place = 0; order != axes; ++place) {
    const std::int64_t from = std::ranges::find(order, axes[place]) - order.begin();
    const std::int64_t end =
        std::mismatch(order.begin() + from, order.end(), axes.begin() + place).first -
        order.begin();
    if (from == place)
      continue;
    const auto count = [&](std::int64_t first, std::int64_t last) {
      return product(std::span(shape).subspan(first, last - first));
    };
    x = x.reshape(
             {count(0, place), count(place, from), count(from, end), count(end, std::ssize(shape))})
            .permute({0, 2, 1, 3});
    std::rotate(order.begin() + place, order.begin() + from, order.begin() + end);
    std::rotate(shape.begin() + place, shape.begin() + from, shape.begin() + end);
  }
  return x.reshape(shape);
}

/// Axes merge if they are neighbours both before and after.
inline rewrite_result merge_permute_axes(const permute_op& op, const expr& x, std::int64_t limit) {
  int_list roles(x.rank(), axis_runs::idle);
  std::int64_t previous = -1;
  for (const std::int64_t axis : op.axes) {
    if (x.size(axis) == 1)
      continue;
    const bool follows =
        previous >= 0 && previous < axis &&
        product(std::span(x.shape()).subspan(previous + 1, axis - previous - 1)) == 1;
    roles[axis] = follows ? roles[previous] : axis;
    previous = axis;
  }
  const axis_runs runs(roles);
  int_list order;
  for (const std::int64_t axis : op.axes)
    if (roles[axis] == axis)
      order.push_back(runs[axis]);
  if (runs.count() > limit && limit >= 4)
    return permute_in_steps(runs.merged(x), order).reshape(reorder(x.shape(), op.axes));
  if (runs.count() == x.rank() || runs.count() > limit)
    return decline("too few of its axes stay neighbours");
  return (order.empty() ? x : runs.merged(x).permute(order)).reshape(reorder(x.shape(), op.axes));
}

inline expr merge_reduce_axes(const reduce_op& op, const expr& x, std::int64_t limit) {
  int_list roles;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    roles.push_back(x.size(axis) == 1 ? axis_runs::idle : std::ranges::count(op.axes, axis));
  const axis_runs runs(roles);
  int_list axes;
  for (const std::int64_t axis : op.axes)
    if (x.size(axis) != 1 && (axes.empty() || axes.back() != runs[axis]))
      axes.push_back(runs[axis]);
  if (runs.count() <= limit)
    return runs.merged(x).reduce(op.kind, axes, true);
  expr rest = runs.merged(x);
  for (const std::int64_t axis : axes)
    rest = rest.reduce(op.kind, {axis}, true);
  return rest;
}

/// The first padded axis now, and the others by the same rule.
inline expr merge_pad_axes(const pad_op& op, const expr& x) {
  std::int64_t axis = 0;
  while (axis < x.rank() && op.before[axis] == 0 && op.after[axis] == 0)
    ++axis;
  if (axis == x.rank())
    return x;
  const pad_op first{{0, op.before[axis], 0}, {0, op.after[axis], 0}, op.mode, op.fill};
  const expr padded = decompose::around(x, axis).apply(first);
  return padded.reshape(replaced(x.shape(), axis, padded.size(1)))
      .apply(pad_op{replaced(op.before, axis, 0), replaced(op.after, axis, 0), op.mode, op.fill});
}

inline expr merge_matmul_axes(const root_expr& y) {
  const dimensions batch = spliced(y.shape(), y.rank() - 2, 2);
  std::vector<expr> operands = y.operands();
  for (expr& operand : operands) {
    const dimensions matrix = spliced(operand.shape(), 0, operand.rank() - 2);
    operand = operand.type().count() == product(matrix)
                  ? operand.reshape(matrix)
                  : operand.expand(spliced(matrix, 0, 0, batch)).flatten(0, y.rank() - 3);
  }
  return y.on(operands);
}

/// As [before, axis, after]; or as rows, for a kernel that works along the last axis alone.
inline std::vector<expr> merge_around_axis(const root_expr& y, const interfaces::axis_roles& roles,
                                           bool as_rows) {
  const auto numerics = y.ask<interfaces::precision>();
  values operands;
  for (const expr& x : y.operands())
    if (operands.size() < roles.operands)
      operands.push_back(as_rows ? x.flatten(0, x.rank() - 2) : decompose::around(x, roles.axis));
    else
      operands.push_back(
          numerics && numerics->selector == operands.size() ? x.reshape({x.type().count()}) : x);
  tensor_graph& g = y.graph();
  const expr first(g, g.add(roles.moved_to ? roles.moved_to(1) : y.op(), operands));
  std::vector<expr> results;
  for (const value old : g.results(y.id()))
    results.push_back(first.result(old.index).reshape(g.type_of(old).shape));
  return results;
}

}
