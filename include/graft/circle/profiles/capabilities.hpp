// What a consumer of Circle or TFLite files runs correctly. The lowering asks nothing else.
#pragma once
#include <concepts>
#include <graft/circle/format/model.hpp>
#include <graft/support/size_range.hpp>

namespace graft::inline v0::circle {

/// A way in which a kernel is wrong about values that are not finite. The lowering repairs it.
enum class flaw : std::uint8_t {
  sound,
  /// An infinite result becomes the largest finite one.
  saturates,
  /// The same, but only where the operands broadcast over more than one run of axes each.
  saturates_in_general_broadcasts,
  /// An operand that is NaN may give a number. A reduction also starts from a finite one.
  drops_nan,
  /// An operand that is NaN or infinity may give a finite number.
  drops_nan_and_infinity,
  /// It rounds to int32 before it saturates, so a huge operand gives the lowest integer.
  overflows_int32,
};

/// One operator of a runtime.
struct kernel {
  builtin code;
  /// The element types of the data that it reads. A CAST also writes any of them.
  dtype_set types;
  /// The most axes that its operands and results may have.
  std::uint8_t rank;
  /// The integer types that it takes with a scale and a zero point, or that a QUANTIZE gives.
  dtype_set quantized = {};
  /// The flaw of its float32 form.
  flaw fault = flaw::sound;
};

namespace detail {
/// The kernels count elements, and some count bytes, in int32. A tensor stays below this.
inline constexpr std::int64_t byte_limit = std::int64_t{1} << 31;
} // namespace detail

/// The packed weights that a runtime reads, beside the 8-bit types of its quantised operators.
struct weight_kernels {
  /// DEQUANTIZE takes these types. The integer layers take the 4-bit ones too.
  bool float16 = false, int4 = false, uint4 = false;
  /// FULLY_CONNECTED and CONV_2D take floats and symmetric weights with a scale for each output.
  bool dynamic_range = false;
  /// So does FULLY_CONNECTED with int4 in blocks of a multiple of 32.
  bool int4_blocks = false;
  /// FULLY_CONNECTED takes Q4_0 and Q8_0, and GATHER takes Q4_0.
  bool ggml = false;
  /// Integer layers take any zero points, and weights of another type than their input.
  bool integer_layer_zero_points = false;
};

/// The table of a runtime: its kernels, its limits and its known faults. The passes lower to what
/// it says.
struct capabilities {
  std::string_view name;
  container format;
  std::span<const kernel> kernels;
  /// The operators that keep the shapes in the file, and so cannot be in a dynamic graph.
  std::span<const builtin> static_only = {};
  /// The element types that a graph's inputs and outputs may have.
  dtype_set interface;
  /// The most axes of any tensor.
  std::uint8_t rank = 6;
  /// The 8-bit types in which quantised operators run. Others are shifted to the first of these.
  dtype_set quantized_types;

  /// Whether every tensor with a dynamic extent says so, or only the inputs.
  bool signs_every_tensor = true;
  /// Whether operators carry the version that their types and options call for.
  bool versions_operators = false;
  bool grouped_convolution = true;
  /// If not, a dilated convolution is a plain one between SPACE_TO_BATCH_ND and its inverse.
  bool fast_dilated_convolution = true;
  /// If not, a mean is an AVERAGE_POOL_2D or a SUM, and a large softmax is given four axes.
  bool fast_reductions = true;
  bool constant_left_of_matmul = true;
  bool per_channel_fully_connected = true;
  bool per_channel_dequantize = true;
  /// Whether a reduction of four axes may drop any of them, or only height and width or channels.
  bool drops_any_axis = true;
  /// Whether an operator may read a tensor that is also an output of the graph.
  bool reads_outputs = true;
  /// Whether it may allocate at the sizes that the file declares. If not, dynamic ones are 1.
  bool reads_declared_sizes = true;
  /// Whether an extent may be 0 at run time.
  bool takes_empty_tensors = true;
  /// Whether a mean or an average pool that is a whole number comes out as one.
  bool exact_means = true;
  /// Whether a float that a narrow integer cannot hold wraps in a CAST, as in PyTorch, or
  /// saturates.
  bool casts_wrap = true;
  /// The most terms that a kernel may add up, and that it may keep a running sum of.
  std::int64_t longest_sum = size_range::unbounded;
  std::int64_t longest_running_sum = size_range::unbounded;
  /// The greatest stride, dilation, padding and depth multiplier of a kernel for images.
  std::int64_t longest_step = highest_integer(dtype::int32);
  /// The operators whose result is their operand's memory, and those that may write over it.
  std::span<const builtin> views = {};
  std::span<const builtin> in_place = {};
  weight_kernels weights = {};
  /// Whether the sizes of a resize's result may be computed by the file.
  bool resizes_to_any_size = false;
  /// Whether an accelerator takes what it can, which is no int64 and only lists of indices.
  bool delegates_to_gpu = false;
  /// Whether the count of a TOPK_V2 may be computed, or must be a constant.
  bool computed_top_k = true;
  /// Whether IF and WHILE are right without the repairs of passes/repair_control_flow.hpp.
  bool sound_control_flow = true;

  /// Null if the runtime lacks the operator.
  constexpr const kernel* find(builtin code) const {
    for (const kernel& entry : kernels)
      if (entry.code == code)
        return &entry;
    return nullptr;
  }
  /// Whether the runtime has the operator for that dtype, with so many axes.
  constexpr bool runs(builtin code, dtype type, std::size_t axes = 0) const {
    const kernel* entry = find(code);
    return entry && entry->types.has(type) && axes <= entry->rank;
  }
  constexpr bool runs_quantized(builtin code, dtype type) const {
    const kernel* entry = find(code);
    return entry && entry->quantized.has(type);
  }
  constexpr flaw flaw_of(builtin code) const {
    const kernel* entry = find(code);
    return entry ? entry->fault : flaw::sound;
  }
};

/// A policy that names a runtime by its table.
template <class Policy>
concept profile = requires {
  { Policy::table } -> std::convertible_to<const capabilities&>;
};

}
