// What programs that were built against version 1 rely on. Lines may be added here, and to
// exports.txt, but none may change.
#include "session.hpp"

#include <cstddef>

namespace c_checks {

TEST_CASE("the constants keep their numbers") {
  CHECK(graft_vk_api_version() == GRAFT_VK_API_VERSION);
  CHECK(sizes{GRAFT_VK_ERROR_ARGUMENT, GRAFT_VK_ERROR_NOT_FOUND, GRAFT_VK_ERROR_DEVICE,
              GRAFT_VK_ERROR_LOAD, GRAFT_VK_ERROR_INPUT, GRAFT_VK_ERROR_ORDER, GRAFT_VK_ERROR_RUN,
              GRAFT_VK_ERROR_MEMORY} == sizes{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(sizes{GRAFT_VK_DYNAMIC, GRAFT_VK_DEVICE_OTHER, GRAFT_VK_DEVICE_INTEGRATED_GPU,
              GRAFT_VK_DEVICE_DISCRETE_GPU, GRAFT_VK_DEVICE_VIRTUAL_GPU,
              GRAFT_VK_DEVICE_CPU} == sizes{-1, 0, 1, 2, 3, 4});

  std::string dtypes;
  for (const std::int32_t dtype :
       {GRAFT_VK_BOOL, GRAFT_VK_UINT8, GRAFT_VK_INT8, GRAFT_VK_UINT16, GRAFT_VK_INT16,
        GRAFT_VK_UINT32, GRAFT_VK_INT32, GRAFT_VK_INT64, GRAFT_VK_FLOAT16, GRAFT_VK_BFLOAT16,
        GRAFT_VK_FLOAT32, GRAFT_VK_FLOAT64})
    dtypes += std::to_string(dtype) + '=' + graft_vk_dtype_name(dtype) + '/' +
              std::to_string(graft_vk_dtype_size(dtype)) + ' ';
  CHECK(dtypes == "0=bool/1 1=uint8/1 2=int8/1 3=uint16/2 4=int16/2 5=uint32/4 6=int32/4 "
                  "7=int64/8 8=float16/2 9=bfloat16/2 10=float32/4 11=float64/8 ");
  for (const std::int32_t unknown : {-1, 1000}) {
    CHECK(graft_vk_dtype_name(unknown) == nullptr);
    CHECK(graft_vk_dtype_size(unknown) == 0);
  }
}

TEST_CASE("the structures keep their fields in place") {
  // Each field but the last of a device's takes one word, with its padding.
  const auto are_consecutive = [](const std::vector<std::size_t>& offsets) {
    for (std::size_t i = 0; i < offsets.size(); ++i)
      if (offsets[i] != i * sizeof(void*))
        return false;
    return true;
  };
  using error = graft_vk_error;
  using device = graft_vk_device_info;
  using list = graft_vk_device_list;
  using port = graft_vk_port;
  using method = graft_vk_signature;
  using tensor = graft_vk_tensor;
  using state = graft_vk_state_info;
  using model = graft_vk_model_info;
  CHECK(are_consecutive({offsetof(error, code), offsetof(error, message)}));
  CHECK(are_consecutive({offsetof(device, name), offsetof(device, kind)}));
  CHECK(offsetof(device, is_usable) == sizeof(void*) + 4);
  CHECK(are_consecutive({offsetof(list, count), offsetof(list, devices)}));
  CHECK(are_consecutive({offsetof(port, name), offsetof(port, dtype), offsetof(port, rank),
                         offsetof(port, shape), offsetof(port, shape_text),
                         offsetof(port, min_shape), offsetof(port, max_shape)}));
  CHECK(are_consecutive({offsetof(method, name), offsetof(method, alias),
                         offsetof(method, input_count), offsetof(method, inputs),
                         offsetof(method, output_count), offsetof(method, outputs)}));
  CHECK(
      are_consecutive({offsetof(tensor, name), offsetof(tensor, dtype), offsetof(tensor, rank),
                       offsetof(tensor, shape), offsetof(tensor, data), offsetof(tensor, bytes)}));
  CHECK(are_consecutive({offsetof(state, name), offsetof(state, bytes)}));
  CHECK(are_consecutive({offsetof(model, method_count), offsetof(model, methods),
                         offsetof(model, state_count), offsetof(model, states)}));
}

}
