// Clears up after the passes that fit a graph to the runtime.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>
#include <graft/passes.hpp>

namespace graft::inline v0::circle {

/// Unlike `tidy`, it moves nothing, and so undoes none of their work.
struct drop_leftovers
    : tensor::functional_rewrite<"drop-leftovers", rules::merge_reshapes, rules::drop_reshape,
                                 rules::compose_permutes, rules::drop_permute,
                                 rules::permute_of_unit_axes, rules::drop_cast,
                                 rules::drop_neutral_mask, rules::drop_one> {
  static constexpr std::string_view summary =
      "Drops the idle reshapes, permutes and casts that fitting leaves";
};

}
