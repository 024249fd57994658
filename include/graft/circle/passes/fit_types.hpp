// Moves integers and booleans into a type that the runtime has the kernel for, where that type is
// proved to hold them.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/decompose/rounding.hpp>
#include <graft/passes/value_range.hpp>
#include <graft/passes/widen_floats.hpp>

namespace graft::inline v0::circle {

namespace detail {

using tensor::detail::fits_in;
using tensor::detail::takes_any_dtype;

/// Floats round, so only an operator that selects is exact in them. Its positions are no data.
inline bool is_exact_in(dtype storage, const root_expr& y, const interfaces::numerics& numerics) {
  const bool selects = numerics.kind == interfaces::numerics::selects;
  if (is_floating(storage) && !selects)
    return false;
  const std::vector<expr> operands = y.operands();
  for (std::size_t i = 0; i < operands.size(); ++i)
    if (operands[i].is_present() && numerics.selector != i && !fits_in(storage, operands[i], y))
      return false;
  return y.op().is<argmax_op>() || fits_in(storage, y, y);
}

inline std::optional<dtype> storage_type_for(const target& runtime, const root_expr& y,
                                             const interfaces::numerics& numerics) {
  const dtype element = data_type(y.graph(), y.id()).element;
  if (const selection chosen = candidate_for(y).chosen)
    for (const dtype storage : {dtype::int32, dtype::int64, dtype::float32})
      if (kernel_for(runtime, chosen->code, storage) && is_exact_in(storage, y, numerics))
        return storage;
  // The decompositions of what has no kernel at all are written for int32 and int64.
  const bool stays_logical = element == dtype::boolean && y.graph().result_count(y.id()) == 1;
  if (element == dtype::int32 || element == dtype::int64 || stays_logical)
    return std::nullopt;
  return promote(element, dtype::int32);
}

inline rewrite_result with_data_in(dtype storage, const root_expr& y,
                                   const interfaces::numerics& numerics) {
  std::vector<expr> operands = y.operands();
  for (std::size_t i = 0; i < operands.size(); ++i)
    if (operands[i].is_present() && numerics.selector != i)
      operands[i] = operands[i].cast(storage);
  return tensor::detail::recompute(y, operands);
}

inline rewrite_result use_storage_type(const target& runtime, const root_expr& y) {
  const interfaces::numerics numerics = *y.ask<interfaces::precision>();
  if (numerics.kind == interfaces::numerics::converts ||
      is_floating(data_type(y.graph(), y.id()).element))
    return decline("it converts between dtypes, or computes in floats");
  const std::optional<dtype> storage = storage_type_for(runtime, y, numerics);
  if (!storage)
    return decline("no dtype that has the kernel is proved to hold its values");
  return with_data_in(*storage, y, numerics);
}

inline rewrite_result widen_indices(const take_op& op, const expr& x, const expr& indices) {
  if (indices.element() == dtype::int32 || indices.element() == dtype::int64)
    return decline("the kernel takes these indices");
  return x.take(op.axis, indices.cast(dtype::int32));
}

inline rewrite_result merge_casts(const target& runtime, const root_expr& y, const cast_op& middle,
                                  const expr& x) {
  // A float that is narrowed saturates, or worse, where an integer wraps.
  if (fits_in(middle.to, x, y) && (!is_floating(x.element()) || fits_in(y.element(), x, y)))
    return x.cast(y.element());
  if (runtime->runs(builtin::cast, middle.to) || middle.to == dtype::float64)
    return decline("the first cast may change x");
  return as_if_cast(x, middle.to).cast(y.element());
}

/// Without a CAST for int8, integers are quantised with a scale of 1.
inline rewrite_result cast_by_quantization(const target& runtime, const root_expr& y,
                                           const expr& x) {
  const tensor_graph& g = y.graph();
  // Folding leaves a large table of int8 as it is.
  const lazy_array* known = constant_of(g, x);
  if (runtime->runs(builtin::cast, dtype::int8) ||
      (known != nullptr && known->size() <= tensor::detail::small_constant))
    return decline("the runtime or folding can do the cast");
  const grid unit{{1}, {0}, 0};
  const auto is_cast = [&](node_id n) { return g.is<cast_op>(n); };
  if (x.element() == dtype::int8 && !is_cast(x.id()))
    return make_dequantize(x, unit).cast(y.element());
  const auto needs_bytes = [&](node_id user) {
    return !takes_any_dtype(g.op(user), y.options()) && !is_cast(user);
  };
  if (y.element() != dtype::int8 || std::ranges::none_of(g.users(y.id()), needs_bytes))
    return decline("nothing needs its result as int8");
  return make_quantize(as_if_cast(x, dtype::int8).cast(dtype::float32), dtype::int8, unit);
}

inline rewrite_result wrap_instead(const bitcast_op& op, const expr& x) {
  if (!is_integer(op.to) || !is_integer(x.element()) || size_of(op.to) != size_of(x.element()))
    return decline("it is not between integers of one width");
  return x.cast(op.to);
}

} // namespace detail

namespace rules {

// f(x) → T(f(U(x))), where the runtime has f for U, and U holds x and f(x)
inline constexpr rule use_storage_type{
    "use-carrier", where(any_op<interfaces::precision>(any, many(xs)), has_no_kernel),
    by<detail::use_storage_type>};

// take(x, narrow indices) → take(x, int32(indices))
inline constexpr rule widen_indices{"widen-indices", take(x, y), by<detail::widen_indices>};

// T(U(x)) → T(x) if U holds x, or with U's rounding spelt out if the runtime lacks U
inline constexpr rule merge_casts{"merge-casts", cast(as(y, cast(x))),
                                  by<detail::merge_casts>(y, x)};

// int8(x) → QUANTIZE(x), and float(int8 x) → DEQUANTIZE(x)
inline constexpr rule cast_int8{"cast-int8", cast(x), by<detail::cast_by_quantization>};

/// int8 has a RESHAPE even where it has no CAST, which would keep two casts from meeting.
inline constexpr auto lacks_cast =
    guard<"it is int8, for which the runtime has no CAST">([](auto m) {
      return m.type(m.root()).element == dtype::int8 &&
             !m.template options<target>()->runs(builtin::cast, dtype::int8);
    });

// reshape(int8(x)) → int8(reshape(x))
inline constexpr rule narrow_last{
    "narrow-last", reshape[outer](where(cast(x), lacks_cast)),
    [](auto m) { return expr_of(m, x).reshape(m[outer].shape).cast(dtype::int8).id(); }};

// T(reshape(int8 x)) → reshape(T(x))
inline constexpr rule widen_first{
    "widen-first", cast[outer](where(reshape(x), lacks_cast)),
    [](auto m) { return expr_of(m, x).cast(m[outer].to).reshape(m.type(outer).shape).id(); }};

// bitcast(x) → cast(x), between integers of one width
inline constexpr rule wrap_instead{"wrap-instead", where(bitcast(x), has_no_kernel),
                                   by<detail::wrap_instead>};

} // namespace rules

struct fit_types
    : tensor::functional_rewrite<"fit-types", rules::merge_casts, rules::narrow_last,
                                 rules::widen_first, rules::wrap_instead, rules::cast_int8,
                                 rules::widen_indices, rules::use_storage_type> {
  static constexpr std::string_view summary =
      "Computes integers and booleans in a type that has the kernel and provably holds them";
};

}
