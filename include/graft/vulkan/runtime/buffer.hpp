// Device memory, and the commands that move it.
#pragma once
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/handle.hpp>
#include <graft/vulkan/runtime/memory_plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan {

/// The usage that a caller's buffer must have been created with.
inline constexpr VkBufferUsageFlags tensor_usage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;

/// Part of a buffer. One that holds a tensor spans its size rounded up to 16 bytes, and at
/// least 16.
struct device_range {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize bytes = 0;

  bool operator==(const device_range&) const = default;
  bool overlaps(const device_range& other) const {
    return buffer == other.buffer && offset < other.offset + other.bytes &&
           other.offset < offset + bytes;
  }
};

/// A buffer with memory of its own, fit to hold tensors. Fails if the device cannot allocate it.
class device_buffer {
public:
  enum class access : std::uint8_t { device_only, host_too };

  device_buffer(const device& on, std::uint64_t bytes, access reach = access::host_too)
      : device_(on), bytes_(detail::bound_bytes(bytes)) {
    VkDevice handle = on.handles().device;
    const std::string action = message("allocate ", bytes, " bytes on ", on.info().name());
    auto info = detail::blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = bytes_;
    info.usage = tensor_usage | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    buffer_ = detail::create(handle, info, vkCreateBuffer, vkDestroyBuffer, action);

    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(handle, buffer_.get(), &needs);
    auto request = detail::blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    request.allocationSize = needs.size;
    request.memoryTypeIndex = memory_type(needs, reach, action);
    memory_ = detail::create(handle, request, vkAllocateMemory, vkFreeMemory, action);
    detail::check(vkBindBufferMemory(handle, buffer_.get(), memory_.get(), 0), action);
    if (reach == access::host_too)
      detail::check(vkMapMemory(handle, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), action);
  }

  device_range range() const { return {buffer_.get(), 0, bytes_}; }

  /// The memory as the host sees it, with no need to flush; empty if it is the device's alone.
  std::span<std::byte> mapped() const {
    return {static_cast<std::byte*>(mapped_),
            static_cast<std::size_t>(mapped_ != nullptr ? bytes_ : 0)};
  }

private:
  std::uint32_t memory_type(const VkMemoryRequirements& needs, access reach,
                            const std::string& action) const {
    using flags = VkMemoryPropertyFlags;
    constexpr flags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    constexpr flags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    constexpr flags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const flags required = reach == access::host_too ? host : 0;
    const flags welcome = reach == access::host_too && device_.stages() ? cached : local;

    const VkPhysicalDeviceMemoryProperties& memory = device_.memory();
    for (const flags wanted : {required | welcome, required})
      for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type)
        if ((needs.memoryTypeBits >> type & 1U) != 0 &&
            (memory.memoryTypes[type].propertyFlags & wanted) == wanted &&
            memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size >= needs.size)
          return type;
    fail("cannot ", action, ": ", detail::explain(VK_ERROR_OUT_OF_DEVICE_MEMORY));
  }

  device device_;
  std::uint64_t bytes_;
  detail::owned<VkDeviceMemory> memory_;
  detail::owned<VkBuffer> buffer_;
  void* mapped_ = nullptr;
};

namespace detail {

/// The memory behind a `memory_plan`, in blocks that every device can allocate.
class arena {
public:
  arena() = default;
  arena(const device& on, std::uint64_t bytes, device_buffer::access reach) : bytes_(bytes) {
    for (std::uint64_t start = 0; start < bytes; start += block_bytes)
      blocks_.emplace_back(on, std::min(block_bytes, bytes - start), reach);
  }

  std::uint64_t bytes() const { return bytes_; }

  device_range range(std::uint64_t offset, std::uint64_t bytes) const {
    return {block(offset).range().buffer, offset % block_bytes, bytes};
  }
  std::byte* mapped(std::uint64_t offset) const {
    return block(offset).mapped().subspan(offset % block_bytes).data();
  }

private:
  const device_buffer& block(std::uint64_t offset) const { return blocks_[offset / block_bytes]; }

  std::vector<device_buffer> blocks_;
  std::uint64_t bytes_ = 0;
};

inline std::uint64_t heap_bytes(const device& on) {
  std::uint64_t bytes = 0;
  for (const VkMemoryHeap& heap : std::span(on.memory().memoryHeaps, on.memory().memoryHeapCount))
    bytes += heap.size;
  return bytes;
}

/// Where tensors live: within the host's reach, unless the device stages.
inline device_buffer::access tensor_access(const device& on) {
  return on.stages() ? device_buffer::access::device_only : device_buffer::access::host_too;
}

}
}
