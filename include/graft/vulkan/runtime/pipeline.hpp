// A shader as the device runs it, and what a device must have to run a program.
#pragma once
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/float_controls.hpp>
#include <graft/vulkan/runtime/handle.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace graft::inline v0::vulkan::detail {

inline VkDescriptorType descriptor_type(gvk::binding_kind kind) {
  return is_texel_buffer(kind) ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                               : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/// Refuses what `needs` more than the device `has`.
inline void expect_within(const device_info& info, std::uint64_t needs, std::uint64_t has,
                          std::string_view what) {
  if (needs > has)
    fail("the model needs ", needs, ' ', what, ", but ", info.name(), " allows ", has);
}

inline bool has_feature(const device_info& info, std::string_view feature) {
  for (std::uint32_t span = 2; info.shuffles && span <= info.least_subgroup_size; span *= 2)
    if (feature == message(gvk::shuffle_span_feature, span))
      return true;
  return (feature == gvk::float64_feature && info.float64) ||
         (feature == gvk::float16_feature && info.float16) ||
         (feature == gvk::dot_product_feature && info.integer_dot_product) ||
         (feature == gvk::shuffle_feature && info.is_cpu() && info.shuffles &&
          info.subgroup_size == 8);
}

/// What does not depend on sizes. Those that do are checked when commands are recorded.
inline void check_features(const gvk::program& program, const device_info& info) {
  for (const std::string& feature : program.features)
    if (!has_feature(info, feature))
      fail("the model needs the feature ", feature, ", which ", info.name(),
           " lacks; compile it for this device, or with the portable profile");
  const VkPhysicalDeviceLimits& limits = info.properties.limits;
  for (const gvk::shader& shader : program.shaders) {
    const auto texels =
        static_cast<std::size_t>(std::ranges::count_if(shader.bindings, gvk::is_texel_buffer));
    expect_within(info, texels, limits.maxPerStageDescriptorSampledImages,
                  "texel buffers in one shader");
    expect_within(info, shader.bindings.size() - texels, limits.maxPerStageDescriptorStorageBuffers,
                  "storage buffers in one shader");
  }
}

struct compute_pipeline {
  owned<VkDescriptorSetLayout> set_layout;
  owned<VkPipelineLayout> layout;
  owned<VkPipeline> pipeline;
};

inline compute_pipeline make_pipeline(const device& on, const gvk::shader& shader,
                                      VkPipelineCache cache, VkPipelineCreateFlags flags = 0) {
  VkDevice device = on.handles().device;
  const std::string action = message("prepare the shader ", shader.name);
  compute_pipeline made;

  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const gvk::binding_kind kind : shader.bindings)
    bindings.push_back({static_cast<std::uint32_t>(bindings.size()), descriptor_type(kind), 1,
                        VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
  auto set =
      blank<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  set.bindingCount = static_cast<std::uint32_t>(bindings.size());
  set.pBindings = bindings.data();
  made.set_layout =
      create(device, set, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, action);

  VkDescriptorSetLayout set_layout = made.set_layout.get();
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 * push_words};
  auto layout = blank<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.setLayoutCount = 1;
  layout.pSetLayouts = &set_layout;
  layout.pushConstantRangeCount = 1;
  layout.pPushConstantRanges = &pushed;
  made.layout = create(device, layout, vkCreatePipelineLayout, vkDestroyPipelineLayout, action);

  auto code = blank<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  const std::vector<std::uint32_t> words = with_float_controls(shader.spirv, on.info().ieee_widths);
  code.codeSize = 4 * words.size();
  code.pCode = words.data();
  const auto compiled = create(device, code, vkCreateShaderModule, vkDestroyShaderModule, action);

  auto info = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.flags = flags;
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = compiled.get();
  info.stage.pName = "main";
  info.layout = made.layout.get();
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline), action);
  made.pipeline = {device, pipeline, vkDestroyPipeline};
  return made;
}

}
