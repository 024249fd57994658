// The commands of one method, for one set of sizes and buffers.
#pragma once
#include <graft/support/size_bindings.hpp>
#include <graft/vulkan/runtime/buffer.hpp>
#include <graft/vulkan/runtime/commands.hpp>
#include <graft/vulkan/runtime/pipeline.hpp>
#include <graft/vulkan/runtime/program.hpp>
#include <graft/vulkan/runtime/stopwatch.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// A size that a shader can hold in an `int`.
inline std::uint32_t shader_word(const size_expr& size, const size_bindings& sizes) {
  const std::int64_t number = value_of(size, sizes);
  if (!std::in_range<std::int32_t>(number))
    fail("the size ", size, " is ", number, ", which is beyond 32 bits");
  return static_cast<std::uint32_t>(number);
}

/// What recording needs to know about a method. `ranges` has one entry for each of its buffers.
struct bound_method {
  const gvk::program& program;
  const gvk::method& method;
  std::span<const compute_pipeline> pipelines;
  const size_bindings& sizes;
  std::span<const device_range> ranges;
  /// The status buffer, and where the host reads it if that is elsewhere.
  device_range status{};
  device_range staged_status{};
};

class recording {
public:
  recording(const device& on, bool timed) : device_(on), commands_(on), timed_(timed) {}

  command_list& commands() { return commands_; }
  std::size_t dispatches() const { return dispatches_; }
  std::vector<double> milliseconds() const {
    return clock_ ? clock_->laps() : std::vector<double>();
  }

  /// Forgets the commands, and keeps their pools for the next.
  void start(const bound_method& bound) {
    check_loops(bound);
    commands_.start();
    if (pool_.get() == VK_NULL_HANDLE)
      make_pool(bound);
    check(vkResetDescriptorPool(handle(), pool_.get(), 0), "reset a descriptor pool");
    views_.clear();
    forks_.clear();
    dispatches_ = 0;
  }

  /// Either those that roll back, or all the others.
  void record_dispatches(const bound_method& bound, bool rolls_back) {
    const gvk::method& method = bound.method;
    if (timed_)
      clock_.emplace(device_, commands_.current(), method.dispatches.size());
    std::vector<step> steps(method.dispatches.size());
    for (std::uint32_t i = 0; i < steps.size(); ++i)
      if (method.dispatches[i].rolls_back == rolls_back)
        steps[i] = prepare(bound, i);
    std::span<const gvk::loop> loops = method.loops;
    for (std::uint32_t next = 0; next < steps.size();) {
      const std::uint32_t first = next;
      next = record_at(bound, steps, first, loops, 0);
      for (std::uint32_t i = first; clock_ && i < next; ++i)
        clock_->lap(commands_.current());
    }
  }

  /// Runs the finished commands. `goes_on` reads the answer of a conditional loop's test.
  void run(const std::function<bool()>& goes_on) const {
    std::size_t stretch = 0;
    commands_.submit_and_wait(stretch);
    while (stretch < forks_.size()) {
      stretch = goes_on() ? forks_[stretch].again : forks_[stretch].done;
      commands_.submit_and_wait(stretch);
    }
  }

private:
  /// Each is recorded, and so takes memory.
  static constexpr std::int64_t most_repeated_dispatches = 1 << 22;

  struct step {
    const compute_pipeline* pipeline = nullptr;
    VkDescriptorSet set = VK_NULL_HANDLE;
    std::array<std::uint32_t, push_words> pushed{};
    std::array<std::uint32_t, 3> groups{};
    device_range indirect;
    std::int64_t work = 0;
    std::vector<memory_access> accesses;
  };

  /// The stretches with which a conditional loop's body starts, and what follows the loop.
  struct fork {
    std::size_t again = 0;
    std::size_t done = 0;
  };

  VkDevice handle() const { return device_.handles().device; }
  const VkPhysicalDeviceLimits& limits() const { return device_.info().properties.limits; }

  static std::int64_t recorded_rounds(const bound_method& bound, const gvk::loop& loop) {
    return loop.is_conditional ? 1 : count_of(loop.count, bound.sizes);
  }

