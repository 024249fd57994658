// The tensors and the state that a caller passes to a model, and their checks against the file.
#pragma once
#include <graft/support/dtype.hpp>
#include <graft/support/size_bindings.hpp>
#include <graft/vulkan/runtime/buffer.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan {

/// The dtype and shape of an input or an output. Tensors are dense and row-major everywhere.
/// `bytes` fails for a negative size, or on overflow.
struct tensor_info {
  dtype element = dtype::float32;
  std::vector<std::int64_t> shape;

  bool operator==(const tensor_info&) const = default;
  std::uint64_t bytes() const {
    for (const std::int64_t extent : shape)
      if (extent < 0)
        fail("a tensor cannot have an axis of size ", extent);
    return static_cast<std::uint64_t>(
        detail::dense_bytes(element, {shape.begin(), shape.end()}).fixed());
  }
};

/// An input in the caller's memory, which `model::run` copies. `bytes` holds the elements in
/// row-major order, and must be exactly `info.bytes()` long.
struct host_input {
  tensor_info info;
  std::span<const std::byte> bytes;
};

/// An output that `model::run` has copied from the device. It owns its bytes.
struct host_output {
  tensor_info info;
  std::vector<std::byte> bytes;
};

/// An input that is already in a buffer of the caller's on the device.
struct device_input {
  tensor_info info;
  device_range range;
};

namespace detail {

inline std::string port_name(const char* kind, std::size_t position, const gvk::port& port) {
  return message(kind, ' ', position, " (", port.name, ')');
}

/// `name` is what errors call the input.
inline void expect_dtype_and_rank(const gvk::port& port, const std::string& name, dtype element,
                                  std::size_t rank) {
  if (element != port.element)
    fail(name, " is ", element, ", but the model expects ", port.element);
  if (rank != port.shape.size())
    fail(name, " has ", rank, " axes, but the model expects ", port.shape.size());
}

/// The sizes that these inputs imply. Fails unless the method takes them.
inline size_bindings match_inputs(const gvk::method& method, std::span<const tensor_info> inputs) {
  if (inputs.size() != method.inputs.size())
    fail(method.name, " takes ", method.inputs.size(), " inputs, but got ", inputs.size());
  std::vector<size_equation> equations;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const gvk::port& port = method.inputs[i];
    const std::string name = port_name("input", i, port);
    expect_dtype_and_rank(port, name, inputs[i].element, inputs[i].shape.size());
    for (std::size_t axis = 0; axis < port.shape.size(); ++axis)
      equations.push_back(
          {port.shape[axis], inputs[i].shape[axis], message("axis ", axis, " of ", name)});
  }
  size_bindings sizes = solve_sizes(equations);
  for (const size_condition& guard : method.guards)
    check_guard(guard, sizes);
  return sizes;
}

/// Fails unless each has the bytes that its shape takes. They must have matched the method.
inline void expect_whole(const gvk::method& method, std::span<const host_input> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (inputs[i].bytes.size() != inputs[i].info.bytes())
      fail(port_name("input", i, method.inputs[i]), " has ", inputs[i].bytes.size(),
           " bytes, but its shape takes ", inputs[i].info.bytes());
}

template <class Input> std::vector<tensor_info> infos_of(std::span<const Input> inputs) {
  std::vector<tensor_info> infos;
  infos.reserve(inputs.size());
  for (const Input& input : inputs)
    infos.push_back(input.info);
  return infos;
}

inline tensor_info info_of(const gvk::port& port, const size_bindings& sizes) {
  tensor_info info{port.element, {}};
  for (const size_expr& extent : port.shape)
    info.shape.push_back(count_of(extent, sizes));
  return info;
}

/// The part of a caller's range that holds the tensor.
inline device_range fit_range(device_range range, const tensor_info& info, const device& on,
                              const std::string& name) {
  const VkPhysicalDeviceLimits& limits = on.info().properties.limits;
  const VkDeviceSize alignment =
      std::max(limits.minStorageBufferOffsetAlignment, limits.minTexelBufferOffsetAlignment);
  const std::uint64_t bytes = bound_bytes(info.bytes());
  if (range.buffer == VK_NULL_HANDLE)
    fail(name, " has no buffer");
  if (range.bytes < bytes)
    fail(name, " needs a range of ", bytes, " bytes, but got ", range.bytes);
  if (range.offset % alignment != 0)
    fail(name, " lies at offset ", range.offset, ", which is not a multiple of ", alignment);
  range.bytes = bytes;
  return range;
}

/// Its position among the stored tensors.
inline std::uint32_t find_state(const gvk::program& program, std::string_view name) {
  std::string known;
  for (std::uint32_t i = 0; i < program.stored.size(); ++i) {
    const std::string& state = program.stored[i].state;
    if (state.empty())
      continue;
    if (state == name)
      return i;
    known += message(known.empty() ? "" : ", ", state);
  }
  fail("the model has no state '", name, "'; it has ", known.empty() ? "none" : known);
}

inline void expect_size(const gvk::stored_tensor& stored, std::size_t bytes) {
  if (bytes != stored.bytes)
    fail("the state '", stored.state, "' has ", stored.bytes, " bytes, but got ", bytes);
}

}
}
