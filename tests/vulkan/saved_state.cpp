// Reading and writing a model's state, in place and through staging.
#include "device.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstring>
#include <numeric>

namespace saved_state_tests {

namespace vulkan = graft::vulkan;

/// Puts an item into the state `history` of session.gvk, and gives the one that was there.
std::int32_t swap_item(vulkan::model& model, std::int64_t at, std::int32_t item) {
  const std::array<vulkan::host_input, 2> inputs{
      {{{graft::dtype::int64, {1}}, std::as_bytes(std::span(&at, 1))},
       {{graft::dtype::int32, {1}}, std::as_bytes(std::span(&item, 1))}}};
  std::memcpy(&item, model.run(inputs, "swap")[0].bytes.data(), sizeof item);
  return item;
}

TEST_CASE("state that is larger than a staging buffer is written and read whole") {
  for (const bool stages : {false, true}) {
    CAPTURE(stages);
    vulkan::model model(vulkan::device(vulkan_checks::test_handles(), stages),
                        "tests/c_interface/session.gvk");
    const std::vector<std::byte> bins = model.read_state("bins");
    std::vector<std::int32_t> history(4'200'000);
    std::iota(history.begin(), history.end(), 1);
    const auto bytes = std::as_bytes(std::span(history));
    REQUIRE(bytes.size() > vulkan::detail::staging_bytes);

    model.write_state("history", bytes);
    for (const std::int64_t at : {0, 4'199'999}) {
      CHECK(swap_item(model, at, -7) == at + 1);
      history[at] = -7;
    }
    CHECK(graft::text_of(model.read_state("history")).compare(graft::text_of(bytes)) == 0);
    CHECK(model.read_state("bins") == bins);
    CHECK(model.read_state("calls") == std::vector{std::byte{0}});

    CHECK_THROWS_WITH(model.write_state("bins", bytes.first(4)),
                      "the state 'bins' has 12 bytes, but got 4");
    CHECK_THROWS_WITH(model.read_state(""),
                      "the model has no state ''; it has bins, calls, history");
    model.reset_state();
    CHECK(swap_item(model, 5, 0) == 0);
  }
  CHECK(vulkan_checks::take_complaints() == "");
}

}
