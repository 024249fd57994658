// Short texts that would make the lowering loop, or read what is not there.
#include "lowering.hpp"

namespace {

using namespace circle_checks;

/// `%x` has the given type, and `%y` is the result.
tensor_module module_on(const char* type, const std::string& lines) {
  return parse_lowered(message("%x = input : ", type, "\n", lines, "\noutput %y"));
}

} // namespace

TEST_CASE("a layer is not unrolled past the limit") {
  const std::pair<const char*, const char*> cases[] = {
      {"float32[1,1,1000000,1,1]",
       "%y = conv(%x, %x) {stride=[1,1,1], pad_before=[0,0,0], pad_after=[0,0,0], "
       "dilation=[1,1,1], groups=1}"},
      {"float32[1,1,1000000]", "%y = max_pool_indices(%x) {kernel=[100000], stride=[1], "
                               "pad_before=[0], pad_after=[0], dilation=[1]}"},
      {"float32[1,1,1000000]", "%y = max_pool(%x) {kernel=[100000], stride=[1], "
                               "pad_before=[0], pad_after=[0], dilation=[2]}"}};
  for (const auto& entry : cases)
    CHECK_THROWS_WITH(lower(module_on(entry.first, entry.second), "onert"),
                      doctest::Contains("steps is not supported"));
}

TEST_CASE("a recurrent layer of a million steps is a few loops") {
  const char* layer = "%h = input : float32[1,1]\n%y, %last = rnn(%x, %h, %h, %h)";
  const tensor_module m = lower(module_on("float32[1000000,1,1]", layer), "onert");
  std::size_t nodes = 0;
  for (const auto& each : m.functions)
    nodes += each.second.size();
  CHECK(nodes < 500);
}

TEST_CASE("a Circle operator that was written by hand is checked") {
  const auto with = [](const char* operands, const char* code, const char* options) {
    return module_on("int32[1]", message("%y = circle(", operands, ") {code=", code, ", options={",
                                         options, "}, grids=[], results=[int32[1]]}"));
  };
  const auto run_once = [](const tensor_module& m) {
    interpreter(m).run({array::of<std::int32_t>({1}, {1})});
  };
  run_once(with("%x", "CONCATENATION", "axis=0"));
  for (const char* options : {"axis=nan", "axis=0.5", "axis=1e30"})
    CHECK_THROWS_WITH(with("%x", "CONCATENATION", options), doctest::Contains("cannot be"));
  CHECK_THROWS_WITH(with("%x", "CONV_2D", ""), doctest::Contains("too few operands"));
  CHECK_THROWS_WITH(with("%x, %x", "TRANSPOSE_CONV", ""), doctest::Contains("too few operands"));
  CHECK_THROWS_WITH(with("%x", "FULLY_CONNECTED", ""), doctest::Contains("too few operands"));
  CHECK_THROWS_WITH(with("%x, %x", "TOPK_V2", ""), doctest::Contains("cannot have 1 results"));
  for (const char* code : {"QUANTIZE", "DEQUANTIZE"})
    CHECK_THROWS_WITH(with("%x", code, ""), doctest::Contains("lacks the grid"));
  CHECK_THROWS_AS(run_once(with("%x", "MAX_POOL_2D", "")), error);
}

TEST_CASE("a grid must suit its tensor") {
  const auto dequantize_on = [](const circle::grid& steps) {
    tensor_graph g;
    circle::make_builtin(circle::builtin::dequantize, {dtype::float32, {2}},
                         {expr(g, g.input("x", {dtype::int8, {2}}))}, {}, {steps, {}});
  };
  dequantize_on({{1, 2}, {0, 0}, 0});
  CHECK_THROWS_WITH(dequantize_on({{1}, {}, 0}), doctest::Contains("0 zero points"));
  CHECK_THROWS_WITH(dequantize_on({{1, 2}, {0, 0}, 1}), doctest::Contains("does not suit"));
  CHECK_THROWS_WITH(dequantize_on({{1, 2, 3}, {0, 0, 0}, 0}), doctest::Contains("does not suit"));
}
