// Turns each tensor operator that the runtime can run as it stands into its Circle operator.
#pragma once
#include <graft/circle/passes/prepare_quantization.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline expr range_of(const iota_op& op, const root_expr& y) {
  tensor_graph& g = y.graph();
  const expr numbers = make_builtin(
      builtin::range, y.type().with(dtype::int32),
      {shaped_sizes(g, {0}, {}), shaped_sizes(g, {op.length}, {}), shaped_sizes(g, {1}, {})});
  return cast_directly(numbers, dtype::int64);
}

inline expr size_as_tensor(const sym_size_op& op, const root_expr& y) {
  return cast_directly(shaped_sizes(y.graph(), {op.size}, {}), dtype::int64);
}

inline expr across_grid(const root_expr& y, const expr& x) {
  const std::optional<grid> steps = grid_of(y.graph(), y.id());
  if (!steps)
    return {};
  return y.op().is<quantize_op>()
             ? make_builtin(builtin::quantize, y.type(), {x}, {}, {{}, *steps})
             : make_builtin(builtin::dequantize, y.type(), {x}, {}, {*steps, {}});
}

inline expr without_int64(const root_expr& y, const expr& middle) {
  if (!builtin_at(y.graph(), y, builtin::cast) || !builtin_at(y.graph(), middle, builtin::cast))
    return {};
  const expr x = decompose::operand_of(middle);
  if (x.element() != dtype::int32 || middle.element() != dtype::int64)
    return {};
  return y.element() == dtype::int32 ? x : cast_directly(x, y.element());
}

} // namespace detail

namespace rules {

// f(xs){attributes} → F(xs, the attributes that Circle takes as operands)
inline constexpr rule lower_directly{"lower-directly", any_operator, by<detail::directly>};

// iota(n) → CAST(RANGE(0, n, 1))
inline constexpr rule lower_iota{"lower-iota", iota(), by<detail::range_of>};

// sym_size(n) → CAST(RESHAPE(sizes(n)))
inline constexpr rule lower_size{"lower-size", sym_size(), by<detail::size_as_tensor>};

// quantize(x, scale, zero point) → QUANTIZE(x), whose result has that grid; so too dequantize
inline constexpr rule lower_grid{"lower-grid", one_of(quantize(x, y, z), dequantize(x, y, z)),
                                 by<detail::across_grid>};

// CAST(int64(int32 x)) → CAST(x)
inline constexpr rule skip_int64{"skip-int64", any_builtin(any_builtin(x)),
                                 by<detail::without_int64>};

} // namespace rules

struct lower_operators
    : tensor::functional_rewrite<"lower-operators", rules::lower_directly, rules::lower_iota,
                                 rules::lower_size, rules::lower_grid, rules::skip_int64> {
  static constexpr std::string_view summary = "Turns tensor operators into Circle's";
  using gives = list<lowered>;
};

}
