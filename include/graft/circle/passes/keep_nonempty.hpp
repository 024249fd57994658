// Gives a stand-in to each tensor that is empty at some allowed size, since the runtimes misread
// empty ones. An axis of size e becomes one of size max(e, 1). The stand-in equals the tensor
// whenever that has elements, and otherwise holds anything.
#pragma once
#include <graft/circle/allowed_sizes.hpp>
#include <graft/circle/passes/widen_floats.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// With the operand in the place of an empty one, `op` gives what it gives for no elements.
inline expr neutral_operand(const tensor_operation& op, const expr& x) {
  if (const auto* reduce = op.get_if<reduce_op>())
    return reduce->kind == reduction::mean ? x.scalar(std::numeric_limits<double>::quiet_NaN())
                                           : neutral(reduce->kind, x);
  if (const auto* pad = op.get_if<pad_op>())
    return x.scalar(pad->fill);
  return op.is<max_pool_op>() ? neutral(reduction::max, x) : x.scalar(0);
}

/// Builds the stand-ins of one node's results.
class stand_in_builder {
public:
  stand_in_builder(const target& runtime, const allowed_sizes& sizes, conversion<domain>& step,
                   node_id n)
      : runtime_(runtime), sizes_(sizes), step_(step), node_(n), op_(step.from.op(n)) {}

  static bool is_needed(const target& runtime, const allowed_sizes& sizes, const tensor_graph& g,
                        node_id n) {
    const auto vanishes = [&](const size_expr& size) { return sizes.may_vanish(size); };
    const auto may_be_empty = [&](value v) {
      return v && std::ranges::any_of(g.type_of(v).shape, vanishes);
    };
    const auto* pad = g.get_if<pad_op>(n);
    const bool joins_margins = pad != nullptr && has_own_margins(runtime, *pad, data_type(g, n));
    return std::ranges::any_of(g.operands(n), may_be_empty) ||
           std::ranges::any_of(g.results(n), may_be_empty) ||
           (joins_margins && (std::ranges::any_of(pad->before, vanishes) ||
                              std::ranges::any_of(pad->after, vanishes)));
  }

  void build() {
    if (op_.is<output_op>())
      step_.to.add(op_, returned().id());
    else if (is_generic(op_) || only_converts(op_))
      step_.map(node_, computed().id());
    else
      refuse();
  }

private:
  /// Without a kernel, the margins of a pad are tensors themselves.
  static bool has_own_margins(const target& runtime, const pad_op& op, const tensor_type& x) {
    return op.mode == pad_mode::constant && !is_floating(x.element) &&
           !runtime->runs(builtin::pad, x.element);
  }

  [[noreturn]] void refuse() const {
    fail(runtime_->name, " misreads a tensor without elements, and ", step_.from.where(node_),
         " has one at some sizes; export with a range that excludes them, or use --shape");
  }

  size_expr held(const size_expr& size) const {
    return sizes_.may_vanish(size) ? max_size(size, 1) : size;
  }
  dimensions held(dimensions shape) const {
    for (size_expr& size : shape)
      size = held(size);
    return shape;
  }

  /// 0 if one of the sizes is, else 1.
  size_expr presence(const dimensions& shape) const {
    size_expr least = 1;
    for (const size_expr& size : shape)
      least = sizes_.may_vanish(size) ? min_size(least, size) : least;
    return least;
  }

  const dimensions& result_shape() const { return step_.from.type_of({node_, 0}).shape; }
  const dimensions& shape_of(std::size_t i) const {
    return step_.from.type_of(step_.from.operand(node_, i)).shape;
  }
  expr operand(std::size_t i) const { return {step_.to, step_[step_.from.operand(node_, i)]}; }
  expr on(const values& operands) const { return {step_.to, step_.to.add(op_, operands)}; }

  /// `x`, or `filler` throughout where one of the `watched` sizes is 0.
  expr unless_empty(const dimensions& watched, const expr& x, const expr& filler) const {
    const size_expr present = presence(watched);
    return present == 1 ? x : make_size(step_.to, present).cast(dtype::boolean).choose(x, filler);
  }

  /// For an operand that may be empty while the result is not.
  expr neutralized(std::size_t i) const {
    dimensions lost = shape_of(i);
    for (const size_expr& size : result_shape())
      std::erase(lost, size);
    return unless_empty(lost, operand(i), neutral_operand(op_, operand(i)));
  }

  /// Drops the positions that only a stand-in has added to the result.
  expr trimmed(expr y, const dimensions& starts) const {
    for (std::int64_t axis = 0; axis < y.rank(); ++axis)
      y = y.slice(axis, starts[axis], held(result_shape()[axis]));
    return y;
  }

  expr computed() const {
    if (const auto* iota = op_.get_if<iota_op>())
      return make_iota(step_.to, held(iota->length));
    const expr x = operand(0);
    if (op_.is<reshape_op>())
      return reshaped(x, held(result_shape()));
    if (op_.is<expand_op>())
      return x.expand(held(result_shape()));
    if (const auto* slice = op_.get_if<slice_op>())
      return x.slice(slice->axis, slice->start * presence({slice->length}), held(slice->length),
                     slice->step);
    if (const auto* best = op_.get_if<top_k_op>())
      return x.apply(top_k_op{best->axis, held(best->k), best->smallest});
    if (const auto* concat = op_.get_if<concat_op>())
      return joined(concat->axis);
    if (const auto* pad = op_.get_if<pad_op>())
      return padded(*pad);
    return on_safe_operands();
  }

