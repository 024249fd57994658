// What a dynamic size is taken for when a shape of work is chosen. A wrong guess costs only time.
#pragma once
#include <graft/support/size_expr.hpp>

#include <algorithm>
#include <cstdint>

namespace graft::inline v0::vulkan::detail {

/// For the rows, columns or depth of a product, and for queries.
inline constexpr std::int64_t usual_extent = 128;
/// For a line that is reduced.
inline constexpr std::int64_t usual_line = 512;

/// Of numbers that are at least 1.
constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a - 1) / b + 1; }

/// Whether it is dynamic and may be 1, as the tokens of a method that reads prompts and decodes.
inline bool is_sometimes_one(const size_expr& size) {
  return size.range().low <= 1 && size.range().high > 1;
}

/// The size itself if it is static, and at least 1.
inline std::int64_t usual_size(const size_expr& size, std::int64_t guess = usual_extent) {
  return std::max<std::int64_t>(size.known().value_or(std::min(size.range().high, guess)), 1);
}

}
