// What the backend needs of the passes. Without any one, it could write a file that the runtime
// gets wrong. What the other passes leave undone is only slower, or is refused.
#pragma once
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0::circle {

/// Every operator that the runtime can run is Circle's. The backend refuses those that are left.
struct lowered : property<"circle-lowered"> {};

/// No convolution has groups that the runtime lacks, and no sort leaves NaN to the kernel.
struct layers_decomposed : property<"circle-layers-decomposed"> {
  using broken_by = passes_named<"conv3d-to-conv2d">;
  using until = lowered;
};

/// Each quantize and dequantize has a grid that a tensor of the file can have.
struct grids_prepared : property<"circle-grids-prepared"> {};

/// The flaws that the profile lists are made up for.
struct flaws_repaired : property<"circle-flaws-repaired"> {
  /// The first takes a repair for needless, and the others make operators that may want one.
  using broken_by = passes_named<"remove-redundant-expand", "simplify-arithmetic", "fuse-linear",
                                 "fuse-attention", "fuse-norms", "fuse-gated-activations",
                                 "decompose-batch-norm">;
  using until = lowered;
  static constexpr bool fragile = true;
};

/// Circle's operators have the forms that the runtime takes.
struct runtime_suited : property<"circle-runtime-suited"> {
  /// It takes the copy of a constant for needless.
  using broken_by = passes_named<"fold-constants">;
  static constexpr bool fragile = true;
};

/// Each output is a tensor of its own, which an operator writes.
struct outputs_isolated : property<"circle-outputs-isolated"> {
  /// Each may leave an output that is another, an input or a constant.
  using broken_by = passes_named<"cse", "fold-constants", "lower-operators", "fold-quantization",
                                 "work-around-runtime", "state-as-io">;
  static constexpr bool fragile = true;
};

}
