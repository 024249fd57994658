// shader_statistics MODEL.gvk [FAMILY...] compiles a file's shaders, or those of some families, and
// prints what the driver says of each as a line of JSON. Without arguments it describes the device.
#include <graft/vulkan/runtime.hpp>
#include <graftc/device_file.hpp>

#include <nlohmann/json.hpp>

#include <iostream>

namespace {

namespace vulkan = graft::vulkan;
using namespace vulkan::detail;

double number_in(const VkPipelineExecutableStatisticKHR& statistic) {
  switch (statistic.format) {
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
    return statistic.value.b32;
  case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR:
    return statistic.value.f64;
  default:
    return static_cast<double>(statistic.value.i64);
  }
}

nlohmann::json statistics_of(const vulkan::device& on, const vulkan::gvk::shader& shader) {
  const compute_pipeline made =
      make_pipeline(on, shader, VK_NULL_HANDLE, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
  const auto ask = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(on.handles().device, "vkGetPipelineExecutableStatisticsKHR"));
  auto which = blank<VkPipelineExecutableInfoKHR>(VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR);
  which.pipeline = made.pipeline.get();
  std::uint32_t count = 0;
  check(ask(on.handles().device, &which, &count, nullptr), "count a shader's statistics");
  std::vector all(count, blank<VkPipelineExecutableStatisticKHR>(
                             VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR));
  check(ask(on.handles().device, &which, &count, all.data()), "read a shader's statistics");
  nlohmann::json row{{"shader", shader.name}};
  for (const VkPipelineExecutableStatisticKHR& each : all)
    row[each.name] = number_in(each);
  return row;
}

} // namespace

int main(int count, char** words) try {
  const owned_instance instance = open_instance();
  VkPhysicalDevice physical = physical_devices(instance.get()).at(0);
  if (count == 1) {
    std::cout << graftc::device_json(describe(physical));
    return 0;
  }
  auto statistics = blank<VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
  statistics.pipelineExecutableInfo = VK_TRUE;
  const vulkan::device on(open_device(physical, describe(physical),
                                      {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
                                      &statistics));
  const std::vector<std::string> families(words + 2, words + count);
  const graft::mapped_file file(words[1]);
  const vulkan::gvk::program program = vulkan::gvk::decode(file.bytes()).contents;
  check_features(program, on.info());
  for (const vulkan::gvk::shader& shader : program.shaders)
    if (families.empty() ||
        std::ranges::count(families, shader.name.substr(0, shader.name.rfind('_'))) != 0)
      std::cout << statistics_of(on, shader) << '\n';
  return 0;
} catch (const std::exception& cause) {
  std::cerr << "shader_statistics: " << cause.what() << '\n';
  return 1;
}
