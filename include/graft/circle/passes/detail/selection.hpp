// Instruction selection: the Circle operator that a node is, and whether the runtime has it.
#pragma once
#include <graft/circle/operators.hpp>
#include <graft/circle/properties.hpp>
#include <graft/circle/target.hpp>

namespace graft::inline v0::circle {
namespace detail {

/// The tensor layer knows nothing of Circle, so its operators answer `instruction_selection` by the
/// overloads of `select` in circle/builtins/, which are found without a list.
template <class... Ops>
selection select_stock(const tensor_operation& op, const tensor_type& x, list<Ops...>) {
  selection chosen;
  const auto try_as = [&]<class Op>(std::type_identity<Op>) {
    if constexpr (requires(const Op& typed) { select(typed, x); })
      if (const Op* typed = op.get_if<Op>())
        chosen = select(*typed, x);
  };
  (try_as(std::type_identity<Ops>{}), ...);
  return chosen;
}

/// `x` is the operand that holds the data.
inline selection select(const tensor_operation& op, const tensor_type& x,
                        const option_set& options) {
  if (std::optional<selection> own = ask<instruction_selection>(op, options, x))
    return std::move(*own);
  if (const auto function = unary_of(op))
    return select(*function, x);
  if (const auto function = binary_of(op))
    return select(*function, x);
  if (const auto function = comparison_of(op))
    return select_function(*function, x.element);
  return select_stock(op, x, all_operators{});
}

/// The first operand that is no test.
inline const tensor_type& data_type(const tensor_graph& g, node_id n) {
  const auto numerics = ask<interfaces::precision>(g.op(n), graft::detail::no_options);
  return g.type_of(g.operand(n, numerics && numerics->selector == 0 ? 1 : 0));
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

/// What it takes to run a node as one operator.
struct candidate {
  /// Nothing if there is no such operator, or if the runtime takes it only in a static graph.
  selection chosen = {};
  /// Null if the runtime lacks it for this dtype.
  const kernel* entry = nullptr;
  std::int64_t rank = 0;

  bool fits_rank() const { return entry != nullptr && rank <= entry->rank; }
};

inline candidate candidate_for(const tensor_graph& g, node_id n, const option_set& options) {
  if (g.operand_count(n) == 0 || !g.operand(n, 0) || g.result_count(n) == 0)
    return {};
  const auto& runtime = options.get<target>();
  const tensor_type& x = data_type(g, n);
  selection chosen = select(g.op(n), x, options);
  if (!chosen || needs_static_graph(runtime, g, chosen->code))
    return {};
  const kernel* entry = kernel_for(runtime, chosen->code, x.element);
  return {std::move(chosen), entry, std::max(x.rank(), g.type_of({n, 0}).rank())};
}

inline candidate candidate_for(const root_expr& y) {
  return candidate_for(y.graph(), y.id(), y.options());
}

} // namespace detail

namespace rules {

using namespace tensor;
using namespace tensor::rules;
using namespace tensor::decompositions;

inline constexpr auto has_no_kernel = guard<"the runtime has no kernel for it">([](auto m) {
  return detail::candidate_for(m.graph(), m.root(), m.options()).entry == nullptr;
});

/// For the rules that ask an operator's `instruction_selection`.
inline constexpr auto any_operator = any_op<>(any, many(xs));

} // namespace rules
}
