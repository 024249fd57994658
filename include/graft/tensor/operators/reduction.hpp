// Operators that combine or rank the elements along axes.
#pragma once
#include <graft/tensor/domain.hpp>
#include <graft/tensor/kernels/lines.hpp>

namespace graft::inline v0::tensor {

/// The result has the operand's dtype. On bool, max is "any" and min is "all".
struct reduce_op {
  static constexpr op_signature signature{.name = "reduce", .operands = 1, .pure = true};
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
    return detail::reduced(x, kind, axes).reshaped(fixed_shape(infer(type_of(x)).shape));
  }
};

/// Each element becomes the reduction of itself and those before it.
struct scan_op {
  static constexpr op_signature signature{.name = "scan", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(scan_op, (reduction, kind), (std::int64_t, axis));

  tensor_type infer(const tensor_type& x) const {
    check_axis(axis, x.rank());
    if (kind == reduction::mean)
      fail("there is no running mean");
    return x;
  }
  array evaluate(const array& x) const {
    return is_floating(x.element()) ? detail::scanned<double>(x, kind, axis)
                                    : detail::scanned<std::int64_t>(x, kind, axis);
  }
};

/// The position of the first NaN, else of the first largest or smallest element. The axis goes.
struct argmax_op {
  static constexpr op_signature signature{.name = "argmax", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(argmax_op, (std::int64_t, axis), (bool, smallest));

  tensor_type infer(const tensor_type& x) const {
    if (x.size(axis) == 0)
      fail("cannot pick 1 of 0 elements");
    return {dtype::int64, spliced(x.shape, axis, 1)};
  }
  array evaluate(const array& x) const {
    return detail::best_positions(x, axis, 1, smallest, true).at(axis, 0);
  }
};

/// The `k` largest or smallest elements, sorted, and their positions. Equals keep their order, and
/// NaN counts as the largest.
struct top_k_op {
  static constexpr op_signature signature{.name = "top_k", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(top_k_op, (std::int64_t, axis), (size_expr, k), (bool, smallest));

  std::vector<tensor_type> infer(const tensor_type& x) const {
    if (provably(x.size(axis) < k) || provably(k < 0))
      fail("cannot pick ", k, " of ", x.size(axis), " elements");
    const tensor_type best = x.with(replaced(x.shape, axis, k));
    return {best, best.with(dtype::int64)};
  }
  std::vector<array> evaluate(tensor_evaluation& run, const array& x) const {
    const array positions = detail::best_positions(x, axis, actual(run, k), smallest, !smallest);
    return {detail::gathered(x, axis, positions), positions};
  }
};

/// With `safe`, a line of nothing but -inf gives zeros instead of NaN.
struct softmax_op {
  static constexpr op_signature signature{.name = "softmax", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(softmax_op, (std::int64_t, axis), (bool, safe));

  tensor_type infer(const tensor_type& x) const {
    check_floating(x);
    check_axis(axis, x.rank());
    return x;
  }
  array evaluate(const array& x) const {
    return detail::softmax_of(x.to(accumulator_of(x.element())), axis, safe).to(x.element());
  }
};

struct log_softmax_op {
  static constexpr op_signature signature{.name = "log_softmax", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(log_softmax_op, (std::int64_t, axis));

  tensor_type infer(const tensor_type& x) const { return softmax_op{axis, false}.infer(x); }
  array evaluate(const array& x) const {
    const array wide = x.to(accumulator_of(x.element()));
    const array shifted = wide - detail::reduced(wide, reduction::max, {axis});
    const array total = detail::reduced(compute(unary::exp, shifted), reduction::sum, {axis});
    return (shifted - compute(unary::log, total)).to(x.element());
  }
};

using reduction_operators =
    list<reduce_op, scan_op, argmax_op, top_k_op, softmax_op, log_softmax_op>;

}
