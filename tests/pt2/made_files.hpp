// Files made in memory, for what torch would never write.
#pragma once
#include <graft/pt2/container/zip.hpp>

namespace pt2_test {

using entries = std::vector<std::pair<std::string, std::string>>;

inline graft::mapped_file file_of(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  return graft::mapped_file(std::vector(bytes.begin(), bytes.end()));
}

inline std::string little_endian(std::uint64_t number, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i, number >>= 8)
    bytes += static_cast<char>(number & 0xff);
  return bytes;
}

/// A zip file with every entry stored.
inline std::string zip_of(const entries& files) {
  std::string body;
  std::string directory;
  for (const auto& [name, text] : files) {
    const std::string header =
        std::string(10, '\0') +
        little_endian(graft::pt2::detail::crc32(std::as_bytes(std::span(text))), 4) +
        little_endian(text.size(), 4) + little_endian(text.size(), 4) +
        little_endian(name.size(), 4);
    directory += "PK\1\2" + std::string(2, '\0') + header + std::string(10, '\0') +
                 little_endian(body.size(), 4) + name;
    body += "PK\3\4" + header + name + text;
  }
  return body + directory + "PK\5\6" + std::string(8, '\0') + little_endian(directory.size(), 4) +
         little_endian(body.size(), 4) + std::string(2, '\0');
}

} // namespace pt2_test
