// Building tensor graphs as formulas: `(x - x.reduce(reduction::mean, {1}, true)) * 0.5`.
#pragma once
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

class expr;

/// The other operand of a binary function: an `expr`, or a number that takes the first's dtype.
class expr_or_number {
public:
  expr_or_number(const expr& tensor) : tensor_(&tensor) {}
  expr_or_number(double number) : floating_(number) {}
  template <std::integral Integer>
  expr_or_number(Integer number) : integer_(static_cast<std::int64_t>(number)) {}

  /// Itself, or a constant in the graph and dtype of `other`. Fails if both are numbers.
  expr beside(const expr_or_number& other) const;

private:
  const expr* tensor_ = nullptr;
  std::optional<std::int64_t> integer_;
  double floating_ = 0;
};

/// A value and its graph, which must outlive it. Each method adds the nodes that it needs, and none
/// if it would do nothing. Operands must be present and of one graph, and axes count from 0, never
/// from the end. A method fails if it finds otherwise, or if the operator's `infer` does.
class expr {
  using operand = const expr_or_number&;

public:
  /// An absent operand.
  expr() = default;
  expr(tensor_graph& g, value v) : graph_(&g), value_(v) {}

  operator value() const { return value_; }
  /// The value, which it also converts to.
  value id() const { return value_; }
  /// False for an absent operand.
  bool is_present() const { return static_cast<bool>(value_); }
  /// Fails for an `expr` that was made without one.
  tensor_graph& graph() const {
    if (graph_ == nullptr)
      fail("a required operand is absent");
    return *graph_;
  }

  const tensor_type& type() const { return graph().type_of(value_); }
  dtype element() const { return type().element; }
  const dimensions& shape() const { return type().shape; }
  std::int64_t rank() const { return type().rank(); }
  const size_expr& size(std::int64_t axis) const { return type().size(axis); }

  /// Another result of the same node.
  expr result(std::uint32_t index) const { return {graph(), {value_.node, index}}; }

  /// Adds a node whose first operand is this.
  template <class Op, std::convertible_to<value>... Others>
    requires operator_type<Op> || std::same_as<Op, tensor_operation>
  expr apply(const Op& op, const Others&... others) const {
    return {graph(), graph().add(op, value_, static_cast<value>(others)...)};
  }

  /// A constant of rank 0 with this dtype.
  expr scalar(const expr_or_number& number) const { return number.beside(*this); }

  // Elementwise. Operands broadcast, and need one dtype: none is promoted. `choose` tests booleans.

  /// A function of each element, as in `x.apply(unary::exp)` or `x.apply(binary::maximum, 0)`.
  expr apply(unary function) const { return apply(operation_for(function)); }
  expr apply(binary function, const expr_or_number& other) const {
    return apply(operation_for(function), other.beside(*this));
  }
  expr apply(comparison function, const expr_or_number& other) const {
    return apply(operation_for(function), other.beside(*this));
  }
  /// min(max(x, low), high)
  expr clamp(double low, double high) const { return apply(clamp_op{low, high}); }
  /// Floats truncate to integers, integers wrap, and whatever is not zero is true.
  expr cast(dtype to) const { return to == element() ? *this : apply(cast_op{to}); }
  /// `yes` where this is true, and `no` elsewhere. At most one of them may be a number.
  expr choose(const expr_or_number& yes, const expr_or_number& no) const {
    const expr first = yes.beside(no);
    return apply(choose_op{}, first, no.beside(first));
  }

  /// Either operand of a binary operator may be a number. `/` takes only floats, and comparisons
  /// give booleans. For equality, write `x.apply(comparison::equal, y)`.
  friend expr operator-(const expr& x) { return x.apply(unary::neg); }
  friend expr operator!(const expr& x) { return x.apply(unary::logical_not); }
  friend expr operator+(operand a, operand b) { return a.beside(b).apply(binary::add, b); }
  friend expr operator-(operand a, operand b) { return a.beside(b).apply(binary::sub, b); }
  friend expr operator*(operand a, operand b) { return a.beside(b).apply(binary::mul, b); }
  friend expr operator/(operand a, operand b) { return a.beside(b).apply(binary::div, b); }
  friend expr operator&(operand a, operand b) { return a.beside(b).apply(binary::bit_and, b); }
  friend expr operator|(operand a, operand b) { return a.beside(b).apply(binary::bit_or, b); }
  friend expr operator^(operand a, operand b) { return a.beside(b).apply(binary::bit_xor, b); }
  friend expr operator<(operand a, operand b) { return a.beside(b).apply(comparison::less, b); }
  friend expr operator<=(operand a, operand b) {
    return a.beside(b).apply(comparison::less_equal, b);
  }
  friend expr operator>(operand a, operand b) { return b.beside(a).apply(comparison::less, a); }
  friend expr operator>=(operand a, operand b) {
    return b.beside(a).apply(comparison::less_equal, a);
  }

  // Movement. `reshape` keeps the element count, `expand` and `squeeze` need axes of size 1, and a
  // slice lies within its axis. A symbolic size is refused only if it is wrong for every value.

  expr reshape(const dimensions& to) const { return to == shape() ? *this : apply(reshape_op{to}); }
  /// Broadcasts to the shape.
  expr expand(const dimensions& to) const { return to == shape() ? *this : apply(expand_op{to}); }
  /// Axis `i` of the result is axis `axes[i]` of this.
  expr permute(const int_list& axes) const {
    return axes == axis_range(0, rank()) ? *this : apply(permute_op{axes});
  }

