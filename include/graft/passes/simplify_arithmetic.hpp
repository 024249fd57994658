// Identities that hold in IEEE arithmetic, for infinities, NaN and both zeros.
//
// Not among them: x + 0 clears the sign of -0; x * 0 and x - x are NaN for an infinity.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// x * 1 → x,  x / 1 → x,  x ** 1 → x
inline constexpr rule drop_one{"drop-one",
                               where(one_of(mul(x, one), div(x, one), pow(x, one)), keeps_type), x};

// x - 0 → x,  x + -0 → x
inline constexpr rule drop_zero{"drop-zero",
                                where(one_of(sub(x, zero), add(x, number<"-0">)), keeps_type), x};

// x ** 2 → x * x
inline constexpr rule square_by_product{"square-by-product", where(pow(x, number<"2">), keeps_type),
                                        mul(x, x)};

// -(-x) → x,  !(!x) → x
inline constexpr rule cancel_negations{"cancel-negations",
                                       one_of(neg(neg(x)), logical_not(logical_not(x))), x};

// x + -y → x - y
inline constexpr rule subtract_instead{"subtract-instead", add(x, only_use(neg(y))), sub(x, y)};

inline constexpr auto is_boolean = guard<"the values are booleans">(
    [](auto m) { return m.type(m.root()).element == dtype::boolean; });

// x & true → x,  x | false → x
inline constexpr rule drop_neutral_mask{
    "drop-neutral-mask", where(one_of(bit_and(x, one), bit_or(x, zero)), is_boolean, keeps_type),
    x};

// true ? x : y → x,  false ? y : x → x,  c ? x : x → x
inline constexpr rule drop_choice{
    "drop-choice",
    where(one_of(choose(one, x, any), choose(zero, any, x), choose(any, x, x)), keeps_type), x};

inline constexpr auto has_no_bounds = guard<"both bounds are infinite">(
    [](auto m) { return m[outer].low == -detail::infinity && m[outer].high == detail::infinity; });

// clamp(x, -∞, ∞) → x
inline constexpr rule drop_clamp{"drop-clamp", where(clamp[outer](x), has_no_bounds), x};

inline constexpr auto bounds_are_numbers = guard<"no bound is NaN">([](auto m) {
  return !std::isunordered(m[inner].low, m[inner].high) &&
         !std::isunordered(m[outer].low, m[outer].high);
});

// clamp(clamp(x, a, b)) → clamp(x, clamp(a), clamp(b)). Intersecting is wrong for disjoint ranges.
inline constexpr rule compose_clamps{
    "compose-clamps", where(clamp[outer](clamp[inner](x)), bounds_are_numbers), [](auto m) {
      const auto pass_on = [second = m[outer]](double bound) {
        return std::min(std::max(bound, second.low), second.high);
      };
      return m.make(clamp_op{pass_on(m[inner].low), pass_on(m[inner].high)}, x);
    }};

} // namespace rules

struct simplify_arithmetic
    : functional_rewrite<"simplify-arithmetic", rules::drop_one, rules::drop_zero,
                         rules::square_by_product, rules::cancel_negations, rules::subtract_instead,
                         rules::drop_neutral_mask, rules::drop_choice, rules::drop_clamp,
                         rules::compose_clamps> {
  static constexpr std::string_view summary = "Applies identities that hold in IEEE arithmetic";
};

}
