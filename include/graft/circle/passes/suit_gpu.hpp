// Chooses the forms that LiteRT's GPU accelerator takes, where the CPU would take others too.
#pragma once
#include <graft/circle/passes/fit_types.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Indices are valid by contract, so they fit int32.
inline rewrite_result take_by_list(const take_op& op, const root_expr& y, const expr& x,
                                   const expr& indices) {
  if (indices.rank() == 1 && indices.element() == dtype::int32)
    return decline("the indices are a list of int32");
  return x.take(op.axis, indices.cast(dtype::int32).reshape({indices.type().count()}))
      .reshape(y.shape());
}

inline rewrite_result compute_in_int32(const root_expr& y) {
  const interfaces::numerics numerics = *y.ask<interfaces::precision>();
  if (numerics.kind == interfaces::numerics::converts ||
      data_type(y.graph(), y.id()).element != dtype::int64)
    return decline("it converts between dtypes, or does not compute in int64");
  if (!is_exact_in(dtype::int32, y, numerics))
    return decline("int32 is not proved to hold its values");
  return with_data_in(dtype::int32, y, numerics);
}

} // namespace detail

namespace rules {

inline constexpr auto is_for_gpu = guard<"the file is for the GPU accelerator">(
    [](auto m) { return m.template options<target>()->delegates_to_gpu; });

// take(x, indices) → reshape(take(x, flat int32(indices)))
inline constexpr rule take_by_list{"take-by-list", where(take(x, y), is_for_gpu),
                                   by<detail::take_by_list>};

// f(x) → int64(f(int32(x))), where int32 holds x and f(x)
inline constexpr rule compute_in_int32{
    "compute-in-int32", where(any_op<interfaces::precision>(any, many(xs)), is_for_gpu),
    by<detail::compute_in_int32>};

} // namespace rules

struct suit_gpu
    : tensor::functional_rewrite<"suit-gpu", rules::take_by_list, rules::compute_in_int32> {
  static constexpr std::string_view summary =
      "For the GPU accelerator, computes in int32 and looks up by lists of indices";
};

}
