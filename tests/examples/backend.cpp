#include <graft/tensor.hpp>

#include <doctest/doctest.h>

// What examples/backend wrote for perceptron.graft, during the build.
extern "C" void forward(const float* input, float* output);

TEST_CASE("the C that the example backend writes computes what the model does") {
  using namespace graft::tensor;
  const std::vector<float> given{1, -2, 0.5F, -1.5F, 0.25F, 3};
  std::vector<float> found(4);
  forward(given.data(), found.data());
  interpreter reference(read_module("examples/backend/perceptron.graft"));
  CHECK(!difference(array::of({4}, found), reference.run({array::of({2, 3}, given)})[0]));
}
