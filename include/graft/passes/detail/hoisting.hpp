// Moving a reshape from the result of an operator to its operands: how, and whether it pays.
#pragma once
#include <graft/passes/detail/regrouping.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor::detail {

/// An operation that gives a node's result in another shape, from operands reshaped to `shapes`.
struct hoisting {
  operation<domain> op;
  std::vector<dimensions> shapes;
};

/// The shape in which `operand` pairs with the same elements after `result` has become `target`.
/// Within each group of axes that the reshape mixes, it must be broadcast throughout or nowhere.
inline std::optional<dimensions> paired_shape(dimensions operand, const dimensions& result,
                                              const dimensions& target) {
  const auto groups = axis_groups(result, target);
  if (!groups)
    return std::nullopt;
  operand.insert(operand.begin(), result.size() - operand.size(), 1);
  dimensions shape(target.size(), 1);
  for (const axis_group& group : *groups) {
    const dimensions sizes = reorder(operand, group.from);
    if (sizes == reorder(result, group.from))
      for (const std::int64_t axis : group.to)
        shape[axis] = target[axis];
    else if (product(sizes) != 1)
      return std::nullopt;
  }
  return shape;
}

/// Whether `shorter` is `shape` without some of its leading ones.
inline bool broadcasts_alike(const dimensions& shorter, const dimensions& shape) {
  return same_last_axes(shorter, shape, std::ssize(shorter)) &&
         product(std::span(shape).first(shape.size() - shorter.size())) == 1;
}

inline std::optional<hoisting> hoist_over_elementwise(const tensor_graph& g, value v,
                                                      const dimensions& target) {
  hoisting plan{g.op(v), {}};
  const values operands = g.operands(v);
  for (const value operand : operands) {
    const auto shape = paired_shape(g.type_of(operand).shape, g.type_of(v).shape, target);
    if (!shape)
      return std::nullopt;
    plan.shapes.push_back(*shape);
  }
  // One operand gives the result its rank. The others may stay as they are, or were.
  const auto whole = std::ranges::find(plan.shapes, target);
  const std::size_t anchor = whole == plan.shapes.end() ? 0 : whole - plan.shapes.begin();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const value base = g.is<reshape_op>(operands[i]) ? g.operand(operands[i], 0) : operands[i];
    if (i != anchor && broadcasts_alike(g.type_of(base).shape, plan.shapes[i]))
      plan.shapes[i] = g.type_of(base).shape;
  }
  return plan;
}

inline std::optional<hoisting> hoist_over_permute(const tensor_graph& g, value v,
                                                  const dimensions& target) {
  const dimensions& source = g.type_of(g.operand(v, 0)).shape;
  const auto moved = reshape_first(source, g.get_if<permute_op>(v)->axes, target);
  if (!moved)
    return std::nullopt;
  return hoisting{permute_op{moved->axes}, {moved->shape}};
}

template <class Softmax>
std::optional<hoisting> hoist_over_softmax(const tensor_graph& g, value v,
                                           const dimensions& target) {
  Softmax moved = *g.get_if<Softmax>(v);
  const auto axis = surviving_axis(g.type_of(v).shape, moved.axis, target);
  if (!axis)
    return std::nullopt;
  moved.axis = *axis;
  return hoisting{moved, {target}};
}

/// Only the batch axes may be regrouped, and neither operand may broadcast along them.
inline std::optional<hoisting> hoist_over_matmul(const tensor_graph& g, value v,
                                                 const dimensions& target) {
  const dimensions& result = g.type_of(v).shape;
  if (!same_last_axes(result, target, 2) || product(result) == 0)
    return std::nullopt;
  hoisting plan{g.op(v), {}};
  for (const value operand : g.operands(v)) {
    const dimensions& shape = g.type_of(operand).shape;
    if (shape != with_matrices(result, shape))
      return std::nullopt;
    plan.shapes.push_back(with_matrices(target, shape));
  }
  return plan;
}

inline std::optional<hoisting> hoist_over_linear(const tensor_graph& g, value v,
                                                 const dimensions& target) {
  if (!same_last_axes(g.type_of(v).shape, target, 1) || product(target) == 0)
    return std::nullopt;
  hoisting plan{g.op(v), {}};
  for (const value operand : g.operands(v))
    if (operand)
      plan.shapes.push_back(g.type_of(operand).shape);
  plan.shapes[0] = replaced(target, std::ssize(target) - 1, plan.shapes[0].back());
  return plan;
}

inline std::optional<hoisting> plan_hoisting(const tensor_graph& g, value v,
                                             const dimensions& target) {
  if (g.op(v).has<elementwise>())
    return hoist_over_elementwise(g, v, target);
  if (g.is<permute_op>(v))
    return hoist_over_permute(g, v, target);
  if (g.is<softmax_op>(v))
    return hoist_over_softmax<softmax_op>(g, v, target);
  if (g.is<log_softmax_op>(v))
    return hoist_over_softmax<log_softmax_op>(g, v, target);
  if (g.is<matmul_op>(v))
    return hoist_over_matmul(g, v, target);
  if (g.is<linear_op>(v))
    return hoist_over_linear(g, v, target);
  return std::nullopt;
}

/// By how many the graph's reshapes grow if a user of `v` takes it in `shape`, and the reshape is
/// hoisted over at most `depth` operators. At worst that is one.
inline int reshapes_added(const tensor_graph& g, value v, const dimensions& shape, int depth) {
  if (g.type_of(v).shape == shape || constant_of(g, v) != nullptr)
    return 0;
  const bool dies = g.use_count(v) == 1;
  if (g.is<reshape_op>(v))
    return (g.type_of(g.operand(v, 0)).shape == shape ? 0 : 1) - (dies ? 1 : 0);
  const auto plan = dies && depth > 0 ? plan_hoisting(g, v, shape) : std::nullopt;
  if (!plan)
    return 1;
  int added = 0;
  for (std::size_t i = 0; i < plan->shapes.size(); ++i)
    added += reshapes_added(g, g.operand(v, i), plan->shapes[i], depth - 1);
  return std::min(added, 1);
}

/// One step. The reshapes that it leaves on the operands go further by the same rules.
inline replacement hoist_reshape(tensor_graph& g, node_id root) {
  const value v = g.operand(root, 0);
  const auto plan = plan_hoisting(g, v, g.type_of({root, 0}).shape);
  if (!plan)
    return decline;
  values operands = g.operands(v);
  for (std::size_t i = 0; i < plan->shapes.size(); ++i)
    operands[i] = expr(g, operands[i]).reshape(plan->shapes[i]);
  return g.add(plan->op, operands);
}

}
