// The C interface of <graft/vulkan/runtime.h>, over the C++ runtime. It is all of graft::vulkan_c.
#include <graft/vulkan/runtime.h>
#include <graft/vulkan/runtime.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail::c_interface {

static_assert(dtype_count == GRAFT_VK_FLOAT64 + 1, "runtime.h must name every dtype");

/// For what C holds pointers into.
struct pinned {
  pinned() = default;
  pinned(const pinned&) = delete;
  pinned& operator=(const pinned&) = delete;
};

/// Owns `Item`s, and shows them to C as an array of pointers to their base, `View`.
template <class View, class Item = View> class pointer_list {
public:
  template <class... Arguments> void add(Arguments&&... arguments) {
    items_.push_back(std::make_unique<Item>(std::forward<Arguments>(arguments)...));
    views_.push_back(items_.back().get());
  }

  Item& operator[](std::size_t position) const { return *items_[position]; }
  std::size_t size() const { return views_.size(); }
  const View* const* data() const { return views_.data(); }

private:
  std::vector<std::unique_ptr<Item>> items_;
  std::vector<const View*> views_;
};

// Errors

struct owned_error : graft_vk_error, pinned {
  owned_error(std::int32_t kind, const char* cause) : graft_vk_error{kind, nullptr}, text(cause) {
    message = text.c_str();
  }

  std::string text;
};

/// Reporting it must not allocate, so it is shared, and never freed.
constexpr graft_vk_error no_memory{GRAFT_VK_ERROR_MEMORY, "the host is out of memory"};

struct coded_error : error {
  coded_error(std::int32_t kind, const std::string& cause) : error(cause), code(kind) {}

  std::int32_t code;
};

template <class... Parts> [[noreturn]] void refuse(std::int32_t code, const Parts&... parts) {
  throw coded_error(code, message(parts...));
}

/// Runs `body`, and returns what it throws as an error: of the kind `code`, unless it has its own.
template <class Body> graft_vk_error* guarded(std::int32_t code, const Body& body) noexcept {
  try {
    try {
      body();
      return nullptr;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::length_error&) {
      throw;
    } catch (const coded_error& cause) {
      return new owned_error(cause.code, cause.what());
    } catch (const std::exception& cause) {
      return new owned_error(code, cause.what());
    } catch (...) {
      return new owned_error(code, "the Vulkan driver threw an exception");
    }
  } catch (...) {
    return const_cast<graft_vk_error*>(&no_memory);
  }
}

/// Runs `body`, and gives its failure the kind `code`.
template <class Body> auto failing_as(std::int32_t code, const Body& body) {
  return graft::detail::on_error(body, [&](const error& cause) { refuse(code, cause.what()); });
}

template <class T> T* required(T* pointer, const char* parameter) {
  if (pointer == nullptr)
    refuse(GRAFT_VK_ERROR_ARGUMENT, "the argument '", parameter, "' is null");
  return pointer;
}

/// An array, which may be null if it is empty.
template <class T> std::span<T> required(T* first, std::size_t count, const char* parameter) {
  return {count == 0 ? first : required(first, parameter), count};
}

/// As `guarded`, for a function whose result is what `make` returns.
template <class Result, class Make>
graft_vk_error* giving(Result** result, std::int32_t code, const Make& make) noexcept {
  return guarded(code, [&] {
    if (result == nullptr)
      refuse(GRAFT_VK_ERROR_ARGUMENT, "the last argument, for the result, is null");
    *result = nullptr;
    *result = make();
  });
}

// Descriptions. Each is a structure of the C header, with what that points to.

struct device_description : graft_vk_device_info, pinned {
  explicit device_description(const device_info& info) : graft_vk_device_info{}, text(info.name()) {
    name = text.c_str();
    kind = info.properties.deviceType;
    is_usable = info.usable() ? 1 : 0;
  }

  std::string text;
};

struct device_list : graft_vk_device_list {
  device_list() : graft_vk_device_list{} {
    for (const device_info& info : vulkan::devices())
      all.add(info);
    count = all.size();
    devices = all.data();
  }

  pointer_list<graft_vk_device_info, device_description> all;
};

struct port_description : graft_vk_port, pinned {
  explicit port_description(const gvk::port& port) : graft_vk_port{} {
    for (const size_expr& size : port.shape) {
      sizes.push_back(size.is_static() ? size.constant() : GRAFT_VK_DYNAMIC);
      texts.push_back(to_string(size));
      lows.push_back(std::max<std::int64_t>(size.range().low, 0));
      highs.push_back(size.range().high);
    }
    for (const std::string& text : texts)
      text_pointers.push_back(text.c_str());
    name = port.name.c_str();
    dtype = static_cast<std::int32_t>(port.element);
    rank = sizes.size();
    shape = sizes.data();
    shape_text = text_pointers.data();
    min_shape = lows.data();
    max_shape = highs.data();
  }

