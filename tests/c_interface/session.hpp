// A loaded model, and short words for the calls that the tests of the C interface make.
#pragma once
#include <graft/vulkan/runtime.h>

#include <doctest/doctest.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

namespace c_checks {

using floats = std::vector<float>;
using sizes = std::vector<std::int64_t>;

inline constexpr const char* session_file = "tests/c_interface/session.gvk";

/// Frees the error, and gives its code and message as "CODE: MESSAGE", or "ok" if there is none.
inline std::string outcome(graft_vk_error* error) {
  const std::unique_ptr<graft_vk_error, void (*)(graft_vk_error*)> held(error, graft_vk_error_free);
  return error == nullptr ? "ok" : std::to_string(error->code) + ": " + error->message;
}

inline void must(graft_vk_error* error) { REQUIRE(outcome(error) == "ok"); }

inline void check_error(graft_vk_error* error, int code, const std::string& words) {
  const std::string text = outcome(error);
  INFO("wanted ", code, " with \"", words, "\", but got ", text);
  CHECK((text.starts_with(std::to_string(code) + ": ") && text.find(words) != std::string::npos));
}

inline std::string contents_of(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class T> std::vector<T> elements_of(const graft_vk_tensor* tensor) {
  const auto* first = static_cast<const T*>(tensor->data);
  return {first, first + tensor->bytes / sizeof(T)};
}

template <class T>
graft_vk_error* set(graft_vk_method* method, const char* name, std::int32_t dtype,
                    const sizes& shape, const std::vector<T>& data) {
  return graft_vk_method_set_input(method, name, dtype, shape.size(), shape.data(), data.data(),
                                   data.size() * sizeof(T));
}

inline const graft_vk_tensor* output(const graft_vk_method* method, const char* name) {
  const graft_vk_tensor* tensor = nullptr;
  must(graft_vk_method_output(method, name, &tensor));
  return tensor;
}

struct session {
  graft_vk_device* device = nullptr;
  graft_vk_model* model = nullptr;

  explicit session(const char* path = session_file) {
    must(graft_vk_device_open(nullptr, &device));
    must(graft_vk_model_load(device, path, &model));
  }
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() {
    graft_vk_model_free(model);
    graft_vk_device_free(device);
  }

  graft_vk_method* method(const char* name = nullptr) const {
    graft_vk_method* found = nullptr;
    must(graft_vk_model_method(model, name, &found));
    return found;
  }

  /// Runs `forward` of session.gvk, which adds the amounts to its bins.
  graft_vk_error* try_adding(const sizes& at, const floats& amounts) const {
    must(set(method(), "at", GRAFT_VK_INT64, {std::ssize(at)}, at));
    must(set(method(), "amounts", GRAFT_VK_FLOAT32, {std::ssize(amounts)}, amounts));
    return graft_vk_method_run(method());
  }

  floats add(const sizes& at, const floats& amounts) const {
    must(try_adding(at, amounts));
    return elements_of<float>(output(method(), "bins"));
  }
};

}
