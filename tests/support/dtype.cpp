#include <cmath>
#include <doctest/doctest.h>
#include <graft/support/dtype.hpp>
#include <graft/support/float16.hpp>

using namespace graft;

static_assert(promote(dtype::uint8, dtype::int8) == dtype::int16);
static_assert(promote(dtype::uint8, dtype::int32) == dtype::int32);
static_assert(promote(dtype::boolean, dtype::uint8) == dtype::uint8);
static_assert(promote(dtype::int64, dtype::float16) == dtype::float16);
static_assert(promote(dtype::bfloat16, dtype::float16) == dtype::float32);
static_assert(lowest_integer(dtype::int8) == -128 && highest_integer(dtype::uint16) == 65535);

TEST_CASE("every finite float16 survives a trip through float, and midpoints round to even") {
  int wrong = 0;
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const auto low = static_cast<float>(std::bit_cast<float16>(bits));
    const auto high = static_cast<float>(std::bit_cast<float16>(std::uint16_t(bits + 1)));
    const float middle = (low + high) / 2;
    wrong += float16(low).bits != bits || float16(-low).bits != (bits | 0x8000);
    wrong += float16(middle).bits != bits + bits % 2;
    wrong += float16(std::nextafter(middle, low)).bits != bits;
    wrong += float16(std::nextafter(middle, high)).bits != bits + 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("16-bit floats overflow to infinity and keep NaN") {
  CHECK(static_cast<float>(float16(65519.0F)) == 65504.0F);
  CHECK(std::isinf(static_cast<float>(float16(65520.0F))));
  CHECK(std::isnan(static_cast<float>(float16(NAN))));
  CHECK(std::isnan(static_cast<float>(bfloat16(NAN))));
  CHECK(static_cast<float>(bfloat16(257.0F)) == 256.0F);
  CHECK(static_cast<float>(bfloat16(259.0F)) == 260.0F);
}
