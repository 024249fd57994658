// Operators that rearrange elements.
#pragma once
#include <graft/tensor/kernels/windows.hpp>
#include <graft/tensor/ranges.hpp>

namespace graft::inline v0::tensor {

/// The same elements, in row-major order, in another shape. No size may be left open as -1.
struct reshape_op {
  static constexpr op_signature signature{.name = "reshape", .operands = 1, .pure = true};
  using traits = list<data_movement, view_like, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(reshape_op, (dimensions, shape));

  tensor_type infer(const tensor_type& x) const {
    check_shape(shape);
    if (provably_different(x.count(), product(shape)))
      fail("cannot reshape ", x, " to ", list_text(shape));
    return x.with(shape);
  }
  array evaluate(tensor_evaluation& run, const array& x) const {
    return x.reshaped(actual(run, shape));
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
};

/// Axis `i` of the result is axis `axes[i]` of the operand.
struct permute_op {
  static constexpr op_signature signature{.name = "permute", .operands = 1, .pure = true};
  using traits = list<data_movement, view_like, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(permute_op, (int_list, axes));

  tensor_type infer(const tensor_type& x) const {
    check_permutation(axes, x.rank());
    return x.with(reorder(x.shape, axes));
  }
  array evaluate(const array& x) const { return x.permuted(axes); }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
};

/// Broadcasts to `shape`.
struct expand_op {
  static constexpr op_signature signature{.name = "expand", .operands = 1, .pure = true};
  using traits = list<data_movement, view_like, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(expand_op, (dimensions, shape));

  tensor_type infer(const tensor_type& x) const {
    check_shape(shape);
    check_expandable(x.shape, shape);
    return x.with(shape);
  }
  array evaluate(tensor_evaluation& run, const array& x) const {
    return x.expanded(actual(run, shape));
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
};

/// The positions `start`, `start + step`, ... of one axis, which all lie within it. A negative step
/// runs backwards.
struct slice_op {
  static constexpr op_signature signature{.name = "slice", .operands = 1, .pure = true};
  using traits = list<data_movement, view_like, interfaces::axes, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(slice_op, (std::int64_t, axis), (size_expr, start), (size_expr, length),
                           (std::int64_t, step));

  tensor_type infer(const tensor_type& x) const {
    const size_expr& size = x.size(axis);
    const auto outside = [&](const size_expr& at) {
      return provably(at < 0) || provably(size <= at);
    };
    check_shape({length});
    if (step == 0 ||
        (provably(length > 0) && (outside(start) || outside(start + (length - 1) * step))))
      fail(length, " elements from position ", start, " in steps of ", step, " do not lie in axis ",
           axis, " of ", x);
    return x.with(replaced(x.shape, axis, length));
  }
  array evaluate(tensor_evaluation& run, const array& x) const {
    return x.sliced(axis, actual(run, start), actual(run, length), step);
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
};

/// `x` with `part` in the place of that slice.
struct update_slice_op {
  static constexpr op_signature signature{.name = "update_slice", .operands = 2, .pure = true};
  using traits = list<data_movement, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(update_slice_op, (std::int64_t, axis), (size_expr, start),
                           (std::int64_t, step));

  tensor_type infer(const tensor_type& x, const tensor_type& part) const {
    check_type(&part, slice_op{axis, start, part.size(axis), step}.infer(x), "the new part");
    return x;
  }
  array evaluate(tensor_evaluation& run, const array& x, const array& part) const {
    array out = x.copy();
    out.sliced(axis, actual(run, start), part.size(axis), step).assign(part);
    return out;
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
};

/// Joins one or more tensors along `axis`. Their dtypes and their other sizes must agree.
struct concat_op {
  static constexpr op_signature signature{.name = "concat", .variadic = true, .pure = true};
  using traits = list<data_movement, interfaces::axes, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(concat_op, (std::int64_t, axis));

