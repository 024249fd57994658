// Computes a slab of an operator's result, which is a range of one axis, from slabs of its
// operands.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor::detail {

struct slab {
  std::int64_t axis;
  std::int64_t first;
  std::int64_t count;

  slab along(std::int64_t other) const { return {other, first, count}; }

  /// An absent operand stays absent, and a constant a constant.
  expr of(const expr& x) const {
    if (!x.is_present())
      return x;
    const expr part = x.slice(axis, first, count);
    return constant_of(x.graph(), x) != nullptr ? rules::precomputed(part) : part;
  }

  /// The same share of `to` positions as this is of `from`, if that is a whole number of them.
  std::optional<slab> scaled(const size_expr& from, const size_expr& to) const {
    const std::int64_t below = from.fixed(), above = to.known().value_or(0);
    if (above == 0 || first * above % below != 0 || count * above % below != 0)
      return std::nullopt;
    return slab{axis, first * above / below, count * above / below};
  }
};

inline expr elementwise_slab(const root_expr& y, const slab& part) {
  std::vector<expr> operands = y.operands();
  for (expr& x : operands)
    if (const std::int64_t own = part.axis - (y.rank() - x.rank()); own >= 0 && x.size(own) != 1)
      x = part.along(own).of(x);
  return y.on(operands);
}

inline expr reshape_slab(const root_expr& y, const slab& part) {
  const expr x = y.operand(0);
  const size_expr before = product(std::span(y.shape()).first(part.axis));
  for (std::int64_t axis = x.rank(); axis-- > 0;)
    if (product(std::span(x.shape()).first(axis)) == before) {
      const auto source = part.along(axis).scaled(y.size(part.axis), x.size(axis));
      return source ? source->of(x).reshape(replaced(y.shape(), part.axis, part.count)) : expr();
    }
  return {};
}

/// The slab is one of output channels.
inline expr convolution_slab(conv_op op, const root_expr& y, const slab& part) {
  expr x = y.operand(0);
  if (op.groups > 1) {
    const auto groups = part.scaled(y.size(1), op.groups);
    if (!groups)
      return {};
    x = groups->scaled(op.groups, x.size(1)).value_or(part).of(x);
    op.groups = groups->count;
  }
  const expr weight = part.along(0).of(y.operand(1));
  return x.apply(op, weight, part.along(0).of(y.operand(2)));
}

/// How many of the leading operands have the axis as a batch axis. The others stay whole.
inline std::size_t operands_with_axis(const root_expr& y, std::int64_t axis) {
  const tensor_operation& op = y.op();
  if (const auto* reduced = op.get_if<reduce_op>())
    return !reduced->axes.empty() && axis < reduced->axes.front() ? 1 : 0;
  if (const auto* margins = op.get_if<pad_op>())
    return margins->before[axis] == 0 && margins->after[axis] == 0 ? 1 : 0;
  if (op.has<interfaces::spatial>() || op.is<batch_norm_op>())
    return axis == 0 || (axis == 1 && y.operands().size() == 1) ? 1 : 0;
  const auto roles = y.ask<interfaces::axes>(y.operand(0).type());
  return roles && axis < roles->axis ? roles->operands : 0;
}

/// Absent if the operator mixes the positions of that axis in a way that is not known here.
inline expr slab_of(const root_expr& y, const slab& part) {
  const tensor_operation& op = y.op();
  if (op.has<elementwise>())
    return elementwise_slab(y, part);
  if (op.is<reshape_op>())
    return reshape_slab(y, part);
  if (const auto* order = op.get_if<permute_op>())
    return y.on({part.along(order->axes[part.axis]).of(y.operand(0))});
  if (const auto* layer = op.get_if<conv_op>(); layer != nullptr && part.axis == 1)
    return convolution_slab(*layer, y, part);

  std::vector<expr> operands = y.operands();
  const auto* transposed = op.get_if<conv_transpose_op>();
  if (part.axis == 1 && transposed != nullptr && transposed->groups == 1)
    return y.on({operands[0], part.of(operands[1]), part.along(0).of(operands[2])});
  const bool has_parameters = part.axis == 1 && op.is<batch_norm_op>();
  const std::size_t sliced = has_parameters ? operands.size() : operands_with_axis(y, part.axis);
  for (std::size_t i = 0; i < std::min(sliced, operands.size()); ++i)
    operands[i] = part.along(has_parameters && i > 0 ? 0 : part.axis).of(operands[i]);
  return sliced > 0 ? y.on(operands) : expr();
}

}
