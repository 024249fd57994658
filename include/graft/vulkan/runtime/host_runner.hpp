// Running from host memory, whether or not a file was compiled with its transfers.
#pragma once
#include <graft/vulkan/runtime/model.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan {

/// Runs any file from host memory. For one that was compiled without its transfers, it binds
/// buffers of its own, and keeps them for the next run. It must not outlive the model. Call
/// `model::forget_buffers` if the model is to run after the runner has gone.
class host_runner {
public:
  host_runner(device on, model& owner) : on_(std::move(on)), owner_(owner) {}

  /// As `model::run` from host memory, and fails as that does for the inputs.
  std::vector<host_output> run(std::span<const host_input> inputs, std::string_view method = {}) {
    if (!owner_.program().requires_backend_transfers)
      return owner_.run(inputs, method);

    const std::vector<tensor_info> output_infos =
        owner_.output_infos(detail::infos_of(inputs), method);
    detail::expect_whole(owner_.method(method), inputs);
    buffers_.resize(std::max(buffers_.size(), inputs.size() + output_infos.size()));
    std::vector<device_input> bound;
    for (const auto& [info, bytes] : inputs) {
      const device_buffer& buffer = buffer_for(bound.size(), bytes.size());
      std::ranges::copy(bytes, buffer.mapped().begin());
      bound.push_back({info, buffer.range()});
    }
    std::vector<device_range> ranges;
    for (const tensor_info& info : output_infos)
      ranges.push_back(buffer_for(inputs.size() + ranges.size(), info.bytes()).range());
    owner_.run(bound, ranges, method);

    std::vector<host_output> outputs;
    for (const tensor_info& info : output_infos) {
      const auto bytes = buffers_[inputs.size() + outputs.size()]->mapped().first(info.bytes());
      outputs.push_back({info, {bytes.begin(), bytes.end()}});
    }
    return outputs;
  }

private:
  const device_buffer& buffer_for(std::size_t position, std::uint64_t bytes) {
    std::optional<device_buffer>& buffer = buffers_[position];
    if (!buffer || buffer->range().bytes < bytes) {
      owner_.forget_buffers();
      buffer.emplace(on_, bytes);
    }
    return *buffer;
  }

  device on_;
  model& owner_;
  /// For the inputs, and then the outputs.
  std::vector<std::optional<device_buffer>> buffers_;
};

}
