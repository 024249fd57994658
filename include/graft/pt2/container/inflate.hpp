// Deflated data, for archives that were zipped again.
#pragma once
#include <boost/beast/zlib/inflate_stream.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace graft::inline v0::pt2::detail {

/// The `size` bytes that `packed` stands for, or nothing if it gives more or fewer. Beast does not
/// always report the end of a sound stream, so the caller must compare checksums.
inline std::optional<std::vector<std::byte>> inflate(std::span<const std::byte> packed,
                                                     std::size_t size) {
  namespace zlib = boost::beast::zlib;
  std::vector<std::byte> result(size + 1);
  zlib::inflate_stream stream;
  zlib::z_params progress{};
  progress.next_out = result.data();
  progress.avail_out = result.size();

  // Beast decodes a code only when it holds as many bits as the longest one could take.
  constexpr std::array<std::byte, 8> slack{};
  for (const std::span<const std::byte> input : {packed, std::span<const std::byte>(slack)}) {
    progress.next_in = input.data();
    progress.avail_in = input.size();
    boost::system::error_code status;
    stream.write(progress, zlib::Flush::sync, status);
    if (progress.total_out >= size || (status && status != zlib::error::need_buffers))
      break;
  }
  if (progress.total_out != size)
    return std::nullopt;
  result.pop_back();
  return result;
}

}