  expr on_safe_operands() const {
    values operands = step_.operands(node_);
    const bool slides = op_.is<conv_op>() || op_.is<max_pool_op>();
    const bool multiplies = op_.is<matmul_op>() || op_.is<linear_op>();
    const bool divides = op_.is<floor_divide_op>() || op_.is<remainder_op>() || op_.is<fmod_op>();
    if (slides || multiplies || op_.is<reduce_op>())
      operands[0] = neutralized(0);
    if (multiplies)
      operands[1] = neutralized(1);
    // A kernel fails on an index out of range, and on a division of integers by zero.
    if (op_.is<take_op>())
      operands[1] = unless_empty(shape_of(1), operand(1), operand(1).scalar(0));
    if (divides && is_integer(operand(1).element()))
      operands[1] = unless_empty(shape_of(1), operand(1), operand(1).scalar(1));
    const expr y = on(operands);
    return slides ? trimmed(y, dimensions(y.rank())) : y;
  }

  /// The stand-ins of two empty tensors may differ in their numbers of elements.
  static expr reshaped(const expr& x, const dimensions& to) {
    if (x.type().count() == product(to))
      return x.reshape(to);
    const auto [kept, kept_too] =
        std::mismatch(x.shape().rbegin(), x.shape().rend(), to.rbegin(), to.rend());
    const size_expr rows = product(dimensions(kept, x.shape().rend()));
    const size_expr wanted = product(dimensions(kept_too, to.rend()));
    const expr table = x.reshape({rows, product(dimensions(x.shape().rbegin(), kept))});
    const expr own = positions(x.graph(), wanted);
    return table.take(0, at_most(own, size_beside(own, rows - 1))).reshape(to);
  }

  /// Of two pieces, what stands in for an empty one lies at an end, where a slice drops it.
  expr joined(std::int64_t axis) const {
    expr all = operand(0);
    size_expr length = shape_of(0)[axis];
    for (std::size_t i = 1; i < step_.from.operand_count(node_); ++i) {
      const size_expr skipped = held(length) - length;
      length += shape_of(i)[axis];
      all = make_concat({all, operand(i)}, axis)
                .slice(axis, skipped * presence({length}), held(length));
    }
    return all;
  }

  expr padded(const pad_op& op) const {
    pad_op wider = op;
    if (has_own_margins(runtime_, op, operand(0).type()))
      wider = {held(op.before), held(op.after), op.mode, op.fill};
    dimensions starts = wider.before;
    for (std::size_t axis = 0; axis < starts.size(); ++axis)
      starts[axis] -= op.before[axis];
    return trimmed(neutralized(0).apply(wider), starts);
  }

  /// An output has to be empty. The one kernel that gives it so is a STRIDED_SLICE with constant
  /// bounds, so each such axis gets a margin on both sides for it to drop.
  expr returned() const {
    const dtype element = operand(0).element();
    const dtype wide = promote(element, is_floating(element) ? dtype::float32 : dtype::int32);
    expr x = operand(0).cast(wide);
    if (!runtime_->runs(builtin::strided_slice, wide, x.shape().size()) ||
        !runtime_->runs(builtin::cast, element))
      refuse();
    int_list begins(x.rank());
    int_list ends(x.rank(), open_end);
    for (std::int64_t axis = 0; axis < x.rank(); ++axis)
      if (const size_expr& size = shape_of(0)[axis]; sizes_.may_vanish(size)) {
        x = x.pad(axis, 1, 1).slice(axis, 0, size + 2);
        begins[axis] = 1;
        ends[axis] = -1;
      }
    tensor_graph& g = step_.to;
    const expr y = make_builtin(
        builtin::strided_slice, x.type().with(shape_of(0)),
        {x, make_axes(g, begins), make_axes(g, ends), make_axes(g, int_list(x.rank(), 1))});
    return wide == element ? y : cast_directly(y, element);
  }

  const target& runtime_;
  const allowed_sizes& sizes_;
  conversion<domain>& step_;
  node_id node_;
  const tensor_operation& op_;
};

} // namespace detail

struct keep_nonempty : pass<"keep-nonempty"> {
  static constexpr std::string_view summary =
      "Keeps one position on each axis that some sizes would leave empty";
  using needs = list<layers_decomposed>;

  static bool run(tensor::tensor_graph& g, context<tensor::domain>& c) {
    const target runtime = c.options.get<target>();
    if (runtime->takes_empty_tensors)
      return false;
    const detail::allowed_sizes sizes(g);
    const auto is_affected = [&](node_id n) {
      return detail::stand_in_builder::is_needed(runtime, sizes, g, n);
    };
    if (std::ranges::none_of(g.schedule(), is_affected))
      return false;
    g = convert(g, [&](conversion<tensor::domain>& step, node_id n) {
      if (is_affected(n))
        detail::stand_in_builder(runtime, sizes, step, n).build();
      else
        step.copy(n);
    });
    return true;
  }
};

}
