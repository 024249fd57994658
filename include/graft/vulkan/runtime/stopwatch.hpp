// Timestamps that the device writes between commands.
#pragma once
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/handle.hpp>

#include <cstdint>
#include <vector>

namespace graft::inline v0::vulkan::detail {

class stopwatch {
public:
  /// Starts at this point of `commands`. `lap` will be called exactly `laps` times.
  stopwatch(const device& on, VkCommandBuffer commands, std::size_t laps)
      : device_(on), bits_(queue_families(on.handles().physical)
                               .at(on.handles().queue_family)
                               .timestampValidBits) {
    if (bits_ == 0)
      fail(on.info().name(), " cannot time its dispatches");
    auto info = blank<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
    info.queryType = VK_QUERY_TYPE_TIMESTAMP;
    info.queryCount = static_cast<std::uint32_t>(laps + 1);
    pool_ = create(on.handles().device, info, vkCreateQueryPool, vkDestroyQueryPool,
                   "make a query pool");
    vkCmdResetQueryPool(commands, pool_.get(), 0, info.queryCount);
    lap(commands);
  }

  void lap(VkCommandBuffer commands) {
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(), written_++);
  }

  /// The milliseconds of each lap, once the commands have run.
  std::vector<double> laps() const {
    std::vector<std::uint64_t> ticks(written_);
    check(vkGetQueryPoolResults(device_.handles().device, pool_.get(), 0, written_,
                                ticks.size() * sizeof ticks[0], ticks.data(), sizeof ticks[0],
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read timestamps");
    const double tick = device_.info().properties.limits.timestampPeriod * 1e-6;
    const std::uint64_t valid = ~std::uint64_t{0} >> (64 - bits_);
    std::vector<double> milliseconds;
    for (std::size_t i = 1; i < ticks.size(); ++i)
      milliseconds.push_back(static_cast<double>((ticks[i] - ticks[i - 1]) & valid) * tick);
    return milliseconds;
  }

private:
  device device_;
  /// The counter wraps around at this width.
  std::uint32_t bits_;
  owned<VkQueryPool> pool_;
  std::uint32_t written_ = 0;
};

}
