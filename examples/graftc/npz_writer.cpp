// Writes what `numpy.load` reads as a .npz: a zip file of .npy files, which are not compressed.
#include "graftc.hpp"

#include <boost/crc.hpp>

namespace graftc {
namespace {

/// A record of the zip format, from its fields: each a width in bytes and a little-endian number.
std::string record(std::initializer_list<std::pair<int, std::uint64_t>> fields) {
  std::string bytes;
  for (const auto& [width, number] : fields)
    for (int i = 0; i < width; ++i)
      bytes += static_cast<char>(number >> (8 * i));
  return bytes;
}

// Sizes and offsets always stand in zip64's fields, and the older ones say so.
constexpr std::uint64_t see_zip64 = 0xffffffff, zip64_version = 45;
constexpr std::uint64_t utf8_names = 1 << 11, first_day_of_1980 = 0x21;

} // namespace

void write_npz(const std::map<std::string, array>& arrays, const std::filesystem::path& path) {
  graft::atomic_file file(path);
  std::string directory;
  for (const auto& [key, data] : arrays) {
    const std::string name = key + ".npy";
    if (name.size() > 0xffff)
      fail("cannot write ", path.string(), ": the name of an output is too long; shorten it");
    const array dense = data.contiguous();
    boost::crc_32_type crc;
    std::uint64_t size = 0;
    write_npy(dense, [&](std::span<const std::byte> bytes) {
      crc.process_bytes(bytes.data(), bytes.size());
      size += bytes.size();
    });
    const std::string entry = record({{2, zip64_version},
                                      {2, utf8_names},
                                      {4, 0},
                                      {2, first_day_of_1980},
                                      {4, crc.checksum()},
                                      {4, see_zip64},
                                      {4, see_zip64},
                                      {2, name.size()}});
    directory += message(record({{4, 0x02014b50}, {2, zip64_version}}), entry,
                         record({{2, 28}, {6, 0}, {4, 0}, {4, see_zip64}}), name,
                         record({{2, 1}, {2, 24}, {8, size}, {8, size}, {8, file.size()}}));
    file.write(message(record({{4, 0x04034b50}}), entry, record({{2, 20}}), name,
                       record({{2, 1}, {2, 16}, {8, size}, {8, size}})));
    write_npy(dense, [&](std::span<const std::byte> bytes) { file.write(bytes); });
  }
  const std::uint64_t start = file.size(), count = arrays.size();
  file.write(directory);
  file.write(record({{4, 0x06064b50},
                     {8, 44},
                     {2, zip64_version},
                     {2, zip64_version},
                     {8, 0},
                     {8, count},
                     {8, count},
                     {8, directory.size()},
                     {8, start}}));
  file.write(record({{4, 0x07064b50}, {4, 0}, {8, start + directory.size()}, {4, 1}}));
  file.write(
      record({{4, 0x06054b50}, {4, 0}, {4, see_zip64}, {4, see_zip64}, {4, see_zip64}, {2, 0}}));
  file.commit();
}

}
