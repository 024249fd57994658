// Writes a tensor operator as the one Circle operator that it is.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>

namespace graft::inline v0::circle::detail {

inline expr make_axes(tensor_graph& g, const int_list& axes) {
  return make_sizes(g, to_dimensions(axes));
}

/// An int32 operand of another shape than a vector.
inline expr shaped_sizes(tensor_graph& g, const dimensions& sizes, const dimensions& shape) {
  const expr flat = make_sizes(g, sizes);
  const lazy_array* known = constant_of(g, flat);
  return known ? make_constant(g, known->get().reshaped(fixed_shape(shape)))
               : make_reshape(flat, shape);
}

inline std::vector<expr> slice_operands(builtin code, const slice_op& op, const expr& x) {
  tensor_graph& g = x.graph();
  const dimensions zeros(x.rank());
  if (code == builtin::reverse_v2)
    return {x, make_axes(g, {op.axis})};
  if (code == builtin::slice)
    return {x, make_sizes(g, replaced(zeros, op.axis, op.start)),
            make_sizes(g, replaced(x.shape(), op.axis, op.length))};
  const auto [begin, end] = *constant_bounds_of(op, x.size(op.axis));
  int_list ends;
  for (const size_expr& size : x.shape())
    ends.push_back(size.known().value_or(open_end));
  return {x, make_axes(g, replaced(int_list(x.rank()), op.axis, begin)),
          make_axes(g, replaced(ends, op.axis, end)),
          make_axes(g, replaced(int_list(x.rank(), 1), op.axis, op.step))};
}

inline std::vector<expr> pad_operands(builtin code, const pad_op& op, const expr& x) {
  dimensions amounts;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    amounts.insert(amounts.end(), {op.before[axis], op.after[axis]});
  std::vector<expr> operands{x, shaped_sizes(x.graph(), amounts, {x.rank(), 2})};
  if (code == builtin::padv2)
    operands.push_back(x.scalar(op.fill));
  return operands;
}

/// Circle takes axes, shapes and bounds as operands.
inline std::vector<expr> operands_for(builtin code, const root_expr& y) {
  tensor_graph& g = y.graph();
  const tensor_operation& op = y.op();
  const expr x = y.operand(0);
  if (const auto* slice = op.get_if<slice_op>())
    return slice_operands(code, *slice, x);
  if (const auto* pad = op.get_if<pad_op>())
    return pad_operands(code, *pad, x);
  if (const auto* permute = op.get_if<permute_op>())
    return {x, make_axes(g, permute->axes)};
  if (const auto* expand = op.get_if<expand_op>())
    return {x, make_sizes(g, expand->shape)};
  if (const auto* reduce = op.get_if<reduce_op>())
    return {x, make_axes(g, reduce->axes)};
  if (const auto* best = op.get_if<argmax_op>())
    return {x, shaped_sizes(g, {best->axis}, {})};
  if (const auto* best = op.get_if<top_k_op>())
    return {x, shaped_sizes(g, {best->k}, {})};
  if (const auto* scan = op.get_if<scan_op>())
    return {x, shaped_sizes(g, {scan->axis}, {})};
  std::vector<expr> present = y.operands();
  std::erase_if(present, [](const expr& operand) { return !operand.is_present(); });
  return present;
}

inline option_list options_for(const root_expr& y) {
  const tensor_operation& op = y.op();
  if (const auto* concat = op.get_if<concat_op>())
    return {{"axis", concat->axis}};
  if (const auto* take = op.get_if<take_op>())
    return {{"axis", take->axis}};
  if (const auto* reduce = op.get_if<reduce_op>())
    return {{"keep_dims", reduce->keep_dims}};
  if (const auto* product = op.get_if<matmul_op>())
    return {{"adjoint_lhs", product->transpose_a}, {"adjoint_rhs", product->transpose_b}};
  if (op.is<argmax_op>())
    return {{"output_type", code_of(dtype::int64)}};
  if (op.is<linear_op>())
    return {{"keep_num_dims", y.rank() != 2}};
  if (op.is<softmax_op>())
    return {{"beta", 1}};
  return {{"approximate", op.is<gelu_tanh_op>()}};
}

inline expr cast_directly(const expr& x, dtype to) {
  return make_builtin(builtin::cast, x.type().with(to), {x},
                      {{"in_data_type", code_of(x.element())}, {"out_data_type", code_of(to)}});
}

/// The results of the one Circle operator that `y` is. Empty if the runtime does not run it.
inline std::vector<expr> directly(const target& runtime, const root_expr& y) {
  const std::optional<demand> needed = demand_of(y.graph(), y.id());
  const kernel* entry = kernel_for(runtime, y.graph(), y.id());
  if (entry == nullptr || needed->rank > entry->rank)
    return {};
  const builtin code = needed->code;
  if (code == builtin::reshape)
    return {make_reshape(y.operand(0), y.shape())};
  if (code == builtin::cast)
    return entry->types.has(y.element()) ? std::vector{cast_directly(y.operand(0), y.element())}
                                         : std::vector<expr>{};
  const std::vector<expr> operands = operands_for(code, y);
  if (code != builtin::topk_v2)
    return {make_builtin(code, y.type(), operands, options_for(y))};
  const expr best = operands[0].apply(
      builtin_op{code, {}, {}, {y.type(), y.type().with(dtype::int32)}}, operands[1]);
  return {best, cast_directly(best.result(1), dtype::int64)};
}

}
