// Choosing a Vulkan device, or borrowing the application's.
#pragma once
#include <graft/support/error.hpp>
#include <graft/vulkan/runtime/device_info.hpp>
#include <graft/vulkan/runtime/handle.hpp>

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan {

/// Which device to open, and how the host reaches its memory.
struct device_options {
  /// A position in `devices()`, or part of a name in any case. Empty picks the best device.
  std::string name{};
  /// Copies through a staging buffer even where the host could write to the device's memory.
  bool force_staging = false;
};

/// The application's own Vulkan 1.1 objects, which must outlive everything made from them. The
/// application does not use the queue while a model is being loaded or run.
struct borrowed_device {
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t queue_family = 0;
  /// Whether the device was created with `shaderFloat64`.
  bool float64 = false;
  /// Whether it has VK_KHR_shader_float_controls or Vulkan 1.2. Without that, a GPU may ignore NaN.
  bool float_controls = false;
  /// Whether it was created with `shaderFloat16` and `storageBuffer16BitAccess`.
  bool float16 = false;
  /// Whether it was created with `shaderIntegerDotProduct`.
  bool integer_dot_product = false;
};

namespace detail {

struct deleter {
  void operator()(VkInstance instance) const { vkDestroyInstance(instance, nullptr); }
  void operator()(VkDevice device) const { vkDestroyDevice(device, nullptr); }
};
using owned_instance = std::unique_ptr<VkInstance_T, deleter>;

inline owned_instance open_instance() {
  auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "graft";
  application.apiVersion = VK_API_VERSION_1_1;
  auto info = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  // The loader hides drivers that are layered over another API, such as MoltenVK, unless asked.
  const char* portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const auto list = [](std::uint32_t* count, VkExtensionProperties* to) {
    check(vkEnumerateInstanceExtensionProperties(nullptr, count, to), "start Vulkan");
  };
  if (extension_list{listed_by<VkExtensionProperties>(list)}.has(portability)) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &instance), "start Vulkan");
  return owned_instance(instance);
}

inline std::vector<VkPhysicalDevice> physical_devices(VkInstance instance) {
  return listed_by<VkPhysicalDevice>([&](std::uint32_t* count, VkPhysicalDevice* to) {
    check(vkEnumeratePhysicalDevices(instance, count, to), "list the Vulkan devices");
  });
}

