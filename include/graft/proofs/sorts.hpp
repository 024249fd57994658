// Ready-made sorts. Each converts to the sort of any data that is a number, or a variant that has
// its own; `sort::as` fits it to any other.
#pragma once
#include <graft/proofs/detail/edge_values.hpp>
#include <graft/proofs/detail/expressions.hpp>
#include <graft/proofs/sort.hpp>

namespace graft::inline v0 {

namespace detail::proving {

template <class Number> Number read_digits(std::string_view digits, int base) {
  Number number = 0;
  const char* const end = digits.data() + digits.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the end.
  if (const auto read = std::from_chars(digits.data(), end, number, base);
      read.ptr != end || read.ec != std::errc{})
    fail("'", digits, "' cannot be read as a number of 64 bits");
  return number;
}

inline std::string write_bits(std::uint64_t bits, int width) {
  const int step = width % 4 == 0 ? 4 : 1;
  std::string text = step == 4 ? "#x" : "#b";
  for (int place = width - step; place >= 0; place -= step)
    text += "0123456789abcdef"[bits >> place & low_bits(step)];
  return text;
}

inline std::uint64_t read_bits(std::string_view text) {
  if (text.starts_with("#x") || text.starts_with("#b"))
    return read_digits<std::uint64_t>(text.substr(2), text[1] == 'x' ? 16 : 2);
  const auto items = items_of(text);
  if (items.size() != 3 || !items[1].starts_with("bv"))
    fail("'", text, "' cannot be read as a bit vector");
  return read_digits<std::uint64_t>(items[1].substr(2), 10);
}

template <class Float> struct float_format {
  using limits = std::numeric_limits<Float>;
  static constexpr int fraction = limits::digits - 1;
  static constexpr int exponent = 8 * int{sizeof(Float)} - limits::digits;

  static std::string write(Float number) {
    if (std::isnan(number))
      return smt::apply("_ NaN", exponent, limits::digits);
    const std::uint64_t bits = std::bit_cast<bits_of_float<Float>>(number);
    return smt::apply("fp", write_bits(bits >> (exponent + fraction), 1),
                      write_bits(bits >> fraction, exponent), write_bits(bits, fraction));
  }

  static Float read(std::string_view text) {
    const auto items = items_of(text);
    if (items.size() == 4 && items[0] == "fp")
      return std::bit_cast<Float>(static_cast<bits_of_float<Float>>(
          (read_bits(items[1]) << exponent | read_bits(items[2])) << fraction |
          read_bits(items[3])));
    const std::pair<std::string_view, Float> named[]{{"+zero", Float{0}},
                                                     {"-zero", -Float{0}},
                                                     {"+oo", limits::infinity()},
                                                     {"-oo", -limits::infinity()},
                                                     {"NaN", limits::quiet_NaN()}};
    for (const auto& [name, number] : named)
      if (items.size() == 4 && items[1] == name)
        return number;
    fail("'", text, "' cannot be read as a float");
  }
};

} // namespace detail::proving

namespace smt {

/// The sort `Bool`, with both of its values.
inline sort<bool> boolean() {
  const auto read = [](std::string_view text) {
    if (text != "true" && text != "false")
      fail("'", text, "' cannot be read as a boolean");
    return text == "true";
  };
  return {"Bool", [](bool held) { return message(held); }, read, {false, true}, true};
}

/// The sort `(_ BitVec width)`. The data has zeros above its width. Fails unless that is 1 to 64.
inline sort<std::uint64_t> bit_vector(std::int64_t width) {
  namespace proving = detail::proving;
  if (width < 1 || width > 64)
    fail("smt::bit_vector has 1 to 64 bits, not ", width);
  const int count = static_cast<int>(width);
  return {apply("_ BitVec", width),
          [count](std::uint64_t bits) { return proving::write_bits(bits, count); },
          proving::read_bits, proving::edge_bits(count), width <= proving::widest_whole_type};
}

/// The same, for data that is negative where its highest bit is set.
inline sort<std::int64_t> signed_bit_vector(std::int64_t width) {
  const auto wrap = [count = static_cast<int>(width)](std::uint64_t bits) {
    return detail::proving::sign_extended(bits, count);
  };
  return bit_vector(width).as(wrap, std::identity{});
}

/// The mathematical integers. Its edge values have 20 bits, so that a product of three still fits.
inline sort<std::int64_t> integer() {
  namespace proving = detail::proving;
  const auto write = [](std::int64_t number) {
    return number < 0 ? apply("-", -static_cast<std::uint64_t>(number)) : message(number);
  };
  const auto read = [](std::string_view text) {
    const auto items = proving::items_of(text);
    const bool is_negative = items.size() == 2 && items[0] == "-";
    return proving::read_digits<std::int64_t>(is_negative ? message("-", items[1]) : message(text),
                                              10);
  };
  return {"Int", write, read, signed_bit_vector(20).values};
}

/// IEEE 754. Two floats are equal if their bits are, or if both are NaN.
template <class Float> sort<Float> floating() {
  static_assert(std::is_same_v<Float, float> || std::is_same_v<Float, double>,
                "graft: smt::floating takes float or double");
  using format = detail::proving::float_format<Float>;
  return {apply("_ FloatingPoint", format::exponent, format::fraction + 1), format::write,
          format::read, detail::proving::edge_floats<Float>()};
}

} // namespace smt
}
