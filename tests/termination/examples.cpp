// The rules of the examples.
#include "words.hpp"

#include <logic/simplify.hpp>
#include <midend/optimiser.hpp>

namespace midend {

struct trees
    : rewrite_pass<"trees", add_zero, mul_to_shl, self_cancels, mul_minus_one, mul_zero, shift_zero,
                   neg_neg, add_neg, factor, shl_lshr, equal_difference, below_one, select_equal,
                   add_flags, cmp_not, needless_mask, needless_or, known_branch> {};

TEST_CASE("the mid-end's rules end, but for one that rests on its guard and one that is code") {
  CHECK(termination_of<fixpoint<trees, forward_stores, select_instructions, cse, dce>>);
  CHECK(ending::looping(termination_of<fixpoint<trees, rewrite_pass<"join", join_constants>>>) ==
        "join-constants");
  CHECK(termination_of<combine>.finding == termination_verdict::opaque_rule);
  CHECK(termination_of<combine>.blames("resize-twice"));
  CHECK(termination_of<inline_calls>.finding == termination_verdict::opaque_pass);
}

} // namespace midend

TEST_CASE("the logic optimiser's rules end") {
  CHECK(graft::termination_of<graft::fixpoint<graft::cse, logic::simplify, graft::dce>>);
}
