// Devices, signatures, runs and state through the C interface.
#include "session.hpp"

#include <future>
#include <utility>

namespace c_checks {

TEST_CASE("a listed device opens by its position or its name") {
  graft_vk_device_list* list = nullptr;
  must(graft_vk_list_devices(&list));
  REQUIRE(list->count > 0);
  const graft_vk_device_info& first = *list->devices[0];
  CHECK(first.is_usable == 1);
  for (const char* name : {"0", first.name}) {
    graft_vk_device* device = nullptr;
    const graft_vk_device_info* info = nullptr;
    must(graft_vk_device_open(name, &device));
    must(graft_vk_device_describe(device, &info));
    CHECK(std::string(info->name) == first.name);
    CHECK(info->kind == first.kind);
    graft_vk_device_free(device);
  }
  graft_vk_device_list_free(list);
}

TEST_CASE("a model lists its methods, their ports and its state") {
  const session loaded;
  const graft_vk_model_info* info = nullptr;
  must(graft_vk_model_describe(loaded.model, &info));
  const auto text_of = [](const graft_vk_port* const* ports, std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
      text += std::string(" ") + ports[i]->name + ':' + graft_vk_dtype_name(ports[i]->dtype);
      for (std::size_t axis = 0; axis < ports[i]->rank; ++axis)
        text += std::string(",") + ports[i]->shape_text[axis];
    }
    return text;
  };
  std::string listing;
  for (std::size_t i = 0; i < info->method_count; ++i) {
    const graft_vk_signature& method = *info->methods[i];
    listing += method.name + text_of(method.inputs, method.input_count) + " ->" +
               text_of(method.outputs, method.output_count) + '\n';
  }
  for (std::size_t i = 0; i < info->state_count; ++i)
    listing += info->states[i]->name + (' ' + std::to_string(info->states[i]->bytes)) + '\n';
  CHECK(listing == "forward at:int64,n amounts:float32,n -> bins:float32,3 calls:uint8\n"
                   "scale x:float32,m,3 factor:float32 -> y:float32,m,3\n"
                   "swap at:int64,1 item:int32,1 -> old:int32,1\n"
                   "unnamed :int32 -> :int32 twice:int32 twice:int32\n"
                   "bins 12\ncalls 1\nhistory 16800000\n");

  const graft_vk_signature* scale = nullptr;
  must(graft_vk_method_describe(loaded.method("scale"), &scale));
  CHECK(scale == info->methods[1]);
  const graft_vk_port& x = *scale->inputs[0];
  CHECK(sizes(x.shape, x.shape + 2) == sizes{GRAFT_VK_DYNAMIC, 3});
  CHECK(sizes(x.min_shape, x.min_shape + 2) == sizes{0, 3});
  CHECK(sizes(x.max_shape, x.max_shape + 2) == sizes{INT64_MAX, 3});
  CHECK(info->methods[0]->inputs[0]->min_shape[0] == 1);
  CHECK(info->methods[0]->inputs[0]->max_shape[0] == 8);
  CHECK(std::string(info->methods[0]->alias) == "add");
  for (const char* name : {"", "forward", "add"})
    CHECK(loaded.method(name) == loaded.method(nullptr));
}

TEST_CASE("inputs are copied and kept, and their sizes may change") {
  const session loaded;
  graft_vk_method* scale = loaded.method("scale");
  float factor = 2;
  must(graft_vk_method_set_input_at(scale, 1, GRAFT_VK_FLOAT32, 0, nullptr, &factor, 4));
  factor = 100;
  for (const auto& [x, y] : {std::pair<floats, floats>{{1, 2, 3}, {12, 24, 36}},
                             {{1, 2, 3, 4, 5, 6}, {12, 24, 36, 18, 30, 42}},
                             {{}, {}}}) {
    const sizes shape{std::ssize(x) / 3, 3};
    must(set(scale, "x", GRAFT_VK_FLOAT32, shape, x));
    must(graft_vk_method_run(scale));
    const graft_vk_tensor* result = nullptr;
    must(graft_vk_method_output_at(scale, 0, &result));
    CHECK(result == output(scale, "y"));
    CHECK(std::string(result->name) == "y");
    CHECK(result->dtype == GRAFT_VK_FLOAT32);
    CHECK(sizes(result->shape, result->shape + result->rank) == shape);
    CHECK(elements_of<float>(result) == y);
  }
}

