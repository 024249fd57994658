// Turns each tensor operator that the runtime can run as it stands into its Circle operator.
#pragma once
#include <graft/circle/passes/prepare_quantization.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline rewrite_result lower_directly(const root_expr& y) {
  const candidate found = candidate_for(y);
  if (!found.chosen)
    return decline("it is no single Circle operator that the runtime takes in this graph");
  const builtin code = found.chosen->code;
  if (found.entry == nullptr || (code == builtin::cast && !found.entry->types.has(y.element())))
    return decline("the runtime has no ", code, " for this dtype");
  if (!found.fits_rank())
    return decline("the runtime's ", code, " takes at most ", int{found.entry->rank}, " axes");
  if (code != builtin::topk_v2)
    return make_instruction(*found.chosen, {y.type()}, y.operands());
  const expr best =
      make_instruction(*found.chosen, {y.type(), y.type().with(dtype::int32)}, y.operands());
  return std::vector{best, make_cast(best.result(1), dtype::int64)};
}

inline expr lower_iota(const iota_op& op, const root_expr& y) {
  const auto bound = [&](const size_expr& size) {
    return make_operand(y.graph(), scalar_operand(size));
  };
  return make_cast(make_builtin(builtin::range, y.type().with(dtype::int32),
                                {bound(0), bound(op.length), bound(1)}),
                   dtype::int64);
}

inline expr lower_size(const sym_size_op& op, const root_expr& y) {
  return make_cast(make_operand(y.graph(), scalar_operand(op.size)), dtype::int64);
}

inline rewrite_result lower_quantization(const root_expr& y, const expr& x) {
  const std::optional<grid> parameters = quantization_of(y.graph(), y.id());
  if (!parameters)
    return decline("its parameters are not constant, or not between float32 and 8 or 16 bits");
  return is_floating(x.element()) ? make_quantize(x, y.element(), *parameters)
                                  : make_dequantize(x, *parameters);
}

} // namespace detail

namespace rules {

// f(xs){attributes} → F(xs, the attributes that Circle takes as operands)
inline constexpr rule lower_directly{"lower-directly", any_operator, by<detail::lower_directly>};

// iota(n) → CAST(RANGE(0, n, 1))
inline constexpr rule lower_iota{"lower-iota", iota(), by<detail::lower_iota>};

// sym_size(n) → CAST(RESHAPE(sizes(n)))
inline constexpr rule lower_size{"lower-size", sym_size(), by<detail::lower_size>};

// quantize(x, scale, zero point) → QUANTIZE(x), whose result has those; so too dequantize
inline constexpr rule lower_quantization{
    "lower-grid", one_of(quantize(x, y, z), dequantize(x, y, z)), by<detail::lower_quantization>};

inline constexpr auto widens_int32 = guard<"it turns int32 into int64">([](auto m) {
  return m.type(x).element == dtype::int32 && m.type(m.root()).element == dtype::int64;
});

// CAST(int64(int32 x)) → CAST(x)
inline constexpr rule skip_int64{
    "skip-int64", builtins::cast(where(builtins::cast(x), widens_int32)), [](auto m) -> value {
      const dtype to = m.type(m.root()).element;
      return to == dtype::int32 ? m[x] : detail::make_cast(expr_of(m, x), to).id();
    }};

} // namespace rules

struct lower_operators
    : tensor::functional_rewrite<"lower-operators", rules::lower_directly, rules::lower_iota,
                                 rules::lower_size, rules::lower_quantization, rules::skip_int64> {
  static constexpr std::string_view summary = "Turns tensor operators into Circle's";
  using gives = list<lowered>;
};

}
