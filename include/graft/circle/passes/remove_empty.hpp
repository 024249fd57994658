// A path of release 0.1.0.
#pragma once
#include <graft/passes/remove_empty.hpp>

namespace graft::inline v0::circle {
/// The name that this pass had in release 0.1.0.
using tensor::remove_empty;
}
