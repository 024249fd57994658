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

namespace detail {

class arena;

/// The memory types that can hold a buffer, best first. Each of `wishes` is a set of properties.
inline std::vector<std::uint32_t>
memory_types_for(const VkPhysicalDeviceMemoryProperties& memory, const VkMemoryRequirements& needs,
                 const std::vector<VkMemoryPropertyFlags>& wishes) {
  // Other properties, such as protected memory, need features that we do not enable.
  constexpr VkMemoryPropertyFlags ordinary = 2 * VK_MEMORY_PROPERTY_HOST_CACHED_BIT - 1;
  std::vector<std::uint32_t> types;
  for (const VkMemoryPropertyFlags wanted : wishes)
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const auto [flags, heap] = memory.memoryTypes[type];
      if ((needs.memoryTypeBits >> type & 1U) != 0 && (flags & wanted) == wanted &&
          flags <= ordinary && memory.memoryHeaps[heap].size >= needs.size &&
          std::ranges::count(types, type) == 0)
        types.push_back(type);
    }
  return types;
}

inline constexpr VkMemoryPropertyFlags local_memory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
inline constexpr VkMemoryPropertyFlags cached_memory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
inline constexpr VkMemoryPropertyFlags coherent_memory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// What a buffer's memory is for.
enum class memory_use : std::uint8_t {
  device,
  shared,  ///< The device computes in it, and the host reaches it without flushing.
  staging, ///< The host reads it, which is many times slower without the processor's caches.
};

inline std::vector<VkMemoryPropertyFlags> wishes_for(memory_use use, const device& on) {
  if (use == memory_use::device)
    return {local_memory, 0};
  if (use == memory_use::shared)
    return {coherent_memory | (on.stages() ? cached_memory : local_memory), coherent_memory};
  return {cached_memory | coherent_memory, cached_memory, coherent_memory};
}

} // namespace detail

/// A buffer with memory of its own, fit to hold tensors. Fails if the device cannot allocate it.
class device_buffer {
public:
  enum class access : std::uint8_t { device_only, host_too };

  device_buffer(const device& on, std::uint64_t bytes, access reach = access::host_too)
      : device_buffer(on, bytes,
                      reach == access::host_too ? detail::memory_use::shared
                                                : detail::memory_use::device) {}

  device_range range() const { return {buffer_.get(), 0, bytes_}; }

  /// The memory as the host sees it, with no need to flush; empty if it is the device's alone.
  std::span<std::byte> mapped() const {
    return {static_cast<std::byte*>(mapped_),
            static_cast<std::size_t>(mapped_ != nullptr ? bytes_ : 0)};
  }

private:
  friend class detail::arena;

  device_buffer(const device& on, std::uint64_t bytes, detail::memory_use use)
      : device_(on), bytes_(detail::bound_bytes(bytes)) {
    VkDevice handle = on.handles().device;
    const std::string action = message("allocate ", bytes, " bytes on ", on.info().name());
    auto info = detail::blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = bytes_;
    info.usage = tensor_usage | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    buffer_ = detail::create(handle, info, vkCreateBuffer, vkDestroyBuffer, action);

    allocate(use, action);
    detail::check(vkBindBufferMemory(handle, buffer_.get(), memory_.get(), 0), action);
    if (use != detail::memory_use::device)
      detail::check(vkMapMemory(handle, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), action);
  }

  /// When one heap is full, another may have room.
  void allocate(detail::memory_use use, const std::string& action) {
    VkDevice handle = device_.handles().device;
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(handle, buffer_.get(), &needs);
    auto request = detail::blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    request.allocationSize = needs.size;
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (const std::uint32_t type :
         detail::memory_types_for(device_.memory(), needs, detail::wishes_for(use, device_))) {
      request.memoryTypeIndex = type;
      VkDeviceMemory memory = VK_NULL_HANDLE;
      result = vkAllocateMemory(handle, &request, nullptr, &memory);
      if (result == VK_SUCCESS) {
        memory_ = {handle, memory, vkFreeMemory};
        properties_ = device_.memory().memoryTypes[type].propertyFlags;
        return;
      }
    }
    detail::check(result, action);
  }

  device device_;
  std::uint64_t bytes_;
  detail::owned<VkDeviceMemory> memory_;
  detail::owned<VkBuffer> buffer_;
  void* mapped_ = nullptr;
  VkMemoryPropertyFlags properties_ = 0;
};

}
