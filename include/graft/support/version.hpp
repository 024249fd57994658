// The library's version. Every name lives in the inline namespace `graft::v0`.
#pragma once
#include <string_view>

namespace graft::inline v0 {

inline constexpr std::string_view version = "0.1.0";

}
