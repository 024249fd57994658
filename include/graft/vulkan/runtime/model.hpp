// A .gvk file loaded on a device.
#pragma once
#include <graft/support/mapped_file.hpp>
#include <graft/vulkan/runtime/arguments.hpp>
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/file.hpp>
#include <graft/vulkan/runtime/method_runner.hpp>
#include <graft/vulkan/runtime/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan {

/// How a `model` is loaded.
struct load_options {
  /// The application's cache, which makes loading the same shaders again quicker.
  VkPipelineCache pipeline_cache = VK_NULL_HANDLE;
  /// Has the device time each dispatch, for `model::statistics`.
  bool timings = false;
};

/// Weights, state and pipelines on a device. One thread at a time may use a model. A run has
/// finished when `run` returns. An empty method name means `forward`, or the only method, and an
/// unknown one fails. Loading fails as `gvk::decode` does, or if the device
/// lacks a feature or memory. A run fails if the inputs do not suit the method, the sizes pass the
/// device's limits, or a dispatch reports an error; it then leaves the state as it was.
class model {
public:
  /// Loads a `.gvk` file. Its errors name the path.
  model(const device& on, const std::filesystem::path& path, const load_options& options = {}) {
    const mapped_file source(path);
    try {
      load(on, source.bytes(), source, options);
    } catch (const error& problem) {
      fail(path.string(), ": ", problem.what());
    }
  }

  /// The bytes are not needed afterwards.
  model(const device& on, std::span<const std::byte> bytes, const load_options& options = {}) {
    load(on, bytes, {}, options);
  }

  /// The file's tables: its methods, shaders and required features.
  const gvk::program& program() const { return loaded_->program; }
  /// A method's inputs, outputs and guards.
  const gvk::method& method(std::string_view name = {}) const {
    return runners_[position_of(name)].method();
  }
  const method_statistics& statistics(std::string_view name = {}) const {
    return runners_[position_of(name)].statistics();
  }

  /// What a method gives for inputs like these. Fails unless it takes them.
  std::vector<tensor_info> output_infos(std::span<const tensor_info> inputs,
                                        std::string_view name = {}) const {
    const size_bindings sizes = detail::match_inputs(method(name), inputs);
    std::vector<tensor_info> infos;
    for (const gvk::port& port : method(name).outputs)
      infos.push_back(detail::info_of(port, sizes));
    return infos;
  }

  /// From host memory to host memory. Fails unless the file was compiled with its transfers.
  std::vector<host_output> run(std::span<const host_input> inputs, std::string_view name = {}) {
    if (program().requires_backend_transfers)
      fail("the model was compiled without insert-transfers, so it takes device buffers");
    detail::method_runner& runner = runners_[position_of(name)];
    const gvk::method& chosen = runner.method();
    const size_bindings sizes = detail::match_inputs(chosen, detail::infos_of(inputs));
    detail::expect_whole(chosen, inputs);

    runner.prepare(sizes, {});
    for (std::size_t i = 0; i < inputs.size(); ++i)
      std::copy(inputs[i].bytes.begin(), inputs[i].bytes.end(),
                runner.host_memory(chosen.inputs[i].buffer));
    runner.run();

    std::vector<host_output> outputs;
    for (const gvk::port& port : chosen.outputs) {
      const tensor_info info = detail::info_of(port, sizes);
      const std::byte* start = runner.host_memory(port.buffer);
      outputs.push_back({info, {start, start + info.bytes()}});
    }
    return outputs;
  }

  /// Needs a file that was compiled without its transfers, and the caller's ranges: aligned, large
  /// enough, and with no output overlapping another. The recorded commands refer to those buffers
  /// until other ones are passed, or until `forget_buffers`.
  void run(std::span<const device_input> inputs, std::span<const device_range> outputs,
           std::string_view name = {}) {
    if (!program().requires_backend_transfers)
      fail("the model takes host memory; compile it without insert-transfers for device buffers");
    detail::method_runner& runner = runners_[position_of(name)];
    const gvk::method& chosen = runner.method();
    const size_bindings sizes = detail::match_inputs(chosen, detail::infos_of(inputs));
    if (outputs.size() != chosen.outputs.size())
      fail(chosen.name, " gives ", chosen.outputs.size(), " outputs, but got ranges for ",
           outputs.size());

    std::vector<device_range> ranges;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ranges.push_back(detail::fit_range(inputs[i].range, inputs[i].info, loaded_->on,
                                         detail::port_name("input", i, chosen.inputs[i])));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::string port = detail::port_name("output", i, chosen.outputs[i]);
      const device_range range = detail::fit_range(
          outputs[i], detail::info_of(chosen.outputs[i], sizes), loaded_->on, port);
      for (const device_range& other : ranges)
        if (range.overlaps(other))
          fail(port, " overlaps another input or output");
      ranges.push_back(range);
    }
    runner.prepare(sizes, ranges);
    runner.run();
  }

  /// Drops recorded commands and activation memory. Call it before destroying a buffer that a run
  /// has used, because a driver may give the same handle to a new one.
  void forget_buffers() {
    for (detail::method_runner& runner : runners_)
      runner = {*loaded_, runner.method()};
  }

  /// Gives the buffers that methods write their first values again.
  void reset_state() { loaded_->stored.reset_state(); }

  /// The bytes that a state holds now. `program().stored` has the names; an unknown one fails.
  std::vector<std::byte> read_state(std::string_view name) const {
    const std::uint32_t stored = detail::find_state(program(), name);
    std::vector<std::byte> bytes(program().stored[stored].bytes);
    loaded_->stored.read(stored, bytes);
    return bytes;
  }

  /// Replaces a state by what `read_state` gave for the same file. Fails if the size differs.
  void write_state(std::string_view name, std::span<const std::byte> bytes) {
    const std::uint32_t stored = detail::find_state(program(), name);
    detail::expect_size(program().stored[stored], bytes.size());
    loaded_->stored.write(stored, bytes);
  }

private:
  void load(const device& on, std::span<const std::byte> bytes, const mapped_file& source,
            const load_options& options) {
    gvk::file file = gvk::decode(bytes);
    detail::check_features(file.contents, on.info());
    detail::weights stored(on, file, source);
    std::vector<detail::compute_pipeline> pipelines(file.contents.shaders.size());
    detail::for_each_shader(pipelines.size(), [&](std::size_t i) {
      pipelines[i] = detail::make_pipeline(on, file.contents.shaders[i], options.pipeline_cache);
    });
    loaded_ = std::make_unique<detail::loaded_program>(detail::loaded_program{
        on, std::move(file.contents), std::move(pipelines), std::move(stored), options.timings});
    for (const gvk::method& each : loaded_->program.methods)
      runners_.emplace_back(*loaded_, each);
  }

  std::size_t position_of(std::string_view name) const {
    if (name.empty() && runners_.size() == 1)
      return 0;
    name = name.empty() ? "forward" : name;
    std::string known;
    std::optional<std::size_t> aliased;
    for (std::size_t i = 0; i < runners_.size(); ++i) {
      if (runners_[i].method().name == name)
        return i;
      aliased = runners_[i].method().alias == name ? i : aliased;
      known += message(i == 0 ? "" : ", ", runners_[i].method().name);
    }
    if (aliased)
      return *aliased;
    fail("the model has no method '", name, "'; it has ", known);
  }

  std::unique_ptr<detail::loaded_program> loaded_;
  std::vector<detail::method_runner> runners_;
};

}
