// Computes in float32, the only float type that the runtimes have kernels for.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Python does the arithmetic on sizes and scalars in float64. Those single numbers may be float32,
/// unless the function returns float64 and so promises its precision.
inline bool computes_in_float32(const tensor_graph& g, const tensor_type& type) {
  if (type.element != dtype::float64)
    return is_floating(type.element) && type.element != dtype::float32;
  const auto is_double = [&](value v) { return g.type_of(v).element == dtype::float64; };
  return type.count() == 1 && std::ranges::none_of(g.outputs(), is_double);
}

/// The operator on `operands`, with each result cast to the type that it had.
inline std::vector<expr> recomputed(const root_expr& y, const std::vector<expr>& operands) {
  const expr first = y.on(operands);
  std::vector<expr> results;
  for (const value old : y.graph().results(y.id()))
    results.push_back(first.result(old.index).cast(y.graph().type_of(old).element));
  return results;
}

inline bool only_converts(const tensor_operation& op) {
  return op.is<cast_op>() || op.is<bitcast_op>() || op.is<quantize_op>() || op.is<dequantize_op>();
}

/// Whether it is one of ours that works on any type. A user's operator is left as it is.
inline bool is_generic(const tensor_operation& op) {
  const bool ours = []<class... Ops>(std::uint64_t id, list<Ops...>) {
    return ((id == op_id<Ops>) || ...);
  }(op.id(), all_operators{});
  return ours && op.signature().pure && !only_converts(op) && !op.is<cond_op>();
}

inline std::vector<expr> in_float32(const root_expr& y) {
  std::vector<expr> operands = y.operands();
  bool widened = false;
  for (expr& operand : operands)
    if (operand.is_present() && computes_in_float32(y.graph(), operand.type())) {
      operand = operand.cast(dtype::float32);
      widened = true;
    } else if (operand.is_present() && operand.element() == dtype::float64) {
      return {};
    }
  return widened && is_generic(y.op()) ? recomputed(y, operands) : std::vector<expr>{};
}

inline expr without_double(const cast_op& op, const expr& x) {
  if (x.element() != dtype::float64 || !computes_in_float32(x.graph(), x.type()))
    return {};
  const expr source = decompose::operand_of(x);
  return (is_floating(op.to) || is_floating(source.element()) ? source.cast(dtype::float32)
                                                              : source)
      .cast(op.to);
}

} // namespace detail

namespace rules {

// f(half x) → half(f(float(x)))
inline constexpr rule compute_in_float32{"compute-in-float32", any_operator,
                                         by<detail::in_float32>};

// T(double(x)) → T(x), for a single number
inline constexpr rule skip_double{"skip-double", cast(cast(x)), by<detail::without_double>};

} // namespace rules

struct widen_floats
    : tensor::functional_rewrite<"widen-floats", rules::compute_in_float32, rules::skip_double> {
  static constexpr std::string_view summary =
      "Computes halves in float32, and rounds each result back";
};

}
