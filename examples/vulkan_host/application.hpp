// Stands for the Vulkan setup that a renderer or a game already has. It knows nothing of graft.
#pragma once
#include <vulkan/vulkan.h>

#include <cstdint>
#include <stdexcept>
#include <vector>

class application {
public:
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t queue_family = 0;
  VkBuffer buffer = VK_NULL_HANDLE;
  float* floats = nullptr;

  application() {
    VkApplicationInfo about{};
    about.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
    about.apiVersion = VK_API_VERSION_1_1;
    VkInstanceCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    info.pApplicationInfo = &about;
    check(vkCreateInstance(&info, nullptr, &instance_));
    std::uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(instance_, &count, &physical));
    if (count == 0)
      throw std::runtime_error("there is no Vulkan device");
    open_device();
  }

  application(const application&) = delete;
  application& operator=(const application&) = delete;

  ~application() {
    vkDestroyBuffer(device, buffer, nullptr);
    vkFreeMemory(device, memory_, nullptr);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance_, nullptr);
  }

  /// Makes `buffer`, and maps it at `floats`.
  void allocate(VkDeviceSize bytes, VkBufferUsageFlags usage) {
    VkBufferCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.size = bytes;
    info.usage = usage;
    check(vkCreateBuffer(device, &info, nullptr, &buffer));

    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkMemoryAllocateInfo request{};
    request.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO;
    request.allocationSize = needs.size;
    request.memoryTypeIndex = host_memory_type(needs.memoryTypeBits);
    check(vkAllocateMemory(device, &request, nullptr, &memory_));
    check(vkBindBufferMemory(device, buffer, memory_, 0));
    void* mapped = nullptr;
    check(vkMapMemory(device, memory_, 0, bytes, 0, &mapped));
    floats = static_cast<float*>(mapped);
  }

private:
  static void check(VkResult result) {
    if (result < VK_SUCCESS)
      throw std::runtime_error("a Vulkan call failed");
  }

  void open_device() {
    std::uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    while ((families.at(queue_family).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0)
      ++queue_family;

    const float priority = 1;
    VkDeviceQueueCreateInfo wanted{};
    wanted.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO;
    wanted.queueFamilyIndex = queue_family;
    wanted.queueCount = 1;
    wanted.pQueuePriorities = &priority;
    VkDeviceCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &wanted;
    check(vkCreateDevice(physical, &info, nullptr, &device));
    vkGetDeviceQueue(device, queue_family, 0, &queue);
  }

  /// Every device has such a type for every buffer.
  std::uint32_t host_memory_type(std::uint32_t allowed) const {
    constexpr VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    std::uint32_t type = 0;
    while ((allowed >> type & 1U) == 0 || (memory.memoryTypes[type].propertyFlags & host) != host)
      ++type;
    return type;
  }

  VkInstance instance_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
};
