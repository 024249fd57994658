// Each kind of error that the C interface returns, and what a failed call leaves behind.
#include "session.hpp"

namespace c_checks {

TEST_CASE("a null pointer is an error") {
  const session loaded;
  graft_vk_method* forward = loaded.method();
  graft_vk_model* model = nullptr;
  graft_vk_method* method = nullptr;
  const graft_vk_device_info* device_info = nullptr;
  const graft_vk_model_info* model_info = nullptr;
  const graft_vk_signature* signature = nullptr;
  const graft_vk_tensor* tensor = nullptr;
  std::int64_t one = 1;
  const auto is_null = [](const std::string& what, graft_vk_error* error) {
    check_error(error, GRAFT_VK_ERROR_ARGUMENT, what + " is null");
  };

  is_null("result,", graft_vk_list_devices(nullptr));
  is_null("result,", graft_vk_device_open(nullptr, nullptr));
  is_null("result,", graft_vk_device_describe(loaded.device, nullptr));
  is_null("result,", graft_vk_model_load(loaded.device, session_file, nullptr));
  is_null("result,", graft_vk_model_load_memory(loaded.device, "x", 1, nullptr));
  is_null("result,", graft_vk_model_describe(loaded.model, nullptr));
  is_null("result,", graft_vk_model_method(loaded.model, nullptr, nullptr));
  is_null("result,", graft_vk_method_describe(forward, nullptr));
  is_null("result,", graft_vk_method_output(forward, "bins", nullptr));
  is_null("result,", graft_vk_method_output_at(forward, 0, nullptr));

  is_null("'device'", graft_vk_device_describe(nullptr, &device_info));
  is_null("'device'", graft_vk_model_load(nullptr, session_file, &model));
  is_null("'device'", graft_vk_model_load_memory(nullptr, "x", 1, &model));
  is_null("'model'", graft_vk_model_describe(nullptr, &model_info));
  is_null("'model'", graft_vk_model_method(nullptr, nullptr, &method));
  is_null("'model'", graft_vk_model_reset_state(nullptr));
  is_null("'model'", graft_vk_model_read_state(nullptr, "calls", &one, 1));
  is_null("'model'", graft_vk_model_write_state(nullptr, "calls", &one, 1));
  is_null("'method'", graft_vk_method_describe(nullptr, &signature));
  is_null("'method'", graft_vk_method_set_input(nullptr, "at", GRAFT_VK_INT64, 1, &one, &one, 8));
  is_null("'method'", graft_vk_method_set_input_at(nullptr, 0, GRAFT_VK_INT64, 1, &one, &one, 8));
  is_null("'method'", graft_vk_method_run(nullptr));
  is_null("'method'", graft_vk_method_output(nullptr, "bins", &tensor));
  is_null("'method'", graft_vk_method_output_at(nullptr, 0, &tensor));

  is_null("'path'", graft_vk_model_load(loaded.device, nullptr, &model));
  is_null("'name'", graft_vk_method_set_input(forward, nullptr, GRAFT_VK_INT64, 1, &one, &one, 8));
  is_null("'name'", graft_vk_method_output(forward, nullptr, &tensor));
  is_null("'name'", graft_vk_model_read_state(loaded.model, nullptr, &one, 1));
  is_null("'name'", graft_vk_model_write_state(loaded.model, nullptr, &one, 1));
  is_null("'shape'", graft_vk_method_set_input(forward, "at", GRAFT_VK_INT64, 1, nullptr, &one, 8));
  is_null("'data'", graft_vk_method_set_input(forward, "at", GRAFT_VK_INT64, 1, &one, nullptr, 8));
  is_null("'data'", graft_vk_model_load_memory(loaded.device, nullptr, 1, &model));
  is_null("'data'", graft_vk_model_read_state(loaded.model, "calls", nullptr, 1));
  is_null("'data'", graft_vk_model_write_state(loaded.model, "calls", nullptr, 1));

  graft_vk_error_free(nullptr);
  graft_vk_device_list_free(nullptr);
  graft_vk_device_free(nullptr);
  graft_vk_model_free(nullptr);
}

TEST_CASE("an unknown name or position is answered with those that exist") {
  const session loaded;
  const int code = GRAFT_VK_ERROR_NOT_FOUND;
  graft_vk_method* method = loaded.method();
  const graft_vk_tensor* tensor = nullptr;
  char byte = 0;
  check_error(set(method, "x", GRAFT_VK_INT64, {1}, sizes{0}), code,
              "forward has no input called 'x'; it has input 0 (at), input 1 (amounts)");
  check_error(graft_vk_method_set_input_at(method, 2, GRAFT_VK_BOOL, 0, nullptr, &byte, 1), code,
              "forward has no input 2");
  check_error(graft_vk_method_output(method, "y", &tensor), code, "it has output 0 (bins)");
  check_error(graft_vk_method_output_at(method, SIZE_MAX, &tensor), code, "has no output");
  check_error(graft_vk_model_read_state(loaded.model, "cache", &byte, 1), code,
              "no state 'cache'; it has bins, calls, history");
  check_error(graft_vk_model_write_state(loaded.model, "", &byte, 1), code, "no state ''");
  check_error(graft_vk_model_method(loaded.model, "decode", &method), code,
              "no method 'decode'; it has forward, scale");
  CHECK(method == nullptr);
}

TEST_CASE("a device or a file that cannot be used is an error") {
  const session loaded;
  graft_vk_device* device = loaded.device;
  check_error(graft_vk_device_open("abacus", &device), GRAFT_VK_ERROR_DEVICE, "called 'abacus'");
  CHECK(device == nullptr);

  graft_vk_model* model = loaded.model;
  const auto load = [&](const std::string& bytes) {
    return graft_vk_model_load_memory(loaded.device, bytes.data(), bytes.size(), &model);
  };
  const int code = GRAFT_VK_ERROR_LOAD;
  std::string file = contents_of(session_file);
  check_error(graft_vk_model_load(loaded.device, "missing.gvk", &model), code, "open missing.gvk");
  CHECK(model == nullptr);
  check_error(graft_vk_model_load(loaded.device, "README.md", &model), code, "not a .gvk file");
  check_error(graft_vk_model_load_memory(loaded.device, nullptr, 0, &model), code, "not a .gvk");
  check_error(load(file.substr(0, file.size() / 2)), code, "cut short");
  file[file.size() / 2] ^= 1;
  check_error(load(file), code, "damaged");
}

TEST_CASE("a wrong input is refused, and the one before it stays") {
  const session loaded;
  graft_vk_method* scale = loaded.method("scale");
  const floats row{7, 8, 9};
  must(set(scale, "x", GRAFT_VK_FLOAT32, {1, 3}, floats{1, 2, 3}));
  must(set(scale, "factor", GRAFT_VK_FLOAT32, {}, floats{1}));

  int code = GRAFT_VK_ERROR_ARGUMENT;
  check_error(set(scale, "x", -1, {1, 3}, row), code, "dtype -1, which does not exist");
  check_error(set(scale, "x", 256 + GRAFT_VK_FLOAT32, {1, 3}, row), code, "does not exist");
  check_error(set(scale, "x", GRAFT_VK_FLOAT32, {-1, 3}, row), code, "an axis of size -1");
  check_error(set(scale, "x", GRAFT_VK_FLOAT32, {INT64_MAX, 3}, row), code, "overflow");
  check_error(set(scale, "x", GRAFT_VK_FLOAT32, {2, 3}, row), code,
              "input 0 (x) has 12 bytes, but its shape takes 24");
  code = GRAFT_VK_ERROR_INPUT;
  check_error(set(scale, "x", GRAFT_VK_INT32, {1, 3}, row), code,
              "input 0 (x) is int32, but the model expects float32");
  check_error(set(scale, "x", GRAFT_VK_FLOAT32, {3}, row), code, "has 1 axes");
  check_error(graft_vk_method_set_input(scale, "x", GRAFT_VK_FLOAT32, SIZE_MAX, sizes{1}.data(),
                                        row.data(), 12),
              code, "axes, but the model expects 2");
  check_error(set(scale, "x", GRAFT_VK_FLOAT32, {3, 1}, row), code,
              "axis 1 of input 0 (x) has size 1, but the model expects 3");

  must(graft_vk_method_run(scale));
  CHECK(elements_of<float>(output(scale, "y")) == floats{11, 22, 33});
}

TEST_CASE("calls out of order are errors") {
  const session loaded;
  const graft_vk_tensor* tensor = nullptr;
  check_error(graft_vk_method_output_at(loaded.method(), 0, &tensor), GRAFT_VK_ERROR_ORDER,
              "has not run");
  must(set(loaded.method(), "at", GRAFT_VK_INT64, {1}, sizes{0}));
  check_error(graft_vk_method_run(loaded.method()), GRAFT_VK_ERROR_ORDER,
              "input 1 (amounts) of forward has not been set");
}

TEST_CASE("a failed run leaves no outputs, and the state as it was") {
  const session loaded;
  const auto check_failure = [&](const sizes& at, const floats& amounts, int code,
                                 const char* words) {
    CHECK(loaded.add({0}, {0}) == floats{10, 20, 30});
    check_error(loaded.try_adding(at, amounts), code, words);
    const graft_vk_tensor* stale = nullptr;
    check_error(graft_vk_method_output(loaded.method(), "bins", &stale), GRAFT_VK_ERROR_ORDER,
                "its last run failed");
  };
  check_failure({0, 3}, {1, 1}, GRAFT_VK_ERROR_RUN, "(got 3)");
  check_failure({0, 1}, {1}, GRAFT_VK_ERROR_INPUT, "input 1 (amounts) has size 1");
  check_failure(sizes(9), floats(9, 1), GRAFT_VK_ERROR_INPUT, "in the range 1..8");
  CHECK(loaded.add({0}, {0}) == floats{10, 20, 30});
  CHECK(elements_of<std::uint8_t>(output(loaded.method(), "calls"))[0] == 4);
}

TEST_CASE("state of the wrong size is neither read nor written") {
  const session loaded;
  floats bins{1, 2, 3, 4};
  check_error(graft_vk_model_write_state(loaded.model, "bins", bins.data(), 8),
              GRAFT_VK_ERROR_ARGUMENT, "'bins' has 12 bytes, but got 8");
  check_error(graft_vk_model_read_state(loaded.model, "bins", bins.data(), 16),
              GRAFT_VK_ERROR_ARGUMENT, "but got 16");
  CHECK(bins == floats{1, 2, 3, 4});
  must(graft_vk_model_read_state(loaded.model, "bins", bins.data(), 12));
  CHECK(bins == floats{10, 20, 30, 4});
}

// A sanitizer's `operator new` ends the program where the usual one throws.
#ifndef GRAFT_TEST_SANITIZED
TEST_CASE("an input too large to copy is an error") {
  const session loaded;
  const sizes shape{PTRDIFF_MAX / 16, 3};
  const float never_read = 0;
  check_error(graft_vk_method_set_input(loaded.method("scale"), "x", GRAFT_VK_FLOAT32, 2,
                                        shape.data(), &never_read, shape[0] * 12),
              GRAFT_VK_ERROR_MEMORY, "out of memory");
}
#endif

}
