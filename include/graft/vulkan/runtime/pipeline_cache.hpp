// A driver's compiled shaders, kept from one process to the next. It fails only if the driver does.
#pragma once
#include <graft/support/bytes.hpp>
#include <graft/support/hash.hpp>
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/handle.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan {

/// A driver's compiled shaders. Pass `handle()` in `load_options`, and save `bytes()` once the
/// models are loaded.
class pipeline_cache {
public:
  /// It ignores `saved` bytes that are damaged, or that another driver or device made.
  explicit pipeline_cache(const device& on, std::span<const std::byte> saved = {}) : device_(on) {
    saved = sound_part(saved);
    auto info =
        detail::blank<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
    info.initialDataSize = saved.size();
    info.pInitialData = saved.data();
    cache_ = detail::create(on.handles().device, info, vkCreatePipelineCache,
                            vkDestroyPipelineCache, "make a pipeline cache");
  }

  VkPipelineCache handle() const { return cache_.get(); }

  /// The driver's data, and then a checksum.
  std::vector<std::byte> bytes() const {
    VkDevice owner = device_.handles().device;
    std::size_t size = 0;
    detail::check(vkGetPipelineCacheData(owner, handle(), &size, nullptr), "save a pipeline cache");
    std::vector<std::byte> saved(size);
    detail::check(vkGetPipelineCacheData(owner, handle(), &size, saved.data()),
                  "save a pipeline cache");
    const std::uint64_t checksum = checksum_of(std::span(saved).first(size));
    saved.resize(size + sizeof checksum);
    std::memcpy(&saved[size], &checksum, sizeof checksum);
    return saved;
  }

private:
  /// It covers the driver and the device too.
  std::uint64_t checksum_of(std::span<const std::byte> data) const {
    const VkPhysicalDeviceProperties& maker = device_.info().properties;
    std::uint64_t hash = hash_text(text_of(std::as_bytes(std::span(maker.pipelineCacheUUID))));
    for (const std::uint32_t number : {maker.vendorID, maker.deviceID, maker.driverVersion})
      hash = hash_combine(hash, number);
    return hash_combine(hash, hash_text(text_of(data)));
  }

  /// Drivers check little, and crash on the rest.
  std::span<const std::byte> sound_part(std::span<const std::byte> saved) const {
    std::uint64_t checksum = 0;
    if (saved.size() < sizeof checksum)
      return {};
    const auto data = saved.first(saved.size() - sizeof checksum);
    std::memcpy(&checksum, &saved[data.size()], sizeof checksum);
    return checksum == checksum_of(data) ? data : data.first(0);
  }

  device device_;
  detail::owned<VkPipelineCache> cache_;
};

}
