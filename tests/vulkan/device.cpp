#include "device.hpp"

#include <array>
#include <atomic>
#include <dlfcn.h>
#include <utility>

namespace vulkan_checks {
namespace {

namespace vulkan = graft::vulkan;
using vulkan::detail::blank;
using vulkan::detail::check;

class validated_device {
public:
  vulkan::borrowed_device handles;
  std::string complaints;

  validated_device() {
    open_instance();
    const auto physical = vulkan::detail::physical_devices(instance_);
    const auto all = vulkan::detail::describe(physical);
    const std::size_t best = vulkan::detail::choose_device(all, "");
    handles = vulkan::detail::open_device(physical[best], all[best]);
  }

  validated_device(const validated_device&) = delete;
  validated_device& operator=(const validated_device&) = delete;

private:
  static VkBool32 listen(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                         const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
    static_cast<validated_device*>(self)->complaints += graft::message(data->pMessage, '\n');
    return VK_FALSE;
  }

  void open_instance() {
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    auto features = blank<VkValidationFeaturesEXT>(VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT);
    features.enabledValidationFeatureCount = 1;
    features.pEnabledValidationFeatures = &hazards;
    auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_1;
    auto info = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.pNext = &features;
    info.pApplicationInfo = &application;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    check(vkCreateInstance(&info, nullptr, &instance_), "start Vulkan");

    auto listener = blank<VkDebugUtilsMessengerCreateInfoEXT>(
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
    listener.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    listener.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    listener.pfnUserCallback = listen;
    listener.pUserData = this;
    const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance_, "vkCreateDebugUtilsMessengerEXT"));
    check(create(instance_, &listener, nullptr, &messenger_), "listen to the validation layer");
  }

  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

/// It lasts as long as the process: the layer's own statics may be gone before ours.
validated_device& shared() {
  static validated_device made;
  return made;
}

template <class Function> Function real(const char* name) {
  return reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
}

} // namespace

const vulkan::borrowed_device& test_handles() { return shared().handles; }

const vulkan::device& test_device() {
  static const vulkan::device on(test_handles());
  return on;
}

std::string take_complaints() { return std::exchange(shared().complaints, {}); }

}

// These stand in front of the loader's functions of the same names.

VkResult vkQueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence done) {
  ++vulkan_checks::driver.submissions;
  const VkResult wanted = std::exchange(vulkan_checks::driver.next_submission, VK_SUCCESS);
  return wanted != VK_SUCCESS
             ? wanted
             : vulkan_checks::real<PFN_vkQueueSubmit>(__func__)(queue, count, work, done);
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                          const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const VkResult wanted = std::exchange(vulkan_checks::driver.next_allocation, VK_SUCCESS);
  return wanted != VK_SUCCESS
             ? wanted
             : vulkan_checks::real<PFN_vkAllocateMemory>(__func__)(device, info, allocator, memory);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  ++std::atomic_ref(vulkan_checks::driver.pipelines);
  return vulkan_checks::real<PFN_vkCreateComputePipelines>(__func__)(device, cache, count, infos,
                                                                     allocator, pipelines);
}
