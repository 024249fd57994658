// The reader of floats for libc++, which every standard library can test.
#include <graft/support/from_chars.hpp>

#include <bit>
#include <doctest/doctest.h>
#include <limits>
#include <ostream>
#include <random>

namespace from_chars_tests {

struct reading {
  double number = 7;
  std::ptrdiff_t length = 0;
  std::errc problem{};

  bool operator==(const reading& other) const {
    return (std::isnan(number) ? std::isnan(other.number) : number == other.number) &&
           std::signbit(number) == std::signbit(other.number) && length == other.length &&
           problem == other.problem;
  }
};

template <class Real> reading by_strtod(std::string_view text) {
  Real number = 7;
  const auto [end, problem] =
      graft::detail::from_chars_by_strtod(text.data(), text.data() + text.size(), number);
  return {number, end - text.data(), problem};
}

template <class Real, class Bits> void expect_round_trips() {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Real number = std::bit_cast<Real>(static_cast<Bits>(random()));
    char text[32];
    const char* end = std::to_chars(std::begin(text), std::end(text), number).ptr;
    REQUIRE(by_strtod<Real>({text, end}) == reading{number, end - text});
  }
}

TEST_CASE("a float that is read through strtod is the one that was written") {
  expect_round_trips<float, std::uint32_t>();
  expect_round_trips<double, std::uint64_t>();
}

TEST_CASE("reading through strtod stops and refuses as from_chars does") {
  using limits = std::numeric_limits<double>;
  CHECK(by_strtod<double>("-0") == reading{-0.0, 2});
  CHECK(by_strtod<double>("1.5e+3,") == reading{1500, 6});
  CHECK(by_strtod<double>(".5.5") == reading{0.5, 2});
  CHECK(by_strtod<double>("2.e+") == reading{2, 2});
  CHECK(by_strtod<double>("0x10") == reading{0, 1});
  CHECK(by_strtod<double>("5e-324") == reading{limits::denorm_min(), 6});
  CHECK(by_strtod<double>("-inf]") == reading{-limits::infinity(), 4});
  CHECK(by_strtod<double>("Infinity") == reading{limits::infinity(), 8});
  for (const std::string_view text : {"", "-", ".", "+1", " 1", "e5", "name"})
    CHECK(by_strtod<double>(text) == reading{7, 0, std::errc::invalid_argument});
  for (const std::string_view text : {"1e39", "-1e-46", "1e99999999999999999999"})
    CHECK(by_strtod<float>(text) == reading{7, std::ssize(text), std::errc::result_out_of_range});
}

}
