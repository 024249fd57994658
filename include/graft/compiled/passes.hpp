// The shared passes that graft::compiled holds. Edited pipelines use them too.
#pragma once
#include <graft/compiled/tensor.hpp>
#include <graft/passes/pipelines.hpp>

namespace graft::inline v0::detail {

using shared_passes = passes_beyond<list<>, tensor::shared_pipeline, tensor::optional_passes>;
GRAFT_EXTERN_EACH(GRAFT_EXTERN_PASS, shared_passes)

}
