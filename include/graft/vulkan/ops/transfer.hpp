// The border between host memory and the device.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/vulkan/ops/names.hpp>

#include <string>
#include <vector>

namespace graft::inline v0::vulkan {

/// The runtime copies this input to the device.
struct upload_op {
  static constexpr op_signature signature{.name = "vulkan.upload", .operands = 1, .pure = true};

  static tensor_type infer(const tensor_type& x) { return x; }
  static array evaluate(const array& x) { return x; }
};

/// The runtime copies this output to the host.
struct download_op : upload_op {
  static constexpr op_signature signature{.name = "vulkan.download", .operands = 1, .pure = true};
};

namespace detail {
inline constexpr std::string_view transfers_attribute = "requires_backend_transfers";
}

/// Whether the caller must bind device buffers of its own.
inline bool requires_backend_transfers(const tensor_module& m) {
  const auto found = m.attributes.find(detail::transfers_attribute);
  return found == m.attributes.end() || found->second != "false";
}

}
