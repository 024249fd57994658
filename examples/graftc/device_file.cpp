#include "device_file.hpp"

#include <graft/support/bytes.hpp>
#include <graft/support/mapped_file.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace graftc {
namespace {

using graft::vulkan::device_info;
using nlohmann::json;

constexpr std::array<std::string_view, 5> device_types{
    "VK_PHYSICAL_DEVICE_TYPE_OTHER", "VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU",
    "VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU", "VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU",
    "VK_PHYSICAL_DEVICE_TYPE_CPU"};
constexpr std::string_view compute_stage = "VK_SHADER_STAGE_COMPUTE_BIT";
constexpr std::string_view shuffle = "VK_SUBGROUP_FEATURE_SHUFFLE_BIT";
constexpr const char* signed_dot = "integerDotProduct4x8BitPackedSignedAccelerated";
constexpr const char* mixed_dot = "integerDotProduct4x8BitPackedMixedSignednessAccelerated";

/// The members of all structures. Each has one name, whichever version or extension holds it.
json members_of(const json& device) {
  json all = json::object();
  for (const char* kind : {"features", "properties"})
    for (const json& structure : device.at(kind))
      all.update(structure);
  all.update(json(all.at("limits")));
  return all;
}

device_info described_by(const json& all) {
  const auto lists = [&](const char* name, std::string_view flag) {
    return std::ranges::count(all.at(name).get<std::vector<std::string>>(), flag) != 0;
  };
  device_info info;
  const auto* type = std::ranges::find(device_types, all.at("deviceType").get<std::string>());
  if (type == device_types.end())
    graft::fail("its deviceType is not known");
  info.properties.deviceType = static_cast<VkPhysicalDeviceType>(type - device_types.begin());
  all.at("deviceName")
      .get<std::string>()
      .copy(info.properties.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE - 1);
  all.at("vendorID").get_to(info.properties.vendorID);
  VkPhysicalDeviceLimits& limits = info.properties.limits;
  all.at("maxStorageBufferRange").get_to(limits.maxStorageBufferRange);
  all.at("maxTexelBufferElements").get_to(limits.maxTexelBufferElements);
  all.at("maxPerStageDescriptorStorageBuffers").get_to(limits.maxPerStageDescriptorStorageBuffers);
  all.at("subgroupSize").get_to(info.subgroup_size);
  info.least_subgroup_size = all.value("minSubgroupSize", info.subgroup_size);
  info.shuffles = lists("supportedStages", compute_stage) && lists("supportedOperations", shuffle);
  info.float64 = all.value("shaderFloat64", false);
  info.float16 = all.value("shaderFloat16", false) && all.value("storageBuffer16BitAccess", false);
  info.integer_dot_product = all.value("shaderIntegerDotProduct", false);
  info.fast_signed_dot = all.value(signed_dot, false);
  info.fast_mixed_dot = all.value(mixed_dot, false);
  return info;
}

} // namespace

std::string device_json(const device_info& info) {
  const VkPhysicalDeviceLimits& limits = info.properties.limits;
  json all;
  all["capabilities"]["device"]["features"] = {
      {"VkPhysicalDeviceFeatures", {{"shaderFloat64", info.float64}}},
      {"VkPhysicalDevice16BitStorageFeatures", {{"storageBuffer16BitAccess", info.float16}}},
      {"VkPhysicalDeviceShaderFloat16Int8Features", {{"shaderFloat16", info.float16}}},
      {"VkPhysicalDeviceShaderIntegerDotProductFeatures",
       {{"shaderIntegerDotProduct", info.integer_dot_product}}}};
  all["capabilities"]["device"]["properties"] = {
      {"VkPhysicalDeviceProperties",
       {{"deviceName", info.name()},
        {"deviceType", device_types.at(info.properties.deviceType)},
        {"vendorID", info.properties.vendorID},
        {"limits",
         {{"maxStorageBufferRange", limits.maxStorageBufferRange},
          {"maxTexelBufferElements", limits.maxTexelBufferElements},
          {"maxPerStageDescriptorStorageBuffers", limits.maxPerStageDescriptorStorageBuffers}}}}},
      {"VkPhysicalDeviceSubgroupProperties",
       {{"subgroupSize", info.subgroup_size},
        {"supportedStages", json::array({compute_stage})},
        {"supportedOperations", info.shuffles ? json::array({shuffle}) : json::array()}}},
      {"VkPhysicalDeviceSubgroupSizeControlProperties",
       {{"minSubgroupSize", info.least_subgroup_size}}},
      {"VkPhysicalDeviceShaderIntegerDotProductProperties",
       {{signed_dot, info.fast_signed_dot}, {mixed_dot, info.fast_mixed_dot}}}};
  return all.dump(2) + '\n';
}

device_info read_device_file(const std::filesystem::path& path) {
  const graft::mapped_file file(path);
  try {
    const json all = json::parse(graft::text_of(file.bytes()));
    return described_by(members_of(all.at("capabilities").at("device")));
  } catch (const std::exception& cause) {
    graft::fail(path.string(), " does not describe a Vulkan device: ", cause.what(),
                "; write one there with `graftc devices -o FILE.json` or `vulkaninfo --json`");
  }
}

}
