// The tensor passes' own rules serve equality saturation as they are.
#include "checks.hpp"
#include "random_module.hpp"

#include <graft/saturation.hpp>

namespace tensor_saturation {
using namespace pass_checks;
namespace rules = graft::tensor::rules;

using search =
    saturate<node_count, rules::compose_permutes, rules::drop_permute, rules::drop_reshape,
             rules::compose_reshape_and_permute, rules::compose_permute_and_reshape,
             rules::drop_concat, rules::flatten_concats, rules::drop_slice, rules::compose_slices,
             rules::slice_of_one_piece, rules::merge_expands, rules::merge_pads, rules::drop_one,
             rules::subtract_instead, constant_folding>;

TEST_CASE("saturation with tensor rules keeps the results of random graphs") {
  int changed = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    tensor_module before =
        seed % 2 == 0 ? random_graphs::random_module(seed) : random_graphs::random_shuffle(seed);
    run_named("remove-mutation", before);
    tensor_module after = before;
    context<domain> c;
    c.verify = true;
    changed += run<pipeline<assume<functional>, search>>(after, c) ? 1 : 0;
    check_same_results(before, after);
  }
  CHECK(changed > 50);
}

} // namespace tensor_saturation
