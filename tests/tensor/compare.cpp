#include <graft/tensor/compare.hpp>

#include <doctest/doctest.h>

namespace compare_tests {

using namespace graft::tensor;
using graft::dtype;

bool agree(dtype element, const std::vector<double>& got, const std::vector<double>& wanted) {
  const int_list shape{static_cast<std::int64_t>(got.size())};
  return !difference(array::of(shape, got).to(element), array::of(shape, wanted).to(element));
}

TEST_CASE("one large value excuses no error beside it") {
  constexpr double lowest = std::numeric_limits<float>::lowest();
  CHECK(!agree(dtype::float32, {900, -777, lowest}, {1, 2, lowest}));
  CHECK(!agree(dtype::float32, {1.2, 2, -1e9}, {1, 2, -1e9}));
  CHECK(!agree(dtype::float64, {1.0001, 2, -1e300}, {1, 2, -1e300}));
  CHECK(!agree(dtype::float16, {2, 1, -65504}, {1, 2, -65504}));
  CHECK(!agree(dtype::bfloat16, {2, 1, -1e9}, {1, 2, -1e9}));
}

TEST_CASE("what is left of large terms may have their rounding errors") {
  CHECK(agree(dtype::float32, {0.04, 500.04}, {0, 500}));
  CHECK(!agree(dtype::float32, {0.06, 500}, {0, 500}));
  CHECK(agree(dtype::float32, {1.00005e30}, {1e30}));
}

TEST_CASE("NaN and infinities must match") {
  constexpr double endless = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(agree(dtype::float32, {endless, nan}, {endless, nan}));
  CHECK(!agree(dtype::float32, {-endless}, {endless}));
  CHECK(!agree(dtype::float32, {3e38}, {endless}));
  CHECK(!agree(dtype::float32, {nan}, {0}));
  CHECK(!agree(dtype::float32, {2, endless}, {1, endless}));
}

TEST_CASE("large integers are compared exactly") {
  const auto one = [](std::int64_t number) { return array::of({1}, std::vector{number}); };
  constexpr std::int64_t large = std::int64_t{1} << 62;
  CHECK(difference(one(large + 100), one(large), 2));
  CHECK(!difference(one(large + 2), one(large), 2));
  CHECK(difference(one(-large - large), one(large), 2));
}

} // namespace compare_tests
