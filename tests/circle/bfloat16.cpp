// A bfloat16 model has float32 ports, and is rounded only where it has no trained weights.
#include "lowering.hpp"

namespace bfloat16_tests {

using namespace circle_checks;

TEST_CASE("a bfloat16 checkpoint is computed in float32 from its inputs to its outputs") {
  const tensor_module m = lower(parse_module(R"(
    %x = input : bfloat16[1,2]
    %w = constant() {data=bfloat16[2,2] [1,0.00390625,3,4]}
    %h = linear(%x, %w)
    %y = add(%h, %x)
    output %y
    output %x
  )"),
                                "onert");
  CHECK(operators_of(m) == "FULLY_CONNECTED ADD RESHAPE");
  CHECK(interpreter(m).run({array::full(dtype::float32, {1, 2}, 1)})[0].to_vector<float>() ==
        std::vector<float>{2.00390625, 8});
}

TEST_CASE("other bfloat16 arithmetic keeps its rounding") {
  const tensor_module m = lower(parse_module(R"(
    %x = input : bfloat16[1]
    %small = constant() {data=bfloat16[] 0.001953125}
    %y = add(%x, %small)
    output %y
  )"),
                                "litert");
  CHECK(interpreter(m).run({array::full(dtype::float32, {1}, 1)})[0].item<float>() == 1);
}

} // namespace bfloat16_tests
