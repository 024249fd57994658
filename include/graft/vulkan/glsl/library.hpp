// Gives a shader the library functions that it calls, and no others.
#pragma once
#include <graft/vulkan/glsl/double_functions.hpp>
#include <graft/vulkan/glsl/float_functions.hpp>
#include <graft/vulkan/glsl/integer_functions.hpp>
#include <graft/vulkan/glsl/real_functions.hpp>
#include <graft/vulkan/glsl/scalars.hpp>

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

/// Adds each name in `source` that an opening parenthesis follows.
inline void collect_calls(std::string_view source, std::set<std::string_view>& names) {
  for (auto end = source.find('('); end != source.npos; end = source.find('(', end + 1)) {
    std::size_t start = end;
    while (start != 0 && is_in_name(source[start - 1]))
      --start;
    names.insert(source.substr(start, end - start));
  }
}

/// The function that a paragraph of a library defines.
inline std::string_view defined_name(std::string_view paragraph) {
  while (paragraph.starts_with("//"))
    paragraph.remove_prefix(paragraph.find('\n') + 1);
  const std::size_t start = paragraph.find(' ') + 1;
  return paragraph.substr(start, paragraph.find('(') - start);
}

struct library_function {
  std::string name;
  std::string text;
  bool needs_doubles = false;
};

/// Each may call only those before it.
inline std::vector<library_function> library_functions() {
  std::vector<library_function> all;
  const auto add = [&](std::string_view library, bool needs_doubles) {
    library = library.substr(1, library.size() - 2);
    for (std::size_t start = 0; start < library.size();) {
      const std::string_view text = library.substr(start, library.find("\n\n", start) - start);
      all.push_back({std::string(defined_name(text)), message(text, "\n\n"), needs_doubles});
      start += text.size() + 2;
    }
  };
  add(integer_functions, false);
  add(float_functions, false);
  add(double_functions, true);
  add(fill_in(real_functions, {"float"}), false);
  add(fill_in(real_functions, {"double"}), true);
  return all;
}

struct linkage {
  /// The library functions that must come before the source.
  std::string functions;
  /// What they and the source call. It points into the source.
  std::set<std::string_view> called;
};

inline linkage link(std::string_view source) {
  static const std::vector<library_function> library = library_functions();
  const bool has_doubles = source.find("double") != source.npos;
  linkage made;
  collect_calls(source, made.called);
  for (auto each = library.rbegin(); each != library.rend(); ++each)
    if ((has_doubles || !each->needs_doubles) && made.called.contains(each->name)) {
      made.functions.insert(0, each->text);
      collect_calls(each->text, made.called);
    }
  return made;
}

}
