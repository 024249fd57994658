// Recognises 8-bit weights that a model casts and scales by hand, so that a file keeps their size.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto widens_to_floats = guard<"it turns 8-bit weights into floats">([](auto m) {
  return detail::widens_quantized_weights(m.graph(), m.root()) &&
         is_floating(m.type(m.root()).element);
});

// float(w) → dequantize(w, 1, 0)
inline constexpr rule cast_as_dequantize{
    "cast-as-dequantize", where(cast[outer](constant(w)), widens_to_floats), [](auto m) {
      const value scale = make_scalar(m.graph(), dtype::float32, 1);
      return m.make(dequantize_op{m[outer].to, std::nullopt}, w, scale,
                    make_scalar(m.graph(), dtype::int32, 0).id());
    }};

/// The factors as the scales of `weights`: one for all, or one for each position of the first axis.
inline replacement with_scales(const expr& weights, const expr& factors) {
  const bool by_row = factors.type().count() != 1;
  if (by_row && factors.shape() != replaced(dimensions(weights.rank(), 1), 0, weights.size(0)))
    return decline("the factors vary along another axis than the first");
  const auto numbers = constant_of(factors.graph(), factors)->get().to_vector<float>();
  if (!std::ranges::all_of(numbers, [](float scale) { return std::isnormal(scale) && scale > 0; }))
    return decline("a factor is not positive and normal");
  const dimensions shape = by_row ? dimensions{weights.size(0)} : dimensions{};
  const expr scales = precomputed(factors.reshape(shape));
  const expr zeros = precomputed(make_full(weights.graph(), {dtype::int32, shape}, 0));
  const auto axis = by_row ? std::optional<std::int64_t>(0) : std::nullopt;
  return weights.apply(dequantize_op{dtype::float32, axis}, scales, zeros).id();
}

inline constexpr auto gives_w_in_float32 = guard<"the result is float32, of the shape of w">(
    [](auto m) { return m.type(m.root()) == m.type(w).with(dtype::float32); });

// dequantize(w, 1, 0) * c → dequantize(w, c, 0)
inline constexpr rule absorb_weight_scale{
    "absorb-weight-scale",
    where(mul(dequantize(constant(w), one, zero), constant(c)), gives_w_in_float32),
    [](auto m) { return with_scales(expr_of(m, w), expr_of(m, c)); }};

} // namespace rules

struct fuse_dequantize
    : functional_rewrite<"fuse-dequantize", rules::cast_as_dequantize, rules::absorb_weight_scale> {
  static constexpr std::string_view summary =
      "Turns 8-bit weights that are cast and scaled into dequantize";
};

}
