// A line has at most one workgroup, and in a scan one invocation. So a few long lines are cut into
// parts, whose results a second stage combines.
#pragma once
#include <graft/passes/decompose/norms.hpp>
#include <graft/passes/decompose/reductions.hpp>
#include <graft/vulkan/kernels/usual_size.hpp>
#include <graft/vulkan/passes/rules.hpp>
#include <graft/vulkan/profile.hpp>

#include <algorithm>

namespace graft::inline v0::vulkan {
namespace detail {

using tensor::expr, tensor::reduction, tensor::rewrite_result, tensor::root_expr;

/// When cutting lines pays, for one kind of kernel.
struct line_cutting {
  /// So many lines fill the device.
  std::int64_t enough_lines;
  std::int64_t shortest_line;
  std::int64_t shortest_part;

  /// How many parts the lines along `axes` get. A dynamic length is taken at its greatest.
  std::int64_t parts_of(const tensor_type& x, const int_list& axes) const {
    const size_expr length = tensor::product(tensor::reorder(x.shape, axes));
    std::int64_t lines = 1;
    for (std::int64_t axis = 0; axis < x.rank() && lines < enough_lines; ++axis)
      if (std::ranges::count(axes, axis) == 0)
        lines *= usual_size(x.size(axis), length.is_static() ? 1 : usual_extent);
    const std::int64_t longest = length.range().high;
    return longest < shortest_line
               ? 1
               : std::min(divide_up(enough_lines, lines), longest / shortest_part);
  }
};

inline line_cutting for_reductions(const profile& target) {
  return {target.workgroups, 16384, 512};
}
inline line_cutting for_scans(const profile& target) {
  return {is_cpu(target) ? 1 : busy_invocations(target), 256, 8};
}

inline replacement fills_the_device() { return decline("its lines are many or short"); }

inline expr widened(const expr& x) {
  return is_floating(x.element()) ? x.cast(tensor::accumulator_of(x.element())) : x;
}

/// `count` elements along `axis` that change no reduction of `x`.
inline expr margin_of(const expr& x, std::int64_t axis, const size_expr& count, reduction kind) {
  return tensor::decompose::neutral(kind, x).expand(tensor::replaced(x.shape(), axis, count));
}

/// With `axis` as two, of which the first counts the parts.
inline expr in_parts(const expr& x, std::int64_t axis, std::int64_t parts, reduction kind) {
  const size_expr length = max_size(ceil_div(x.size(axis), parts), 1);
  const size_expr missing = parts * length - x.size(axis);
  const expr whole =
      missing == 0 ? x : tensor::make_concat({x, margin_of(x, axis, missing, kind)}, axis);
  return whole.reshape(tensor::spliced(x.shape(), axis, 1, {parts, length}));
}

inline rewrite_result reduce_in_stages(const profile& target, const tensor::reduce_op& op,
                                       const root_expr& y, const expr& x) {
  const std::int64_t parts = for_reductions(target).parts_of(x.type(), op.axes);
  if (parts == 1)
    return fills_the_device();
  int_list order = tensor::axis_range(0, x.rank());
  std::ranges::sort(order, {},
                    [&](std::int64_t i) { return std::pair(std::ranges::count(op.axes, i), i); });
  const std::int64_t axis = x.rank() - std::ssize(op.axes);
  const expr lines = widened(x).permute(order).flatten(axis, x.rank() - 1);
  const reduction kind = op.kind == reduction::mean ? reduction::sum : op.kind;
  expr total = in_parts(lines, axis, parts, kind).reduce(kind, {axis + 1}).reduce(kind, {axis});
  if (op.kind == reduction::mean)
    total = total / tensor::decompose::size_beside(total, lines.size(axis));
  return total.cast(y.element()).reshape(y.shape());
}

inline rewrite_result argmax_in_stages(const profile& target, const tensor::argmax_op& op,
                                       const expr& x) {
  const std::int64_t parts = for_reductions(target).parts_of(x.type(), {op.axis});
  if (parts == 1)
    return fills_the_device();
  const reduction kind = op.smallest ? reduction::min : reduction::max;
  const expr cut = in_parts(x, op.axis, parts, kind);
  const expr part = cut.reduce(kind, {op.axis + 1}).apply(op);
  const expr within = cut.apply(tensor::argmax_op{op.axis + 1, op.smallest})
                          .apply(tensor::gather_op{op.axis}, part.unsqueeze(op.axis));
  return part * make_size(x.graph(), cut.size(op.axis + 1)) + within.squeeze(op.axis);
}

inline rewrite_result scan_in_stages(const profile& target, const tensor::scan_op& op,
                                     const expr& x) {
  const std::int64_t axis = op.axis, parts = for_scans(target).parts_of(x.type(), {axis});
  if (parts == 1)
    return fills_the_device();
  if (op.kind == reduction::prod && is_floating(x.element()))
    return decline("the product of a part may overflow where the running one does not");
  const expr within =
      in_parts(widened(x), axis, parts, op.kind).apply(tensor::scan_op{op.kind, axis + 1});
  const expr totals =
      within.slice(axis + 1, within.size(axis + 1) - 1, 1).slice(axis, 0, parts - 1);
  const expr running = totals.apply(op);
  const expr before = tensor::make_concat({margin_of(running, axis, 1, op.kind), running}, axis);
  return before.apply(tensor::step_of(op.kind), within)
      .flatten(axis, axis + 1)
      .slice(axis, 0, x.size(axis))
      .cast(x.element());
}

/// As in the kernel, differences from the first element keep the digits of a line far from 0.
inline rewrite_result layer_norm_by_reductions(const tensor::layer_norm_op& op, const expr& x,
                                               const expr& weight, const expr& bias) {
  if (x.shape().back().range().low == 0)
    return decline("its lines may have no first element");
  const expr near_zero = widened(x) - widened(x.slice(x.rank() - 1, 0, 1));
  return tensor::decompose::layer_norm_by_means(op, near_zero, weight, bias).cast(x.element());
}

} // namespace detail

namespace rules {

// reduce(x) → reduce(reduce(the parts of x))
inline constexpr rule reduce_in_stages{"reduce-in-stages", reduce(any),
                                       by<vulkan::detail::reduce_in_stages>};

// argmax(x) → the argmax within the part whose maximum is the greatest
inline constexpr rule argmax_in_stages{"argmax-in-stages", argmax(any),
                                       by<vulkan::detail::argmax_in_stages>};

// scan(x) → scan(the totals of the parts before) ∘ scan(each part)
inline constexpr rule scan_in_stages{"scan-in-stages", scan(any),
                                     by<vulkan::detail::scan_in_stages>};

// layer_norm(x) → the means of x - its first element
inline constexpr rule layer_norm_by_reductions{"layer-norm-by-reductions",
                                               layer_norm(any, maybe(any), maybe(any)),
                                               by<vulkan::detail::layer_norm_by_reductions>};

inline constexpr auto has_few_long_lines = guard<"its lines are few and long">([](auto m) {
  const tensor_type& type = m.type(m.root());
  const auto lines =
      ask<tensor::detail::normalizing>(m.graph().op(m.root()), m.options(), type.rank());
  return vulkan::detail::for_reductions(m.template options<profile>())
             .parts_of(type, {lines->axis}) != 1;
});

template <const auto& Rule>
inline constexpr auto if_few_and_long = only_if(Rule, has_few_long_lines);

/// Softmaxes and norms become reductions, which are then cut.
template <const auto&... Rules>
functional_rewrite<"split-long-lines", reduce_in_stages, argmax_in_stages, scan_in_stages,
                   if_few_and_long<Rules>...>
    split_long_lines_by(rule_list<Rules...>);

inline constexpr auto normalizations =
    decompositions::softmaxes_by_sums +
    rule_list<layer_norm_by_reductions, decompositions::decompose_rms_norm>{};

} // namespace rules

struct split_long_lines : decltype(rules::split_long_lines_by(rules::normalizations)) {
  static constexpr std::string_view summary =
      "Gives a few long reductions, softmaxes, norms or scans many workgroups";
};

}
