#include <graft/compiled/tensor.hpp>
#include <graft/passes/pipelines.hpp>

namespace graft::inline v0::detail {

extern const auto compiled_shared_passes =
    pass_instances(passes_beyond<list<>, tensor::shared_pipeline, tensor::optional_passes>{});

}
