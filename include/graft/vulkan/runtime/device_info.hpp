// What a physical device is and can do.
#pragma once
#include <graft/vulkan/runtime/handle.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan {

/// What a physical device is, and which of the features that shaders use it has.
struct device_info {
  VkPhysicalDeviceProperties properties{};
  bool float64 = false;
  std::uint32_t subgroup_size = 1;
  /// Whether compute shaders may shuffle within a subgroup.
  bool shuffles = false;
  /// The queue family for compute work, if it has one.
  std::optional<std::uint32_t> compute_family;
  /// The driver may run a shader with subgroups as small as this.
  std::uint32_t least_subgroup_size = 1;
  /// Whether shaders may store float16 and compute with it.
  bool float16 = false;
  /// Whether shaders have the dot product of four packed bytes.
  bool integer_dot_product = false;
  /// Whether the hardware has it for signed by signed bytes, and for signed by unsigned ones.
  bool fast_signed_dot = false;
  bool fast_mixed_dot = false;
  /// The widths of the floats for which a shader can ask that NaN, infinity and -0 be kept.
  std::vector<std::uint32_t> ieee_widths{};

  std::string_view name() const { return properties.deviceName; }
  /// Whether graft can run on it.
  bool usable() const { return properties.apiVersion >= VK_API_VERSION_1_1 && compute_family; }
  bool is_cpu() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }
};

namespace detail {

/// What one of Vulkan's functions gives when it is called for a count, and then for the items.
template <class Item, class List> std::vector<Item> listed_by(const List& list) {
  std::uint32_t count = 0;
  list(&count, nullptr);
  std::vector<Item> items(count);
  list(&count, items.data());
  items.resize(count);
  return items;
}

struct extension_list {
  std::vector<VkExtensionProperties> all;

  bool has(std::string_view name) const {
    return std::ranges::any_of(all, [&](const auto& each) { return name == each.extensionName; });
  }
};

inline extension_list extensions_of(VkPhysicalDevice physical) {
  return {listed_by<VkExtensionProperties>([&](std::uint32_t* count, VkExtensionProperties* to) {
    check(vkEnumerateDeviceExtensionProperties(physical, nullptr, count, to), "list extensions");
  })};
}

inline std::vector<VkQueueFamilyProperties> queue_families(VkPhysicalDevice physical) {
  return listed_by<VkQueueFamilyProperties>([&](std::uint32_t* count, VkQueueFamilyProperties* to) {
    vkGetPhysicalDeviceQueueFamilyProperties(physical, count, to);
  });
}

/// Adds a structure to the `pNext` chain of `head`.
template <class Head, class Link> void chain(Head& head, Link& link) {
  link.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &link;
}

/// The features beyond Vulkan 1.0 that shaders may use.
struct optional_features {
  VkPhysicalDevice16BitStorageFeatures storage = blank<VkPhysicalDevice16BitStorageFeatures>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
  VkPhysicalDeviceShaderFloat16Int8Features arithmetic =
      blank<VkPhysicalDeviceShaderFloat16Int8Features>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
  VkPhysicalDeviceShaderIntegerDotProductFeatures dots =
      blank<VkPhysicalDeviceShaderIntegerDotProductFeatures>(
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES);
};

inline void describe_features(VkPhysicalDevice physical, const extension_list& extensions,
                              device_info& info) {
  optional_features has;
  auto all = blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  chain(all, has.storage);
  if (extensions.has(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME))
    chain(all, has.arithmetic);
  if (extensions.has(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME))
    chain(all, has.dots);
  vkGetPhysicalDeviceFeatures2(physical, &all);
  info.float64 = all.features.shaderFloat64 != VK_FALSE;
  info.float16 =
      has.storage.storageBuffer16BitAccess != VK_FALSE && has.arithmetic.shaderFloat16 != VK_FALSE;
  info.integer_dot_product = has.dots.shaderIntegerDotProduct != VK_FALSE;
}

inline void describe_properties(VkPhysicalDevice physical, const extension_list& extensions,
                                device_info& info) {
  auto subgroups = blank<VkPhysicalDeviceSubgroupProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  auto sizes = blank<VkPhysicalDeviceSubgroupSizeControlProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
  auto floats = blank<VkPhysicalDeviceFloatControlsProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
  auto dots = blank<VkPhysicalDeviceShaderIntegerDotProductProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_PROPERTIES);
  auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  chain(all, subgroups);
  if (extensions.has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
    chain(all, sizes);
  if (extensions.has(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME))
    chain(all, floats);
  if (info.integer_dot_product)
    chain(all, dots);
  vkGetPhysicalDeviceProperties2(physical, &all);

  info.subgroup_size = subgroups.subgroupSize;
  info.least_subgroup_size =
      sizes.minSubgroupSize != 0 ? sizes.minSubgroupSize : info.subgroup_size;
  info.shuffles = (subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
                  (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) != 0;
  info.fast_signed_dot = dots.integerDotProduct4x8BitPackedSignedAccelerated != VK_FALSE;
  info.fast_mixed_dot = dots.integerDotProduct4x8BitPackedMixedSignednessAccelerated != VK_FALSE;
  for (const auto& [width, is_kept] : {std::pair(16U, floats.shaderSignedZeroInfNanPreserveFloat16),
                                       {32U, floats.shaderSignedZeroInfNanPreserveFloat32},
                                       {64U, floats.shaderSignedZeroInfNanPreserveFloat64}})
    if (is_kept != VK_FALSE)
      info.ieee_widths.push_back(width);
}

inline device_info describe(VkPhysicalDevice physical) {
  device_info info;
  vkGetPhysicalDeviceProperties(physical, &info.properties);
  if (info.properties.apiVersion >= VK_API_VERSION_1_1) {
    const extension_list extensions = extensions_of(physical);
    describe_features(physical, extensions, info);
    describe_properties(physical, extensions, info);
  }
  const std::vector<VkQueueFamilyProperties> families = queue_families(physical);
  for (std::uint32_t family = 0; family < families.size() && !info.compute_family; ++family)
    if ((families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0)
      info.compute_family = family;
  return info;
}

inline std::vector<device_info> describe(const std::vector<VkPhysicalDevice>& physical) {
  std::vector<device_info> all;
  all.reserve(physical.size());
  for (VkPhysicalDevice each : physical)
    all.push_back(describe(each));
  return all;
}

}
}
