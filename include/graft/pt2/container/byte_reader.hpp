// Little-endian fields, read with every bound checked.
#pragma once
#include <graft/support/error.hpp>

#include <cstdint>
#include <string_view>

namespace graft::inline v0::pt2::detail {

class byte_reader {
public:
  /// `what` names the bytes in errors.
  byte_reader(std::string_view bytes, const char* what) : rest_(bytes), what_(what) {}

  std::size_t remaining() const { return rest_.size(); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size())
      fail(what_, " is truncated or damaged: it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// An unsigned number of up to 8 bytes.
  std::uint64_t number(std::size_t width) {
    const std::string_view bytes = take(width);
    std::uint64_t result = 0;
    for (std::size_t i = width; i-- > 0;)
      result = result << 8 | static_cast<unsigned char>(bytes[i]);
    return result;
  }

  /// The text before the next newline, which is consumed too.
  std::string_view line() {
    const std::string_view text = take(rest_.find('\n'));
    take(1);
    return text;
  }

private:
  std::string_view rest_;
  const char* what_;
};

}
