// What `pt2::summarize` reads from an archive that `read` refuses.
#include <graft/pt2/summary.hpp>

#include <doctest/doctest.h>

TEST_CASE("a summary lists every method of an archive, or the chosen one") {
  const graft::mapped_file bytes("tests/archives/refuse_two_methods_none_chosen/model.pt2");
  CHECK(graft::pt2::method_names(bytes) == std::vector<std::string>{"decode", "encode"});
  CHECK(graft::pt2::summarize(bytes).methods.size() == 2);
  CHECK(graft::pt2::summarize(bytes).operators.at("aten.linear.default") == 4);

  const auto chosen = graft::pt2::summarize(bytes, {.method = "encode"});
  REQUIRE(chosen.methods.size() == 1);
  CHECK(chosen.methods[0].name == "encode");
  const graft::tensor::port_summary& output = chosen.methods[0].outputs.at(0);
  CHECK(output.shape == decltype(output.shape){2, 3});
  CHECK_FALSE(chosen.weight_bytes);
  CHECK_THROWS_WITH(graft::pt2::summarize(bytes, {.method = "other"}),
                    doctest::Contains("has no method other"));
}
