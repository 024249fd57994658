// Lets a matrix product read its operands transposed.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto swaps_last_axes =
    guard<"it swaps the last two axes, and no others">([](auto m) {
      const std::int64_t rank = m.type(inner).rank();
      return m[inner].axes == moving_axis(rank, rank - 1, rank - 2);
    });

constexpr auto transposed(auto operand) { return where(permute[inner](operand), swaps_last_axes); }

// matmul(xᵀ, y) → matmul(x, y){transpose_a}
inline constexpr rule transpose_left_factor{
    "transpose-left-factor", matmul[outer](transposed(x), y),
    [](auto m) { return m.make(matmul_op{!m[outer].transpose_a, m[outer].transpose_b}, x, y); }};

// matmul(x, yᵀ) → matmul(x, y){transpose_b}
inline constexpr rule transpose_right_factor{
    "transpose-right-factor", matmul[outer](x, transposed(y)),
    [](auto m) { return m.make(matmul_op{m[outer].transpose_a, !m[outer].transpose_b}, x, y); }};

/// A factor as the product reads it.
inline expr transposed_if(bool flag, const expr& factor) {
  return flag ? factor.transpose(factor.rank() - 2, factor.rank() - 1) : factor;
}

} // namespace rules

struct fuse_transpose : functional_rewrite<"fuse-transpose", rules::transpose_left_factor,
                                           rules::transpose_right_factor> {
  static constexpr std::string_view summary = "Moves transposes into matrix products";
};

}