  std::vector<std::int64_t> sizes, lows, highs;
  std::vector<std::string> texts;
  std::vector<const char*> text_pointers;
};

struct method_description : graft_vk_signature {
  explicit method_description(const gvk::method& method) : graft_vk_signature{} {
    for (const gvk::port& port : method.inputs)
      input_ports.add(port);
    for (const gvk::port& port : method.outputs)
      output_ports.add(port);
    name = method.name.c_str();
    alias = method.alias.c_str();
    input_count = input_ports.size();
    inputs = input_ports.data();
    output_count = output_ports.size();
    outputs = output_ports.data();
  }

  pointer_list<graft_vk_port, port_description> input_ports, output_ports;
};

struct output_tensor : graft_vk_tensor, pinned {
  output_tensor(const gvk::port& port, host_output output)
      : graft_vk_tensor{}, held(std::move(output)) {
    name = port.name.c_str();
    dtype = static_cast<std::int32_t>(held.info.element);
    rank = held.info.shape.size();
    shape = held.info.shape.data();
    data = held.bytes.data();
    bytes = held.bytes.size();
  }

  host_output held;
};

// Arguments

bool is_dtype(std::int32_t number) { return number >= 0 && std::cmp_less(number, dtype_count); }

/// The ports of one side of a method. `kind` is "input" or "output".
struct port_list {
  const gvk::method& method;
  const char* kind;
  const std::vector<gvk::port>& ports;

  std::size_t find(std::size_t position) const {
    if (position >= ports.size())
      refuse(GRAFT_VK_ERROR_NOT_FOUND, method.name, " has no ", kind, ' ', position, "; ", known());
    return position;
  }

  std::size_t find(const char* name) const {
    const std::string_view wanted = required(name, "name");
    const auto count = wanted.empty() ? 0 : std::ranges::count(ports, wanted, &gvk::port::name);
    if (count != 1)
      refuse(GRAFT_VK_ERROR_NOT_FOUND, method.name, count == 0 ? " has no " : " has more than one ",
             kind, " called '", wanted, "'; ", known());
    return std::ranges::find(ports, wanted, &gvk::port::name) - ports.begin();
  }

  std::string known() const {
    std::string text;
    for (std::size_t i = 0; i < ports.size(); ++i)
      text += message(i == 0 ? "" : ", ", port_name(kind, i, ports[i]));
    return "it has " + (text.empty() ? "none" : text);
  }
};

/// A tensor as C passes it, which has not been checked.
struct tensor_argument {
  std::int32_t element;
  std::size_t rank;
  const std::int64_t* shape;
  const void* data;
  std::size_t bytes;

  /// A copy for the input `port`, which is called `name` in errors.
  host_output copy_for(const gvk::port& port, const std::string& name) const {
    if (!is_dtype(element))
      refuse(GRAFT_VK_ERROR_ARGUMENT, name, " has the dtype ", element, ", which does not exist");
    failing_as(GRAFT_VK_ERROR_INPUT,
               [&] { expect_dtype_and_rank(port, name, static_cast<dtype>(element), rank); });
    const std::span sizes = required(shape, rank, "shape");
    tensor_info info{port.element, {sizes.begin(), sizes.end()}};
    if (info.bytes() != bytes)
      refuse(GRAFT_VK_ERROR_ARGUMENT, name, " has ", bytes, " bytes, but its shape takes ",
             info.bytes());
    for (std::size_t axis = 0; axis < rank; ++axis)
      if (port.shape[axis].is_static() && port.shape[axis].constant() != sizes[axis])
        refuse(GRAFT_VK_ERROR_INPUT, "axis ", axis, " of ", name, " has size ", sizes[axis],
               ", but the model expects ", port.shape[axis]);
    const std::span contents = required(static_cast<const std::byte*>(data), bytes, "data");
    return {std::move(info), {contents.begin(), contents.end()}};
  }
};

}

using namespace graft::vulkan::detail::c_interface;
namespace vulkan = graft::vulkan;

// The handles

struct graft_vk_device {
  explicit graft_vk_device(const char* name)
      : opened(vulkan::device_options{name != nullptr ? name : ""}), info(opened.info()) {}

  vulkan::device opened;
  device_description info;
};

