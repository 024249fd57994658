// The checksum of zip entries.
#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace graft::inline v0::pt2::detail {

/// Row n holds the effect of a byte that n more bytes follow, so a step takes several at once.
inline constexpr auto crc_tables = [] {
  constexpr std::uint32_t reflected_polynomial = 0xedb88320;
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& row : tables) {
      for (int bit = 0; bit < 8; ++bit)
        crc = crc >> 1 ^ (crc & 1) * reflected_polynomial;
      row[byte] = crc;
    }
  }
  return tables;
}();

inline std::uint32_t crc32(std::span<const std::byte> bytes) {
  constexpr std::size_t step = crc_tables.size();
  std::uint32_t crc = 0xffffffff;
  for (; bytes.size() >= step; bytes = bytes.subspan(step)) {
    std::uint64_t carried = crc;
    crc = 0;
    for (std::size_t i = 0; i < step; ++i, carried >>= 8)
      crc ^= crc_tables[step - 1 - i][(carried ^ std::to_integer<unsigned>(bytes[i])) & 0xff];
  }
  for (const std::byte byte : bytes)
    crc = crc >> 8 ^ crc_tables[0][(crc ^ std::to_integer<unsigned>(byte)) & 0xff];
  return ~crc;
}

}
