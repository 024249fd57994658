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

// Each of these is absent where the operator mixes the positions of that axis.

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

inline expr permute_slab(const permute_op& op, const root_expr& y, const slab& part) {
  return y.on({part.along(op.axes[part.axis]).of(y.operand(0))});
}

/// The leading `count` operands have the axis as a batch axis. The others stay whole.
inline expr batch_slab(const root_expr& y, const slab& part, std::size_t count = 1) {
  std::vector<expr> operands = y.operands();
  for (std::size_t i = 0; i < std::min(count, operands.size()); ++i)
    operands[i] = part.of(operands[i]);
  return y.on(operands);
}

inline expr slab_before_axis(const root_expr& y, const slab& part) {
  const interfaces::axis_roles roles = *y.ask<interfaces::axes>(y.operand(0).type());
  return part.axis < roles.axis ? batch_slab(y, part, roles.operands) : expr();
}

inline expr reduce_slab(const reduce_op& op, const root_expr& y, const slab& part) {
  return !op.axes.empty() && part.axis < op.axes.front() ? batch_slab(y, part) : expr();
}

inline expr pad_slab(const pad_op& op, const root_expr& y, const slab& part) {
  return op.before[part.axis] == 0 && op.after[part.axis] == 0 ? batch_slab(y, part) : expr();
}

/// An operator without weights treats the channels apart too.
inline expr window_slab(const root_expr& y, const slab& part) {
  return part.axis == 0 || (part.axis == 1 && y.operands().size() == 1) ? batch_slab(y, part)
                                                                        : expr();
}

inline expr batch_norm_slab(const root_expr& y, const slab& part) {
  std::vector<expr> operands = y.operands();
  operands[0] = part.of(operands[0]);
  for (std::size_t i = 1; part.axis == 1 && i < operands.size(); ++i)
    operands[i] = part.along(0).of(operands[i]);
  return y.on(operands);
}

/// The slab is one of output channels, as is the next one.
inline expr convolution_slab(const conv_op& whole, const root_expr& y, const slab& part) {
  conv_op op = whole;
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

inline expr transposed_convolution_slab(const conv_transpose_op& op, const root_expr& y,
                                        const slab& part) {
  if (op.groups != 1)
    return {};
  return y.on({y.operand(0), part.of(y.operand(1)), part.along(0).of(y.operand(2))});
}

}