  tensor_type infer(variadic<tensor_type> parts) const {
    if (parts.empty())
      fail("there is nothing to join");
    check_axis(axis, parts.front().rank());
    size_expr total;
    for (const tensor_type& part : parts) {
      check_type(&part, parts.front().with(replaced(parts.front().shape, axis, part.size(axis))),
                 "each part");
      total += part.size(axis);
    }
    return parts.front().with(replaced(parts.front().shape, axis, total));
  }
  array evaluate(tensor_evaluation& run, variadic<array> parts) const {
    array out(parts.front().element(), actual(run, run.result_type().shape));
    std::int64_t start = 0;
    for (const array& part : parts) {
      out.sliced(axis, start, part.size(axis)).assign(part);
      start += part.size(axis);
    }
    return out;
  }
  auto implement(interfaces::axes, const tensor_type&) const {
    return interfaces::axes::of(*this, std::numeric_limits<std::size_t>::max());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
};

/// `before` and `after` have an entry for every axis. Only the constant mode reads `fill`.
struct pad_op {
  static constexpr op_signature signature{.name = "pad", .operands = 1, .pure = true};
  using traits = list<data_movement, interfaces::precision, interfaces::range, interfaces::neutral>;
  BOOST_HANA_DEFINE_STRUCT(pad_op, (dimensions, before), (dimensions, after), (pad_mode, mode),
                           (double, fill));

  tensor_type infer(tensor_type x) const {
    if (before.size() != x.shape.size() || after.size() != x.shape.size())
      fail("the amounts ", list_text(before), " and ", list_text(after), " do not suit ", x);
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
      for (const size_expr& amount : {before[axis], after[axis]})
        if (provably(amount < 0) || (amount != 0 && lacks_elements(x.size(axis), amount)))
          fail("an axis of size ", x.size(axis), " cannot be padded by ", amount);
      x.shape[axis] += before[axis] + after[axis];
    }
    return x;
  }
  array evaluate(tensor_evaluation& run, const array& x) const {
    return mode == pad_mode::constant
               ? detail::pad_with(x, actual(run, before), actual(run, after),
                                  array::scalar(x.element(), fill))
               : detail::pad_from_edges(x, actual(run, before), actual(run, after), mode);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::selects; }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) const {
    return detail::hull(of.operands[0], detail::range_of(fill));
  }
  std::optional<array> implement(interfaces::neutral, std::size_t, dtype element) const {
    return array::scalar(element, fill);
  }

private:
  /// Whether an axis is too short to be copied into a margin.
  bool lacks_elements(const size_expr& size, const size_expr& amount) const {
    return mode == pad_mode::reflect
               ? provably(size <= amount)
               : mode == pad_mode::replicate && size == 0 && provably(amount > 0);
  }
};

/// The same bytes as another dtype. If the widths differ, the last axis makes up for it.
struct bitcast_op {
  static constexpr op_signature signature{.name = "bitcast", .operands = 1, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(bitcast_op, (dtype, to));

  tensor_type infer(const tensor_type& x) const {
    if (size_of(to) == size_of(x.element))
      return x.with(to);
    check_least_rank(x, 1);
    const size_expr bytes = x.shape.back() * size_of(x.element);
    if (provably_different(floor_mod(bytes, size_of(to)), 0))
      fail("the last axis of ", x, " holds no whole number of ", to);
    return {to, replaced(x.shape, x.rank() - 1, floor_div(bytes, size_of(to)))};
  }
  array evaluate(const array& x) const {
    return x.reinterpreted(to, fixed_shape(infer(type_of(x)).shape));
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::converts; }
};

/// This header's operators, for a `registry`.
using movement_operators = list<reshape_op, permute_op, expand_op, slice_op, update_slice_op,
                                concat_op, pad_op, bitcast_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<reshape_op> reshape;
inline constexpr op<permute_op> permute;
inline constexpr op<expand_op> expand;
inline constexpr op<slice_op> slice;
inline constexpr op<update_slice_op> update_slice;
inline constexpr op<concat_op> concat;
inline constexpr op<pad_op> pad;
inline constexpr op<bitcast_op> bitcast;
/// @}
} // namespace words::inline objects

}
