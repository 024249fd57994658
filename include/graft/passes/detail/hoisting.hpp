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

/// What `v` is a reshape of, or else `v`.
inline value unreshaped(const tensor_graph& g, value v) {
  return g.is<reshape_op>(v) ? g.operand(v, 0) : v;
}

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
    const value base = unreshaped(g, operands[i]);
    if (i != anchor && broadcasts_alike(g.type_of(base).shape, plan.shapes[i]))
      plan.shapes[i] = g.type_of(base).shape;
  }
  return plan;
}

/// The reshape may regroup the batch axes in any way, but must leave the operator's own.
inline std::optional<hoisting> hoist_over_axis(const tensor_graph& g, value v,
                                               const interfaces::axis_roles& roles,
                                               const dimensions& target) {
  const tensor_type& result = g.type_of(v);
  const tensor_type& x = g.type_of(g.operand(v, 0));
  const bool is_ambiguous = product(target) == 0 && x.shape != result.shape;
  if (g.result_count(v) != 1 || x.rank() != result.rank() || is_ambiguous)
    return std::nullopt;
  const auto axis = surviving_axis(result.shape, roles.axis, target);
  if (!axis || (!roles.moved_to && *axis != std::ssize(target) - 1))
    return std::nullopt;
  hoisting plan{roles.moved_to ? roles.moved_to(*axis) : g.op(v), {}};
  for (std::size_t i = 0; i < std::min(roles.operands, g.operand_count(v)); ++i)
    plan.shapes.push_back(replaced(target, *axis, g.type_of(g.operand(v, i)).size(roles.axis)));
  return plan;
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

/// Likewise, and each key must still serve as many heads of queries, which lie side by side.
inline std::optional<hoisting> hoist_over_attention(const tensor_graph& g, value v,
                                                    const dimensions& target) {
  const auto shape_of = [&](std::size_t i) { return g.type_of(g.operand(v, i)).shape; };
  const dimensions& result = g.type_of(v).shape;
  if (std::min(result.size(), target.size()) < 3 || !same_last_axes(result, target, 2) ||
      product(result) == 0)
    return std::nullopt;
  const size_expr heads = result.end()[-3], key_heads = shape_of(1).end()[-3];
  const size_expr sharing = heads == key_heads ? 1 : floor_div(heads, key_heads);
  if (!sharing.is_static() || floor_mod(target.end()[-3], sharing) != 0)
    return std::nullopt;
  const dimensions keys =
      replaced(target, std::ssize(target) - 3, floor_div(target.end()[-3], sharing));
  hoisting plan{g.op(v),
                {with_matrices(target, shape_of(0)), with_matrices(keys, shape_of(1)),
                 with_matrices(keys, shape_of(2))}};
  if (const value mask = g.operand(v, 3)) {
    const dimensions scores{result.end()[-2], shape_of(1).end()[-2]};
    const auto paired =
        paired_shape(shape_of(3), with_matrices(result, scores), with_matrices(target, scores));
    if (!paired)
      return std::nullopt;
    const dimensions& base = g.type_of(unreshaped(g, mask)).shape;
    plan.shapes.push_back(broadcasts_alike(base, *paired) ? base : *paired);
  }
  return plan;
}

inline std::optional<hoisting> plan_hoisting(const tensor_graph& g, value v,
                                             const dimensions& target, const option_set& options) {
  const tensor_operation& op = g.op(v);
  if (implements<elementwise>(op, options))
    return hoist_over_elementwise(g, v, target);
  if (op.is<matmul_op>())
    return hoist_over_matmul(g, v, target);
  if (op.is<attention_op>())
    return hoist_over_attention(g, v, target);
  if (g.operand_count(v) == 0 || !g.operand(v, 0))
    return std::nullopt;
  const tensor_type& x = g.type_of(g.operand(v, 0));
  if (const auto* order = op.get_if<permute_op>()) {
    const auto moved = reshape_first(x.shape, order->axes, target);
    return moved ? std::optional(hoisting{permute_op{moved->axes}, {moved->shape}}) : std::nullopt;
  }
  // One that only selects often reads a table, of which a reshape would store a second copy.
  const auto numerics = ask<interfaces::precision>(op, options);
  const auto roles = ask<interfaces::axes>(op, options, x);
  if (!roles || (numerics && numerics->kind == interfaces::numerics::selects))
    return std::nullopt;
  return hoist_over_axis(g, v, *roles, target);
}

/// A value that is wanted in another shape. Only a value with one use is hoisted over, so these
/// form a tree, and no two reshapes look at the same one.
struct reshape_request {
  value wanted;
  dimensions shape;
  std::optional<hoisting> plan{};
  /// Where the requests for its operands begin.
  std::size_t first_operand = 0;
  /// By how many the graph's reshapes grow. At worst that is one.
  int added = 0;
};

/// The request for `v` comes first, and each before those for its operands.
inline std::vector<reshape_request>
request_shape(const tensor_graph& g, value v, const dimensions& shape, const option_set& options) {
  std::vector<reshape_request> tree{{v, shape}};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    reshape_request next = tree[i];
    if (g.type_of(next.wanted).shape == next.shape || constant_of(g, next.wanted) != nullptr)
      continue;
    const bool dies = g.use_count(next.wanted) == 1;
    if (const value source = unreshaped(g, next.wanted); source != next.wanted) {
      tree[i].added = (g.type_of(source).shape == next.shape ? 0 : 1) - (dies ? 1 : 0);
      continue;
    }
    next.plan = dies ? plan_hoisting(g, next.wanted, next.shape, options) : std::nullopt;
    next.added = 1;
    next.first_operand = tree.size();
    for (std::size_t k = 0; next.plan && k < next.plan->shapes.size(); ++k)
      tree.push_back({g.operand(next.wanted, k), next.plan->shapes[k]});
    tree[i] = std::move(next);
  }
  for (auto each = tree.rbegin(); each != tree.rend(); ++each)
    if (each->plan) {
      int added = 0;
      for (std::size_t k = 0; k < each->plan->shapes.size(); ++k)
        added += tree[each->first_operand + k].added;
      each->added = std::min(added, 1);
    }
  return tree;
}

