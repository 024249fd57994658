// Recognises a linear layer in a product with a transposed or constant matrix, and in its bias.
#pragma once
#include <graft/passes/detail/regrouping.hpp>
#include <graft/passes/detail/row_parameter.hpp>
#include <graft/passes/fuse_transpose.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// PyTorch may decompose a layer into a batched product, with a copy of the weight for each batch.

inline constexpr auto only_adds_batch_axes =
    guard<"the reshape puts ones before a matrix">([](auto m) {
      return m.type(w).rank() == 2 &&
             detail::same_last_axes(m.type(w).shape, m.type(m.root()).shape, 2) &&
             m.type(w).count() == m.type(m.root()).count();
    });

// matmul(x, reshape(w, [1, ..., k, n])) → matmul(x, w)
inline constexpr rule unbatch_reshaped_weight{
    "unbatch-reshaped-weight", matmul[outer](x, where(reshape(w), only_adds_batch_axes)),
    [](auto m) -> value {
      return expr_of(m, m.make(m[outer], x, w)).reshape(m.type(outer).shape);
    }};

/// The one matrix that a constant holds in every batch. Folding copies a weight only up to
/// `limits::folded_growth`, so no larger one is read.
inline std::optional<lazy_array> repeated_matrix(const expr& batch) {
  const lazy_array& all = *constant_of(batch.graph(), batch);
  if (batch.rank() == 2 || all.size() == 0)
    return std::nullopt;
  const expr first = batch.flatten(0, batch.rank() - 3).at(0, 0);
  const std::optional<lazy_array> matrix = folded(first.graph(), first);
  if (!matrix || all.size() == matrix->size())
    return matrix;
  const bool repeats = all.size() <= limits::folded_growth &&
                       same_contents(all.get(), matrix->get().expanded(all.shape()));
  return repeats ? matrix : std::nullopt;
}

// matmul(x, [w, w, ...]) → matmul(x, w)
inline constexpr rule unbatch_constant_weight{
    "unbatch-constant-weight", matmul[outer](x, constant(c)), [](auto m) -> replacement {
      const std::optional<lazy_array> matrix = repeated_matrix(expr_of(m, c));
      if (!matrix)
        return decline("the constant is no batch of one matrix");
      const expr product = expr_of(m, x).apply(m[outer], make_constant(m.graph(), *matrix));
      return product.expand(m.type(outer).shape).id();
    }};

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

struct fuse_linear
    : functional_rewrite<"fuse-linear", rules::transpose_right_factor,
                         rules::unbatch_reshaped_weight, rules::unbatch_constant_weight,
                         rules::product_with_weight, rules::add_bias> {
  static constexpr std::string_view summary =
      "Turns a product with a weight, plus a bias, into linear";
};

}
