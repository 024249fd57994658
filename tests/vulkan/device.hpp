// The tests' own Vulkan device, with the validation layer listening for hazards too.
#pragma once
#include <graft/vulkan/runtime.hpp>

#include <string>

namespace vulkan_checks {

const graft::vulkan::borrowed_device& test_handles();
const graft::vulkan::device& test_device();

/// What the validation layer has reported since the last call.
std::string take_complaints();

/// Counts some calls to the driver, and makes the next one fail if asked to.
struct calls {
  int submissions = 0;
  int pipelines = 0;
  VkResult next_submission = VK_SUCCESS;
  VkResult next_allocation = VK_SUCCESS;
};

inline calls driver;

}
