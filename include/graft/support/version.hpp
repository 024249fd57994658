// The library's version. Every name lives in the inline namespace `graft::v0`.
#pragma once

#if __cplusplus < 202002L
#error "graft needs C++20: compile with -std=c++20"
#include "a missing file, which stops the compiler here"
#endif

#include <string_view>

namespace graft::inline v0 {

/// The release of graft that these headers are.
inline constexpr std::string_view version = "0.1.0";

}
