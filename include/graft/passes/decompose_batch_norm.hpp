// Turns a batch norm into one product and one sum, for backends that have no such operator.
#pragma once
#include <graft/passes/detail/channel_map.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// batch_norm(x) → x * scale + shift
inline constexpr rule batch_norm_as_arithmetic{
    "batch-norm-as-arithmetic", batch_norm[outer](x, many(xs)), [](auto m) -> value {
      const expr norm = expr_of(m, m.root());
      const detail::channel_map map = detail::map_of_batch_norm(m[outer], norm);
      const expr scale = precomputed(map.scale.along(1, norm.rank()));
      const expr shift = precomputed(map.shift.along(1, norm.rank()));
      return (expr_of(m, x).cast(scale.element()) * scale + shift).cast(norm.element());
    }};

} // namespace rules

struct decompose_batch_norm
    : functional_rewrite<"decompose-batch-norm", rules::batch_norm_as_arithmetic> {
  static constexpr std::string_view summary = "Turns a batch norm into a product and a sum";
};

}
