// With this library in LD_PRELOAD, a program's shaders divide as on a GPU.
#include "division.hpp"

#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <dlfcn.h>

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  static const auto real = [] {
    std::fputs("Shaders divide as on a GPU.\n", stderr);
    return reinterpret_cast<PFN_vkCreateShaderModule>(dlsym(RTLD_NEXT, "vkCreateShaderModule"));
  }();
  const auto words = gpu_stand_in::division_rewriter::rewrite({info->pCode, info->codeSize / 4});
  VkShaderModuleCreateInfo changed = *info;
  changed.pCode = words.data();
  changed.codeSize = 4 * words.size();
  return real(device, &changed, allocator, module);
}
