// The frame of a .gvk file: a size-prefixed FlatBuffer, its checksum, then the stored tensors.
// These lie outside the FlatBuffer, so that they can be streamed and may pass 2 GiB.
#pragma once
#include <graft/support/bytes.hpp>
#include <graft/support/error.hpp>
#include <graft/support/hash.hpp>
#include <graft/vulkan/runtime/memory_plan.hpp>
#include <graft/vulkan/runtime/program.hpp>
#include <graft/vulkan/runtime/tables.hpp>
#include <graft/vulkan/runtime/verify.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan {
namespace detail {

inline constexpr const char* file_identifier = "GVKP";

/// Stored tensors start at multiples of this, counted from the start of the file.
inline constexpr std::uint64_t stored_alignment = 16;

/// Everything that comes before the stored tensors.
inline std::vector<std::byte> encode(const gvk::program& contents) {
  table_writer writer;
  const auto tables = writer.finish(contents, file_identifier);
  const std::uint64_t checksum = hash_text(text_of(tables));
  std::vector<std::byte> head(round_up(tables.size() + sizeof checksum, stored_alignment));
  std::memcpy(head.data(), tables.data(), tables.size());
  std::memcpy(head.data() + tables.size(), &checksum, sizeof checksum);
  return head;
}

}

namespace gvk {

/// A verified file. `stored` points into the bytes that it was decoded from.
struct file {
  program contents;
  std::span<const std::byte> stored;
};

/// Reads and checks the tables of a `.gvk` file. Needs no device. Fails if the bytes are damaged,
/// cut short or of another format or version.
inline file decode(std::span<const std::byte> bytes) {
  if (bytes.size() < 12 || text_of(bytes.subspan(8, 4)) != detail::file_identifier)
    fail("this is not a .gvk file: make one with `graftc compile MODEL -o OUT.gvk`");
  std::uint32_t length = 0;
  std::uint64_t checksum = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  const std::uint64_t tables_end = std::uint64_t{length} + sizeof length;
  const std::uint64_t head_end =
      detail::round_up(tables_end + sizeof checksum, detail::stored_alignment);
  if (head_end > bytes.size())
    fail("the file is cut short: it has ", bytes.size(), " bytes, and its tables take ", head_end);

  const auto tables = bytes.first(tables_end);
  detail::table_reader reader(tables);
  if (const std::uint32_t version = reader.version();
      version < oldest_version || version > format_version)
    fail("the file has format version ", version, ", but this runtime reads versions ",
         oldest_version, " to ", format_version, ": use a newer graft, or compile the model again");
  file decoded{reader.program(), bytes.subspan(head_end)};
  detail::verify(decoded.contents, decoded.stored.size());
  // A driver may crash on a damaged shader.
  std::memcpy(&checksum, bytes.data() + tables_end, sizeof checksum);
  detail::require(checksum == hash_text(text_of(tables)), "its checksum is wrong");
  return decoded;
}

}
}
