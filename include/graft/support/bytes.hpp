// Passing bytes around without copying them.
#pragma once
#include <graft/support/version.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace graft::inline v0 {

/// Takes the next piece of a stream.
using byte_sink = std::function<void(std::span<const std::byte>)>;

/// The text as bytes. It is a view, which lives as long as the text.
inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span{text.data(), text.size()});
}

/// The bytes as text. It is a view too.
inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}
