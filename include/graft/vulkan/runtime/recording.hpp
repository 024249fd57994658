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
#include <limits>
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
};

class recording {
public:
  recording(const device& on, bool timed) : device_(on), commands_(on), timed_(timed) {}

  command_list& commands() { return commands_; }
  std::size_t dispatches() const { return dispatches_; }
  std::vector<double> milliseconds() const {
    return clock_ ? clock_->laps() : std::vector<double>();
  }

  void record_dispatches(const bound_method& bound) {
    check_loops(bound);
    make_pool(bound);
    if (timed_)
      clock_.emplace(device_, commands_.prepare({}), bound.method.dispatches.size());
    views_.resize(bound.ranges.size());
    const gvk::method& method = bound.method;
    auto loop = method.loops.begin();
    for (std::uint32_t first = 0; first < method.dispatches.size();) {
      const gvk::loop stretch =
          loop != method.loops.end() && loop->first == first ? *loop++ : gvk::loop{first, first, 1};
      std::vector<step> steps;
      for (; first <= stretch.last; ++first)
        steps.push_back(prepare(bound, first));
      const std::int64_t count = count_of(stretch.count, bound.sizes);
      for (std::uint32_t iteration = 0; iteration < count; ++iteration)
        for (step& each : steps)
          record(each, iteration);
      for (std::size_t i = 0; clock_ && i < steps.size(); ++i)
        clock_->lap();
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
    std::vector<memory_access> accesses;
  };

  VkDevice handle() const { return device_.handles().device; }
  const VkPhysicalDeviceLimits& limits() const { return device_.info().properties.limits; }

  static void check_loops(const bound_method& bound) {
    std::int64_t left = most_repeated_dispatches;
    for (const gvk::loop& loop : bound.method.loops) {
      const std::int64_t count = count_of(loop.count, bound.sizes);
      const std::int64_t length = std::int64_t{loop.last} - loop.first + 1;
      if (count > left / length)
        fail(bound.method.dispatches[loop.first].label, ": with its ", count,
             " iterations, the loops of one run take more than ", most_repeated_dispatches,
             " dispatches");
      left -= count * length;
    }
  }

  void make_pool(const bound_method& bound) {
    std::array<VkDescriptorPoolSize, 2> sizes{
        {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}, {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1}}};
    for (const gvk::dispatch& dispatch : bound.method.dispatches)
      for (const gvk::binding_kind kind : bound.program.shaders[dispatch.shader].bindings)
        ++sizes[kind == gvk::binding_kind::texels ? 1 : 0].descriptorCount;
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
      if (kinds[binding] == gvk::binding_kind::texels)
        texels = view(buffer, range);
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

  VkBufferView view(std::uint32_t buffer, const device_range& range) {
    if (views_[buffer].get() == VK_NULL_HANDLE) {
      expect_within(device_.info(), range.bytes / 16, limits().maxTexelBufferElements,
                    "texels in one buffer");
      auto info = blank<VkBufferViewCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO);
      info.buffer = range.buffer;
      info.format = VK_FORMAT_R32G32B32A32_UINT;
      info.offset = range.offset;
      info.range = range.bytes;
      views_[buffer] =
          create(handle(), info, vkCreateBufferView, vkDestroyBufferView, "make a buffer view");
    }
    return views_[buffer].get();
  }

  void record(step& next, std::uint32_t iteration) {
    const auto [x, y, z] = next.groups;
    if (x == 0 || y == 0 || z == 0)
      return;
    next.pushed[0] = iteration;
    VkCommandBuffer commands = commands_.prepare(next.accesses);
    VkPipelineLayout layout = next.pipeline->layout.get();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, next.pipeline->pipeline.get());
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &next.set, 0,
                            nullptr);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof next.pushed,
                       next.pushed.data());
    if (next.indirect.buffer != VK_NULL_HANDLE)
      vkCmdDispatchIndirect(commands, next.indirect.buffer, next.indirect.offset);
    else
      vkCmdDispatch(commands, x, y, z);
    ++dispatches_;
  }

  device device_;
  owned<VkDescriptorPool> pool_;
  std::vector<owned<VkBufferView>> views_;
  command_list commands_;
  bool timed_;
  std::optional<stopwatch> clock_;
  std::size_t dispatches_ = 0;
};

}
