// Operators that combine or rank the elements along axes.
#pragma once
#include <graft/tensor/kernels/lines.hpp>
#include <graft/tensor/layer_interfaces.hpp>
#include <graft/tensor/ranges.hpp>

#include <cmath>

namespace graft::inline v0::tensor {

namespace detail {

constexpr bool is_extremum(reduction kind) {
  return kind == reduction::max || kind == reduction::min;
}

inline integer_range range_of(reduction kind, const interfaces::range_query& of,
                              const int_list& axes) {
  if (kind != reduction::sum)
    return is_extremum(kind) ? of.integers(0) : std::nullopt;
  return range_of(binary::mul, of.integers(0),
                  range_of_positions(product(reorder(of.type(0).shape, axes))));
}

} // namespace detail

/// Combines the elements along `axes`, which must ascend. The result has the operand's dtype. On
/// bool, max is "any" and min is "all".
struct reduce_op {
  static constexpr op_signature signature{.name = "reduce", .operands = 1, .pure = true};
  using traits = list<interfaces::precision, interfaces::range, interfaces::neutral>;
  BOOST_HANA_DEFINE_STRUCT(reduce_op, (reduction, kind), (int_list, axes), (bool, keep_dims));

  tensor_type infer(tensor_type x) const {
    check_axes(axes, x.rank());
    if (kind == reduction::mean)
      check_floating(x);
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis)
      x.shape = spliced(x.shape, *axis, 1, dimensions(keep_dims ? 1 : 0, 1));
    return x;
  }
  array evaluate(const array& x) const {
    return detail::reduce_axes(x, kind, axes).reshaped(fixed_shape(infer(type_of(x)).shape));
  }
  auto implement(interfaces::precision) const {
    return detail::is_extremum(kind) ? interfaces::numerics::selects : interfaces::numerics::exact;
  }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) const {
    return detail::range_of(kind, of, axes);
  }
  std::optional<array> implement(interfaces::neutral, std::size_t, dtype element) const {
    return kind == reduction::mean ? array::scalar(element, std::nan(""))
                                   : identity_of(kind, element);
  }
};

/// Each element becomes the reduction of itself and those before it.
struct scan_op {
  static constexpr op_signature signature{.name = "scan", .operands = 1, .pure = true};
  using traits = list<interfaces::axes, interfaces::precision, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(scan_op, (reduction, kind), (std::int64_t, axis));

  tensor_type infer(const tensor_type& x) const {
    check_axis(axis, x.rank());
    if (kind == reduction::mean)
      fail("there is no running mean");
    return x;
  }
  array evaluate(const array& x) const {
    return is_floating(x.element()) ? detail::scan_lines<double>(x, kind, axis)
                                    : detail::scan_lines<std::int64_t>(x, kind, axis);
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) const {
    return detail::range_of(kind, of, {axis});
  }
};

/// The position of the first NaN, else of the first largest or smallest element. The axis goes.
struct argmax_op {
  static constexpr op_signature signature{.name = "argmax", .operands = 1, .pure = true};
  using traits = list<interfaces::axes, interfaces::precision, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(argmax_op, (std::int64_t, axis), (bool, smallest));

  tensor_type infer(const tensor_type& x) const {
    if (x.size(axis) == 0)
      fail("cannot pick 1 of 0 elements");
    return {dtype::int64, spliced(x.shape, axis, 1)};
  }
  array evaluate(const array& x) const {
    return detail::best_positions(x, axis, 1, smallest, true).at(axis, 0);
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) const {
    return detail::range_of_positions(of.type(0).size(axis));
  }
};

/// The `k` largest or smallest elements, sorted, and their positions. Equals keep their order, and
/// NaN counts as the largest.
struct top_k_op {
  static constexpr op_signature signature{.name = "top_k", .operands = 1, .pure = true};
  using traits = list<interfaces::axes, interfaces::precision, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(top_k_op, (std::int64_t, axis), (size_expr, k), (bool, smallest));

  std::vector<tensor_type> infer(const tensor_type& x) const {
    if (provably(x.size(axis) < k) || provably(k < 0))
      fail("cannot pick ", k, " of ", x.size(axis), " elements");
    const tensor_type best = x.with(replaced(x.shape, axis, k));
    return {best, best.with(dtype::int64)};
  }
  std::vector<array> evaluate(tensor_evaluation& run, const array& x) const {
    const array positions = detail::best_positions(x, axis, actual(run, k), smallest, !smallest);
    return {detail::gather_along(x, axis, positions), positions};
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) const {
    return of.result.index == 0 ? of.operands[0]
                                : detail::range_of_positions(of.type(0).size(axis));
  }
};

/// exp(x) / sum(exp(x)) along `axis`, for floats. With `safe`, a line of nothing but -inf gives
/// zeros instead of NaN.
struct softmax_op {
  static constexpr op_signature signature{.name = "softmax", .operands = 1, .pure = true};
  using traits = list<interfaces::axes, interfaces::precision, detail::normalizing>;
  BOOST_HANA_DEFINE_STRUCT(softmax_op, (std::int64_t, axis), (bool, safe));

  tensor_type infer(const tensor_type& x) const {
    check_floating(x);
    check_axis(axis, x.rank());
    return x;
  }
  array evaluate(const array& x) const {
    return detail::softmax_of(x.to(accumulator_of(x.element())), axis, safe).to(x.element());
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  detail::normalization implement(detail::normalizing, std::int64_t) const {
    return {axis, -HUGE_VAL};
  }
};

/// x - log(sum(exp(x))) along `axis`, for floats.
struct log_softmax_op {
  static constexpr op_signature signature{.name = "log_softmax", .operands = 1, .pure = true};
  using traits = list<interfaces::axes, interfaces::precision, detail::normalizing>;
  BOOST_HANA_DEFINE_STRUCT(log_softmax_op, (std::int64_t, axis));

  tensor_type infer(const tensor_type& x) const { return softmax_op{axis, false}.infer(x); }
  array evaluate(const array& x) const {
    const array wide = x.to(accumulator_of(x.element()));
    const array shifted = wide - detail::reduce_axes(wide, reduction::max, {axis});
    const array total = detail::reduce_axes(compute(unary::exp, shifted), reduction::sum, {axis});
    return (shifted - compute(unary::log, total)).to(x.element());
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  detail::normalization implement(detail::normalizing, std::int64_t) const {
    return {axis, -HUGE_VAL};
  }
};

/// This header's operators, for a `registry`.
using reduction_operators =
    list<reduce_op, scan_op, argmax_op, top_k_op, softmax_op, log_softmax_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<reduce_op> reduce;
inline constexpr op<scan_op> scan;
inline constexpr op<argmax_op> argmax;
inline constexpr op<top_k_op> top_k;
inline constexpr op<softmax_op> softmax;
inline constexpr op<log_softmax_op> log_softmax;
/// @}
} // namespace words::inline objects

}
