// Moves integers and booleans into a type that the runtime has the kernel for, where that type is
// proved to hold them.
#pragma once
#include <graft/circle/passes/widen_floats.hpp>
#include <graft/passes/decompose/rounding.hpp>
#include <graft/passes/value_range.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Whether every element of the result is one of an operand, or a position.
inline bool only_picks(const tensor_operation& op) {
  const auto* reduce = op.get_if<reduce_op>();
  return op.has<data_movement>() || op.is<take_op>() || op.is<choose_op>() || op.is<abs_op>() ||
         op.is<maximum_op>() || op.is<minimum_op>() || op.is<argmax_op>() || op.is<top_k_op>() ||
         (reduce != nullptr && (reduce->kind == reduction::max || reduce->kind == reduction::min));
}

inline bool is_data_operand(const tensor_operation& op, std::size_t i) {
  return !(op.is<choose_op>() && i == 0) && !(op.is<take_op>() && i == 1);
}

inline bool is_exact_in(const root_expr& y, dtype carrier) {
  if (is_floating(carrier) && !only_picks(y.op()))
    return false;
  const std::vector<expr> operands = y.operands();
  for (std::size_t i = 0; i < operands.size(); ++i)
    if (operands[i].is_present() && is_data_operand(y.op(), i) &&
        !provably_fits(y.graph(), operands[i], carrier))
      return false;
  return y.op().is<argmax_op>() || provably_fits(y.graph(), y, carrier);
}

inline std::optional<dtype> carrier_for(const target& runtime, const root_expr& y) {
  const dtype element = data_type(y.graph(), y.id()).element;
  if (is_floating(element))
    return std::nullopt;
  const std::optional<demand> needed = demand_of(y.graph(), y.id());
  if (needed && !needs_static_graph(runtime, y.graph(), needed->code))
    for (const dtype carrier : {dtype::int32, dtype::int64, dtype::float32})
      if (kernel_for(runtime, needed->code, carrier) && is_exact_in(y, carrier))
        return carrier;
  // The formulas for what has no kernel at all are written for int32 and int64.
  const bool stays_logical = element == dtype::boolean && !y.op().is<top_k_op>();
  if (element == dtype::int32 || element == dtype::int64 || stays_logical)
    return std::nullopt;
  return promote(element, dtype::int32);
}

inline std::vector<expr> in_carrier(const target& runtime, const root_expr& y) {
  std::vector<expr> operands = y.operands();
  const std::optional<dtype> carrier =
      !operands.empty() && is_generic(y.op()) ? carrier_for(runtime, y) : std::nullopt;
  if (!carrier)
    return {};
  for (std::size_t i = 0; i < operands.size(); ++i)
    if (operands[i].is_present() && is_data_operand(y.op(), i))
      operands[i] = operands[i].cast(*carrier);
  return recomputed(y, operands);
}

inline expr with_wide_indices(const take_op& op, const expr& x, const expr& indices) {
  const bool wide = indices.element() == dtype::int32 || indices.element() == dtype::int64;
  return wide ? expr() : x.take(op.axis, indices.cast(dtype::int32));
}

inline expr cast_once(const target& runtime, const cast_op& op, const expr& middle) {
  const expr x = decompose::operand_of(middle);
  // A float that is narrowed saturates, or worse, where an integer wraps.
  if (provably_fits(x.graph(), x, middle.element()) &&
      (!is_floating(x.element()) || provably_fits(x.graph(), x, op.to)))
    return x.cast(op.to);
  if (runtime->runs(builtin::cast, middle.element()) || middle.element() == dtype::float64)
    return {};
  return as_if_cast(x, middle.element()).cast(op.to);
}

/// Without a CAST for int8, whole numbers are a grid too.
inline expr cast_by_grid(const target& runtime, const root_expr& y, const expr& x) {
  const tensor_graph& g = y.graph();
  // Folding leaves a large table of int8 as it is.
  const lazy_array* known = constant_of(g, x);
  const bool will_fold = known != nullptr && known->size() <= tensor::detail::small_constant;
  if (runtime->runs(builtin::cast, dtype::int8) || will_fold)
    return {};
  const grid unit_grid{{1}, {0}, 0};
  if (x.element() == dtype::int8 && !g.is<cast_op>(x.id()))
    return make_builtin(builtin::dequantize, x.type().with(dtype::float32), {x}, {},
                        {unit_grid, {}})
        .cast(y.element());
  const auto needs_bytes = [&](node_id user) {
    return !is_generic(g.op(user)) && !g.is<cast_op>(user);
  };
  if (y.element() != dtype::int8 || std::ranges::none_of(g.users(y.id()), needs_bytes))
    return {};
  return make_builtin(builtin::quantize, y.type(),
                      {as_if_cast(x, dtype::int8).cast(dtype::float32)}, {}, {{}, unit_grid});
}

/// int8 has a RESHAPE even where it has no CAST, which would keep two casts from meeting.
inline bool lacks_cast(const target& runtime, const expr& x) {
  return x.element() == dtype::int8 && !runtime->runs(builtin::cast, dtype::int8);
}

inline expr reshaped_before_narrowing(const target& runtime, const root_expr& y, const expr& x) {
  return lacks_cast(runtime, x) ? decompose::operand_of(x).reshape(y.shape()).cast(x.element())
                                : expr();
}

inline expr reshaped_after_widening(const target& runtime, const cast_op& op, const expr& x) {
  return lacks_cast(runtime, x) ? decompose::operand_of(x).cast(op.to).reshape(x.shape()) : expr();
}

inline expr with_other_sign(const bitcast_op& op, const expr& x) {
  const bool alike =
      is_integer(op.to) && is_integer(x.element()) && size_of(op.to) == size_of(x.element());
  return alike ? x.cast(op.to) : expr();
}

} // namespace detail

namespace rules {

// f(x) → T(f(U(x))), where the runtime has f for U, and U holds x and f(x)
inline constexpr rule use_carrier{"use-carrier", where(any_operator, has_no_kernel),
                                  by<detail::in_carrier>};

// take(x, narrow indices) → take(x, int32(indices))
inline constexpr rule widen_indices{"widen-indices", take(x, y), by<detail::with_wide_indices>};

// T(U(x)) → T(x) if U holds x, or with U's rounding spelt out if the runtime lacks U
inline constexpr rule merge_casts{"merge-casts", cast(cast(x)), by<detail::cast_once>};

// int8(x) → QUANTIZE(x), and float(int8 x) → DEQUANTIZE(x)
inline constexpr rule cast_int8{"cast-int8", cast(x), by<detail::cast_by_grid>};

// reshape(int8(x)) → int8(reshape(x))
inline constexpr rule narrow_last{"narrow-last", reshape(cast(x)),
                                  by<detail::reshaped_before_narrowing>};

// T(reshape(int8 x)) → reshape(T(x))
inline constexpr rule widen_first{"widen-first", cast(reshape(x)),
                                  by<detail::reshaped_after_widening>};

// bitcast(x) → cast(x), between integers of one width
inline constexpr rule wrap_instead{"wrap-instead", where(bitcast(x), has_no_kernel),
                                   by<detail::with_other_sign>};

} // namespace rules

struct fit_types
    : tensor::functional_rewrite<"fit-types", rules::merge_casts, rules::narrow_last,
                                 rules::widen_first, rules::wrap_instead, rules::cast_int8,
                                 rules::widen_indices, rules::use_carrier> {
  static constexpr std::string_view summary =
      "Computes integers and booleans in a type that has the kernel and provably holds them";
};

}