inline int preference(const device_info& info) {
  switch (info.properties.deviceType) {
  case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
    return 3;
  case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
    return 2;
  case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
    return 1;
  default:
    return 0;
  }
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// The position of the best usable device that answers to `name`.
inline std::size_t choose_device(const std::vector<device_info>& all, const std::string& name) {
  const auto answers = [&](std::size_t i) {
    for (std::size_t position = 0; position < all.size(); ++position)
      if (name == message(position))
        return i == position;
    const bool lone_digit = name.size() == 1 && name[0] >= '0' && name[0] <= '9';
    return !lone_digit && lower_case(all[i].name()).find(lower_case(name)) != std::string::npos;
  };
  std::optional<std::size_t> best;
  std::string listing;
  for (std::size_t i = 0; i < all.size(); ++i) {
    listing += message(i == 0 ? "" : ", ", i, ": ", all[i].name(),
                       all[i].usable() ? "" : " (lacks Vulkan 1.1 or a compute queue)");
    if (all[i].usable() && answers(i) && (!best || preference(all[i]) > preference(all[*best])))
      best = i;
  }
  if (!best)
    fail("there is no usable Vulkan device", name.empty() ? "" : message(" called '", name, "'"),
         all.empty() ? "" : "; found ", listing);
  return *best;
}

/// With all that shaders may use, and any further extensions and features. The caller destroys it.
inline borrowed_device open_device(VkPhysicalDevice physical, const device_info& info,
                                   std::vector<const char*> extensions = {},
                                   const void* more_features = nullptr) {
  const float priority = 1;
  auto queue = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = info.compute_family.value_or(0);
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  VkPhysicalDeviceFeatures features{};
  features.shaderFloat64 = info.float64 ? VK_TRUE : VK_FALSE;
  auto request = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  request.pNext = more_features;
  request.queueCreateInfoCount = 1;
  request.pQueueCreateInfos = &queue;
  request.pEnabledFeatures = &features;

  optional_features wanted;
  if (const char* subset = "VK_KHR_portability_subset"; extensions_of(physical).has(subset))
    extensions.push_back(subset);
  if (!info.ieee_widths.empty())
    extensions.push_back(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
  if (info.float16) {
    extensions.push_back(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME);
    wanted.storage.storageBuffer16BitAccess = wanted.arithmetic.shaderFloat16 = VK_TRUE;
    chain(request, wanted.storage);
    chain(request, wanted.arithmetic);
  }
  if (info.integer_dot_product) {
    extensions.push_back(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
    wanted.dots.shaderIntegerDotProduct = VK_TRUE;
    chain(request, wanted.dots);
  }
  request.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  request.ppEnabledExtensionNames = extensions.data();

  borrowed_device opened{.physical = physical,
                         .queue_family = queue.queueFamilyIndex,
                         .float64 = info.float64,
                         .float_controls = !info.ieee_widths.empty(),
                         .float16 = info.float16,
                         .integer_dot_product = info.integer_dot_product};
  check(vkCreateDevice(physical, &request, nullptr, &opened.device), message("open ", info.name()));
  vkGetDeviceQueue(opened.device, opened.queue_family, 0, &opened.queue);
  return opened;
}

/// What the copies of a `device` share.
struct device_state {
  owned_instance own_instance;
  std::unique_ptr<VkDevice_T, deleter> own_device;
  borrowed_device handles;
  device_info info;
  VkPhysicalDeviceMemoryProperties memory{};
  bool force_staging = false;
  std::mutex queue_lock;
};

}

/// The physical devices of this machine. Fails if Vulkan does not start.
inline std::vector<device_info> devices() {
  return detail::describe(detail::physical_devices(detail::open_instance().get()));
}

/// A device and one of its compute queues. Copies share it, and so do the models loaded on it.
/// Making one fails unless it has Vulkan 1.1 and a compute queue, and the name or handles find it.
class device {
public:
  /// Opens a device of its own.
  explicit device(const device_options& options = {}) {
    state_->own_instance = detail::open_instance();
    const auto physical = detail::physical_devices(state_->own_instance.get());
    const auto all = detail::describe(physical);
    const std::size_t chosen = detail::choose_device(all, options.name);
    const borrowed_device opened = detail::open_device(physical[chosen], all[chosen]);
    state_->own_device.reset(opened.device);
    adopt(opened, options.force_staging);
  }

  /// Uses the application's.
  explicit device(const borrowed_device& handles, bool force_staging = false) {
    if (handles.physical == VK_NULL_HANDLE || handles.device == VK_NULL_HANDLE ||
        handles.queue == VK_NULL_HANDLE)
      fail("a borrowed device needs its physical device, device and queue");
    adopt(handles, force_staging);
    if (!info().usable())
      fail(info().name(), " lacks Vulkan 1.1 or a compute queue");
  }

  const device_info& info() const { return state_->info; }
  const borrowed_device& handles() const { return state_->handles; }
  const VkPhysicalDeviceMemoryProperties& memory() const { return state_->memory; }

  /// Whether the host reaches tensors through a staging buffer rather than in place.
  bool stages() const {
    const VkPhysicalDeviceType type = info().properties.deviceType;
    return state_->force_staging ||
           (type != VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU && type != VK_PHYSICAL_DEVICE_TYPE_CPU);
  }

  /// Threads may submit at the same time. Fails if the driver refuses.
  void submit(VkCommandBuffer commands, VkFence done) const {
    auto info = detail::blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    const std::lock_guard lock(state_->queue_lock);
    detail::check(vkQueueSubmit(handles().queue, 1, &info, done), "submit work");
  }

private:
  void adopt(const borrowed_device& handles, bool force_staging) {
    state_->handles = handles;
    state_->info = detail::describe(handles.physical);
    state_->info.float64 = handles.float64;
    state_->info.float16 = handles.float16;
    state_->info.integer_dot_product = handles.integer_dot_product;
    if (!handles.float_controls)
      state_->info.ieee_widths.clear();
    state_->force_staging = force_staging;
    vkGetPhysicalDeviceMemoryProperties(handles.physical, &state_->memory);
  }

  std::shared_ptr<detail::device_state> state_ = std::make_shared<detail::device_state>();
};

}
