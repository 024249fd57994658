// Clears up after the passes that legalise a graph for a runtime.
#pragma once
#include <graft/passes/remove_redundant_cast.hpp>
#include <graft/passes/remove_redundant_permute.hpp>
#include <graft/passes/remove_redundant_reshape.hpp>
#include <graft/passes/simplify_arithmetic.hpp>

namespace graft::inline v0::tensor {

/// Unlike `tidy`, it moves nothing, and so undoes none of their work.
struct drop_leftovers
    : functional_rewrite<"drop-leftovers", rules::merge_reshapes, rules::drop_reshape,
                         rules::compose_permutes, rules::drop_permute, rules::permute_of_unit_axes,
                         rules::drop_cast, rules::drop_neutral_mask, rules::drop_one> {
  static constexpr std::string_view summary =
      "Drops the idle reshapes, permutes and casts that legalising leaves";
};

}
