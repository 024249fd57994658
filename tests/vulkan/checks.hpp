// What every compiled program must satisfy, whatever the graph.
#pragma once
#include "device.hpp"

#include <graft/tensor.hpp>

#include <doctest/doctest.h>
#include <graft/vulkan.hpp>
#include <spirv-tools/libspirv.hpp>

namespace vulkan_checks {

using namespace graft;
using namespace graft::tensor;
namespace gvk = vulkan::gvk;

using file_bytes = std::vector<std::byte>;

inline tensor_module parsed(std::string_view text) {
  return parse_module(text, tensor_registry() + vulkan::vulkan_registry());
}

/// Without the shared passes, so that the kernels get the graph as it was written.
inline tensor_module lowered(tensor_module m, context<domain> c = {}) {
  c.verify = true;
  run<pipeline<assume<functional>, vulkan::lowering>>(m, c);
  return m;
}

template <class Backend> file_bytes emitted_by(const Backend& backend, const tensor_module& m) {
  file_bytes file;
  backend.emit(m, [&](std::span<const std::byte> bytes) {
    file.insert(file.end(), bytes.begin(), bytes.end());
  });
  return file;
}

inline file_bytes emitted(const tensor_module& m, const vulkan::profile& target = {}) {
  return emitted_by(vulkan::backend<>{target}, m);
}

inline vulkan::profile native() { return vulkan::native_profile(test_device().info()); }

/// What `native` would be if the device were a GPU with all that we use, and so small that tests
/// reach its largest tiles.
inline vulkan::profile native_of_a_gpu() {
  vulkan::device_info info = test_device().info();
  info.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  info.properties.vendorID = 0x1002;
  info.fast_signed_dot = true;
  vulkan::profile gpu = vulkan::native_profile(info);
  gpu.name = "native of a GPU";
  gpu.workgroups = 2;
  return gpu;
}

inline context<domain> with_profile(const vulkan::profile& target) {
  context<domain> c;
  c.options.set(target);
  return c;
}

inline void check_spirv(const gvk::shader& shader) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  std::string problems;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* text) { problems += text; });
  CHECK_MESSAGE(tools.Validate(shader.spirv), problems);
}

/// The limits that Vulkan 1.1 guarantees, for the least sizes in range.
inline void check_portable(const gvk::program& program) {
  for (const std::string& feature : program.features)
    CHECK(feature == gvk::float64_feature);
  for (const gvk::method& method : program.methods)
    for (const gvk::dispatch& dispatch : method.dispatches) {
      INFO(dispatch.label);
      const auto& kinds = program.shaders[dispatch.shader].bindings;
      const auto texels = std::ranges::count(kinds, gvk::binding_kind::texels);
      CHECK(texels <= 16);
      CHECK(std::ssize(kinds) - texels <= 4);
      for (std::size_t i = 0; i < kinds.size(); ++i) {
        const size_range bytes = method.buffers[dispatch.buffers[i]].bytes.range();
        CHECK((kinds[i] == gvk::binding_kind::texels ? bytes.high <= 16 * 65536
                                                     : bytes.low <= 1 << 27));
      }
      for (const size_expr& groups : dispatch.groups)
        CHECK(groups.range().low <= 65535);
      CHECK(dispatch.loop_steps.range().low <= 65535);
    }
}

inline std::vector<array> run_on_device(vulkan::model& model, std::vector<array> arrays,
                                        std::string_view method = {}) {
  std::vector<vulkan::host_input> inputs;
  for (array& each : arrays) {
    each = each.contiguous();
    inputs.push_back({{each.element(), each.shape()}, each.bytes()});
  }
  std::vector<array> results;
  for (const auto& [info, bytes] : model.run(inputs, method))
    results.push_back(
        array(info.element, info.shape, dense_strides(info.shape), 0, bytes, nullptr).copy());
  return results;
}

/// Every symbol takes the value in its range that is nearest to `size`. Bytes take every value.
inline std::vector<array> random_inputs(const tensor_graph& g, std::int64_t size) {
  std::mt19937_64 random(size);
  std::vector<array> inputs;
  for (const value input : g.inputs()) {
    std::vector<const size_atom*> symbols;
    for (const size_expr& extent : g.type_of(input).shape)
      collect_symbols(extent, symbols);
    size_bindings sizes;
    for (const size_atom* symbol : symbols)
      sizes[symbol->name] = std::clamp(size, symbol->range.low, symbol->range.high);
    const tensor_type type =
        g.type_of(input).with(to_dimensions(fixed_shape(g.type_of(input).shape, sizes)));
    inputs.push_back(is_integer(type.element) && size_of(type.element) == 1
                         ? (domain::sample(type.with(dtype::float32), random) * 64)
                               .to(dtype::int32)
                               .to(type.element)
                         : domain::sample(type, random));
  }
  return inputs;
}

/// Tighter than the default for float32, to match the judge.
inline void check_agreement(const std::vector<array>& got, const std::vector<array>& wanted) {
  REQUIRE(got.size() == wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    INFO("output ", i);
    const double tolerance =
        got[i].element() == dtype::float32 ? 1e-5 : default_tolerance(got[i].element());
    CHECK(difference(got[i], wanted[i], tolerance).value_or("") == "");
  }
}

using input_sets = std::vector<std::vector<array>>;

/// The device agrees with the evaluator over a series of runs, so state counts too.
inline void check_on_device(const tensor_module& source, const input_sets& runs,
                            const std::vector<vulkan::profile>& profiles = {{}, native()},
                            const context<domain>& c = {}) {
  const tensor_module ready = lowered(source, c);
  interpreter oracle(source);
  input_sets wanted;
  for (const std::vector<array>& inputs : runs)
    wanted.push_back(oracle.run(inputs));
  for (const vulkan::profile& target : profiles) {
    INFO("profile ", target.name);
    vulkan::model model(test_device(), emitted(ready, target));
    for (const gvk::shader& shader : model.program().shaders)
      check_spirv(shader);
    if (target.name == "portable")
      check_portable(model.program());
    for (std::size_t i = 0; i < runs.size(); ++i)
      check_agreement(run_on_device(model, runs[i], "forward"), wanted[i]);
  }
  CHECK(take_complaints() == "");
}

/// Three sets of inputs, of three sizes. One set will do for a large model.
inline input_sets random_runs(const tensor_module& m) {
  const tensor_graph& g = m.function();
  const auto is_large = [&](value v) { return g.type_of(v).count().range().low > 2000; };
  if (std::ranges::any_of(g.inputs(), is_large))
    return {random_inputs(g, 7)};
  return {random_inputs(g, 7), random_inputs(g, 12), random_inputs(g, 1)};
}

}