  /// Swaps two axes.
  expr transpose(std::int64_t a, std::int64_t b) const {
    return permute(replaced(replaced(axis_range(0, rank()), valid_axis(a), b), valid_axis(b), a));
  }
  /// Moves one axis, and keeps the order of the others.
  expr move_axis(std::int64_t from, std::int64_t to) const {
    return permute(moving_axis(rank(), valid_axis(from), valid_axis(to)));
  }

  /// Inserts an axis of size 1, which is then axis number `axis`.
  expr unsqueeze(std::int64_t axis) const {
    check_axis(axis, rank() + 1);
    return reshape(spliced(shape(), axis, 0, {1}));
  }
  /// Removes an axis of size 1.
  expr squeeze(std::int64_t axis) const { return reshape(spliced(shape(), valid_axis(axis), 1)); }

  /// Merges the axes from `first` to `last`, both included.
  expr flatten(std::int64_t first, std::int64_t last) const {
    check_axis(first, valid_axis(last) + 1);
    const std::int64_t count = last - first + 1;
    return reshape(
        spliced(shape(), first, count, {product(std::span(shape()).subspan(first, count))}));
  }

  /// Lays the elements along one axis of `rank`: [C] as [1, C, 1, 1].
  expr along(std::int64_t axis, std::int64_t rank) const {
    check_axis(axis, rank);
    return reshape(replaced(dimensions(rank, 1), axis, type().count()));
  }

  /// `length` positions of one axis, from `start` on. A negative step runs backwards.
  expr slice(std::int64_t axis, const size_expr& start, const size_expr& length,
             std::int64_t step = 1) const {
    return start == 0 && length == size(axis) && step == 1
               ? *this
               : apply(slice_op{axis, start, length, step});
  }
  /// One position of an axis, without that axis.
  expr at(std::int64_t axis, const size_expr& position) const {
    return slice(axis, position, 1).squeeze(axis);
  }
  /// Reverses one axis.
  expr flip(std::int64_t axis) const {
    return size(axis) == 1 ? *this : slice(axis, size(axis) - 1, size(axis), -1);
  }

  /// Adds so many elements of the value `fill` at each end of one axis.
  expr pad(std::int64_t axis, const size_expr& before, const size_expr& after,
           double fill = 0) const {
    const dimensions zeros(rank());
    if (before == 0 && after == 0)
      return *this;
    return apply(pad_op{replaced(zeros, valid_axis(axis), before), replaced(zeros, axis, after),
                        pad_mode::constant, fill});
  }

  /// The positions of `axis` that `indices` name. Their shape takes the place of that axis.
  expr take(std::int64_t axis, value indices) const { return apply(take_op{axis}, indices); }

  // Sums. The axes of `reduce` ascend. `matmul` takes operands of one dtype and rank 2 or more.

  /// Combines the elements along `axes`, which go, or with `keep_dims` stay with size 1.
  expr reduce(reduction kind, const int_list& axes, bool keep_dims = false) const {
    return axes.empty() ? *this : apply(reduce_op{kind, axes, keep_dims});
  }
  /// [..., m, k] times [..., k, n]. The leading axes broadcast.
  expr matmul(value other) const { return apply(matmul_op{false, false}, other); }

private:
  std::int64_t valid_axis(std::int64_t axis) const { return check_axis(axis, rank()); }

  tensor_graph* graph_ = nullptr;
  value value_;
};

/// Adds a constant that holds `data`, which may be an `array`.
inline expr make_constant(tensor_graph& g, lazy_array data) {
  return {g, g.add(constant_op{std::move(data)})};
}

/// A constant of rank 0. The number is converted as by `array::to`.
template <class Number> expr make_scalar(tensor_graph& g, dtype element, Number number) {
  return make_constant(g, array::scalar(element, number));
}

/// One number throughout: a scalar that is expanded to the type's shape, which may be symbolic.
template <class Number> expr make_full(tensor_graph& g, const tensor_type& type, Number number) {
  return make_scalar(g, type.element, number).expand(type.shape);
}

/// The int64 numbers 0, 1, ..., `length` - 1.
inline expr make_iota(tensor_graph& g, const size_expr& length) {
  return {g, g.add(iota_op{length})};
}

/// A size as an int64 tensor of rank 0.
inline expr make_size(tensor_graph& g, const size_expr& size) {
  return size.is_static() ? make_scalar(g, dtype::int64, size.fixed())
                          : expr(g, g.add(sym_size_op{size}));
}

/// Joins the parts along `axis`. Fails for no parts, or unless their types agree but for `axis`.
inline expr make_concat(const std::vector<expr>& parts, std::int64_t axis) {
  if (parts.empty())
    fail("there is nothing to join");
  tensor_graph& g = parts.front().graph();
  return parts.size() == 1 ? parts.front()
                           : expr(g, g.add(concat_op{axis}, values(parts.begin(), parts.end())));
}

inline expr expr_or_number::beside(const expr_or_number& other) const {
  if (tensor_ != nullptr)
    return *tensor_;
  if (other.tensor_ == nullptr)
    fail("two numbers have no dtype; make one a constant");
  tensor_graph& g = other.tensor_->graph();
  return integer_ ? make_scalar(g, other.tensor_->element(), *integer_)
                  : make_scalar(g, other.tensor_->element(), floating_);
}

namespace detail {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline expr is_nan(const expr& x) { return x.apply(comparison::not_equal, x); }
inline expr equals(const expr& x, const expr_or_number& y) { return x.apply(comparison::equal, y); }

} // namespace detail

}