TEST_CASE("a port without a name of its own is reached by its position") {
  const session loaded;
  graft_vk_method* unnamed = loaded.method("unnamed");
  const std::int32_t x = 21;
  check_error(set(unnamed, "", GRAFT_VK_INT32, {}, std::vector{x}), GRAFT_VK_ERROR_NOT_FOUND,
              "no input called ''");
  must(graft_vk_method_set_input_at(unnamed, 0, GRAFT_VK_INT32, 0, nullptr, &x, sizeof x));
  must(graft_vk_method_run(unnamed));
  const graft_vk_tensor* y = nullptr;
  check_error(graft_vk_method_output(unnamed, "twice", &y), GRAFT_VK_ERROR_NOT_FOUND,
              "more than one output called 'twice'");
  must(graft_vk_method_output_at(unnamed, 2, &y));
  CHECK(elements_of<std::int32_t>(y) == std::vector{42});
}

TEST_CASE("methods share the state, which lasts until it is reset") {
  const session loaded;
  CHECK(loaded.add({0, 2}, {1, 2}) == floats{11, 20, 32});
  CHECK(loaded.add({2}, {5}) == floats{11, 20, 37});
  const graft_vk_tensor* calls = output(loaded.method(), "calls");

  graft_vk_method* scale = loaded.method("scale");
  must(set(scale, "x", GRAFT_VK_FLOAT32, {1, 3}, floats{1, 1, 1}));
  must(set(scale, "factor", GRAFT_VK_FLOAT32, {}, floats{3}));
  must(graft_vk_method_run(scale));
  CHECK(elements_of<float>(output(scale, "y")) == floats{14, 23, 40});

  must(graft_vk_model_reset_state(loaded.model));
  // Neither the other method nor the reset has touched this output.
  CHECK(elements_of<std::uint8_t>(calls) == std::vector<std::uint8_t>{2});
  CHECK(loaded.add({1}, {1}) == floats{10, 21, 30});
}

TEST_CASE("a session goes on in another model") {
  const session first, second;
  first.add({0, 2}, {1, 2});
  const graft_vk_model_info* info = nullptr;
  must(graft_vk_model_describe(first.model, &info));
  for (std::size_t i = 0; i < info->state_count; ++i) {
    const auto [name, bytes] = *info->states[i];
    std::vector<char> saved(bytes);
    must(graft_vk_model_read_state(first.model, name, saved.data(), bytes));
    must(graft_vk_model_write_state(second.model, name, saved.data(), bytes));
  }
  CHECK(second.add({1}, {4}) == floats{11, 24, 32});
  CHECK(elements_of<std::uint8_t>(output(second.method(), "calls"))[0] == 2);
  CHECK(first.add({1}, {0}) == floats{11, 20, 32});
}

TEST_CASE("a model needs neither its bytes nor its device's handle") {
  session loaded;
  graft_vk_model_free(std::exchange(loaded.model, nullptr));
  {
    const std::string unaligned = ' ' + contents_of(session_file);
    must(graft_vk_model_load_memory(loaded.device, &unaligned[1], unaligned.size() - 1,
                                    &loaded.model));
  }
  graft_vk_device_free(std::exchange(loaded.device, nullptr));
  CHECK(loaded.add({1}, {1}) == floats{10, 21, 30});
}

TEST_CASE("a file without its transfers runs from host memory, as its inputs grow and shrink") {
  const session loaded("tests/vulkan/sample.gvk");
  const auto run = [&](const floats& x) {
    must(set(loaded.method(), "x", GRAFT_VK_FLOAT32, {std::ssize(x) / 2, 2}, x));
    must(graft_vk_method_run(loaded.method()));
    return elements_of<float>(output(loaded.method(), "y"));
  };
  CHECK(run({1, 1}) == floats{11, 21, 30});
  CHECK(run({1, 0, 0, 1, 3, 1}) == floats{12, 21, 31, 11, 22, 30, 14, 22, 32});
  CHECK(run({0, 2}) == floats{14, 24, 32});
  CHECK(run({1, 0}) == floats{15, 24, 33});
}

TEST_CASE("threads share a device, each with a model of its own") {
  const session shared;
  const auto count_to = [&](float step) {
    session own;
    graft_vk_model_free(std::exchange(own.model, nullptr));
    must(graft_vk_model_load(shared.device, session_file, &own.model));
    floats bins;
    for (int run = 0; run < 20; ++run)
      bins = own.add({0}, {step});
    return bins;
  };
  auto other = std::async(std::launch::async, count_to, 1);
  CHECK(count_to(2) == floats{50, 20, 30});
  CHECK(other.get() == floats{30, 20, 30});
}

}
