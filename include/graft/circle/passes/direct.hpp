// Which Circle operator a tensor operator is as it stands, and how that is written.
#pragma once
#include <graft/circle/operators.hpp>
#include <graft/circle/profiles/onert.hpp>
#include <graft/passes/decompose/formula.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::circle {

/// The option that tells the passes which runtime they lower for. A backend sets it.
struct target {
  const capabilities* table = &onert::table;

  const capabilities* operator->() const { return table; }
};

namespace detail {

using namespace tensor::decompose;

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

inline std::optional<builtin> builtin_for(const slice_op& op, const size_expr& size) {
  if (op.step == -1 && op.length == size)
    return builtin::reverse_v2;
  if (constant_bounds_of(op, size))
    return builtin::strided_slice;
  return op.step == 1 ? std::optional(builtin::slice) : std::nullopt;
}

inline std::optional<builtin> builtin_for(const pad_op& op) {
  if (op.mode == pad_mode::constant)
    return op.fill == 0 ? builtin::pad : builtin::padv2;
  return op.mode == pad_mode::reflect ? std::optional(builtin::mirror_pad) : std::nullopt;
}

inline std::optional<builtin> builtin_for(const clamp_op& op) {
  for (const activation_facts& facts : activations)
    if (facts.low == op.low && facts.high == op.high)
      return facts.code;
  return std::nullopt;
}

inline constexpr auto plain_counterparts = std::to_array<counterpart<std::uint64_t>>({
    {builtin::batch_matmul, op_id<matmul_op>},
    {builtin::broadcast_to, op_id<expand_op>},
    {builtin::cast, op_id<cast_op>},
    {builtin::concatenation, op_id<concat_op>},
    {builtin::fully_connected, op_id<linear_op>},
    {builtin::gather, op_id<take_op>},
    {builtin::reshape, op_id<reshape_op>},
    {builtin::select_v2, op_id<choose_op>},
    {builtin::transpose, op_id<permute_op>},
});

/// `x` is the operand that holds the data.
inline std::optional<builtin> builtin_for(const tensor_operation& op, const tensor_type& x) {
  const auto when = [](bool holds, builtin code) {
    return holds ? std::optional(code) : std::nullopt;
  };
  const bool logical = x.element == dtype::boolean;
  const std::int64_t last = x.rank() - 1;
  if (const auto function = unary_of(op))
    return code_in(unary_counterparts, *function);
  if (const auto function = binary_of(op))
    return logical && code_in(logical_counterparts, *function)
               ? code_in(logical_counterparts, *function)
               : code_in(binary_counterparts, *function);
  if (const auto function = comparison_of(op))
    return code_in(comparison_counterparts, *function);
  if (const auto* reduce = op.get_if<reduce_op>())
    return logical && code_in(logical_reduction_counterparts, reduce->kind)
               ? code_in(logical_reduction_counterparts, reduce->kind)
               : code_in(reduction_counterparts, reduce->kind);
  if (const auto* clamp = op.get_if<clamp_op>())
    return builtin_for(*clamp);
  if (const auto* slice = op.get_if<slice_op>())
    return builtin_for(*slice, x.size(slice->axis));
  if (const auto* pad = op.get_if<pad_op>())
    return builtin_for(*pad);
  if (const auto* best = op.get_if<argmax_op>())
    return best->smallest ? builtin::arg_min : builtin::arg_max;
  if (const auto* best = op.get_if<top_k_op>())
    return when(best->axis == last && !best->smallest, builtin::topk_v2);
  if (const auto* scan = op.get_if<scan_op>())
    return when(scan->kind == reduction::sum, builtin::cumsum);
  if (const auto* softmax = op.get_if<softmax_op>())
    return when(softmax->axis == last && !softmax->safe, builtin::softmax);
  if (const auto* softmax = op.get_if<log_softmax_op>())
    return when(softmax->axis == last, builtin::log_softmax);
  if (const auto* bitcast = op.get_if<bitcast_op>())
    return when(size_of(bitcast->to) == size_of(x.element), builtin::bitcast);
  return code_in(plain_counterparts, op.id());
}

/// What a runtime must have to run a node as one operator.
struct demand {
  builtin code;
  dtype element;
  std::size_t rank;
};

inline const tensor_type& data_type(const tensor_graph& g, node_id n) {
  return g.type_of(g.operand(n, g.is<choose_op>(n) ? 1 : 0));
}

inline std::optional<demand> demand_of(const tensor_graph& g, node_id n) {
  const std::optional<builtin> code =
      g.operand_count(n) == 0 ? std::nullopt : builtin_for(g.op(n), data_type(g, n));
  if (!code)
    return std::nullopt;
  const std::size_t rank = std::max(data_type(g, n).shape.size(), g.type_of({n, 0}).shape.size());
  return demand{*code, data_type(g, n).element, rank};
}

/// Null if the runtime cannot run `code` on that type at any rank.
inline const kernel* kernel_for(const target& runtime, builtin code, dtype element) {
  // Where this one is missing, work-around-runtime makes it the activation of an ADD.
  if (code == builtin::relu_n1_to_1 && !runtime->find(code))
    code = builtin::relu;
  return runtime->runs(code, element) ? runtime->find(code) : nullptr;
}

inline bool needs_static_graph(const target& runtime, const tensor_graph& g, builtin code) {
  return std::ranges::count(runtime->static_only, code) > 0 &&
         !std::ranges::all_of(g.inputs(), [&](value v) { return g.type_of(v).is_static(); });
}

inline const kernel* kernel_for(const target& runtime, const tensor_graph& g, node_id n) {
  const std::optional<demand> needed = demand_of(g, n);
  return needed && !needs_static_graph(runtime, g, needed->code)
             ? kernel_for(runtime, needed->code, needed->element)
             : nullptr;
}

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

} // namespace detail

namespace rules {

using namespace tensor;
using namespace tensor::rules;

inline constexpr auto has_no_kernel = guard<"the runtime has no kernel for it">([](auto m) {
  return detail::kernel_for(m.template options<target>(), m.graph(), m.root()) == nullptr;
});

inline constexpr auto any_operator = any_op<>(many(xs, maybe(any)));

} // namespace rules

}
