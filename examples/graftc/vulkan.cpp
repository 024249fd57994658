// `.gvk` files: compiling them, running them, and `graftc devices`.
#include "device_file.hpp"
#include "graftc.hpp"

#include <graft/vulkan.hpp>

#include <nlohmann/json.hpp>

#include <future>

namespace graftc {
namespace {

namespace vulkan = graft::vulkan;

vulkan::device device_for(const arguments& given) {
  return vulkan::device(vulkan::device_options{given.text("--device")});
}

void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  graft::atomic_file file(path);
  file.write(bytes);
  file.commit();
}

vulkan::device_info described_device(const arguments& given) {
  const std::string name = given.text("--device");
  return ending_of(name) == ".json" ? read_device_file(path_of(name)) : device_for(given).info();
}

bool halves_activations(const arguments& given) {
  return given.choice("--activations", {"fp32", "fp16"}) == "fp16";
}

vulkan::profile profile_for(const arguments& given) {
  if (given.choice("--profile", {"portable", "native"}) == "portable") {
    if (given.has("--device"))
      throw usage_error("--device needs --profile native: a portable file suits every device");
    if (halves_activations(given))
      throw usage_error("--activations fp16 needs --profile native: not every device has float16");
    return {};
  }
  const vulkan::device_info device = described_device(given);
  if (halves_activations(given) && !device.float16)
    fail(device.name(),
         " lacks shaderFloat16 or storageBuffer16BitAccess; leave out --activations");
  return vulkan::native_profile(device);
}

vulkan::backend<> configured(const arguments& given) {
  vulkan::backend<> chosen{profile_for(given)};
  if (given.has("--dump-shaders")) {
    const std::filesystem::path folder = path_of(given.text("--dump-shaders"));
    create_folder(folder);
    chosen.on_shader = [folder](const std::string& name, const std::string& glsl) {
      write_file(folder / (name + ".comp"), graft::bytes_of(glsl));
    };
  }
  if (!given.has("--quiet"))
    chosen.on_warning = [](const std::string& sentence) {
      print_error(message("warning: ", sentence,
                          ". A run past it may be refused; export with a lower",
                          " max, or fix the sizes with --shape\n"));
    };
  return chosen;
}

backend vulkan_backend(const arguments& given) {
  const bool activations = halves_activations(given);
  const bool weights = given.has("--precision")
                           ? given.choice("--precision", {"fp32", "fp16"}) == "fp16"
                           : activations;
  // Emitting refuses the same, so only a command that does not emit needs the check.
  const bool checks = given.command() == "inspect";
  const graft::compiler<vulkan::default_pipeline, vulkan::backend<>> compiler(configured(given));
  const auto lower = [=](tensor_module m, context c) {
    if (activations)
      c.options.set(vulkan::activation_precision::fp16);
    if (weights)
      c.options.set(vulkan::weight_precision::fp16);
    m = compiler.lower(std::move(m), std::move(c));
    if (checks)
      compiler.backend().check(m);
    return m;
  };
  // glslang's first shader takes as long as a small model's passes, so the two run side by side.
  const auto when = std::launch::deferred | (checks ? std::launch{} : std::launch::async);
  const auto warm_up =
      std::async(when, vulkan::glslang_compiler::compile, "#version 450\nvoid main() {}").share();
  return {lower, [compiler, warm_up](const tensor_module& m, const graft::byte_sink& out) {
            compiler.backend().emit(m, out);
          }};
}

array to_array(const vulkan::tensor_info& info, std::vector<std::byte> bytes) {
  const auto held = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
  return {info.element, info.shape, graft::tensor::dense_strides(info.shape), 0, *held, held};
}

std::vector<array> run_once(vulkan::host_runner& runner, std::vector<array> arrays,
                            const std::string& method) {
  std::vector<vulkan::host_input> inputs;
  for (array& each : arrays) {
    each = each.contiguous();
    inputs.push_back({{each.element(), each.shape()}, each.bytes()});
  }
  std::vector<array> results;
  for (auto& [info, bytes] : runner.run(inputs, method))
    results.push_back(to_array(info, std::move(bytes)));
  return results;
}

void print_timings(const vulkan::model& model, const std::string& method) {
  const vulkan::method_statistics& statistics = model.statistics(method);
  for (std::size_t i = 0; i < statistics.milliseconds.size(); ++i) {
    const vulkan::gvk::dispatch& dispatch = model.method(method).dispatches[i];
    print(message(column(decimal_text(statistics.milliseconds[i], 3) + " ms", 13),
                  column(model.program().shaders[dispatch.shader].name, 16), dispatch.label, "\n"));
  }
  print(message(statistics.dispatches, " dispatches, ", statistics.barriers, " barriers, ",
                model.program().shaders.size(), " shaders, ",
                size_text(statistics.activation_bytes), " of activations for a peak of ",
                size_text(statistics.peak_live_bytes), "\n"));
}

method_description describe_method(const vulkan::gvk::method& method,
                                   const vulkan::gvk::program& program) {
  method_description found{.name = method.name, .alias = method.alias, .guards = method.guards};
  for (const vulkan::gvk::port& input : method.inputs)
    found.inputs.push_back(port_of(input.name, message(input.element), input.shape));
  for (const vulkan::gvk::port& output : method.outputs)
    found.outputs.push_back(port_of(output.name, message(output.element), output.shape));
  // The file keeps only the size of a state, whose layout is its kernels' own.
  std::map<std::string, std::int64_t> state;
  for (const vulkan::gvk::buffer& buffer : method.buffers)
    if (buffer.role == vulkan::gvk::buffer_role::stored)
      if (const auto& stored = program.stored[buffer.stored]; !stored.state.empty())
        state.emplace(stored.state, stored.bytes);
  for (const auto& [name, bytes] : state)
    found.state.push_back(port_of(name, "bytes", std::array{bytes}));
  return found;
}

/// It needs no device. Each dispatch counts as an operator.
description describe_gvk(const graft::mapped_file& bytes) {
  const vulkan::gvk::program program = vulkan::gvk::decode(bytes.bytes()).contents;
  description model{.format = ".gvk",
                    .facts = {{"producer", program.producer},
                              {"format_version", message(program.version)},
                              {"profile", program.profile}}};
  std::string features;
  for (const std::string& feature : program.features)
    features += message(features.empty() ? "" : ", ", feature);
  model.facts.emplace_back("needs",
                           message("Vulkan 1.1", features.empty() ? "" : " with ", features));
  for (const vulkan::gvk::method& method : program.methods) {
    model.methods.push_back(describe_method(method, program));
    for (const vulkan::gvk::dispatch& dispatch : method.dispatches)
      ++model.operators[dispatch.label.substr(0, dispatch.label.find(' '))];
  }
  std::uint64_t weights = 0;
  for (const vulkan::gvk::stored_tensor& stored : program.stored)
    weights += stored.state.empty() ? stored.bytes : 0;
  model.weight_bytes = weights;
  return model;
}

runner load(const arguments& given) {
  const vulkan::device on = device_for(given);
  const std::filesystem::path cache_path = path_of(given.text("--pipeline-cache"));
  const auto saved =
      std::filesystem::exists(cache_path) ? graft::mapped_file(cache_path) : graft::mapped_file();
  const vulkan::pipeline_cache cache(on, saved.bytes());
  bool wants_timings = given.has("--timings");
  const auto model = std::make_shared<vulkan::model>(
      on, path_of(given.model()), vulkan::load_options{cache.handle(), wants_timings});
  if (!cache_path.empty())
    write_file(cache_path, cache.bytes());

  const std::string method = given.text("--method");
  const auto from_host = std::make_shared<vulkan::host_runner>(on, *model);
  const auto run = [=](const std::vector<array>& inputs) mutable {
    std::vector<array> outputs = run_once(*from_host, inputs, method);
    // A driver may compile shaders during the first run, so a second one is timed.
    if (std::exchange(wants_timings, false)) {
      run_once(*from_host, inputs, method);
      print_timings(*model, method);
    }
    return outputs;
  };
  description known{".gvk"};
  for (const vulkan::gvk::method& each : model->program().methods)
    known.methods.push_back(describe_method(each, model->program()));
  return {find_method(known, method), run};
}

} // namespace