struct graft_vk_method : method_description {
  graft_vk_method(const vulkan::device& on, vulkan::model& owner, const vulkan::gvk::method& method)
      : method_description(method), method_(method), runner_(on, owner),
        inputs_(method.inputs.size()) {}

  /// A `Key` is a name or a position.
  template <class Key> void set_input(Key key, const tensor_argument& tensor) {
    const std::size_t position = port_list{method_, "input", method_.inputs}.find(key);
    inputs_[position] = tensor.copy_for(method_.inputs[position], input_name(position));
  }

  void run() {
    outputs_.reset();
    std::vector<vulkan::host_input> arguments;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!inputs_[i])
        refuse(GRAFT_VK_ERROR_ORDER, input_name(i), " of ", name, " has not been set");
      arguments.push_back({inputs_[i]->info, inputs_[i]->bytes});
    }
    // The run checks them too, but its failure would not tell a wrong input from a failed dispatch.
    failing_as(GRAFT_VK_ERROR_INPUT, [&] {
      vulkan::detail::match_inputs(method_,
                                   vulkan::detail::infos_of<vulkan::host_input>(arguments));
    });
    std::vector<vulkan::host_output> results = runner_.run(arguments, name);
    output_list made;
    for (std::size_t i = 0; i < results.size(); ++i)
      made.add(method_.outputs[i], std::move(results[i]));
    outputs_ = std::move(made);
  }

  template <class Key> const graft_vk_tensor* output(Key key) const {
    const std::size_t position = port_list{method_, "output", method_.outputs}.find(key);
    if (!outputs_)
      refuse(GRAFT_VK_ERROR_ORDER, name, " has no outputs: it has not run, or its last run failed");
    return &(*outputs_)[position];
  }

private:
  using output_list = pointer_list<graft_vk_tensor, output_tensor>;

  std::string input_name(std::size_t position) const {
    return vulkan::detail::port_name("input", position, method_.inputs[position]);
  }

  const vulkan::gvk::method& method_;
  vulkan::host_runner runner_;
  std::vector<std::optional<vulkan::host_output>> inputs_;
  std::optional<output_list> outputs_;
};

struct graft_vk_model : pinned {
  /// `source` is a path or bytes.
  template <class Source>
  graft_vk_model(const graft_vk_device& on, const Source& source) : loaded(on.opened, source) {
    for (const vulkan::gvk::method& method : loaded.program().methods)
      methods.add(on.opened, loaded, method);
    for (const vulkan::gvk::stored_tensor& stored : loaded.program().stored)
      if (!stored.state.empty())
        states.add(graft_vk_state_info{stored.state.c_str(), static_cast<size_t>(stored.bytes)});
    info = {methods.size(), methods.data(), states.size(), states.data()};
  }

  graft_vk_method& method(const char* name) const {
    return methods[&loaded.method(name != nullptr ? name : "") - loaded.program().methods.data()];
  }

  /// Fails unless there is such a state, of that size.
  void expect_state(const char* name, std::size_t bytes) const {
    const std::string_view wanted = required(name, "name");
    const std::uint32_t position = failing_as(GRAFT_VK_ERROR_NOT_FOUND, [&] {
      return vulkan::detail::find_state(loaded.program(), wanted);
    });
    failing_as(GRAFT_VK_ERROR_ARGUMENT,
               [&] { vulkan::detail::expect_size(loaded.program().stored[position], bytes); });
  }

  vulkan::model loaded;
  pointer_list<graft_vk_signature, graft_vk_method> methods;
  pointer_list<graft_vk_state_info> states;
  graft_vk_model_info info{};
};

// The functions, in the header's order

uint32_t graft_vk_api_version() { return GRAFT_VK_API_VERSION; }

void graft_vk_error_free(graft_vk_error* error) {
  if (error != &no_memory)
    delete static_cast<owned_error*>(error);
}

graft_vk_error* graft_vk_list_devices(graft_vk_device_list** list) {
  return giving(list, GRAFT_VK_ERROR_DEVICE, [] { return new device_list; });
}

void graft_vk_device_list_free(graft_vk_device_list* list) {
  delete static_cast<device_list*>(list);
}

graft_vk_error* graft_vk_device_open(const char* name, graft_vk_device** device) {
  return giving(device, GRAFT_VK_ERROR_DEVICE, [&] { return new graft_vk_device(name); });
}

graft_vk_error* graft_vk_device_describe(const graft_vk_device* device,
                                         const graft_vk_device_info** info) {
  return giving(info, GRAFT_VK_ERROR_ARGUMENT, [&] { return &required(device, "device")->info; });
}

