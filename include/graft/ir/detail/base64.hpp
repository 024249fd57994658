// Base64 (RFC 4648), in which the text form stores large constants.
#pragma once
#include <graft/support/bytes.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace graft::inline v0::detail {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::size_t base64_length(std::size_t bytes) { return (bytes + 2) / 3 * 4; }

/// Encodes a stream that arrives in pieces of any size.
class base64_encoder {
public:
  explicit base64_encoder(const byte_sink& out) : out_(out) {}

  void write(std::span<const std::byte> bytes) {
    for (const std::byte next : bytes) {
      group_ = group_ << 8 | static_cast<std::uint32_t>(next);
      if (++held_ == 3)
        put_group();
    }
  }

  void finish() {
    if (held_ > 0) {
      group_ <<= 8 * (3 - held_);
      put_group();
    }
    flush();
  }

private:
  void put_group() {
    for (unsigned i = 0; i < 4; ++i)
      text_[used_++] = i <= held_ ? base64_digits[group_ >> (18 - 6 * i) & 63] : '=';
    held_ = 0;
    if (used_ == text_.size())
      flush();
  }

  void flush() {
    out_(bytes_of({text_.data(), used_}));
    used_ = 0;
  }

  const byte_sink& out_;
  std::string text_ = std::string(std::size_t{1} << 16, '\0');
  std::size_t used_ = 0;
  std::uint32_t group_ = 0;
  unsigned held_ = 0;
};

/// `text` has `base64_length(out.size())` characters. Returns false if one is not a digit.
inline bool decode_base64(std::string_view text, std::span<std::byte> out) {
  static constexpr auto digit_values = [] {
    std::array<std::uint8_t, 256> table{};
    table.fill(64);
    for (std::uint8_t i = 0; i < 64; ++i)
      table[static_cast<unsigned char>(base64_digits[i])] = i;
    return table;
  }();
  std::uint32_t seen = 0;
  for (std::size_t from = 0, to = 0; to < out.size(); from += 4, to += 3) {
    const std::size_t count = out.size() - to < 3 ? out.size() - to : 3;
    std::uint32_t group = 0;
    for (std::size_t i = 0; i <= count; ++i) {
      const std::uint32_t digit = digit_values[static_cast<unsigned char>(text[from + i])];
      seen |= digit;
      group |= digit << (18 - 6 * i);
    }
    for (std::size_t i = 0; i < count; ++i)
      out[to + i] = static_cast<std::byte>(group >> (16 - 8 * i));
  }
  return seen < 64;
}

}
