// Merges neighbouring axes that an operator treats alike, until its kernel takes their number.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/detail/axis_merging.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline std::int64_t rank_limit(const root_expr& y) { return candidate_for(y).entry->rank; }

inline expr merge_elementwise(const root_expr& y) {
  return tensor::detail::merge_elementwise_axes(y, rank_limit(y)).reshape(y.shape());
}

inline expr merge_expand(const root_expr& y, const expr& x) {
  return tensor::detail::merge_expand_axes(y, x, rank_limit(y)).reshape(y.shape());
}

inline expr merge_matmul(const root_expr& y) {
  return tensor::detail::merge_matmul_axes(y).reshape(y.shape());
}

inline expr merge_reduce(const reduce_op& op, const root_expr& y, const expr& x) {
  return tensor::detail::merge_reduce_axes(op, x, rank_limit(y)).reshape(y.shape());
}

inline rewrite_result merge_permute(const permute_op& op, const root_expr& y, const expr& x) {
  /// Transposes of more axes run, but ten times more slowly.
  constexpr std::int64_t most_quick_axes = 4;
  if (x.rank() <= most_quick_axes || candidate_for(y).entry == nullptr)
    return decline("it has at most four axes, or no kernel");
  return tensor::detail::merge_permute_axes(op, x, rank_limit(y));
}

inline rewrite_result merge_batch_axes(const root_expr& y, const expr& x) {
  const interfaces::axis_roles roles = *y.ask<interfaces::axes>(x.type());
  const bool takes_three = roles.moved_to && rank_limit(y) >= 3 &&
                           select(roles.moved_to(1), around(x, roles.axis).type(), y.options());
  if (!takes_three && (roles.axis != x.rank() - 1 || rank_limit(y) < 2))
    return decline("the kernel takes neither three axes nor rows");
  return tensor::detail::merge_around_axis(y, roles, !takes_three);
}

} // namespace detail

namespace rules {

inline constexpr auto has_too_many_axes =
    guard<"it has a kernel, which takes fewer axes">([](auto m) {
      const detail::candidate found = detail::candidate_for(m.graph(), m.root(), m.options());
      return found.entry != nullptr && !found.fits_rank();
    });

// f(x) → reshape(f(reshape(x))), for each kind of operator
inline constexpr rule merge_batch_axes{"merge-axes",
                                       where(any_op<interfaces::axes>(many(xs)), has_too_many_axes),
                                       by<detail::merge_batch_axes>};
inline constexpr rule merge_elementwise{
    "merge-elementwise-axes",
    where(one_of(any_op<elementwise>(many(xs)), bitcast(x)), has_too_many_axes),
    by<detail::merge_elementwise>};
inline constexpr rule merge_expand{"merge-expand-axes", where(expand(x), has_too_many_axes),
                                   by<detail::merge_expand>};
inline constexpr rule merge_matmul{"merge-matmul-axes", where(matmul(x, y), has_too_many_axes),
                                   by<detail::merge_matmul>};
inline constexpr rule merge_reduce{"merge-reduce-axes", where(reduce(x), has_too_many_axes),
                                   by<detail::merge_reduce>};
inline constexpr rule merge_pad{"merge-pad-axes", where(pad(x), has_too_many_axes),
                                by<tensor::detail::merge_pad_axes>};
inline constexpr rule merge_permute{"merge-permute-axes", permute(x), by<detail::merge_permute>};

inline constexpr auto is_one_row =
    guard<"x is a vector">([](auto m) { return m.type(x).rank() == 1; });

// linear(x, w) → squeeze(linear(unsqueeze(x), w)), since FULLY_CONNECTED wants a matrix
inline constexpr rule linear_of_one_row{
    "linear-of-one-row", where(linear(x, w, maybe(bias)), is_one_row), [](auto m) {
      return expr_of(m, x).unsqueeze(0).apply(linear_op{}, m[w], m[bias]).squeeze(0).id();
    }};

} // namespace rules

struct fit_ranks
    : tensor::functional_rewrite<"fit-ranks", rules::merge_elementwise, rules::merge_batch_axes,
                                 rules::merge_expand, rules::merge_matmul, rules::merge_reduce,
                                 rules::merge_pad, rules::merge_permute, rules::linear_of_one_row> {
  static constexpr std::string_view summary = "Merges axes until each kernel takes their number";
};

}
