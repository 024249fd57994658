// Runs one method: gives its buffers memory, and keeps its commands until sizes or buffers change.
#pragma once
#include <graft/support/size_bindings.hpp>
#include <graft/vulkan/runtime/arena.hpp>
#include <graft/vulkan/runtime/memory_plan.hpp>
#include <graft/vulkan/runtime/program.hpp>
#include <graft/vulkan/runtime/recording.hpp>
#include <graft/vulkan/runtime/verify.hpp>
#include <graft/vulkan/runtime/weights.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan {

/// What a method has cost so far. The figures other than the counts are those of its last run.
struct method_statistics {
  std::size_t runs = 0;
  /// How often its commands were recorded, which new sizes or buffers call for.
  std::size_t recordings = 0;
  std::size_t dispatches = 0;
  std::size_t barriers = 0;
  std::uint64_t activation_bytes = 0;
  /// The least that any memory plan could give for `activation_bytes`.
  std::uint64_t peak_live_bytes = 0;
  /// For each of the method's dispatches, if timings were asked for. A loop counts under its first.
  std::vector<double> milliseconds;
  std::size_t submissions = 0;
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
      : loaded_(&loaded), method_(&method) {
    for (std::size_t buffer = 0; buffer < method.buffers.size(); ++buffer)
      if (method.buffers[buffer].role == gvk::buffer_role::status)
        status_ = buffer;
  }

  const gvk::method& method() const { return *method_; }
  const method_statistics& statistics() const { return statistics_; }

  /// Gets ready to run. `borrowed` has the caller's inputs and then outputs, if the caller has
  /// them.
  void prepare(const size_bindings& sizes, const std::vector<device_range>& borrowed) {
    if (is_recorded_ && sizes == sizes_ && borrowed == borrowed_)
      return;
    is_recorded_ = false;
    sizes_ = sizes;
    borrowed_ = borrowed;
    place_buffers();
    record();
  }

  /// Where the host writes an input, or reads an output or the status.
  std::byte* host_memory(std::uint32_t buffer) const { return host_[buffer]; }