  static void check_loops(const bound_method& bound) {
    std::int64_t left = most_repeated_dispatches;
    // Of each loop that is open, the last dispatch and the rounds in all.
    std::vector<std::pair<std::uint32_t, std::int64_t>> open;
    for (const gvk::loop& loop : bound.method.loops) {
      while (!open.empty() && open.back().first < loop.first)
        open.pop_back();
      const std::int64_t outer = open.empty() ? 1 : open.back().second;
      const std::int64_t count = recorded_rounds(bound, loop);
      const std::int64_t length = std::int64_t{loop.last} - loop.first + 1;
      if (outer != 0 && count > left / length / outer)
        fail(bound.method.dispatches[loop.first].label, ": with its ", count,
             " iterations, the loops of one run take more than ", most_repeated_dispatches,
             " dispatches");
      left -= outer * count * length;
      open.emplace_back(loop.last, outer * count);
    }
  }

  /// Records the dispatch at `first`, or the first of `loops` if it starts there. Gives the
  /// position after that, and leaves the loops from there on.
  std::uint32_t record_at(const bound_method& bound, std::span<step> steps, std::uint32_t first,
                          std::span<const gvk::loop>& loops, std::uint32_t iteration) {
    if (loops.empty() || loops.front().first != first) {
      record(steps[first], iteration);
      return first + 1;
    }
    const gvk::loop& loop = loops.front();
    const bool is_prepared = steps[first].pipeline != nullptr;
    const bool forks = loop.is_conditional && is_prepared;
    const std::size_t before = forks ? record_fork(bound) : 0;
    const std::int64_t rounds = is_prepared ? recorded_rounds(bound, loop) : 0;
    for (std::uint32_t round = 0; round < rounds; ++round) {
      std::span<const gvk::loop> inner = loops.subspan(1);
      for (std::uint32_t next = first; next <= loop.last;)
        next = record_at(bound, steps, next, inner, round);
    }
    if (forks) {
      const std::size_t after = record_fork(bound);
      forks_[before] = forks_[after] = {before + 1, after + 1};
    }
    while (!loops.empty() && loops.front().first <= loop.last)
      loops = loops.subspan(1);
    return loop.last + 1;
  }

  /// Ends a stretch, so that the host can read a test's answer, and gives its number.
  std::size_t record_fork(const bound_method& bound) {
    if (bound.staged_status.bytes != 0)
      commands_.copy(bound.status, bound.staged_status);
    commands_.finish();
    commands_.resume();
    commands_.clear({bound.status.buffer, bound.status.offset + answer_offset, 4});
    forks_.emplace_back();
    return forks_.size() - 1;
  }

