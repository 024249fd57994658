// Recognises a linear layer in a product with a transposed or constant matrix, and in its bias.
#pragma once
#include <graft/passes/fuse_transpose.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto w_is_a_weight = guard<"w is one matrix, transposed or constant">([](auto m) {
  return m.type(w).rank() == 2 && (m[outer].transpose_b || constant_of(m.graph(), m[w]) != nullptr);
});

// matmul(x, wᵀ) → linear(x, w)
inline constexpr rule product_with_weight{
    "product-with-weight", where(matmul[outer](x, w), w_is_a_weight), [](auto m) -> value {
      const expr rows = transposed_if(m[outer].transpose_a, expr_of(m, x));
      const expr weight = expr_of(m, w);
      return rows.apply(linear_op{},
                        m[outer].transpose_b ? weight : precomputed(weight.transpose(0, 1)));
    }};

// linear(x, w) + c → linear(x, w, c)
inline constexpr rule add_bias{
    "add-bias", where(add(only_use(linear[inner](x, w)), c), c_is_row_parameter),
    [](auto m) { return m.make(linear_op{}, x, w, as_vector(expr_of(m, c))); }};

} // namespace rules

struct fuse_linear : functional_rewrite<"fuse-linear", rules::transpose_right_factor,
                                        rules::product_with_weight, rules::add_bias> {
  static constexpr std::string_view summary =
      "Turns a product with a weight, plus a bias, into linear";
};

}
