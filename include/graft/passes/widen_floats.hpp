// Computes in float32, for a backend that has kernels for no other float type.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {
namespace detail {

/// Whether the operator says that it may be computed in another dtype.
inline bool takes_any_dtype(const tensor_operation& op, const option_set& options) {
  const auto numerics = ask<interfaces::precision>(op, options);
  return numerics && numerics->kind != interfaces::numerics::converts;
}

/// Python does the arithmetic on sizes and scalars in float64. Those single numbers may be float32,
/// unless the function returns float64 and so promises its precision.
inline bool computes_in_float32(const tensor_graph& g, const tensor_type& type) {
  if (type.element != dtype::float64)
    return is_floating(type.element) && type.element != dtype::float32;
  const auto is_double = [&](value v) { return g.type_of(v).element == dtype::float64; };
  return type.count() == 1 && std::ranges::none_of(g.outputs(), is_double);
}

/// The operator on `operands`, with each result cast to the type that it had.
inline std::vector<expr> recompute(const root_expr& y, const std::vector<expr>& operands) {
  const expr first = y.on(operands);
  std::vector<expr> results;
  for (const value old : y.graph().results(y.id()))
    results.push_back(first.result(old.index).cast(y.graph().type_of(old).element));
  return results;
}

inline rewrite_result compute_in_float32(const root_expr& y) {
  if (!takes_any_dtype(y.op(), y.options()))
    return decline("it converts between dtypes");
  std::vector<expr> operands = y.operands();
  bool widened = false;
  for (expr& operand : operands)
    if (operand.is_present() && computes_in_float32(y.graph(), operand.type())) {
      operand = operand.cast(dtype::float32);
      widened = true;
    } else if (operand.is_present() && operand.element() == dtype::float64) {
      return decline("an operand must keep the precision of float64");
    }
  if (!widened)
    return decline("no operand is another float than float32");
  return recompute(y, operands);
}

inline rewrite_result skip_double(const cast_op& op, const expr& middle, const expr& x) {
  if (middle.element() != dtype::float64 || !computes_in_float32(x.graph(), middle.type()))
    return decline("what lies between is no single float64 that may be float32");
  return (is_floating(op.to) || is_floating(x.element()) ? x.cast(dtype::float32) : x).cast(op.to);
}

} // namespace detail

namespace rules {

// f(half x) → half(f(float(x)))
inline constexpr rule compute_in_float32{"compute-in-float32",
                                         any_op<interfaces::precision>(any, many(xs)),
                                         by<detail::compute_in_float32>};

// T(double(x)) → T(x), for a single number
inline constexpr rule skip_double{"skip-double", cast[outer](as(y, cast(x))),
                                  by<detail::skip_double>(outer, y, x)};

} // namespace rules

struct widen_floats
    : functional_rewrite<"widen-floats", rules::compute_in_float32, rules::skip_double> {
  static constexpr std::string_view summary =
      "Computes halves in float32, and rounds each result back";
};

}
