// Composes permutes, also across reshapes and elementwise operators, and drops idle ones.
#pragma once
#include <graft/passes/detail/regrouping.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// permute(permute(x, p), q) → permute(x, p∘q)
inline constexpr rule compose_permutes{
    "compose-permutes", permute[outer](permute[inner](x)),
    [](auto m) { return m.make(permute_op{reorder(m[inner].axes, m[outer].axes)}, x); }};

inline constexpr auto keeps_order =
    guard<"the axes stay in order">([](auto m) { return std::ranges::is_sorted(m[outer].axes); });

// permute(x, [0, 1, ...]) → x
inline constexpr rule drop_permute{"drop-permute", where(permute[outer](x), keeps_order), x};

inline constexpr auto moves_no_data = guard<"only axes of size 1 move">([](auto m) {
  return std::ranges::is_sorted(reorder(m[outer].axes, detail::long_axes(m.type(outer).shape)));
});

// permute(x) → reshape(x)
inline constexpr rule permute_of_unit_axes{
    "permute-of-unit-axes", where(permute[outer](x), moves_no_data),
    [](auto m) -> value { return expr_of(m, x).reshape(m.type(outer).shape); }};

/// The reshape that `permute_of_unit_axes` leaves, as the permutation that it was.
inline std::optional<int_list> axes_of_reshape(const tensor_graph& g, value reshaped) {
  return detail::as_permutation(g.type_of(g.operand(reshaped, 0)).shape, g.type_of(reshaped).shape);
}

inline constexpr auto is_a_permute = guard<"the reshape only moves axes of size 1">(
    [](auto m) { return axes_of_reshape(m.graph(), m.root()).has_value(); });

// permute(reshape(x)) → permute(x)
inline constexpr rule compose_reshape_and_permute{
    "compose-reshape-and-permute", permute[outer](where(reshape[inner](x), is_a_permute)),
    [](auto m) {
      const int_list first = *axes_of_reshape(m.graph(), m.value_of(inner));
      return m.make(permute_op{reorder(first, m[outer].axes)}, x);
    }};

// reshape(permute(x)) → permute(x)
inline constexpr rule compose_permute_and_reshape{
    "compose-permute-and-reshape", where(reshape(only_use(permute[inner](x))), is_a_permute),
    [](auto m) {
      const int_list second = *axes_of_reshape(m.graph(), m.root());
      return m.make(permute_op{reorder(m[inner].axes, second)}, x);
    }};

// permute(reshape(permute(x))) → permute(reshape(x)) or reshape(permute(x)), whichever of the two
// permutes can pass the reshape
inline constexpr rule compose_across_reshape{
    "compose-across-reshape", permute[outer](only_use(as(z, reshape(permute[inner](x))))),
    [](auto m) -> replacement {
      const int_list &first = m[inner].axes, &second = m[outer].axes;
      const dimensions& middle = m.type(z).shape;
      if (const auto moved = detail::reshape_first(m.type(x).shape, first, middle))
        return expr_of(m, x).reshape(moved->shape).permute(reorder(moved->axes, second)).id();
      if (const auto moved = detail::permute_first(m.type(inner).shape, middle, second))
        return expr_of(m, x).permute(reorder(first, *moved)).reshape(m.type(outer).shape).id();
      return decline("neither permute can pass the reshape");
    }};

// permute(reshape(permute(x))) → reshape(permute(reshape(x))), where the reshape splits some axes,
// which passes the first permute, and merges others, which passes the second
inline constexpr rule compose_within_reshape{
    "compose-within-reshape", permute[outer](only_use(as(z, reshape(only_use(permute[inner](x)))))),
    [](auto m) -> replacement {
      constexpr std::size_t widely_supported_rank = 5;
      const auto split = detail::common_split(m.type(inner).shape, m.type(z).shape);
      if (!split || split->size() > widely_supported_rank)
        return decline("the two shapes have no common split of at most 5 axes");
      const auto first = detail::reshape_first(m.type(x).shape, m[inner].axes, *split);
      const auto second = detail::permute_first(*split, m.type(z).shape, m[outer].axes);
      if (!first || !second)
        return decline("the split or the merge cannot pass its permute");
      const expr permuted =
          expr_of(m, x).reshape(first->shape).permute(reorder(first->axes, *second));
      return permuted.reshape(m.type(outer).shape).id();
    }};

/// Whether permuting `v` adds no work: it is a constant, or a permute that merges or cancels.
inline bool absorbs_permute(const tensor_graph& g, value v, const int_list& axes) {
  const int_list* earlier = detail::permutation_at(g, v);
  if (earlier == nullptr)
    return constant_of(g, v) != nullptr;
  return earlier->size() == axes.size() &&
         (g.use_count(v) == 1 || *earlier == inverse_permutation(axes));
}

inline constexpr auto operands_absorb_it =
    guard<"each operand is a permute or a constant">([](auto m) {
      return std::ranges::all_of(
          m[xs], [&](value v) { return absorbs_permute(m.graph(), v, m[outer].axes); });
    });

/// Permutes an operand that is broadcast to as many axes as `axes` has.
inline value permuted_operand(const expr& operand, const int_list& axes) {
  if (operand.type().count() == 1)
    return operand;
  dimensions shape = operand.shape();
  shape.insert(shape.begin(), axes.size() - shape.size(), 1);
  const expr permuted = operand.reshape(shape).permute(axes);
  return constant_of(operand.graph(), operand) != nullptr ? precomputed(permuted) : permuted;
}

// permute(f(permute(x), c)) → f(permute(permute(x)), permute(c)), for an elementwise f
inline constexpr rule compose_across_elementwise{
    "compose-across-elementwise",
    where(permute[outer](only_use(any_op<elementwise>[inner](many(xs)))), operands_absorb_it),
    [](auto m) {
      values operands = m[xs];
      for (value& v : operands)
        v = permuted_operand(expr_of(m, v), m[outer].axes);
      return m.graph().add_like(m.value_of(inner), operands);
    }};

} // namespace rules

struct remove_redundant_permute
    : functional_rewrite<"remove-redundant-permute", rules::compose_permutes, rules::drop_permute,
                         rules::permute_of_unit_axes, rules::compose_reshape_and_permute,
                         rules::compose_permute_and_reshape, rules::compose_across_reshape,
                         rules::compose_within_reshape, rules::compose_across_elementwise> {
  static constexpr std::string_view summary =
      "Composes permutes, and drops those that move no data";
};

}
