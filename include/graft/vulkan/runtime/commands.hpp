// Command buffers that put a barrier exactly where one access depends on another.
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

inline constexpr VkPipelineStageFlags compute_stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
inline constexpr VkPipelineStageFlags transfer_stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
inline constexpr VkPipelineStageFlags indirect_stage = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;

struct memory_access {
  device_range range;
  bool writes = false;
};

/// The accesses since the last barrier. It works on addresses, so it also sees the dependencies
/// that come from tensors sharing memory. A barrier names only the stages on its two sides, since
/// each further one makes a GPU flush another cache.
class hazards {
public:
  /// Notes the accesses of a command in `stages`, and gives the stages that it must first wait for.
  VkPipelineStageFlags wait_for(VkPipelineStageFlags stages, std::span<const memory_access> next) {
    const bool conflict = std::ranges::any_of(next, [&](const memory_access& access) {
      return std::ranges::any_of(open_, [&](const memory_access& earlier) {
        return (access.writes || earlier.writes) && access.range.overlaps(earlier.range);
      });
    });
    VkPipelineStageFlags awaited = conflict ? open_stages_ : 0;
    for (const auto& [stage, missed] : missed_)
      awaited |= (stage & stages) != 0 ? missed : 0;
    if (awaited != 0) {
      awaited |= open_stages_;
      for (auto& [stage, missed] : missed_)
        missed = (stage & stages) != 0 ? 0 : missed | open_stages_;
      open_.clear();
      open_stages_ = 0;
    }
    open_.insert(open_.end(), next.begin(), next.end());
    open_stages_ |= stages;
    return awaited;
  }

private:
  std::vector<memory_access> open_;
  VkPipelineStageFlags open_stages_ = 0;
  /// For each stage, those whose earlier accesses were closed by barriers that did not name it.
  std::array<std::pair<VkPipelineStageFlags, VkPipelineStageFlags>, 3> missed_{
      {{compute_stage, 0}, {transfer_stage, 0}, {indirect_stage, 0}}};
};

/// Long work is cut into several submissions, or the system would take the device for hung.
class command_list {
public:
  static constexpr std::int64_t commands_per_submission = 256;
  /// In multiply-adds: some tens of milliseconds on a phone.
  static constexpr std::int64_t work_per_submission = std::int64_t{1} << 31;

  explicit command_list(const device& on) : device_(on) {
    auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = on.handles().queue_family;
    pool_ =
        create(handle(), pool, vkCreateCommandPool, vkDestroyCommandPool, "make a command pool");
  }

  /// Forgets what was recorded, and keeps the memory that it took.
  void start() {
    check(vkResetCommandPool(handle(), pool_.get(), 0), "record commands");
    used_ = barriers_ = 0;
    stretches_.clear();
    resume();
  }

