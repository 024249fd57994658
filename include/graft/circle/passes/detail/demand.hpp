// Which Circle operator a tensor operator is as it stands, and whether the runtime has it.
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
