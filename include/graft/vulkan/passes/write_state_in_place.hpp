// Turns a write through views of a state, such as `cache[layer, :, :, position] = key`, into one
// write to the state itself. The backend then touches only the elements that change.
#pragma once
#include <graft/passes/normalize_view_base.hpp>
#include <graft/passes/remove_redundant_permute.hpp>
#include <graft/passes/remove_redundant_reshape.hpp>
#include <graft/vulkan/passes/rules.hpp>

#include <algorithm>

namespace graft::inline v0::vulkan {
namespace detail {

using tensor::expr, tensor::rewrite_result, tensor::root_expr;

/// The box of `base` that a value is a view of.
struct box_view {
  expr base;
  dimensions starts;
  dimensions sizes;
  /// For each axis of the view, that of the base, or -1 for one that a reshape has added.
  int_list axes;

  /// A tensor with the view's axes, given those of the base.
  expr in_base_order(const expr& part) const {
    int_list order = tensor::axis_range(0, part.rank());
    std::ranges::sort(order, {}, [&](std::int64_t i) { return std::pair(axes[i], i); });
    dimensions shape(sizes.size(), 1);
    for (std::int64_t i = 0; i < part.rank(); ++i)
      if (axes[i] >= 0)
        shape[axes[i]] = part.size(i);
    return part.permute(order).reshape(shape);
  }
};

/// The axes of a view after a reshape, if that only adds and drops axes of size 1.
inline std::optional<int_list> reshaped_axes(const int_list& axes, const dimensions& from,
                                             const dimensions& to) {
  int_list kept;
  std::size_t i = 0;
  for (const size_expr& extent : to) {
    while (extent != 1 && i < from.size() && from[i] == 1)
      ++i;
    if (extent != 1 && (i == from.size() || from[i] != extent))
      return std::nullopt;
    kept.push_back(extent == 1 ? -1 : axes[i++]);
  }
  return kept;
}

inline box_view box_of(const expr& v) {
  using captures::outer, tensor::words::permute, tensor::words::reshape, tensor::words::slice;
  if (const auto m = match_at(v.graph(), v, slice.with<"step", 1>[outer](any))) {
    const tensor::slice_op& cut = (*m)[outer];
    if (box_view box = box_of(rules::operand_of(v)); box.axes[cut.axis] >= 0) {
      box.starts[box.axes[cut.axis]] += cut.start;
      box.sizes[box.axes[cut.axis]] = cut.length;
      return box;
    }
  } else if (const auto turn = match_at(v.graph(), v, permute[outer](any))) {
    box_view box = box_of(rules::operand_of(v));
    box.axes = tensor::reorder(box.axes, (*turn)[outer].axes);
    return box;
  } else if (match_at(v.graph(), v, reshape(any))) {
    box_view box = box_of(rules::operand_of(v));
    if (const auto axes = reshaped_axes(box.axes, rules::operand_of(v).shape(), v.shape())) {
      box.axes = *axes;
      return box;
    }
  }
  return {v, dimensions(v.shape().size()), v.shape(), tensor::axis_range(0, v.rank())};
}

/// The views that lead from `base` to `view`, of another tensor.
inline expr same_view(const expr& view, const expr& base, const expr& other) {
  if (view.id() == base.id())
    return other;
  const tensor::tensor_operation op = view.graph().op(view.id());
  return same_view(rules::operand_of(view), base, other).apply(op);
}

/// Whether it is a state, after any reshapes and writes.
inline bool holds_state(const expr& v) {
  using captures::x;
  const auto step = one_of(tensor::words::reshape(x), write_box(x, any, maybe(any)));
  return v.graph().is<tensor::state_op>(rules::look_through(v.graph(), v, step));
}

/// Whether `later` is `earlier` after writes that all lie within the box.
inline bool differs_only_within(const box_view& box, expr later, const expr& earlier) {
  for (; later.id() != earlier.id(); later = rules::operand_of(later)) {
    const auto* write = later.graph().get_if<write_box_op>(later.id());
    if (write == nullptr)
      return false;
    for (std::size_t i = 0; i < box.sizes.size(); ++i)
      if (!provably_at_most(box.starts[i], write->starts[i]) ||
          !provably_at_most(write->starts[i] + write->sizes[i], box.starts[i] + box.sizes[i]))
        return false;
  }
  return true;
}

inline rewrite_result scatter_into_state(const tensor::scatter_op& op, const expr& x,
                                         const expr& indices, const expr& source) {
  const box_view box = box_of(x);
  if (!holds_state(box.base) || box.axes[op.axis] < 0)
    return decline("it writes along no axis of a state");
  const write_box_op write{box.starts, box.sizes, box.axes[op.axis], op.combine};
  const expr written = box.in_base_order(source);
  return same_view(x, box.base, box.base.apply(write, written, box.in_base_order(indices)));
}

inline rewrite_result update_state(const tensor::update_slice_op& op, const expr& x,
                                   const expr& part) {
  const box_view whole = box_of(x);
  const box_view box = box_of(x.slice(op.axis, op.start, part.size(op.axis), op.step));
  if (!holds_state(whole.base) || box.base.id() != whole.base.id())
    return decline("it writes no box of a state");
  // A write through a view ends by putting that view back where it came from.
  const expr ordered = box.in_base_order(part);
  const box_view from = box_of(ordered);
  bool is_in_order = true;
  for (std::int64_t i = 0; i < ordered.rank(); ++i)
    is_in_order &= ordered.size(i) == 1 || from.axes[i] == i;
  if (is_in_order && from.starts == box.starts && from.sizes == box.sizes &&
      differs_only_within(box, from.base, box.base))
    return same_view(x, box.base, from.base);
  return same_view(x, box.base,
                   box.base.apply(write_box_op{box.starts, box.sizes, 0, {}}, ordered));
}

inline rewrite_result select_in_state(const root_expr& y, const expr& mask, const expr& part,
                                      const expr& x) {
  const size_expr count = mask.type().count();
  const std::int64_t axis = std::ranges::find(mask.shape(), count) - mask.shape().begin();
  if (mask.rank() != x.rank() || axis == x.rank() || x.shape() != y.shape() ||
      x.size(axis) != count || part.shape() != tensor::replaced(x.shape(), axis, 1) ||
      !holds_state(box_of(x).base))
    return decline("it puts no one slice along an axis of a state");
  const int_list chosen = constant_of(y.graph(), mask)->get().to_vector<std::int64_t>();
  if (std::ranges::count(chosen, 1) != 1)
    return decline("the mask chooses no single position");
  return x.apply(tensor::update_slice_op{axis, std::ranges::find(chosen, 1) - chosen.begin(), 1},
                 part);
}

} // namespace detail

namespace rules {

// scatter(view(state), i, s) → view(write_box(state, s, i))
inline constexpr rule scatter_into_state{"scatter-into-state", scatter(any, any, any),
                                         by<vulkan::detail::scatter_into_state>};

// update_slice(view(state), part) → view(write_box(state, part))
inline constexpr rule update_state{"update-state", update_slice(any, any),
                                   by<vulkan::detail::update_state>};

// choose(one position of an axis, part, state) → update_slice(state, part), as `state[i] = part`
// was before PyTorch decomposed it
inline constexpr rule select_in_state{"select-in-state", choose(constant(any), any, any),
                                      by<vulkan::detail::select_in_state>};

} // namespace rules

struct write_state_in_place
    : functional_rewrite<"write-state-in-place", rules::scatter_into_state, rules::update_state,
                         rules::select_in_state, rules::compose_permutes, rules::drop_permute,
                         rules::merge_reshapes, rules::drop_reshape> {
  static constexpr std::string_view summary =
      "Turns a write through views of a state into one write to the state";
};

}
