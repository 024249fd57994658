// What a .gvk file holds. Each structure is a FlatBuffers table whose fields are numbered as
// `fields` lists them, so new ones go last. docs/gvk.md has the schema.
#pragma once
#include <graft/support/dtype.hpp>
#include <graft/support/size_bindings.hpp>
#include <graft/support/size_condition.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace graft::inline v0::vulkan::gvk {

/// Raised when an older runtime could no longer run a file rightly.
inline constexpr std::uint32_t format_version = 4;
/// The runtime reads every version from this one on.
inline constexpr std::uint32_t oldest_version = 1;

/// The device has `shaderFloat64` enabled.
inline constexpr std::string_view float64_feature = "shaderFloat64";
/// The device has `shaderFloat16` and `storageBuffer16BitAccess` enabled.
inline constexpr std::string_view float16_feature = "shaderFloat16";
/// The device has `shaderIntegerDotProduct` enabled.
inline constexpr std::string_view dot_product_feature = "shaderIntegerDotProduct";
/// It is a CPU whose subgroups have exactly eight invocations, which may shuffle.
inline constexpr std::string_view shuffle_feature = "subgroupShuffle8";
/// With a number after it: subgroups have at least so many invocations, which may shuffle.
inline constexpr std::string_view shuffle_span_feature = "subgroupShuffleAcross";

/// How a shader reaches one of its buffers.
enum class binding_kind : std::uint8_t {
  read,   ///< A storage buffer that the shader only reads.
  write,  ///< A storage buffer that it writes, and may read.
  texels, ///< A uniform texel buffer of four 32-bit words a texel.
  halves, ///< A uniform texel buffer of four float16 a texel. Since version 3.
};

constexpr bool is_texel_buffer(binding_kind kind) { return kind >= binding_kind::texels; }

/// A compute shader in SPIR-V. Several dispatches may share one.
struct shader {
  std::string name;
  std::vector<std::uint32_t> spirv;
  /// Descriptor set 0, from binding 0.
  std::vector<binding_kind> bindings;

  static auto fields(auto& self) { return std::tie(self.name, self.spirv, self.bindings); }
};

/// Bytes that follow the tables and stay on the device: weights, or the first value of state.
struct stored_tensor {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  /// The name of the state that it starts. Empty for weights, which nothing writes.
  std::string state;
  /// Whether it is all zeros, which the file leaves out. Since version 2.
  bool is_zero = false;

  /// How many bytes of the file it takes.
  std::uint64_t extent() const { return is_zero ? 0 : bytes; }

  static auto fields(auto& self) {
    return std::tie(self.offset, self.bytes, self.state, self.is_zero);
  }
};

/// What a buffer holds, which decides where its memory comes from.
enum class buffer_role : std::uint8_t {
  scratch, ///< An activation, which shares memory with those that it does not outlive.
  input,
  output,
  stored,
  /// Cleared before a run. A failing dispatch puts its number and a 64-bit value here, and the test
  /// of a loop its answer.
  status,
};

/// The memory of one tensor of a method. Its size may depend on those of the inputs.
struct buffer {
  buffer_role role = buffer_role::scratch;
  size_expr bytes;
  /// For the role `stored`, a position in `program::stored`.
  std::uint32_t stored = 0;
  /// The first and the last dispatch during which the contents matter.
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  static auto fields(auto& self) {
    return std::tie(self.role, self.bytes, self.stored, self.first, self.last);
  }
};

/// One run of a shader. `shader` is a position in `program::shaders`, and each buffer one in
/// `method::buffers`.
struct dispatch {
  /// The operator and the layer that it came from.
  std::string label;
  std::uint32_t shader = 0;
  /// One for each of the shader's bindings.
  std::vector<std::uint32_t> buffers;
  std::vector<size_expr> parameters;
  /// Workgroups along x, y and z.
  std::vector<size_expr> groups;
  /// At most one buffer, from which the device reads the workgroup counts instead.
  std::vector<std::uint32_t> indirect;
  /// No invocation takes more steps through its loops than this.
  size_expr loop_steps;
  /// What went wrong if this dispatch reports to the status buffer.
  std::string failure;
  /// About how many multiply-adds it takes, or 0 if they are few or not known.
  size_expr work{};
  /// Whether it runs only after the others have failed, to restore state. Since version 3.
  bool rolls_back = false;

  static auto fields(auto& self) {
    return std::tie(self.label, self.shader, self.buffers, self.parameters, self.groups,
                    self.indirect, self.loop_steps, self.failure, self.work, self.rolls_back);
  }
};

/// Dispatches `first` to `last` run `count` times in a row. Loops are in order, and since version 4
/// one may lie within another, which then comes first.
struct loop {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  size_expr count;
  /// Whether it has a round for as long as the status buffer asks for one instead. Since version 4.
  bool is_conditional = false;

  static auto fields(auto& self) {
    return std::tie(self.first, self.last, self.count, self.is_conditional);
  }
};

/// An input or an output: dense, in row-major order.
struct port {
  std::string name;
  dtype element = dtype::float32;
  std::vector<size_expr> shape;
  std::uint32_t buffer = 0;

  static auto fields(auto& self) {
    return std::tie(self.name, self.element, self.shape, self.buffer);
  }
};

/// A function that can be called: its signature, what its sizes must meet, and its dispatches in
/// order.
struct method {
  std::string name;
  std::vector<port> inputs;
  std::vector<port> outputs;
  std::vector<size_condition> guards;
  std::vector<buffer> buffers;
  std::vector<dispatch> dispatches;
  std::vector<loop> loops;
  /// A second name, or empty.
  std::string alias{};

  static auto fields(auto& self) {
    return std::tie(self.name, self.inputs, self.outputs, self.guards, self.buffers,
                    self.dispatches, self.loops, self.alias);
  }
};

/// All of a `.gvk` file but the bytes of its stored tensors.
struct program {
  std::uint32_t version = format_version;
  std::string producer;
  std::string profile;
  /// What the shaders need beyond Vulkan 1.1.
  std::vector<std::string> features;
  /// Whether inputs and outputs are the caller's device buffers rather than host memory.
  bool requires_backend_transfers = false;
  std::vector<shader> shaders;
  std::vector<stored_tensor> stored;
  std::vector<method> methods;

  static auto fields(auto& self) {
    return std::tie(self.version, self.producer, self.profile, self.features,
                    self.requires_backend_transfers, self.shaders, self.stored, self.methods);
  }
};

}

namespace graft::inline v0::vulkan::detail {

/// Push constants, as 32-bit words: the iteration, the dispatch's number from 1, its parameters.
inline constexpr std::uint32_t push_words = 32;
inline constexpr std::uint32_t most_parameters = push_words - 2;

/// The byte of the status buffer at which a test that has passed sets a word.
inline constexpr std::size_t answer_offset = 4;

/// Mesa's CPU driver silently ends an invocation's loops after this many steps.
inline constexpr std::int64_t most_loop_steps = 65535;

/// The value of a size that counts something. A file's formula may give any number.
inline std::int64_t count_of(const size_expr& size, const size_bindings& sizes) {
  const std::int64_t number = value_of(size, sizes);
  if (number < 0)
    fail("the size ", size, " is ", number, ", which is negative");
  return number;
}

inline size_expr dense_bytes(dtype element, const std::vector<size_expr>& shape) {
  size_expr bytes = size_of(element);
  for (const size_expr& extent : shape)
    bytes *= extent;
  return bytes;
}

}
