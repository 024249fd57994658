// A Circle or TFLite model as plain data: what the emitter hands to the writer.
#pragma once
#include <graft/circle/operators.hpp>
#include <graft/support/bytes.hpp>

#include <string>
#include <vector>

namespace graft::inline v0::circle {

/// A field of an options table and its value. A double holds every type of field exactly.
struct option_entry {
  option_slot slot;
  double value = 0;
};

/// One operator as the file holds it.
struct operator_entry {
  builtin code = builtin::custom;
  std::int32_t version = 1;
  /// Indices of tensors; -1 is an absent input.
  std::vector<std::int32_t> inputs = {};
  std::vector<std::int32_t> outputs = {};
  std::uint8_t options_tag = 0;
  std::vector<option_entry> options = {};
  /// For `builtin::custom`: the name of the kernel, and the bytes that it is given.
  std::string custom_code = {};
  std::vector<std::uint8_t> custom_options = {};
};

/// How one of the two formats marks its files, and what its readers take.
struct container {
  std::string_view identifier;
  std::uint32_t version = 0;
  /// The largest FlatBuffer that readers accept.
  std::uint64_t most_flat_bytes = 0x7fffffff;
  /// Whether the weights of a larger file may lie outside the FlatBuffer.
  bool has_outside_buffers = true;
};

namespace detail {

/// Data that is produced only when it is written, so that one weight is in memory at a time.
struct buffer_entry {
  std::uint64_t size = 0;
  std::function<void(const byte_sink&)> produce;
};

struct tensor_entry {
  std::string name;
  dtype type = dtype::float32;
  /// The extents at sizes that the model can run with.
  std::vector<std::int32_t> shape;
  /// Empty, or the same with -1 for each extent that is known only at run time.
  std::vector<std::int32_t> signature{};
  /// An index into `model::buffers`; 0 is no data.
  std::uint32_t buffer = 0;
  grid quantization{};
  /// The schema's number for a packed type, which then stands in for `type`.
  std::optional<std::int8_t> packed_type{};
  /// If it is not 0, each so many elements of a row have a scale in the tensor `block_scales`.
  std::int32_t block_size = 0;
  std::int32_t block_scales = 0;
};

/// An input or output of a subgraph. The name is the one in its signature.
struct port_entry {
  std::string name;
  std::int32_t tensor = 0;
};

struct subgraph_entry {
  std::string name;
  /// None for a subgraph that only an operator calls.
  std::vector<std::string> signature_keys;
  std::vector<tensor_entry> tensors;
  std::vector<port_entry> inputs;
  std::vector<port_entry> outputs;
  std::vector<operator_entry> operators;
};

struct metadata_entry {
  std::string name;
  std::uint32_t buffer = 0;
};

struct model {
  std::string description;
  std::vector<subgraph_entry> subgraphs;
  std::vector<buffer_entry> buffers{1};
  std::vector<metadata_entry> metadata;
};

} // namespace detail

}
