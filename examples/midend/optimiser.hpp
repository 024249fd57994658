// The passes, in order.
#pragma once
#include "search.hpp"

namespace midend {

struct combine : rewrite_pass<"combine", add_zero, mul_to_shl, self_cancels, mul_minus_one,
                              mul_zero, shift_zero, neg_neg, add_neg, factor, shl_lshr,
                              join_constants, equal_difference, below_one, select_equal, add_flags,
                              cmp_not, resize_twice, needless_mask, needless_or, known_branch> {};

struct forward_stores : rewrite_pass<"forward-stores", forward_store, store_back, same_loads> {};
struct select_instructions : rewrite_pass<"select-instructions", fuse_divrem> {};

using simplify = fixpoint<fold_constants, combine, forward_stores, cse, dce>;

using optimiser = pipeline<fixpoint<simplify, inline_calls, drop_unused_arguments, hoist_invariants,
                                    drop_unused_functions>,
                           search, simplify, select_instructions>;

inline program read_program(std::string_view text) {
  return parse(text, registry<integers>::of(arithmetic_operators{} + effect_operators{}));
}

} // namespace midend
