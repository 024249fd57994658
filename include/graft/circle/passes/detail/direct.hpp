// The tensor operators that are one Circle operator as they stand. Each has two overloads here:
//
//     code_for(op, x)        which operator it is, on data of the type `x`; or none
//     written(op, code, y)   that operator's results, with axes, shapes and bounds as operands
//
// The first is found without a list, and the build fails if it lacks the second. A plain function,
// such as `tanh`, needs only a row in counterparts.hpp.
#pragma once
#include <graft/circle/operators.hpp>
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::circle::detail {

using namespace tensor::decompose;

using choice = std::optional<builtin>;
using exprs = std::vector<expr>;

inline choice when(bool holds, builtin code) { return holds ? choice(code) : std::nullopt; }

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

inline expr cast_directly(const expr& x, dtype to) {
  return make_builtin(builtin::cast, x.type().with(to), {x},
                      {{"in_data_type", code_of(x.element())}, {"out_data_type", code_of(to)}});
}

/// `code` on the operands of `y` that are present.
inline exprs on_same_operands(builtin code, const root_expr& y, option_list options = {}) {
  exprs present = y.operands();
  std::erase_if(present, [](const expr& operand) { return !operand.is_present(); });
  return {make_builtin(code, y.type(), present, std::move(options))};
}

/// `code` on the first operand of `y`, and on one that stands for an attribute.
inline exprs on_data_and(const expr& setting, builtin code, const root_expr& y,
                         option_list options = {}) {
  return {make_builtin(code, y.type(), {y.operand(0), setting}, std::move(options))};
}

// Elementwise.

inline choice code_for(const clamp_op& op, const tensor_type&) {
  for (const activation_facts& facts : activations)
    if (facts.low == op.low && facts.high == op.high)
      return facts.code;
  return std::nullopt;
}
inline exprs written(const clamp_op&, builtin code, const root_expr& y) {
  return on_same_operands(code, y);
}

inline choice code_for(const choose_op&, const tensor_type&) { return builtin::select_v2; }
inline exprs written(const choose_op&, builtin code, const root_expr& y) {
  return on_same_operands(code, y);
}

inline choice code_for(const cast_op&, const tensor_type&) { return builtin::cast; }
inline exprs written(const cast_op& op, builtin, const root_expr& y) {
  return {cast_directly(y.operand(0), op.to)};
}

inline choice code_for(const bitcast_op& op, const tensor_type& x) {
  return when(size_of(op.to) == size_of(x.element), builtin::bitcast);
}
inline exprs written(const bitcast_op&, builtin code, const root_expr& y) {
  return on_same_operands(code, y);
}

// Data movement.

inline choice code_for(const reshape_op&, const tensor_type&) { return builtin::reshape; }
inline exprs written(const reshape_op&, builtin, const root_expr& y) {
  return {make_reshape(y.operand(0), y.shape())};
}

inline choice code_for(const permute_op&, const tensor_type&) { return builtin::transpose; }
inline exprs written(const permute_op& op, builtin code, const root_expr& y) {
  return on_data_and(make_axes(y.graph(), op.axes), code, y);
}

inline choice code_for(const expand_op&, const tensor_type&) { return builtin::broadcast_to; }
inline exprs written(const expand_op& op, builtin code, const root_expr& y) {
  return on_data_and(make_sizes(y.graph(), op.shape), code, y);
}

inline choice code_for(const concat_op&, const tensor_type&) { return builtin::concatenation; }
inline exprs written(const concat_op& op, builtin code, const root_expr& y) {
  return on_same_operands(code, y, {{"axis", op.axis}});
}

inline choice code_for(const take_op&, const tensor_type&) { return builtin::gather; }
inline exprs written(const take_op& op, builtin code, const root_expr& y) {
  return on_same_operands(code, y, {{"axis", op.axis}});
}

/// The bounds of a STRIDED_SLICE, which may count from the end of the axis.
struct constant_bounds {
  std::int64_t begin;
  std::int64_t end;
};

inline constexpr std::int64_t open_end = highest_integer(dtype::int32);

inline std::optional<constant_bounds> constant_bounds_of(const slice_op& op,
                                                         const size_expr& size) {
  const size_expr begin = op.start.is_static() ? op.start : op.start - size;
  const size_expr end = op.start + (op.length - 1) * op.step + 1;
  if (op.step < 0 || !begin.is_static())
    return std::nullopt;
  if (end.is_static())
    return constant_bounds{begin.fixed(), end.fixed()};
  if (op.length == ceil_div(size - op.start, op.step))
    return constant_bounds{begin.fixed(), open_end};
  const std::optional<std::int64_t> from_end = (end - size).known();
  return from_end ? std::optional(constant_bounds{begin.fixed(), *from_end}) : std::nullopt;
}

inline exprs slice_operands(builtin code, const slice_op& op, const expr& x) {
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

inline choice code_for(const slice_op& op, const tensor_type& x) {
  if (op.step == -1 && op.length == x.size(op.axis))
    return builtin::reverse_v2;
  // onert works out the extents of a STRIDED_SLICE in float32.
  const auto is_long = [](const size_expr& size) { return size.range().low > 1 << 24; };
  if (constant_bounds_of(op, x.size(op.axis)) && std::ranges::none_of(x.shape, is_long))
    return builtin::strided_slice;
  return when(op.step == 1, builtin::slice);
}
inline exprs written(const slice_op& op, builtin code, const root_expr& y) {
  return {make_builtin(code, y.type(), slice_operands(code, op, y.operand(0)))};
}

inline choice code_for(const pad_op& op, const tensor_type&) {
  if (op.mode == pad_mode::constant)
    return op.fill == 0 ? builtin::pad : builtin::padv2;
  return when(op.mode == pad_mode::reflect, builtin::mirror_pad);
}
inline exprs written(const pad_op& op, builtin code, const root_expr& y) {
  dimensions amounts;
  for (std::int64_t axis = 0; axis < y.rank(); ++axis)
    amounts.insert(amounts.end(), {op.before[axis], op.after[axis]});
  exprs operands{y.operand(0), shaped_sizes(y.graph(), amounts, {y.rank(), 2})};
  if (code == builtin::padv2)
    operands.push_back(y.scalar(op.fill));
  return {make_builtin(code, y.type(), operands)};
}

// Reductions.

inline choice code_for(const reduce_op& op, const tensor_type& x) {
  const choice logical = code_in(logical_reduction_counterparts, op.kind);
  return logical && x.element == dtype::boolean ? logical
                                                : code_in(reduction_counterparts, op.kind);
}
inline exprs written(const reduce_op& op, builtin code, const root_expr& y) {
  return on_data_and(make_axes(y.graph(), op.axes), code, y, {{"keep_dims", op.keep_dims}});
}

inline choice code_for(const argmax_op& op, const tensor_type&) {
  return op.smallest ? builtin::arg_min : builtin::arg_max;
}
inline exprs written(const argmax_op& op, builtin code, const root_expr& y) {
  return on_data_and(shaped_sizes(y.graph(), {op.axis}, {}), code, y,
                     {{"output_type", code_of(dtype::int64)}});
}

inline choice code_for(const top_k_op& op, const tensor_type& x) {
  return when(op.axis == x.rank() - 1 && !op.smallest, builtin::topk_v2);
}
inline exprs written(const top_k_op& op, builtin code, const root_expr& y) {
  const expr count = shaped_sizes(y.graph(), {op.k}, {});
  const expr best =
      y.operand(0).apply(builtin_op{code, {}, {}, {y.type(), y.type().with(dtype::int32)}}, count);
  return {best, cast_directly(best.result(1), dtype::int64)};
}

inline choice code_for(const scan_op& op, const tensor_type&) {
  return when(op.kind == reduction::sum, builtin::cumsum);
}
inline exprs written(const scan_op& op, builtin code, const root_expr& y) {
  return on_data_and(shaped_sizes(y.graph(), {op.axis}, {}), code, y);
}

inline choice code_for(const softmax_op& op, const tensor_type& x) {
  return when(op.axis == x.rank() - 1 && !op.safe, builtin::softmax);
}
inline exprs written(const softmax_op&, builtin code, const root_expr& y) {
  return on_same_operands(code, y, {{"beta", 1}});
}

inline choice code_for(const log_softmax_op& op, const tensor_type& x) {
  return when(op.axis == x.rank() - 1, builtin::log_softmax);
}
inline exprs written(const log_softmax_op&, builtin code, const root_expr& y) {
  return on_same_operands(code, y);
}

// Products.

inline choice code_for(const matmul_op&, const tensor_type&) { return builtin::batch_matmul; }
inline exprs written(const matmul_op& op, builtin code, const root_expr& y) {
  return on_same_operands(code, y,
                          {{"adjoint_lhs", op.transpose_a}, {"adjoint_rhs", op.transpose_b}});
}

inline choice code_for(const linear_op&, const tensor_type&) { return builtin::fully_connected; }
inline exprs written(const linear_op&, builtin code, const root_expr& y) {
  return on_same_operands(code, y, {{"keep_num_dims", y.rank() != 2}});
}

}
