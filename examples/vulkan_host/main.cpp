// An application with a Vulkan device, a queue and a buffer of its own runs a model on them.
//
//     graftc compile model.pt2 -o model.gvk --skip insert-transfers
//     vulkan_host model.gvk
//
// The model has one float32 input, which is filled with ones, and one float32 output.
#include "application.hpp"

#include <graft/vulkan/runtime.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

namespace vulkan = graft::vulkan;

/// The input's shape, with each dynamic size at its least.
vulkan::tensor_info smallest_input(const vulkan::gvk::method& method) {
  if (method.inputs.size() != 1 || method.outputs.size() != 1 ||
      method.outputs[0].element != graft::dtype::float32)
    throw std::runtime_error("this example takes a model of one float32 input and output");
  vulkan::tensor_info info{graft::dtype::float32, {}};
  for (const graft::size_expr& size : method.inputs[0].shape)
    info.shape.push_back(size.range().low);
  return info;
}

void run(const std::vector<char>& file) {
  application app;
  const vulkan::device device(
      vulkan::borrowed_device{app.physical, app.device, app.queue, app.queue_family});
  vulkan::model model(device, std::as_bytes(std::span(file)));

  // Both tensors lie in one buffer. Every device accepts offsets that are multiples of 256.
  const vulkan::tensor_info input = smallest_input(model.method());
  const vulkan::tensor_info output = model.output_infos(std::array{input}).front();
  const VkDeviceSize room = (std::max(input.bytes(), output.bytes()) / 256 + 1) * 256;
  app.allocate(2 * room, vulkan::tensor_usage);
  std::fill_n(app.floats, input.bytes() / sizeof(float), 1.0F);

  const vulkan::device_input x{input, {app.buffer, 0, room}};
  const vulkan::device_range y{app.buffer, room, room};
  model.run(std::array{x}, std::array{y});

  std::cout << model.method().outputs[0].name << ':';
  for (const float number :
       std::span(app.floats + room / sizeof(float), output.bytes() / sizeof(float)))
    std::cout << ' ' << number;
  std::cout << '\n';
}

int main(int count, char** words) {
  std::ifstream in(count == 2 ? words[1] : "", std::ios::binary);
  if (!in) {
    std::cerr << "usage: vulkan_host MODEL.gvk\n";
    return 2;
  }
  try {
    run({std::istreambuf_iterator<char>(in), {}});
  } catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
  }
}
