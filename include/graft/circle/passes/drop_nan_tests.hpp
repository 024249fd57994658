// Takes out the tests for NaN, once the user has promised that there is none.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/simplify_arithmetic.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline expr compare_with_itself(const root_expr& y) {
  return tensor::make_full(y.graph(), y.type(), y.op().is<equal_op>() ? 1 : 0);
}

} // namespace detail

namespace rules {

inline constexpr auto is_promised_finite = guard<"the values are promised to be finite">(
    [](auto m) { return m.template options<promises>().finite_values; });

// x ≠ x → false,  x = x → true
inline constexpr rule drop_nan_test{"drop-nan-test",
                                    where(one_of(not_equal(x, x), equal(x, x)), is_promised_finite),
                                    by<detail::compare_with_itself>};

inline constexpr auto drop_decided_choice = only_if(drop_choice, is_promised_finite);

} // namespace rules

struct drop_nan_tests : tensor::functional_rewrite<"drop-nan-tests", rules::drop_nan_test,
                                                   rules::drop_decided_choice> {
  static constexpr std::string_view summary = "Drops tests for NaN, if values are promised finite";
};

}
