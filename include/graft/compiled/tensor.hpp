// The operators, the rewrite driver and the pass runner that graft::compiled holds.
#pragma once
#include <graft/compiled/instances.hpp>
#include <graft/pipeline/run.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::detail {

GRAFT_EXTERN_EACH(GRAFT_EXTERN_OPERATOR, tensor::all_operators)
extern template bool run_rules(tensor::tensor_graph&,
                               std::span<const rule_set<tensor::domain>* const>,
                               const context<tensor::domain>&);
extern template bool run_passes(std::span<const pass_info<tensor::domain>* const>,
                                tensor::tensor_module&, context<tensor::domain>&, std::string_view,
                                property_names);

}
