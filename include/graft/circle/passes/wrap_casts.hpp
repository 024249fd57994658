// Makes a float wrap round in a narrow integer, as in PyTorch, where the runtime's CAST saturates.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/value_range.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Whether `floats` are integers that the dtype of `y` holds, or have been clamped to its range.
inline bool stays_within(const root_expr& y, const expr& floats) {
  using captures::x;
  const value source = tensor::rules::look_through(
      y.graph(), floats, one_of(any_op<view_like>(x), words::round(x), words::floor(x)));
  const auto* clamp = y.graph().get_if<clamp_op>(source);
  return tensor::detail::fits_in(y.element(), floats, y) ||
         (clamp != nullptr && clamp->low >= static_cast<double>(lowest_integer(y.element())) &&
          clamp->high <= static_cast<double>(highest_integer(y.element())));
}

inline rewrite_result cast_via_int32(const target& runtime, const cast_op& op, const root_expr& y,
                                     const expr& x) {
  const bool narrows = is_floating(x.element()) && is_integer(op.to) && size_of(op.to) < 4;
  if (runtime->casts_wrap || !narrows || stays_within(y, x))
    return decline("the runtime's CAST gives PyTorch's result here");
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
