// Recognises RMS and layer norms that are decomposed or written out, with their gain and bias.
#pragma once
#include <graft/passes/detail/row_parameter.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto averages_rows =
    guard<"it is the mean over the last axis, which it keeps">([](auto m) {
      return m[inner].kind == reduction::mean && m[inner].keep_dims &&
             m[inner].axes == int_list{m.type(inner).rank() - 1};
    });

constexpr auto row_mean(auto rows) { return where(reduce[inner](rows), averages_rows); }

/// Half precision overflows in the squares, which a norm computes in a wider type.
inline constexpr auto is_wide = guard<"the dtype is float32 or float64">(
    [](auto m) { return m.type(m.root()).element >= dtype::float32; });

inline constexpr auto mean_square_plus_c =
    add(row_mean(one_of(mul(x, x), pow(x, number<"2">))), where(c, is_finite_number));

// x / √(mean(x²) + c) → rms_norm(x){c}
inline constexpr rule rms_norm_written_out{
    "rms-norm-written-out",
    where(one_of(mul(x, only_use(rsqrt(mean_square_plus_c))),
                 div(x, only_use(sqrt(mean_square_plus_c)))),
          is_wide, keeps_type),
    [](auto m) { return m.make(rms_norm_op{*scalar_of(m.graph(), m[c])}, x); }};

// rms_norm(x - mean(x)) → layer_norm(x)
inline constexpr rule centred_rms_norm{
    "centred-rms-norm", where(rms_norm[outer](sub(x, row_mean(x)), maybe(w)), is_wide),
    [](auto m) { return m.make(layer_norm_op{m[outer].epsilon}, x, w); }};

// norm(x) * c → norm(x, c)
inline constexpr rule add_norm_gain{
    "add-norm-gain",
    where(mul(only_use(one_of(rms_norm[inner](x), layer_norm[inner](x))), c), c_is_row_parameter),
    [](auto m) { return m.make(m[inner], x, as_vector(expr_of(m, c))); }};

// layer_norm(x, w) + c → layer_norm(x, w, c)
inline constexpr rule add_norm_bias{
    "add-norm-bias", where(add(only_use(layer_norm[inner](x, maybe(w))), c), c_is_row_parameter),
    [](auto m) { return m.make(m[inner], x, w, as_vector(expr_of(m, c))); }};

} // namespace rules

struct fuse_norms
    : functional_rewrite<"fuse-norms", rules::rms_norm_written_out, rules::centred_rms_norm,
                         rules::add_norm_gain, rules::add_norm_bias> {
  static constexpr std::string_view summary = "Recognises RMS and layer norms that are written out";
};

}
