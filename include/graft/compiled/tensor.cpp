#include <graft/compiled/instances.hpp>
#include <graft/pipeline/run.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::detail {

extern const auto compiled_tensor_operators = operator_instances(tensor::all_operators{});
template bool run_rules(tensor::tensor_graph&, std::span<const rule_set<tensor::domain>* const>,
                        const context<tensor::domain>&);
template bool run_passes(std::span<const pass_info<tensor::domain>* const>, tensor::tensor_module&,
                         context<tensor::domain>&, std::string_view, property_names);

}