  void make_pool(const bound_method& bound) {
    std::array<VkDescriptorPoolSize, 2> sizes{
        {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}, {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1}}};
    for (const gvk::dispatch& dispatch : bound.method.dispatches)
      for (const gvk::binding_kind kind : bound.program.shaders[dispatch.shader].bindings)
        ++sizes[is_texel_buffer(kind) ? 1 : 0].descriptorCount;
    auto info = blank<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
    info.maxSets = static_cast<std::uint32_t>(bound.method.dispatches.size() + 1);
    info.poolSizeCount = sizes.size();
    info.pPoolSizes = sizes.data();
    pool_ = create(handle(), info, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                   "make a descriptor pool");
  }

  step prepare(const bound_method& bound, std::uint32_t position) {
    const gvk::dispatch& dispatch = bound.method.dispatches[position];
    try {
      step made;
      made.pipeline = &bound.pipelines[dispatch.shader];
      made.pushed[1] = position + 1;
      made.work = count_of(dispatch.work, bound.sizes);
      for (std::size_t i = 0; i < dispatch.parameters.size(); ++i)
        made.pushed[2 + i] = shader_word(dispatch.parameters[i], bound.sizes);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        made.groups[axis] = shader_word(count_of(dispatch.groups[axis], bound.sizes), {});
        expect_within(device_.info(), made.groups[axis], limits().maxComputeWorkGroupCount[axis],
                      "workgroups along one axis");
      }
      if (device_.info().name().starts_with("llvmpipe"))
        expect_within(device_.info(), shader_word(dispatch.loop_steps, bound.sizes),
                      most_loop_steps, "loop steps in one invocation");
      bind(bound, dispatch, made);
      return made;
    } catch (const error& problem) {
      fail(dispatch.label, ": ", problem.what());
    }
  }

  void bind(const bound_method& bound, const gvk::dispatch& dispatch, step& made) {
    VkDescriptorSetLayout layout = made.pipeline->set_layout.get();
    auto info = blank<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
    info.descriptorPool = pool_.get();
    info.descriptorSetCount = 1;
    info.pSetLayouts = &layout;
    check(vkAllocateDescriptorSets(handle(), &info, &made.set), "make a descriptor set");

    const auto& kinds = bound.program.shaders[dispatch.shader].bindings;
    for (std::uint32_t binding = 0; binding < kinds.size(); ++binding) {
      const std::uint32_t buffer = dispatch.buffers[binding];
      const device_range& range = bound.ranges[buffer];
      made.accesses.push_back({range, kinds[binding] == gvk::binding_kind::write});

      const VkDescriptorBufferInfo storage{range.buffer, range.offset, range.bytes};
      VkBufferView texels = VK_NULL_HANDLE;
      if (is_texel_buffer(kinds[binding]))
        texels = view(buffer, range, kinds[binding] == gvk::binding_kind::halves);
      else
        expect_within(device_.info(), range.bytes, limits().maxStorageBufferRange,
                      "bytes in one tensor");
      auto write = blank<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
      write.dstSet = made.set;
      write.dstBinding = binding;
      write.descriptorCount = 1;
      write.descriptorType = descriptor_type(kinds[binding]);
      write.pBufferInfo = &storage;
      write.pTexelBufferView = &texels;
      vkUpdateDescriptorSets(handle(), 1, &write, 0, nullptr);
    }
    for (const std::uint32_t buffer : dispatch.indirect) {
      made.indirect = bound.ranges[buffer];
      made.accesses.push_back({made.indirect, false});
    }
  }

  VkBufferView view(std::uint32_t buffer, const device_range& range, bool of_halves) {
    owned<VkBufferView>& known = views_[{buffer, of_halves}];
    if (known.get() == VK_NULL_HANDLE) {
      expect_within(device_.info(), range.bytes / (of_halves ? 8 : 16),
                    limits().maxTexelBufferElements, "texels in one buffer");
      auto info = blank<VkBufferViewCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO);
      info.buffer = range.buffer;
      info.format = of_halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R32G32B32A32_UINT;
      info.offset = range.offset;
      info.range = range.bytes;
      known = create(handle(), info, vkCreateBufferView, vkDestroyBufferView, "make a buffer view");
    }
    return known.get();
  }

  void record(step& next, std::uint32_t iteration) {
    const auto [x, y, z] = next.groups;
    if (x == 0 || y == 0 || z == 0)
      return;
    next.pushed[0] = iteration;
    const bool is_indirect = next.indirect.buffer != VK_NULL_HANDLE;
    VkCommandBuffer commands = commands_.prepare(compute_stage | (is_indirect ? indirect_stage : 0),
                                                 next.accesses, next.work);
    VkPipelineLayout layout = next.pipeline->layout.get();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, next.pipeline->pipeline.get());
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &next.set, 0,
                            nullptr);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof next.pushed,
                       next.pushed.data());
    if (is_indirect)
      vkCmdDispatchIndirect(commands, next.indirect.buffer, next.indirect.offset);
    else
      vkCmdDispatch(commands, x, y, z);
    ++dispatches_;
  }

  device device_;
  owned<VkDescriptorPool> pool_;
  std::map<std::pair<std::uint32_t, bool>, owned<VkBufferView>> views_;
  command_list commands_;
  bool timed_;
  std::optional<stopwatch> clock_;
  std::size_t dispatches_ = 0;
  /// One after each stretch of commands but the last.
  std::vector<fork> forks_;
};

}