/// The value of the first request, with each reshape hoisted as far as that saves any.
inline expr grant(tensor_graph& g, const std::vector<reshape_request>& tree) {
  std::vector<std::size_t> granted{0};
  for (std::size_t k = 0; k < granted.size(); ++k)
    if (const reshape_request& each = tree[granted[k]]; each.plan && each.added < 1)
      for (std::size_t i = 0; i < each.plan->shapes.size(); ++i)
        granted.push_back(each.first_operand + i);
  values made(tree.size());
  for (std::size_t k = granted.size(); k-- > 0;) {
    const std::size_t i = granted[k];
    const reshape_request& each = tree[i];
    if (!each.plan || each.added == 1) {
      const bool has_shape = g.type_of(each.wanted).shape == each.shape;
      made[i] =
          has_shape ? each.wanted : expr(g, unreshaped(g, each.wanted)).reshape(each.shape).id();
      continue;
    }
    values operands = g.operands(each.wanted);
    std::copy_n(&made[each.first_operand], each.plan->shapes.size(), operands.begin());
    made[i] = g.add(each.plan->op, operands);
  }
  return {g, made[0]};
}

inline rewrite_result hoist_reshape(const root_expr& y, const expr& x) {
  const std::vector<reshape_request> tree = request_shape(y.graph(), x, y.shape(), y.options());
  if (tree[0].added == 1)
    return decline(tree[0].plan ? "it would save no reshape"
                                : "the operands cannot take the shape");
  // A backend takes two reshapes to undo each such product.
  constexpr std::int64_t most_product_axes = 4;
  const auto is_product = [&](const reshape_request& each) {
    return each.plan && each.added < 1 && each.plan->op.is<matmul_op>();
  };
  if (tree[0].added == 0 && y.rank() > std::max(x.rank(), most_product_axes) &&
      std::ranges::any_of(tree, is_product))
    return decline("it would save one reshape, and give a product more axes than kernels take");
  return grant(y.graph(), tree);
}

/// The reshape `y` stays, but the attention `x` takes the batch axes that `keys` had.
inline rewrite_result regroup_attention(const root_expr& y, const expr& x, const expr& keys) {
  const dimensions& regrouped = y.graph().type_of(y.graph().operand(x.id(), 1)).shape;
  if (std::min(x.rank(), keys.rank()) < 3 || x.type().count() == 0 ||
      !same_last_axes(keys.shape(), regrouped, 2))
    return decline("it is empty, or more than the batch axes of the keys are regrouped");
  dimensions shape = with_matrices(keys.shape(), x.shape());
  shape.end()[-3] *= floor_div(x.shape().end()[-3], regrouped.end()[-3]);
  if (product(shape) != x.type().count())
    return decline("the heads are not proved to divide");
  const std::vector<reshape_request> tree = request_shape(y.graph(), x, shape, y.options());
  if (tree[0].added >= 0)
    return decline("it would save no reshape");
  return grant(y.graph(), tree).reshape(y.shape());
}

}
