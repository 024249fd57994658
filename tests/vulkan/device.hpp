// The tests' own Vulkan device, with the validation layer listening for hazards too.
#pragma once
#include <graft/vulkan/runtime.hpp>

#include <string>
#include <vector>

namespace vulkan_checks {

const graft::vulkan::borrowed_device& test_handles();
const graft::vulkan::device& test_device();

/// What the validation layer has reported since the last call.
std::string take_complaints();

/// Notes some calls to the driver, and changes them if asked to.
struct calls {
  int submissions = 0;
  int pipelines = 0;
  int allocations = 0;
  int invalidations = 0;
  /// Those with nothing but the compute stage on either side.
  int compute_barriers = 0;
  std::size_t cache_bytes = 0;
  std::vector<std::uint32_t> last_shader;
  std::vector<std::uint32_t> allocated_types;

  VkResult next_submission = VK_SUCCESS;
  int submissions_before_that = 0;
  int failing_allocations = 0;
  bool divides_like_a_gpu = false;
  /// If there are any, the device claims to have these. Its first type stands in for them all.
  std::vector<VkMemoryPropertyFlags> memory_types;
};

inline calls driver;

}
