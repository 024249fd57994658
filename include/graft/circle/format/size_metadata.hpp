// Reads the metadata in which graft writes the dynamic sizes of a Circle or TFLite file.
#pragma once
#include <graft/circle/size_conditions.hpp>
#include <graft/tensor/summary.hpp>

#include <sstream>

namespace graft::inline v0::circle::detail {

using known_shape = decltype(tensor::port_summary::shape);

/// The sizes of "int64[1,max(n, 2)]".
inline known_shape parse_sizes(std::string_view type, const size_lookup& lookup) {
  known_shape found;
  int depth = 0;
  for (std::size_t start = type.find('[') + 1, at = start; at < type.size(); ++at) {
    if (type[at] == '(' || type[at] == ')')
      depth += type[at] == '(' ? 1 : -1;
    if (depth == 0 && at > start && (type[at] == ',' || type[at] == ']')) {
      found.emplace_back(parse_size(type.substr(start, at - start), lookup));
      start = at + 1;
    }
  }
  return found;
}

/// The entry "sizes" has a line for each dynamic input, each range and each guard.
inline void read_size_metadata(const std::map<std::string, std::string>& metadata,
                               tensor::method_summary& method) {
  const auto entry = [&](const char* kind) {
    const auto found = metadata.find(metadata_name(kind, method.name));
    return std::istringstream(found == metadata.end() ? "" : found->second);
  };
  std::map<std::string, std::string> types;
  std::map<std::string, size_range, std::less<>> ranges;
  const size_lookup lookup = [&](std::string_view name) {
    const auto range = ranges.find(name);
    if (range == ranges.end())
      fail("the file is damaged: it has no range for the size ", name);
    return size_expr::symbol(range->first, range->second);
  };
  std::istringstream conditions = entry("sizes");
  for (std::string line; std::getline(conditions, line);)
    if (const std::size_t colon = line.rfind(": "); colon != std::string::npos)
      types.emplace(line.substr(0, colon), line.substr(colon + 2));
    else if (const std::size_t in = line.find(" in "); in != std::string::npos)
      ranges.emplace(line.substr(0, in), graft::detail::parse_range(line.substr(in + 4)));
    else
      method.guards.push_back(parse_condition(line, lookup));
  if (types.empty())
    return;
  for (tensor::port_summary& input : method.inputs)
    if (const auto type = types.find(escaped(input.name)); type != types.end())
      input.shape = parse_sizes(type->second, lookup);

  // A file of graft 0.1.0 lacks this entry, and its outputs' shapes may be mere examples.
  std::istringstream outputs = entry("outputs");
  for (std::string line; tensor::port_summary & output : method.outputs)
    output.shape =
        std::getline(outputs, line) ? parse_sizes(line, lookup) : known_shape(output.shape.size());
}

}
