// The conditions on sizes under which a function is right. They are attributes of its graph.
#pragma once
#include <graft/support/size_parse.hpp>

namespace graft::inline v0::detail {

/// The attribute of a function that holds its guards, with semicolons between them.
inline constexpr std::string_view guards_attribute = "guards";
/// The one that holds its kept axes, each as "size @ place".
inline constexpr std::string_view kept_axes_attribute = "kept_axes";

/// A dynamic axis that PyTorch would squeeze away if its size were 1. The graph keeps it, since a
/// rank cannot change, so it needs the guard that the size is not 1.
struct kept_axis {
  size_expr size;
  std::string place;
};

/// Takes what comes before the next semicolon off `rest`.
inline std::string_view next_entry(std::string_view& rest) {
  const std::string_view entry = rest.substr(0, rest.find(';'));
  rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
  return entry;
}

inline std::vector<size_condition> parse_guards(std::string_view rest) {
  std::vector<size_condition> guards;
  while (!rest.empty())
    guards.push_back(parse_condition(next_entry(rest)));
  return guards;
}

inline std::vector<kept_axis> parse_kept_axes(std::string_view rest) {
  constexpr std::string_view sign = " @ ";
  std::vector<kept_axis> axes;
  while (!rest.empty()) {
    const std::string_view entry = next_entry(rest);
    const std::size_t end = entry.find(sign);
    axes.push_back({parse_size(entry.substr(0, end)),
                    std::string(end == entry.npos ? "" : entry.substr(end + sign.size()))});
  }
  return axes;
}

}
