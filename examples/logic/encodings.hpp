// What the gates mean to a solver.
#pragma once
#include "circuit.hpp"

#include <graft/proofs.hpp>

namespace logic {

/// `low_op` has no operands, so it needs no encoding.
inline proof_settings<gates> all_gates() {
  proof_settings<gates> settings{.types = {wire::bit},
                                 .operations = {and_op{}, not_op{}, low_op{}},
                                 .sort_of = [](wire) { return smt::bit_vector(64); }};
  attach<smt::encoding<gates>, and_op>(settings.options, smt::formula<"(bvand $0 $1)">);
  attach<smt::encoding<gates>, not_op>(settings.options, smt::formula<"(bvnot $0)">);
  return settings;
}

} // namespace logic
