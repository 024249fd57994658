// Reading a number, whatever the locale and the standard library.
#pragma once
#include <graft/support/version.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace graft::inline v0::detail {

/// The number that starts a text, as `strtod` reads it in every locale.
struct plain_number {
  /// It has no decimal point, so 1.5e3 becomes 15e2. It is empty if there is no number.
  std::string text;
  /// Where the number ends in the original.
  const char* end;
};

inline plain_number without_point(const char* at, const char* last) {
  const auto take = [&](std::string_view set, std::size_t most = std::string_view::npos) {
    std::string_view run = std::string_view(at, last).substr(0, most);
    run = run.substr(0, run.find_first_not_of(set));
    at += run.size();
    return std::string(run);
  };
  constexpr std::string_view digits = "0123456789";
  const std::string sign = take("-", 1);
  const std::string whole = take(digits);
  const std::string fraction = take(".", 1).empty() ? "" : take(digits);
  const char* end = at;
  if (whole.empty() && fraction.empty())
    return {"", end};

  std::int64_t exponent = 0;
  if (!take("eE", 1).empty()) {
    constexpr std::int64_t beyond_any_range = std::int64_t{1} << 30;
    const int direction = take("+-", 1) == "-" ? -1 : 1;
    for (const char digit : take(digits)) {
      exponent = std::min(10 * exponent + (digit - '0'), beyond_any_range);
      end = at;
    }
    exponent *= direction;
  }
  return {sign + whole + fraction + 'e' + std::to_string(exponent - std::ssize(fraction)), end};
}

/// `std::from_chars` for floating point, which libc++ lacks before version 20.
template <std::floating_point Real>
std::from_chars_result from_chars_by_strtod(const char* first, const char* last, Real& number) {
  const std::string_view text(first, last);
  const bool is_word = text.substr(text.starts_with('-') ? 1 : 0, 1).find_first_of("iInN") == 0;
  constexpr std::size_t longest_word = 32; // NaN may have a payload.
  const auto [plain, end] = is_word ? plain_number{std::string(text.substr(0, longest_word)), {}}
                                    : without_point(first, last);
  char* stop = nullptr;
  errno = 0;
  const Real read = std::same_as<Real, float> ? std::strtof(plain.c_str(), &stop)
                                              : std::strtod(plain.c_str(), &stop);
  if (stop == plain.c_str())
    return {first, std::errc::invalid_argument};
  if (errno == ERANGE && (read == 0 || std::isinf(read)))
    return {end, std::errc::result_out_of_range};
  number = read;
  return {is_word ? first + (stop - plain.c_str()) : end, std::errc()};
}

template <class Number>
std::from_chars_result from_chars(const char* first, const char* last, Number& number) {
  if constexpr (requires { std::from_chars(first, last, number); })
    return std::from_chars(first, last, number);
  else
    return from_chars_by_strtod(first, last, number);
}

}
