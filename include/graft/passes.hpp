// The tensor passes that serve every backend, the pipelines that backends start from, and the
// decompositions.
#pragma once
#include <graft/passes/decompose.hpp>
#include <graft/passes/pipelines.hpp>

#ifdef GRAFT_COMPILED
#include <graft/compiled/passes.hpp>
#endif
