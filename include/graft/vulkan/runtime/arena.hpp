// The memory behind a `memory_plan`.
#pragma once
#include <graft/vulkan/runtime/buffer.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// It comes in blocks that every device can allocate.
class arena {
public:
  arena() = default;
  arena(const device& on, std::uint64_t bytes, memory_use use) : bytes_(bytes) {
    for (std::uint64_t start = 0; start < bytes; start += block_bytes)
      blocks_.push_back(device_buffer(on, std::min(block_bytes, bytes - start), use));
  }

  std::uint64_t bytes() const { return bytes_; }

  device_range range(std::uint64_t offset, std::uint64_t bytes) const {
    return {block(offset).range().buffer, offset % block_bytes, bytes};
  }
  std::byte* mapped(std::uint64_t offset) const {
    return block(offset).mapped().subspan(offset % block_bytes).data();
  }

  /// Whether the host reads it at full speed.
  bool is_cached() const {
    return std::ranges::all_of(blocks_, [](const device_buffer& each) {
      return (each.properties_ & cached_memory) == cached_memory;
    });
  }

  // Staging memory need not be coherent. These hand what the host has written to the device, and
  // what the device has written to the host.
  void flush() const { synchronize(vkFlushMappedMemoryRanges); }
  void invalidate() const { synchronize(vkInvalidateMappedMemoryRanges); }

private:
  const device_buffer& block(std::uint64_t offset) const { return blocks_[offset / block_bytes]; }

  void synchronize(PFN_vkFlushMappedMemoryRanges how) const {
    for (const device_buffer& each : blocks_) {
      auto all = blank<VkMappedMemoryRange>(VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE);
      all.memory = each.memory_.get();
      all.size = VK_WHOLE_SIZE;
      if ((each.properties_ & coherent_memory) != coherent_memory)
        check(how(each.device_.handles().device, 1, &all), "flush mapped memory");
    }
  }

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
inline memory_use tensor_memory(const device& on) {
  return on.stages() ? memory_use::device : memory_use::shared;
}

}
