// What `circle::summarize` reads from a file, whole or damaged.
#include <graft/circle/summary.hpp>

#include <doctest/doctest.h>

TEST_CASE("a summary has the signature, the ranges and the operators of a file") {
  const auto model = graft::circle::summarize(graft::mapped_file("tests/circle/sample.tflite"));
  CHECK(model.producer == "graft, for LiteRT");
  CHECK(model.weight_bytes == 60);
  CHECK(model.operators.size() == 5);
  CHECK(model.operators.at("FULLY_CONNECTED") == 1);
  REQUIRE(model.methods.size() == 1);
  const graft::tensor::port_summary& y = model.methods[0].inputs.at(1);
  CHECK(y.name == "y");
  CHECK(y.element == "float32");
  const graft::size_expr rows = graft::size_expr::symbol("s77", {1, 64});
  CHECK(y.shape == decltype(y.shape){2 * rows + 1, 3});
  CHECK(model.methods[0].outputs.at(0).shape == decltype(y.shape){2 * rows});
}

TEST_CASE("a file that is cut short has no summary") {
  const graft::mapped_file whole("tests/circle/sample.tflite");
  // The last bytes may be padding, or belong to a field that a summary does not read.
  for (std::size_t size = 0; size < whole.size() * 9 / 10; size += 7) {
    const auto part = whole.bytes().first(size);
    INFO(size);
    CHECK_THROWS_AS(
        graft::circle::summarize(graft::mapped_file(std::vector(part.begin(), part.end()))),
        graft::error);
  }
}