  void run() {
    staging_.flush();
    recording_->run([this] { return goes_on(); });
    staging_.invalidate();
    ++statistics_.runs;
    statistics_.milliseconds = recording_->milliseconds();
    if (status_)
      check_status(host_[*status_]);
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

  /// The host would read slowly from where the device computes, unless that memory is cached.
  bool is_staged(role what) const {
    return reaches_host(what) &&
           (loaded_->on.stages() || (what != role::input && !activations_.is_cached()));
  }

  std::uint64_t bytes_of(const gvk::buffer& buffer) const {
    const std::int64_t bytes = count_of(buffer.bytes, sizes_);
    expect_within(loaded_->on.info(), static_cast<std::uint64_t>(bytes), block_bytes,
                  "bytes in one tensor");
    return bound_bytes(static_cast<std::uint64_t>(bytes));
  }

  /// Memory only grows, and ahead of need, so that sizes which grow from run to run seldom
  /// allocate.
  void reserve(arena& memory, std::uint64_t bytes, std::vector<lifetime> needs,
               memory_use use) const {
    /// A method that never needs more than this gets all of it at once.
    constexpr std::uint64_t modest_bytes = std::uint64_t{64} << 20;
    if (memory.bytes() >= bytes)
      return;
    // A driver may grant block after block, far beyond the memory that it has.
    const std::uint64_t available = heap_bytes(loaded_->on);
    expect_within(loaded_->on.info(), bytes, available, "bytes of activations");
    for (std::size_t i = 0; i < needs.size(); ++i)
      if (const std::int64_t high = method_->buffers[i].bytes.range().high; needs[i].bytes != 0)
        needs[i].bytes = bound_bytes(std::clamp<std::int64_t>(high, 0, block_bytes));
    const std::uint64_t most = plan_memory(needs).bytes;
    const std::uint64_t ample =
        most <= modest_bytes ? most : std::min({most, 2 * memory.bytes(), available / 2});
    memory = {};
    try {
      memory = arena(loaded_->on, std::max(bytes, ample), use);
    } catch (const error&) {
      if (ample <= bytes)
        throw;
      memory = arena(loaded_->on, bytes, use);
    }
  }

  void place_buffers() {
    const std::vector<gvk::buffer>& buffers = method_->buffers;
    std::vector<lifetime> on_device(buffers.size());
    for (std::size_t i = 0; i < buffers.size(); ++i)
      if (const gvk::buffer& each = buffers[i];
          each.role != role::stored && !is_borrowed(each.role))
        on_device[i] = {bytes_of(each), each.first, each.last};
    const memory_plan plan = plan_memory(on_device);
    reserve(activations_, plan.bytes, on_device, tensor_memory(loaded_->on));

    std::vector<lifetime> staged(buffers.size());
    for (std::size_t i = 0; i < buffers.size(); ++i)
      staged[i].bytes = is_staged(buffers[i].role) ? on_device[i].bytes : 0;
    const memory_plan staging_plan = plan_memory(staged);
    reserve(staging_, staging_plan.bytes, staged, memory_use::staging);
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

  bound_method bound() const {
    bound_method made{loaded_->program, *method_, loaded_->pipelines, sizes_, ranges_};
    if (status_) {
      made.status = ranges_[*status_];
      made.staged_status = staged_[*status_];
    }
    return made;
  }

  /// After a failure no loop has another round, since its test may never end it.
  bool goes_on() const {
    std::array<std::uint32_t, 2> words{};
    staging_.invalidate();
    if (status_)
      std::memcpy(words.data(), host_[*status_], sizeof words);
    return words[0] == 0 && words[answer_offset / 4] != 0;
  }

  void record() {
    if (!recording_)
      recording_ = std::make_unique<recording>(loaded_->on, loaded_->timed);
    recording_->start(bound());
    command_list& commands = recording_->commands();
    const std::vector<gvk::buffer>& buffers = method_->buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].role == role::status)
        commands.clear(ranges_[i]);
      else if (buffers[i].role == role::input && staged_[i].bytes != 0)
        commands.copy(staged_[i], ranges_[i]);
    }
    recording_->record_dispatches(bound(), false);
    for (std::size_t i = 0; i < buffers.size(); ++i)
      if (buffers[i].role != role::input && staged_[i].bytes != 0)
        commands.copy(ranges_[i], staged_[i]);
    commands.finish();

    ++statistics_.recordings;
    statistics_.dispatches = recording_->dispatches();
    statistics_.barriers = commands.barriers();
    statistics_.submissions = commands.submissions();
    is_recorded_ = true;
  }

  /// Takes back what a failed run has written into its state.
  void roll_back() const {
    if (std::ranges::none_of(method_->dispatches, &gvk::dispatch::rolls_back))
      return;
    recording undoing(loaded_->on, false);
    undoing.start(bound());
    undoing.record_dispatches(bound(), true);
    undoing.commands().finish();
    undoing.run([] { return false; });
  }

  void check_status(const std::byte* status) const {
    std::uint32_t number = 0;
    std::int64_t culprit = 0;
    std::memcpy(&number, status, sizeof number);
    std::memcpy(&culprit, status + 8, sizeof culprit);
    if (number == 0)
      return;
    roll_back();
    require(number <= method_->dispatches.size(), "an unknown dispatch reported a failure");
    const gvk::dispatch& dispatch = method_->dispatches[number - 1];
    fail(dispatch.label, ": ", dispatch.failure, " (got ", culprit, ')');
  }

  const loaded_program* loaded_;
  const gvk::method* method_;
  std::optional<std::size_t> status_;
  size_bindings sizes_;
  std::vector<device_range> borrowed_;
  arena activations_;
  arena staging_;
  /// For each buffer: its place on the device, its twin in staging memory, and the host's view.
  std::vector<device_range> ranges_;
  std::vector<device_range> staged_;
  std::vector<std::byte*> host_;
  std::unique_ptr<recording> recording_;
  bool is_recorded_ = false;
  method_statistics statistics_;
};

}
}
