// Makes a float wrap round in a narrow integer, as in PyTorch, where the runtime's CAST saturates.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>
#include <graft/passes/value_range.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Whether `x` is whole numbers that `element` holds, or has been clamped to its range.
inline bool stays_within(const expr& x, dtype element) {
  const tensor_graph& g = x.graph();
  value v = x;
  while (g.op(v).has<view_like>() || g.is<round_op>(v) || g.is<floor_op>(v))
    v = g.operand(v, 0);
  const auto* clamp = g.get_if<clamp_op>(v);
  return provably_fits(g, x, element) ||
         (clamp != nullptr && clamp->low >= static_cast<double>(lowest_integer(element)) &&
          clamp->high <= static_cast<double>(highest_integer(element)));
}

inline expr cast_via_int32(const target& runtime, const cast_op& op, const expr& x) {
  const bool narrows = is_floating(x.element()) && is_integer(op.to) && size_of(op.to) < 4;
  if (runtime->casts_wrap || !narrows || stays_within(x, op.to))
    return {};
  return x.cast(dtype::int32).cast(op.to);
}

} // namespace detail

namespace rules {

// uint8(float x) → uint8(int32(x)), which wraps, and so for int8 and int16
inline constexpr rule wrap_floats{"wrap-floats", cast(x), by<detail::cast_via_int32>};

} // namespace rules

/// It comes before clamps are taken apart.
struct wrap_casts : tensor::functional_rewrite<"wrap-casts", rules::wrap_floats> {
  static constexpr std::string_view summary = "Narrows floats by way of int32, so that they wrap";
};

}
