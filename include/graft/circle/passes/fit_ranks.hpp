// Merges neighbouring axes that an operator treats alike, until its kernel takes their number.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>
#include <graft/passes/decompose/indexing.hpp>

namespace graft::inline v0::circle {

namespace detail {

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
inline expr merged_elementwise(const root_expr& y, std::int64_t limit) {
  std::vector<expr> operands = y.operands();
  const axis_runs runs(broadcast_roles(y.shape(), operands));
  for (expr& operand : operands) {
    operand = runs.merged(operand);
    if (runs.count() > limit && operand.rank() > 0)
      operand = operand.expand(runs.merged(y.shape())).reshape({y.type().count()});
  }
  return y.on(operands);
}

inline expr merged_expand(const root_expr& y, const expr& x, std::int64_t limit) {
  const axis_runs runs(broadcast_roles(y.shape(), {x}));
  const dimensions from = runs.merged(x.shape());
  const dimensions to = runs.merged(y.shape());
  if (runs.count() <= limit)
    return x.reshape(from).expand(to);
  const auto axis = std::ranges::mismatch(from, to).in1 - from.begin();
  return x.reshape(from).expand(replaced(from, axis, to[axis])).expand(to);
}

/// Axes merge if they are neighbours both before and after.
inline expr merged_permute(const permute_op& op, const expr& x, std::int64_t limit) {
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
  if (runs.count() == x.rank() || runs.count() > limit)
    return {};
  return order.empty() ? x : runs.merged(x).permute(order);
}

inline expr merged_reduce(const reduce_op& op, const expr& x, std::int64_t limit) {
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
inline expr merged_pad(const pad_op& op, const expr& x) {
  std::int64_t axis = 0;
  while (axis < x.rank() && op.before[axis] == 0 && op.after[axis] == 0)
    ++axis;
  if (axis == x.rank())
    return x;
  const pad_op first{{0, op.before[axis], 0}, {0, op.after[axis], 0}, op.mode, op.fill};
  const expr padded = around(x, axis).apply(first);
  return padded.reshape(replaced(x.shape(), axis, padded.size(1)))
      .apply(pad_op{replaced(op.before, axis, 0), replaced(op.after, axis, 0), op.mode, op.fill});
}

inline expr merged_matmul(const root_expr& y) {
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

/// For operators that work along one axis. One that is not named here keeps its axes, and so is
/// refused if it has too many.
inline expr merged_around_axis(const root_expr& y, const expr& x) {
  const tensor_operation& op = y.op();
  if (const auto* slice = op.get_if<slice_op>())
    return around(x, slice->axis).slice(1, slice->start, slice->length, slice->step);
  if (const auto* take = op.get_if<take_op>())
    return around(x, take->axis).take(1, y.operand(1).reshape({y.operand(1).type().count()}));
  if (const auto* scan = op.get_if<scan_op>())
    return around(x, scan->axis).apply(scan_op{scan->kind, 1});
  if (const auto* best = op.get_if<argmax_op>())
    return around(x, best->axis).apply(argmax_op{1, best->smallest});
  if (const auto* concat = op.get_if<concat_op>()) {
    std::vector<expr> parts = y.operands();
    for (expr& part : parts)
      part = around(part, concat->axis);
    return make_concat(parts, 1);
  }
  const auto rows = [&] { return x.flatten(0, x.rank() - 2); };
  if (const auto* best = op.get_if<top_k_op>())
    return rows().apply(top_k_op{1, best->k, false});
  if (op.is<linear_op>())
    return y.on({rows(), y.operand(1), y.operand(2)});
  if (op.is<softmax_op>())
    return rows().apply(softmax_op{1, false});
  return op.is<log_softmax_op>() ? rows().apply(log_softmax_op{1}) : expr();
}

inline expr merged(const root_expr& y, std::int64_t limit) {
  const tensor_operation& op = y.op();
  const expr x = y.operand(0);
  if (op.has<elementwise>() || op.is<bitcast_op>())
    return merged_elementwise(y, limit);
  if (op.is<expand_op>())
    return merged_expand(y, x, limit);
  if (op.is<matmul_op>())
    return merged_matmul(y);
  if (const auto* permute = op.get_if<permute_op>())
    return merged_permute(*permute, x, limit);
  if (const auto* reduce = op.get_if<reduce_op>())
    return merged_reduce(*reduce, x, limit);
  if (const auto* pad = op.get_if<pad_op>())
    return merged_pad(*pad, x);
  return merged_around_axis(y, x);
}

inline std::vector<expr> with_fewer_axes(const target& runtime, const root_expr& y) {
  /// Transposes of more axes run, but ten times more slowly.
  constexpr std::size_t most_quick_axes = 4;
  const kernel* entry = kernel_for(runtime, y.graph(), y.id());
  const std::size_t rank = entry ? demand_of(y.graph(), y.id())->rank : 0;
  if (entry == nullptr || rank <= (y.op().is<permute_op>() ? most_quick_axes : entry->rank))
    return {};
  const expr first = merged(y, entry->rank);
  if (!first.is_present())
    return {};
  if (y.op().is<top_k_op>())
    return {first.reshape(y.shape()), first.result(1).reshape(y.shape())};
  return {first.reshape(y.shape())};
}

} // namespace detail

namespace rules {

// f(x) → reshape(f(reshape(x)))
inline constexpr rule merge_axes{"merge-axes", any_operator, by<detail::with_fewer_axes>};

inline constexpr auto is_one_row =
    guard<"x is a vector">([](auto m) { return m.type(x).rank() == 1; });

// linear(x, w) → squeeze(linear(unsqueeze(x), w)), since FULLY_CONNECTED wants a matrix
inline constexpr rule linear_of_one_row{
    "linear-of-one-row", where(linear(x, w, maybe(bias)), is_one_row), [](auto m) {
      return expr_of(m, x).unsqueeze(0).apply(linear_op{}, m[w], m[bias]).squeeze(0).id();
    }};

} // namespace rules

struct fit_ranks
    : tensor::functional_rewrite<"fit-ranks", rules::merge_axes, rules::linear_of_one_row> {
  static constexpr std::string_view summary = "Merges axes until each kernel takes their number";
};

}
