// What the backend needs of the passes. Without any one, it could write a file that the runtime
// gets wrong. What the other passes leave undone is only slower, or is refused.
#pragma once
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0::circle {

/// No convolution has groups that the runtime lacks, and no sort leaves NaN to the kernel.
struct layers_decomposed : property<"circle-layers-decomposed"> {};

/// Each quantize and dequantize has a grid that a tensor of the file can have.
struct grids_prepared : property<"circle-grids-prepared"> {};

/// The flaws that the profile lists are made up for.
struct flaws_repaired : property<"circle-flaws-repaired"> {};

/// Every operator that the runtime can run is Circle's. The backend refuses those that are left.
struct lowered : property<"circle-lowered"> {};

/// Circle's operators have the forms that the runtime takes.
struct runtime_suited : property<"circle-runtime-suited"> {};

/// Each output is a tensor of its own, which an operator writes.
struct outputs_isolated : property<"circle-outputs-isolated"> {};

}