  /// After `finish`, begins another stretch of commands, which is submitted apart.
  void resume() {
    hazards_ = {};
    stretches_.push_back(used_);
    begin_part();
    // Earlier work on the queue, ours or the application's, may have written what we read.
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, our_stages,
            reads_in(our_stages) | writes_in(our_stages));
  }

  /// The buffer that is being recorded.
  VkCommandBuffer current() const { return parts_[used_ - 1].commands; }

  /// Announces the next command, and returns the buffer to record it in.
  VkCommandBuffer prepare(VkPipelineStageFlags stages, std::span<const memory_access> accesses,
                          std::int64_t work = 0) {
    work = std::clamp<std::int64_t>(work, work_per_submission / commands_per_submission,
                                    work_per_submission);
    if (work_ + work > work_per_submission) {
      check(vkEndCommandBuffer(current()), "record commands");
      begin_part();
    }
    work_ += work;
    if (const VkPipelineStageFlags awaited = hazards_.wait_for(stages, accesses)) {
      barrier(awaited, writes_in(awaited), stages, reads_in(stages) | writes_in(stages));
      ++barriers_;
    }
    return current();
  }

  void copy(const device_range& from, const device_range& to) {
    const VkBufferCopy region{from.offset, to.offset, to.bytes};
    const std::array<memory_access, 2> accesses{{{from, false}, {to, true}}};
    vkCmdCopyBuffer(prepare(transfer_stage, accesses), from.buffer, to.buffer, 1, &region);
  }

  void clear(const device_range& range) {
    const memory_access access{range, true};
    vkCmdFillBuffer(prepare(transfer_stage, {&access, 1}), range.buffer, range.offset, range.bytes,
                    0);
  }

  /// Ends the stretch. What it writes is visible to the host and to later work on the queue.
  void finish() {
    barrier(our_stages, writes_in(our_stages),
            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
    check(vkEndCommandBuffer(current()), "record commands");
  }

  /// Even if it fails, nothing that it has submitted still runs.
  void submit_and_wait(std::size_t stretch = 0) const {
    const std::size_t end = stretch + 1 < stretches_.size() ? stretches_[stretch + 1] : used_;
    std::vector<VkFence> pending;
    const auto wait = [&] {
      VkResult result = pending.empty() ? VK_SUCCESS : VK_TIMEOUT;
      while (result == VK_TIMEOUT)
        result =
            vkWaitForFences(handle(), static_cast<std::uint32_t>(pending.size()), pending.data(),
                            VK_TRUE, std::numeric_limits<std::uint64_t>::max());
      return result;
    };
    pending.reserve(end - stretches_[stretch]);
    try {
      for (const part& each : std::span(parts_).first(end).subspan(stretches_[stretch])) {
        VkFence done = each.done.get();
        check(vkResetFences(handle(), 1, &done), "reset a fence");
        device_.submit(each.commands, done);
        pending.push_back(done);
      }
    } catch (const error&) {
      wait();
      throw;
    }
    check(wait(), "finish the work");
  }

  std::size_t barriers() const { return barriers_; }
  std::size_t submissions() const { return used_; }

private:
  static constexpr VkPipelineStageFlags our_stages =
      compute_stage | transfer_stage | indirect_stage;

  struct part {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    owned<VkFence> done;
  };

  static VkAccessFlags reads_in(VkPipelineStageFlags stages) {
    return ((stages & compute_stage) != 0 ? VK_ACCESS_SHADER_READ_BIT : 0) |
           ((stages & transfer_stage) != 0 ? VK_ACCESS_TRANSFER_READ_BIT : 0) |
           ((stages & indirect_stage) != 0 ? VK_ACCESS_INDIRECT_COMMAND_READ_BIT : 0);
  }
  static VkAccessFlags writes_in(VkPipelineStageFlags stages) {
    return ((stages & compute_stage) != 0 ? VK_ACCESS_SHADER_WRITE_BIT : 0) |
           ((stages & transfer_stage) != 0 ? VK_ACCESS_TRANSFER_WRITE_BIT : 0);
  }

  VkDevice handle() const { return device_.handles().device; }

  void begin_part() {
    if (used_ == parts_.size()) {
      part made;
      made.done = create(handle(), blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO),
                         vkCreateFence, vkDestroyFence, "make a fence");
      auto info =
          blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
      info.commandPool = pool_.get();
      info.commandBufferCount = 1;
      check(vkAllocateCommandBuffers(handle(), &info, &made.commands), "make a command buffer");
      parts_.push_back(std::move(made));
    }
    const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    check(vkBeginCommandBuffer(parts_[used_++].commands, &begin), "record commands");
    work_ = 0;
  }

  void barrier(VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
               VkAccessFlags accessed) const {
    auto memory = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    memory.srcAccessMask = written;
    memory.dstAccessMask = accessed;
    vkCmdPipelineBarrier(current(), from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  device device_;
  owned<VkCommandPool> pool_;
  std::vector<part> parts_;
  std::size_t used_ = 0;
  /// The first part of each.
  std::vector<std::size_t> stretches_;
  /// Of the last part.
  std::int64_t work_ = 0;
  hazards hazards_;
  std::size_t barriers_ = 0;
};

}