void list_devices(const arguments& given) {
  if (given.has("--output")) {
    const std::string path = given.text("--output");
    if (ending_of(path) != ".json")
      throw usage_error(message("a device is described in a .json file, not in ", path));
    write_file(path_of(path), graft::bytes_of(device_json(device_for(given).info())));
    if (given.has("--json"))
      print_json({{"output", path}});
    return;
  }
  if (given.has("--device"))
    throw usage_error("devices takes --device only with --output");
  constexpr std::array kinds{"other", "integrated GPU", "discrete GPU", "virtual GPU", "CPU"};
  const std::vector<vulkan::device_info> all = vulkan::devices();
  if (all.empty())
    fail("there is no Vulkan device; install the GPU's driver, or mesa-vulkan-drivers for the CPU");
  if (given.has("--json")) {
    json listed = json::array();
    for (const vulkan::device_info& each : all)
      listed.push_back({{"name", each.name()},
                        {"kind", kinds.at(each.properties.deviceType)},
                        {"float16", each.float16},
                        {"float64", each.float64},
                        {"usable", each.usable()}});
    return print_json({{"devices", listed}});
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    const VkPhysicalDeviceProperties& properties = all[i].properties;
    print(message(i, ": ", all[i].name(), ", ", kinds.at(properties.deviceType), ", Vulkan ",
                  VK_API_VERSION_MAJOR(properties.apiVersion), '.',
                  VK_API_VERSION_MINOR(properties.apiVersion), all[i].float64 ? ", float64" : "",
                  all[i].usable() ? "\n" : ", not usable\n"));
  }
}

std::vector<target> vulkan_targets() {
  return {{".gvk", vulkan_backend, pass_table::of<vulkan::default_pipeline>,
           vulkan::vulkan_registry, load, describe_gvk}};
}

}
