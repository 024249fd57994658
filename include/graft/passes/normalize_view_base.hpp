// Points every reshape at the first value above it that is not a reshape.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// reshape(reshape(x), s) → reshape(x, s)
inline constexpr rule merge_reshapes{"merge-reshapes", reshape[outer](reshape(x)),
                                     reshape[outer](x)};

} // namespace rules

struct normalize_view_base : functional_rewrite<"normalize-view-base", rules::merge_reshapes> {
  static constexpr std::string_view summary = "Points each reshape at the base of its chain";

  static void postcondition(const tensor_graph& g) {
    for (const auto m : matches(g, reshape(reshape(any))))
      fail(g.where(m.root()), " reads another reshape");
  }
};

}
