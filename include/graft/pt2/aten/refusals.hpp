// The operators that are refused with a reason.
#pragma once
#include <graft/pt2/spelling.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline converter refusal(const char* reason) {
  return {[reason](call&) -> exprs { fail(reason); }};
}

inline void add_refusals(spelling_table& t) {
  t.add(
      "rand rand_like randn randn_like randint randint_like randperm bernoulli multinomial normal "
      "normal_functional poisson uniform exponential random",
      refusal("it is random; draw the numbers in your app, and make them an input"));
  t.add("unique_dim bincount",
        refusal("the size of its result depends on data; compute it outside the model"));
  t.add("_cast_Byte _cast_Char _cast_Double _cast_Float _cast_Half _cast_Int _cast_Long "
        "_cast_Short _chunk_cat _dim_arange _pad_enum _scaled_dot_product_attention_math "
        "_trilinear _unsafe_masked_index _unsafe_masked_index_put_accumulate "
        "flatten_dense_tensors unflatten_dense_tensors",
        refusal("save the exported program after run_decompositions(), which replaces it with "
                "operators that are supported"));
}

}
