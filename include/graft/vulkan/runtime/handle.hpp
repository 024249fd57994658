// Vulkan results as errors, and Vulkan objects as values.
#pragma once
#include <graft/support/error.hpp>

#include <vulkan/vulkan_core.h>

#include <string>
#include <string_view>
#include <utility>

namespace graft::inline v0::vulkan::detail {

inline std::string explain(VkResult result) {
  switch (result) {
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return "the host is out of memory";
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return "the device is out of memory";
  case VK_ERROR_DEVICE_LOST:
    return "the device was lost";
  case VK_ERROR_INCOMPATIBLE_DRIVER:
    return "no Vulkan 1.1 driver is installed";
  case VK_ERROR_INITIALIZATION_FAILED:
    return "the Vulkan driver did not start";
  case VK_ERROR_LAYER_NOT_PRESENT:
    return "a requested Vulkan layer is not installed";
  case VK_ERROR_MEMORY_MAP_FAILED:
    return "the memory could not be mapped";
  default:
    return message("Vulkan error ", static_cast<int>(result));
  }
}

/// Throws unless the call succeeded. `action` completes "cannot ...".
inline void check(VkResult result, std::string_view action) {
  if (result < VK_SUCCESS)
    fail("cannot ", action, ": ", explain(result));
}

template <class Structure> Structure blank(VkStructureType type) {
  Structure structure{};
  structure.sType = type;
  return structure;
}

template <class Handle> class owned {
public:
  using destroyer = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  owned() = default;
  owned(VkDevice device, Handle handle, destroyer destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  owned(owned&& other) noexcept { swap(other); }
  owned& operator=(owned&& other) noexcept {
    owned(std::move(other)).swap(*this);
    return *this;
  }
  ~owned() {
    if (destroy_ != nullptr)
      destroy_(device_, handle_, nullptr);
  }

  Handle get() const { return handle_; }

private:
  void swap(owned& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
  }

  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  destroyer destroy_ = nullptr;
};

/// Calls one of the `vkCreate` functions, and pairs the object with its `vkDestroy`.
template <class Handle, class Info>
owned<Handle> create(VkDevice device, const Info& info,
                     VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                               Handle*),
                     typename owned<Handle>::destroyer destroy, std::string_view action) {
  Handle handle = VK_NULL_HANDLE;
  check(make(device, &info, nullptr, &handle), action);
  return {device, handle, destroy};
}

}
