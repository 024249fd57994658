// The stored tensors of a program, on the device.
#pragma once
#include <graft/support/mapped_file.hpp>
#include <graft/vulkan/runtime/arena.hpp>
#include <graft/vulkan/runtime/commands.hpp>
#include <graft/vulkan/runtime/file.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// The most that passes through a staging buffer at once.
inline constexpr std::uint64_t staging_bytes = std::uint64_t{16} << 20;

/// Writes host bytes into an arena: in place, or in batches through a staging buffer.
class uploader {
public:
  uploader(const device& on, const arena& target) : device_(on), target_(target) {
    if (on.stages() && target.bytes() != 0)
      staging_.emplace(on, std::min(target.bytes(), staging_bytes));
  }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) {
    if (!staging_) {
      std::copy(bytes.begin(), bytes.end(), target_.mapped(offset));
      return;
    }
    while (!bytes.empty()) {
      const auto room = staging_->mapped().subspan(used_);
      const std::size_t length = std::min(bytes.size(), room.size());
      std::copy_n(bytes.begin(), length, room.begin());
      if (!commands_) {
        commands_ = std::make_unique<command_list>(device_);
        commands_->start();
      }
      commands_->copy({staging_->range().buffer, used_, length}, target_.range(offset, length));
      bytes = bytes.subspan(length);
      offset += length;
      used_ += length;
      if (length == room.size())
        flush();
    }
  }

  void write_zeros(std::uint64_t offset, std::uint64_t count) {
    const std::vector<std::byte> zeros(std::min<std::uint64_t>(count, 1 << 20));
    for (std::uint64_t done = 0; done < count; done += zeros.size())
      write(offset + done,
            std::span(zeros).first(std::min<std::uint64_t>(zeros.size(), count - done)));
  }

  void flush() {
    if (commands_) {
      commands_->finish();
      commands_->submit_and_wait();
    }
    commands_.reset();
    used_ = 0;
  }

private:
  const device& device_;
  const arena& target_;
  std::optional<device_buffer> staging_;
  std::unique_ptr<command_list> commands_;
  std::size_t used_ = 0;
};

/// Weights and state, which all methods share.
class weights {
public:
  /// Pages of `source` are given back as soon as they are on the device.
  weights(const device& on, const gvk::file& file, const mapped_file& source) : device_(on) {
    std::uint64_t end = 0;
    for (const gvk::stored_tensor& stored : file.contents.stored) {
      const std::uint64_t bytes = bound_bytes(stored.bytes);
      places_.push_back({next_offset(end, bytes), bytes});
      end = places_.back().offset + bytes;
    }
    memory_ = arena(on, end, tensor_memory(on));

    uploader upload(on, memory_);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const gvk::stored_tensor& stored = file.contents.stored[i];
      const auto bytes = file.stored.subspan(stored.offset, stored.extent());
      const std::uint64_t zeros = stored.bytes - stored.extent();
      upload.write(places_[i].offset, bytes);
      upload.write_zeros(places_[i].offset, zeros);
      if (!stored.state.empty())
        first_state_.push_back({places_[i].offset, {bytes.begin(), bytes.end()}, zeros});
      source.release(bytes);
    }
    upload.flush();
  }

  device_range range(std::uint32_t stored) const {
    return memory_.range(places_[stored].offset, places_[stored].bytes);
  }

  /// The first bytes of a stored tensor, as they are now.
  void read(std::uint32_t stored, std::span<std::byte> bytes) const {
    const std::uint64_t offset = places_[stored].offset;
    if (!device_.stages()) {
      std::copy_n(memory_.mapped(offset), bytes.size(), bytes.begin());
      return;
    }
    const arena staging(device_, std::min<std::uint64_t>(bytes.size(), staging_bytes),
                        memory_use::staging);
    command_list commands(device_);
    for (std::size_t done = 0; done < bytes.size(); done += staging.bytes()) {
      const std::size_t length = std::min<std::uint64_t>(staging.bytes(), bytes.size() - done);
      commands.start();
      commands.copy(memory_.range(offset + done, length), staging.range(0, length));
      commands.finish();
      commands.submit_and_wait();
      staging.invalidate();
      std::copy_n(staging.mapped(0), length, bytes.subspan(done).begin());
    }
  }

  void write(std::uint32_t stored, std::span<const std::byte> bytes) {
    uploader upload(device_, memory_);
    upload.write(places_[stored].offset, bytes);
    upload.flush();
  }

  void reset_state() {
    uploader upload(device_, memory_);
    for (const state& each : first_state_) {
      upload.write(each.offset, each.bytes);
      upload.write_zeros(each.offset, each.zeros);
    }
    upload.flush();
  }

private:
  struct place {
    std::uint64_t offset;
    std::uint64_t bytes;
  };
  struct state {
    std::uint64_t offset;
    /// It starts as these bytes, or else as so many zeros.
    std::vector<std::byte> bytes;
    std::uint64_t zeros;
  };

  device device_;
  std::vector<place> places_;
  std::vector<state> first_state_;
  arena memory_;
};

}
