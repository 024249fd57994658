// Runs the steps of a language model from a .gvk file, for runtimes.py. The cache is the model's
// state, and stays on the device.
//
// Each line of standard input is a method, a position, the width of the window, and tokens. The
// answer on standard output is a line with a number of bytes, and then so many bytes of logits.
#include <graft/vulkan/runtime.hpp>

#include <iostream>
#include <iterator>
#include <numeric>
#include <sstream>

namespace vulkan = graft::vulkan;

namespace {

void answer(vulkan::model& model, const std::string& request) {
  std::istringstream words(request);
  std::string method;
  std::array<std::int64_t, 1> position{};
  std::size_t width = 0;
  words >> method >> position[0] >> width;
  std::vector<std::int64_t> window(width);
  std::iota(window.begin(), window.end(), 0);
  const std::vector<std::int64_t> tokens(std::istream_iterator<std::int64_t>(words), {});
  const std::array<vulkan::host_input, 3> inputs{
      {{{graft::dtype::int64, {1, std::ssize(tokens)}}, std::as_bytes(std::span(tokens))},
       {{graft::dtype::int64, {1}}, std::as_bytes(std::span(position))},
       {{graft::dtype::int64, {std::ssize(window)}}, std::as_bytes(std::span(window))}}};
  const std::vector<std::byte> logits = model.run(inputs, method).at(0).bytes;
  std::cout << logits.size() << '\n' << graft::text_of(logits) << std::flush;
}

} // namespace

int main(int count, char** words) try {
  if (count != 2) {
    std::cerr << "usage: chat_vulkan MODEL.gvk\n";
    return 2;
  }
  const vulkan::device device;
  vulkan::model model(device, words[1]);
  for (std::string request; std::getline(std::cin, request);)
    answer(model, request);
  return 0;
} catch (const std::exception& cause) {
  std::cerr << "chat_vulkan: " << cause.what() << '\n';
  return 1;
}
