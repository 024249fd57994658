// Gives a shader the library functions that it calls, and no others.
#pragma once
#include <graft/vulkan/glsl/double_functions.hpp>
#include <graft/vulkan/glsl/float_functions.hpp>
#include <graft/vulkan/glsl/integer_functions.hpp>
#include <graft/vulkan/glsl/real_functions.hpp>
#include <graft/vulkan/glsl/scalars.hpp>

#include <string>
#include <string_view>

namespace graft::inline v0::vulkan::detail::glsl {

inline bool calls(std::string_view source, std::string_view function) {
  const std::string call = std::string(function) + '(';
  const auto in_name = [](char c) { return c == '_' || (c >= 'a' && c <= 'z'); };
  for (auto at = source.find(call); at != std::string_view::npos; at = source.find(call, at + 1))
    if (at == 0 || !in_name(source[at - 1]))
      return true;
  return false;
}

/// The function that a paragraph of a library defines.
inline std::string_view defined_name(std::string_view paragraph) {
  while (paragraph.starts_with("//"))
    paragraph.remove_prefix(paragraph.find('\n') + 1);
  const std::size_t start = paragraph.find(' ') + 1;
  return paragraph.substr(start, paragraph.find('(') - start);
}

/// Puts in front of `source` the functions of `library` that it needs.
inline void link(std::string& source, std::string_view library) {
  library = library.substr(1, library.size() - 2);
  while (!library.empty()) {
    const std::size_t gap = library.rfind("\n\n");
    const bool is_first = gap == std::string_view::npos;
    const std::string_view paragraph = library.substr(is_first ? 0 : gap + 2);
    if (calls(source, defined_name(paragraph)))
      source.insert(0, std::string(paragraph) + "\n\n");
    library = library.substr(0, is_first ? 0 : gap);
  }
}

inline std::string with_library(std::string source) {
  const bool has_doubles = source.find("double") != std::string::npos;
  if (has_doubles)
    link(source, fill_in(real_functions, {"double"}));
  link(source, fill_in(real_functions, {"float"}));
  if (has_doubles)
    link(source, double_functions);
  link(source, float_functions);
  link(source, integer_functions);
  return source;
}

}
