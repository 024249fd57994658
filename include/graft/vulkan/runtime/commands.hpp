// A command buffer that puts a barrier exactly where one access depends on another.
#pragma once
#include <graft/vulkan/runtime/buffer.hpp>
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/handle.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan::detail {

struct memory_access {
  device_range range;
  bool writes = false;
};

/// The accesses since the last barrier. It works on addresses, so it also sees the dependencies
/// that come from tensors sharing memory.
class hazards {
public:
  /// Notes one command's accesses, and says whether a barrier must come before it.
  bool need_barrier(std::span<const memory_access> next) {
    const bool conflict = std::any_of(next.begin(), next.end(), [&](const memory_access& access) {
      return std::any_of(open_.begin(), open_.end(), [&](const memory_access& earlier) {
        return (access.writes || earlier.writes) && access.range.overlaps(earlier.range);
      });
    });
    if (conflict)
      open_.clear();
    open_.insert(open_.end(), next.begin(), next.end());
    return conflict;
  }

private:
  std::vector<memory_access> open_;
};

class command_list {
public:
  explicit command_list(const device& on) : device_(on) {
    VkDevice handle = on.handles().device;
    auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = on.handles().queue_family;
    pool_ = create(handle, pool, vkCreateCommandPool, vkDestroyCommandPool, "make a command pool");
    done_ = create(handle, blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO),
                   vkCreateFence, vkDestroyFence, "make a fence");

    auto info = blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = pool_.get();
    info.commandBufferCount = 1;
    check(vkAllocateCommandBuffers(handle, &info, &commands_), "make a command buffer");
    const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    check(vkBeginCommandBuffer(commands_, &begin), "record commands");
    // Earlier work on the queue, ours or the application's, may have written what we read.
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, our_stages,
            our_reads | our_writes);
  }

  /// Announces the next command's accesses, and returns the buffer to record it in.
  VkCommandBuffer prepare(std::span<const memory_access> accesses) {
    if (hazards_.need_barrier(accesses)) {
      barrier(our_stages, our_writes, our_stages, our_reads | our_writes);
      ++barriers_;
    }
    return commands_;
  }

  void copy(const device_range& from, const device_range& to) {
    const VkBufferCopy region{from.offset, to.offset, to.bytes};
    const std::array<memory_access, 2> accesses{{{from, false}, {to, true}}};
    vkCmdCopyBuffer(prepare(accesses), from.buffer, to.buffer, 1, &region);
  }

  void clear(const device_range& range) {
    const memory_access access{range, true};
    vkCmdFillBuffer(prepare({&access, 1}), range.buffer, range.offset, range.bytes, 0);
  }

  /// Ends the recording. What it writes is visible to the host and to later work on the queue.
  void finish() {
    barrier(our_stages, our_writes, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
    check(vkEndCommandBuffer(commands_), "record commands");
  }

  void submit_and_wait() const {
    VkDevice handle = device_.handles().device;
    VkFence done = done_.get();
    check(vkResetFences(handle, 1, &done), "reset a fence");
    device_.submit(commands_, done);
    VkResult result = VK_TIMEOUT;
    while (result == VK_TIMEOUT)
      result =
          vkWaitForFences(handle, 1, &done, VK_TRUE, std::numeric_limits<std::uint64_t>::max());
    check(result, "finish the work");
  }

  std::size_t barriers() const { return barriers_; }

private:
  static constexpr VkPipelineStageFlags our_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                                                     VK_PIPELINE_STAGE_TRANSFER_BIT |
                                                     VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
  static constexpr VkAccessFlags our_reads =
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
  static constexpr VkAccessFlags our_writes =
      VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

  void barrier(VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
               VkAccessFlags accessed) const {
    auto memory = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    memory.srcAccessMask = written;
    memory.dstAccessMask = accessed;
    vkCmdPipelineBarrier(commands_, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  device device_;
  owned<VkCommandPool> pool_;
  owned<VkFence> done_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  hazards hazards_;
  std::size_t barriers_ = 0;
};

}
