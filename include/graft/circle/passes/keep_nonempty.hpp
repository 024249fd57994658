// Gives a stand-in to each tensor that is empty at some allowed size, since the runtimes misread
// empty ones. An axis of size e becomes one of size max(e, 1). The stand-in equals the tensor
// whenever that has elements, and otherwise holds anything.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/detail/allowed_sizes.hpp>

namespace graft::inline v0::circle {

namespace detail {

using tensor::detail::allowed_sizes;

/// Builds the stand-ins of one node's results.
class stand_in_builder {
public:
  stand_in_builder(const option_set& options, const allowed_sizes& sizes, conversion<domain>& step,
                   node_id n)
      : options_(options), runtime_(options.get<target>()), sizes_(sizes), step_(step), node_(n),
        op_(step.from.op(n)) {}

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
    else if (implements<interfaces::precision>(op_, options_))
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

  /// `x`, or `filler` throughout where one of the `watched` sizes is 0.
  expr unless_empty(const dimensions& watched, const expr& x, const expr& filler) const {
    const size_expr present = presence(watched);
    return present == 1 ? x : make_size(step_.to, present).cast(dtype::boolean).choose(x, filler);
  }

  std::optional<array> neutral(std::size_t i) const {
    return ask<interfaces::neutral>(op_, options_, i, operand(i).element()).value_or(std::nullopt);
  }

  /// For an operand that may be empty while the result is not.
  expr neutralized(std::size_t i) const {
    dimensions lost = shape_of(i);
    for (const size_expr& size : result_shape())
      std::erase(lost, size);
    return unless_empty(lost, operand(i), make_constant(step_.to, *neutral(i)));
  }

  /// Drops the positions that only a stand-in has added to the result.
  expr trimmed(expr y, const dimensions& starts) const {
    for (std::int64_t axis = 0; axis < y.rank(); ++axis)
      y = y.slice(axis, starts[axis], held(result_shape()[axis]));
    return y;
  }

  expr computed() const {
    if (op_.is<reshape_op>())
      return reshaped(operand(0), held(result_shape()));
    if (const auto* slice = op_.get_if<slice_op>())
      return operand(0).slice(slice->axis, slice->start * presence({slice->length}),
                              held(slice->length), slice->step);
    if (const auto* concat = op_.get_if<concat_op>())
      return joined(concat->axis);
    if (const auto* pad = op_.get_if<pad_op>())
      return padded(*pad);
    return on_safe_operands();
  }

  /// Any size among the attributes is taken for an extent of the result.
  expr on_safe_operands() const {
    values operands = step_.operands(node_);
    const auto numerics = ask<interfaces::precision>(op_, options_);
    const std::optional<binary> function = binary_of(op_);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i])
        continue;
      // A kernel fails on an index out of range, and on a division of integers by zero.
      const bool divides = i == 1 && function && tensor::detail::divides_integers(*function);
      if (neutral(i))
        operands[i] = neutralized(i);
      else if ((divides || numerics->selector == i) && is_integer(operand(i).element()))
        operands[i] = unless_empty(shape_of(i), operand(i), operand(i).scalar(divides ? 1 : 0));
    }
    const auto hold = [&](const size_expr& size) { return held(size); };
    const expr y(step_.to, step_.to.add(interfaces::map_sizes(op_, hold, options_), operands));
    const bool slides = implements<interfaces::spatial>(op_, options_) && neutral(0);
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
    return wide == element ? y : make_cast(y, element);
  }

  const option_set& options_;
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
        detail::stand_in_builder(c.options, sizes, step, n).build();
      else
        step.copy(n);
    });
    return true;
  }
};

}
