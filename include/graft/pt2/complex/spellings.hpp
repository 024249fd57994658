// The converters for calls with a complex argument or result. Any other such call is refused.
#pragma once
#include <graft/pt2/aten/spellings.hpp>
#include <graft/pt2/complex/lifting.hpp>
#include <graft/pt2/complex/operators.hpp>

namespace graft::inline v0::pt2::detail {

namespace aten {

/// An `einsum` of one tensor may be a view.
inline exprs complex_einsum(call& c, const converter& real) {
  return c.tensors("tensors").size() == 1 ? on_each_part(c, real) : multiplied_out(c, real);
}

inline void add_lifted(spelling_table& t, const spelling_table& reals) {
  const auto lift = [&](exprs (*how)(call&, const converter&), std::string_view names) {
    spelling_table listed;
    listed.add(names, converter{});
    for (const std::string& name : listed.names()) {
      const converter* real = reals.find(name);
      if (real == nullptr)
        fail(name, " has no converter for real tensors");
      t.add(name, converter{[=](call& c) { return how(c, *real); }, real->shares});
    }
  };
  // Views, casts, and what leaves most elements as they are.
  lift(on_each_part,
       "alias as_strided atleast_1d atleast_2d atleast_3d broadcast_tensors broadcast_to chunk "
       "clone contiguous detach diagonal dsplit expand expand_as flatten hsplit lift_fresh "
       "linalg_diagonal meshgrid moveaxis movedim mT narrow numpy_T permute positive ravel reshape "
       "_reshape_alias reshape_as resolve_conj resolve_neg select slice split split_with_sizes "
       "squeeze swapaxes swapdims t tensor_split to _to_copy transpose type_as unbind unflatten "
       "unfold unsafe_chunk unsafe_split unsafe_split_with_sizes _unsafe_view unsqueeze view "
       "view_as vsplit prims::convert_element_type");
  lift(on_each_part, "alpha_dropout dropout feature_alpha_dropout feature_dropout nan_to_num");
  lift(conjugated_view, "adjoint conj _conj matrix_H mH");
  // Joining, rearranging and padding.
  lift(on_each_part,
       "block_diag cartesian_prod cat channel_shuffle col2im column_stack concat concatenate "
       "constant_pad_nd diag diag_embed diagflat dstack fft_fftshift fft_ifftshift flip fliplr "
       "flipud hstack im2col pad _pad_circular pixel_shuffle pixel_unshuffle reflection_pad1d "
       "reflection_pad2d reflection_pad3d repeat repeat_interleave replication_pad1d "
       "replication_pad2d replication_pad3d roll rot90 row_stack stack tile tril triu vstack");
  // Indexing and overwriting.
  lift(on_each_part,
       "as_strided_scatter copy diagonal_scatter embedding fill fill_diagonal gather index "
       "index_add index_copy index_fill index_put _index_put_impl index_select masked_fill "
       "masked_scatter put scatter scatter_add select_scatter slice_scatter take take_along_dim "
       "_unsafe_index _unsafe_index_put where");
  // Sums, new tensors and sizes.
  lift(on_each_part,
       "cumsum cumulative_trapezoid diff mean neg negative sum sum_to_size trace trapezoid trapz "
       "full full_like linspace new_full scalar_tensor _assert_tensor_metadata sym_numel sym_size");
  lift(real_valued,
       "empty empty_like empty_permuted empty_strided eye fft_fftfreq fft_rfftfreq new_empty "
       "new_empty_strided new_ones new_zeros ones ones_like zero zeros zeros_like");
  lift(real_valued, "normal rand rand_like randn randn_like"); // For the reason of their refusal.
  lift(on_moduli, "all any count_nonzero frobenius_norm linalg_matrix_norm linalg_norm "
                  "linalg_vector_norm logical_and logical_not logical_or logical_xor norm");
  lift(true_of_either_part, "isinf isnan ne not_equal");
  lift(true_of_both_parts, "eq isfinite");
  lift(multiplied_out,
       "addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_transpose1d "
       "conv_transpose2d conv_transpose3d convolution _convolution _convolution_mode cross dot ger "
       "inner kron linalg_cross linalg_matmul linalg_multi_dot linear matmul mm mv outer "
       "tensordot");
  lift(complex_einsum, "einsum");
}

} // namespace aten

/// docs/signals.md describes them.
template <class = void> const spelling_table& complex_spellings() {
  static const spelling_table table = [] {
    using namespace aten;
    spelling_table all;
    for (const auto add : {add_complex_parts, add_complex_arithmetic, add_complex_functions,
                           add_complex_reductions, add_fourier, add_short_time})
      add(all);
    add_lifted(all, aten_spellings());
    return all;
  }();
  return table;
}

}
