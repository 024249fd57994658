// Runs one method: gives its buffers memory, and keeps its commands until sizes or buffers change.
#pragma once
#include <graft/support/size_bindings.hpp>
#include <graft/vulkan/runtime/buffer.hpp>
#include <graft/vulkan/runtime/memory_plan.hpp>
#include <graft/vulkan/runtime/program.hpp>
#include <graft/vulkan/runtime/recording.hpp>
#include <graft/vulkan/runtime/verify.hpp>
#include <graft/vulkan/runtime/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan {

/// What a method has cost so far. The figures other than the counts are those of its last run.
struct method_statistics {
  std::size_t runs = 0;
  std::size_t recordings = 0;
  std::size_t dispatches = 0;
  std::size_t barriers = 0;
  std::uint64_t activation_bytes = 0;
  /// The least that any memory plan could give for `activation_bytes`.
  std::uint64_t peak_live_bytes = 0;
  /// For each of the method's dispatches, if timings were asked for. A loop counts under its first.
  std::vector<double> milliseconds;
};

namespace detail {

/// What the methods of a model share.
struct loaded_program {
  device on;
  gvk::program program;
  std::vector<compute_pipeline> pipelines;
  weights stored;
  bool timed = false;
};

class method_runner {
public:
  method_runner(const loaded_program& loaded, const gvk::method& method)
      : loaded_(&loaded), method_(&method) {}

  const gvk::method& method() const { return *method_; }
  const method_statistics& statistics() const { return statistics_; }

  /// Gets ready to run. `borrowed` has the caller's inputs and then outputs, if the caller has
  /// them.
  void prepare(const size_bindings& sizes, const std::vector<device_range>& borrowed) {
    if (recording_ && sizes == sizes_ && borrowed == borrowed_)
      return;
    recording_.reset();
    sizes_ = sizes;
    borrowed_ = borrowed;
    place_buffers();
    record();
  }

  /// Where the host writes an input, or reads an output or the status.
  std::byte* host_memory(std::uint32_t buffer) const { return host_[buffer]; }

  void run() {
    recording_->commands().submit_and_wait();
    ++statistics_.runs;
    statistics_.milliseconds = recording_->milliseconds();
    for (std::uint32_t buffer = 0; buffer < method_->buffers.size(); ++buffer)
      if (method_->buffers[buffer].role == gvk::buffer_role::status)
        check_status(host_[buffer]);
  }

private:
  using role = gvk::buffer_role;

  bool is_borrowed(role what) const {
    return loaded_->program.requires_backend_transfers &&
           (what == role::input || what == role::output);
  }

  bool reaches_host(role what) const {
    return what != role::scratch && what != role::stored && !is_borrowed(what);
  }

  std::uint64_t bytes_of(const gvk::buffer& buffer) const {
    const std::int64_t bytes = count_of(buffer.bytes, sizes_);
    expect_within(loaded_->on.info(), static_cast<std::uint64_t>(bytes), block_bytes,
                  "bytes in one tensor");
    return bound_bytes(static_cast<std::uint64_t>(bytes));
  }

  /// Memory only grows, so that sizes which vary from run to run soon stop allocating.
  void reserve(arena& memory, std::uint64_t bytes, device_buffer::access reach) const {
    if (memory.bytes() >= bytes)
      return;
    // A driver may grant block after block, far beyond the memory that it has.
    expect_within(loaded_->on.info(), bytes, heap_bytes(loaded_->on), "bytes of activations");
    memory = {};
    memory = arena(loaded_->on, bytes, reach);
  }

  void place_buffers() {
    const device& on = loaded_->on;
    const std::vector<gvk::buffer>& buffers = method_->buffers;
    std::vector<lifetime> on_device(buffers.size());
    std::vector<lifetime> staged(buffers.size());
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const gvk::buffer& buffer = buffers[i];
      if (buffer.role != role::stored && !is_borrowed(buffer.role))
        on_device[i] = {bytes_of(buffer), buffer.first, buffer.last};
      if (on.stages() && reaches_host(buffer.role))
        staged[i].bytes = on_device[i].bytes;
    }
    const memory_plan plan = plan_memory(on_device);
    const memory_plan staging_plan = plan_memory(staged);
    reserve(activations_, plan.bytes, tensor_access(on));
    reserve(staging_, staging_plan.bytes, device_buffer::access::host_too);
    statistics_.activation_bytes = plan.bytes;
    statistics_.peak_live_bytes = peak_live_bytes(on_device);

    ranges_.assign(buffers.size(), {});
    staged_.assign(buffers.size(), {});
    host_.assign(buffers.size(), nullptr);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].role == role::stored)
        ranges_[i] = loaded_->stored.range(buffers[i].stored);
      else if (on_device[i].bytes != 0)
        ranges_[i] = activations_.range(plan.offsets[i], on_device[i].bytes);
      if (staged[i].bytes != 0) {
        staged_[i] = staging_.range(staging_plan.offsets[i], staged[i].bytes);
        host_[i] = staging_.mapped(staging_plan.offsets[i]);
      } else if (reaches_host(buffers[i].role)) {
        host_[i] = activations_.mapped(plan.offsets[i]);
      }
    }
    const std::size_t inputs = method_->inputs.size();
    for (std::size_t i = 0; i < borrowed_.size(); ++i)
      ranges_[(i < inputs ? method_->inputs[i] : method_->outputs[i - inputs]).buffer] =
          borrowed_[i];
  }

  void record() {
    auto made = std::make_unique<recording>(loaded_->on, loaded_->timed);
    command_list& commands = made->commands();
    const std::vector<gvk::buffer>& buffers = method_->buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].role == role::status)
        commands.clear(ranges_[i]);
      else if (buffers[i].role == role::input && staged_[i].bytes != 0)
        commands.copy(staged_[i], ranges_[i]);
    }
    made->record_dispatches({loaded_->program, *method_, loaded_->pipelines, sizes_, ranges_});
    for (std::size_t i = 0; i < buffers.size(); ++i)
      if (buffers[i].role != role::input && staged_[i].bytes != 0)
        commands.copy(ranges_[i], staged_[i]);
    commands.finish();

    ++statistics_.recordings;
    statistics_.dispatches = made->dispatches();
    statistics_.barriers = commands.barriers();
    recording_ = std::move(made);
  }

  void check_status(const std::byte* status) const {
    std::uint32_t number = 0;
    std::int64_t culprit = 0;
    std::memcpy(&number, status, sizeof number);
    std::memcpy(&culprit, status + 8, sizeof culprit);
    if (number == 0)
      return;
    require(number <= method_->dispatches.size(), "an unknown dispatch reported a failure");
    const gvk::dispatch& dispatch = method_->dispatches[number - 1];
    fail(dispatch.label, ": ", dispatch.failure, " (got ", culprit, ')');
  }

  const loaded_program* loaded_;
  const gvk::method* method_;
  size_bindings sizes_;
  std::vector<device_range> borrowed_;
  arena activations_;
  arena staging_;
  /// For each buffer: its place on the device, its twin in staging memory, and the host's view.
  std::vector<device_range> ranges_;
  std::vector<device_range> staged_;
  std::vector<std::byte*> host_;
  std::unique_ptr<recording> recording_;
  method_statistics statistics_;
};

}
}
