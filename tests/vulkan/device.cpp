#include "device.hpp"

#include <gpu/division.hpp>

#include <array>
#include <atomic>
#include <dlfcn.h>
#include <mutex>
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

using vulkan_checks::driver;
using vulkan_checks::real;

VkResult vkQueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence done) {
  ++driver.submissions;
  if (driver.next_submission != VK_SUCCESS && driver.submissions_before_that-- <= 0)
    return std::exchange(driver.next_submission, VK_SUCCESS);
  return real<PFN_vkQueueSubmit>(__func__)(queue, count, work, done);
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                         VkPhysicalDeviceMemoryProperties* memory) {
  real<PFN_vkGetPhysicalDeviceMemoryProperties>(__func__)(physical, memory);
  for (std::uint32_t i = 0; i < driver.memory_types.size(); memory->memoryTypeCount = ++i)
    memory->memoryTypes[i] = {driver.memory_types[i], 0};
}

void vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* needs) {
  real<PFN_vkGetBufferMemoryRequirements>(__func__)(device, buffer, needs);
  needs->memoryTypeBits |= (1U << driver.memory_types.size()) - 1;
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                          const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  if (driver.failing_allocations > 0) {
    --driver.failing_allocations;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  ++driver.allocations;
  VkMemoryAllocateInfo request = *info;
  if (!driver.memory_types.empty())
    driver.allocated_types.push_back(std::exchange(request.memoryTypeIndex, 0));
  return real<PFN_vkAllocateMemory>(__func__)(device, &request, allocator, memory);
}

VkResult vkInvalidateMappedMemoryRanges(VkDevice device, std::uint32_t count,
                                        const VkMappedMemoryRange* ranges) {
  ++driver.invalidations;
  return real<PFN_vkInvalidateMappedMemoryRanges>(__func__)(device, count, ranges);
}

void vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                          VkPipelineStageFlags to, VkDependencyFlags flags, std::uint32_t count,
                          const VkMemoryBarrier* memory, std::uint32_t buffer_count,
                          const VkBufferMemoryBarrier* buffers, std::uint32_t image_count,
                          const VkImageMemoryBarrier* images) {
  driver.compute_barriers += (from | to) == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT ? 1 : 0;
  real<PFN_vkCmdPipelineBarrier>(__func__)(commands, from, to, flags, count, memory, buffer_count,
                                           buffers, image_count, images);
}

VkResult vkCreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo* info,
                               const VkAllocationCallbacks* allocator, VkPipelineCache* cache) {
  driver.cache_bytes = info->initialDataSize;
  return real<PFN_vkCreatePipelineCache>(__func__)(device, info, allocator, cache);
}

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  driver.last_shader.assign(info->pCode, info->pCode + info->codeSize / 4);
  if (driver.divides_like_a_gpu)
    driver.last_shader = gpu_stand_in::division_rewriter::rewrite(driver.last_shader);
  VkShaderModuleCreateInfo request = *info;
  request.pCode = driver.last_shader.data();
  request.codeSize = 4 * driver.last_shader.size();
  return real<PFN_vkCreateShaderModule>(__func__)(device, &request, allocator, module);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  ++std::atomic_ref(driver.pipelines);
  return real<PFN_vkCreateComputePipelines>(__func__)(device, cache, count, infos, allocator,
                                                      pipelines);
}
