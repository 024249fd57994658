// A driver's compiled shaders, kept from one process to the next. It fails only if the driver does.
#pragma once
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/handle.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan {

/// Pass `handle()` in `load_options`, and save `bytes()` once the models are loaded.
class pipeline_cache {
public:
  /// The driver ignores `saved` bytes that another driver or device made.
  explicit pipeline_cache(const device& on, std::span<const std::byte> saved = {}) : device_(on) {
    auto info =
        detail::blank<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
    info.initialDataSize = saved.size();
    info.pInitialData = saved.data();
    cache_ = detail::create(on.handles().device, info, vkCreatePipelineCache,
                            vkDestroyPipelineCache, "make a pipeline cache");
  }

  VkPipelineCache handle() const { return cache_.get(); }

  std::vector<std::byte> bytes() const {
    VkDevice owner = device_.handles().device;
    std::size_t size = 0;
    detail::check(vkGetPipelineCacheData(owner, handle(), &size, nullptr), "save a pipeline cache");
    std::vector<std::byte> saved(size);
    detail::check(vkGetPipelineCacheData(owner, handle(), &size, saved.data()),
                  "save a pipeline cache");
    saved.resize(size);
    return saved;
  }

private:
  device device_;
  detail::owned<VkPipelineCache> cache_;
};

}
