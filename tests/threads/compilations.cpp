// `.ci/run threads` runs these under TSan, with their like in the Vulkan suite.
#include <graft/circle.hpp>

#include <graft/pt2.hpp>

#include <doctest/doctest.h>
#include <future>
#include <latch>

namespace {

using namespace graft;

std::string circle_file_of(const tensor::tensor_module& m) {
  std::string file;
  compiler<circle::default_pipeline, circle::backend<>>{}.compile(
      m, [&](std::span<const std::byte> bytes) { file += text_of(bytes); });
  return file;
}

/// The threads go first, so that it is they that fill in whatever is made on first use.
void check_two_at_once(const std::function<std::string()>& compile) {
  std::latch both_ready(2);
  const auto when_ready = [&] {
    both_ready.arrive_and_wait();
    return compile();
  };
  auto first = std::async(std::launch::async, when_ready);
  auto second = std::async(std::launch::async, when_ready);
  const std::array files{first.get(), second.get()};
  const std::string alone = compile();
  CHECK(alone.substr(4, 4) == "CIR0");
  CHECK((files[0] == alone));
  CHECK((files[1] == alone));
}

} // namespace

TEST_CASE("two threads read and compile at once") {
  for (const char* path :
       {"examples/digits/digits.pt2", "tests/archives/derived_dynamic_size/model.pt2"})
    check_two_at_once([&] { return circle_file_of(pt2::read(path)); });
}

TEST_CASE("two threads compile one module at once, and share its weights") {
  const tensor::tensor_module from_archive = pt2::read("examples/digits/digits.pt2");
  const tensor::tensor_module from_text = tensor::parse_module(to_text(from_archive));
  check_two_at_once([&] { return circle_file_of(from_archive); });
  check_two_at_once([&] { return circle_file_of(from_text); });
}