void graft_vk_device_free(graft_vk_device* device) { delete device; }

const char* graft_vk_dtype_name(int32_t dtype) {
  // The names are views of literals, so each ends in a null character.
  return is_dtype(dtype) ? to_string(static_cast<graft::dtype>(dtype)).data() : nullptr;
}

size_t graft_vk_dtype_size(int32_t dtype) {
  return is_dtype(dtype) ? size_of(static_cast<graft::dtype>(dtype)) : 0;
}

graft_vk_error* graft_vk_model_load(const graft_vk_device* device, const char* path,
                                    graft_vk_model** model) {
  return giving(model, GRAFT_VK_ERROR_LOAD, [&] {
    const std::filesystem::path file = required(path, "path");
    return new graft_vk_model(*required(device, "device"), file);
  });
}

graft_vk_error* graft_vk_model_load_memory(const graft_vk_device* device, const void* data,
                                           size_t bytes, graft_vk_model** model) {
  return giving(model, GRAFT_VK_ERROR_LOAD, [&] {
    const std::span contents = required(static_cast<const std::byte*>(data), bytes, "data");
    return new graft_vk_model(*required(device, "device"), contents);
  });
}

graft_vk_error* graft_vk_model_describe(const graft_vk_model* model,
                                        const graft_vk_model_info** info) {
  return giving(info, GRAFT_VK_ERROR_ARGUMENT, [&] { return &required(model, "model")->info; });
}

void graft_vk_model_free(graft_vk_model* model) { delete model; }

graft_vk_error* graft_vk_model_method(graft_vk_model* model, const char* name,
                                      graft_vk_method** method) {
  return giving(method, GRAFT_VK_ERROR_NOT_FOUND,
                [&] { return &required(model, "model")->method(name); });
}

graft_vk_error* graft_vk_method_describe(const graft_vk_method* method,
                                         const graft_vk_signature** signature) {
  return giving(signature, GRAFT_VK_ERROR_ARGUMENT, [&] { return required(method, "method"); });
}

graft_vk_error* graft_vk_method_set_input(graft_vk_method* method, const char* name, int32_t dtype,
                                          size_t rank, const int64_t* shape, const void* data,
                                          size_t bytes) {
  return guarded(GRAFT_VK_ERROR_ARGUMENT, [&] {
    required(method, "method")->set_input(name, {dtype, rank, shape, data, bytes});
  });
}

graft_vk_error* graft_vk_method_set_input_at(graft_vk_method* method, size_t position,
                                             int32_t dtype, size_t rank, const int64_t* shape,
                                             const void* data, size_t bytes) {
  return guarded(GRAFT_VK_ERROR_ARGUMENT, [&] {
    required(method, "method")->set_input(position, {dtype, rank, shape, data, bytes});
  });
}

graft_vk_error* graft_vk_method_run(graft_vk_method* method) {
  return guarded(GRAFT_VK_ERROR_RUN, [&] { required(method, "method")->run(); });
}

graft_vk_error* graft_vk_method_output(const graft_vk_method* method, const char* name,
                                       const graft_vk_tensor** output) {
  return giving(output, GRAFT_VK_ERROR_ARGUMENT,
                [&] { return required(method, "method")->output(name); });
}

graft_vk_error* graft_vk_method_output_at(const graft_vk_method* method, size_t position,
                                          const graft_vk_tensor** output) {
  return giving(output, GRAFT_VK_ERROR_ARGUMENT,
                [&] { return required(method, "method")->output(position); });
}

graft_vk_error* graft_vk_model_reset_state(graft_vk_model* model) {
  return guarded(GRAFT_VK_ERROR_DEVICE, [&] { required(model, "model")->loaded.reset_state(); });
}

graft_vk_error* graft_vk_model_read_state(const graft_vk_model* model, const char* name, void* data,
                                          size_t bytes) {
  return guarded(GRAFT_VK_ERROR_DEVICE, [&] {
    required(model, "model")->expect_state(name, bytes);
    const std::span target = required(static_cast<std::byte*>(data), bytes, "data");
    std::ranges::copy(model->loaded.read_state(name), target.begin());
  });
}

graft_vk_error* graft_vk_model_write_state(graft_vk_model* model, const char* name,
                                           const void* data, size_t bytes) {
  return guarded(GRAFT_VK_ERROR_DEVICE, [&] {
    required(model, "model")->expect_state(name, bytes);
    model->loaded.write_state(name, required(static_cast<const std::byte*>(data), bytes, "data"));
  });
}
