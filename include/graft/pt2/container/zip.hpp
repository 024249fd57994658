// Zip files, with zip64 and deflate. A stored entry is a view of the file.
#pragma once
#include <graft/pt2/container/byte_reader.hpp>
#include <graft/pt2/container/inflate.hpp>
#include <graft/support/limits.hpp>
#include <graft/support/mapped_file.hpp>

#include <boost/crc.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

namespace graft::inline v0::pt2::detail {

inline std::uint32_t crc32(std::span<const std::byte> bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

class zip_file {
public:
  struct entry {
    std::uint64_t flags = 0, method = 0, checksum = 0, packed_size = 0, size = 0, offset = 0;
    std::optional<mapped_file> inflated;
  };

  static bool starts_like_one(std::string_view bytes) {
    return bytes.starts_with(local_header) || bytes.starts_with(end_record);
  }

  /// A zip file within an `outer` one shares its allowance for inflating.
  explicit zip_file(mapped_file file, const zip_file* outer = nullptr)
      : file_(std::move(file)),
        inflation_left_(outer != nullptr
                            ? outer->inflation_left_
                            : std::make_shared<std::uint64_t>(std::max(
                                  limits::inflated_size, limits::inflation_ratio * file_.size()))) {
    byte_reader directory(find_directory(), "the zip directory");
    while (directory.remaining() > 0)
      read_entry(directory);
  }

  const std::map<std::string_view, entry>& entries() const { return entries_; }
  bool contains(std::string_view name) const { return entries_.contains(name); }

  mapped_file open(std::string_view name) {
    const auto found = entries_.find(name);
    if (found == entries_.end())
      fail("the archive is incomplete: it lacks ", name);
    entry& item = found->second;
    if ((item.flags & encrypted) != 0)
      fail("the zip entry ", name, " is encrypted");
    if (item.method == stored && item.size == item.packed_size)
      return packed_bytes(name, item);
    if (item.method != deflated)
      fail("the zip entry ", name, " is neither stored nor deflated (method ", item.method, ")");
    if (!item.inflated)
      item.inflated = inflate_entry(name, item);
    return *item.inflated;
  }

  /// Reads every entry. Otherwise only deflated ones are checked, as they are opened.
  void check_checksums() {
    std::uint64_t unread = file_.size();
    for (const auto& [name, item] : entries_) {
      if (item.packed_size > unread)
        fail("the zip entry ", name, " overlaps another");
      unread -= item.packed_size;
      const mapped_file contents = open(name);
      // torch writes zeros when it is told not to compute checksums.
      if (item.method == stored && item.checksum != 0)
        expect_checksum(name, item, contents.bytes());
      contents.release();
    }
  }

private:
  static constexpr std::string_view local_header = "PK\3\4", directory_header = "PK\1\2",
                                    end_record = "PK\5\6", zip64_end_record = "PK\6\6",
                                    zip64_locator = "PK\6\7";
  static constexpr std::size_t end_record_size = 22, locator_size = 20, longest_comment = 0xffff;
  static constexpr std::uint64_t stored = 0, deflated = 8, encrypted = 1, zip64_field = 1,
                                 see_zip64_field = 0xffffffff, best_deflate_ratio = 1032;

  byte_reader record_at(std::uint64_t offset) const {
    byte_reader record(file_.text(), "the zip file");
    record.take(offset);
    return record;
  }

  /// The directory that an end record describes, if it ends right before that record. The end
  /// records of the zip files nested in an archive fail this test.
  std::optional<std::string_view> directory_before(std::uint64_t end) const {
    const std::string_view bytes = file_.text();
    const bool zip64 =
        end >= locator_size && bytes.substr(end - locator_size).starts_with(zip64_locator);
    if (zip64) {
      end = record_at(end - locator_size + 8).number(8);
      if (end > bytes.size() || !bytes.substr(end).starts_with(zip64_end_record))
        return std::nullopt;
    }
    byte_reader record = record_at(end + (zip64 ? 40 : 12));
    const std::uint64_t size = record.number(zip64 ? 8 : 4);
    const std::uint64_t offset = record.number(zip64 ? 8 : 4);
    if (size > end || offset != end - size)
      return std::nullopt;
    return bytes.substr(offset, size);
  }

  std::string_view find_directory() const {
    const std::string_view bytes = file_.text();
    for (std::size_t back = end_record_size;
         back <= std::min(bytes.size(), end_record_size + longest_comment); ++back)
      if (bytes.substr(bytes.size() - back).starts_with(end_record))
        if (const auto directory = directory_before(bytes.size() - back))
          return *directory;
    fail("the file is truncated or damaged: its ", bytes.size(),
         " bytes do not end in a zip central directory");
  }

  void read_entry(byte_reader& directory) {
    if (directory.take(4) != directory_header)
      fail("the zip directory is damaged");
    entry item;
    directory.take(4); // Versions.
    item.flags = directory.number(2);
    item.method = directory.number(2);
    directory.take(4); // Time and date.
    item.checksum = directory.number(4);
    item.packed_size = directory.number(4);
    item.size = directory.number(4);
    const std::uint64_t name_size = directory.number(2);
    const std::uint64_t extra_size = directory.number(2);
    const std::uint64_t comment_size = directory.number(2);
    directory.take(8); // Disk and attributes.
    item.offset = directory.number(4);
    const std::string_view name = directory.take(name_size);
    read_wide_fields(byte_reader(directory.take(extra_size), "a zip extra field"), item);
    directory.take(comment_size);
    if (!entries_.emplace(name, item).second)
      fail("the zip directory lists ", name, " twice");
  }

  static void read_wide_fields(byte_reader extra, entry& item) {
    while (extra.remaining() >= 4) {
      const std::uint64_t kind = extra.number(2);
      byte_reader field(extra.take(extra.number(2)), "a zip64 field");
      if (kind == zip64_field)
        for (std::uint64_t* number : {&item.size, &item.packed_size, &item.offset})
          if (*number == see_zip64_field)
            *number = field.number(8);
    }
  }

  mapped_file packed_bytes(std::string_view name, const entry& item) const {
    byte_reader header = record_at(item.offset);
    if (header.take(4) != local_header)
      fail("the zip entry ", name, " is damaged: it has no header");
    header.take(22); // Repeats the directory, or holds zeros.
    const std::uint64_t name_size = header.number(2);
    header.take(name_size + header.number(2));
    if (item.packed_size > header.remaining())
      fail("the zip entry ", name, " is truncated");
    return file_.part(file_.size() - header.remaining(), item.packed_size);
  }

  mapped_file inflate_entry(std::string_view name, const entry& item) {
    const mapped_file packed = packed_bytes(name, item);
    if (item.size > *inflation_left_ || item.size > best_deflate_ratio * packed.size())
      fail("the zip entry ", name, " would inflate to ", item.size,
           " bytes, which is past the limit; store it without compression");
    *inflation_left_ -= item.size;
    auto bytes = inflate(packed.bytes(), item.size);
    if (!bytes)
      fail("the zip entry ", name, " is damaged: it does not inflate to ", item.size, " bytes");
    expect_checksum(name, item, *bytes);
    packed.release();
    return mapped_file(std::move(*bytes));
  }

  static void expect_checksum(std::string_view name, const entry& item,
                              std::span<const std::byte> bytes) {
    if (crc32(bytes) != item.checksum)
      fail("the zip entry ", name, " is damaged: its checksum is wrong");
  }

  mapped_file file_;
  std::map<std::string_view, entry> entries_;
  std::shared_ptr<std::uint64_t> inflation_left_;
};

}
