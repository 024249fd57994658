// The project's own files, for the tests that hold the tree to its rules.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace project {

using lines = std::vector<std::string>;

/// The lines of a file, or none if it cannot be read.
inline lines read_lines(const std::filesystem::path& file) {
  std::ifstream in(file);
  lines result;
  for (std::string line; std::getline(in, line);)
    result.push_back(line);
  return result;
}

inline std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder,
                                                      std::string_view extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    if (entry.path().extension() == extension)
      files.push_back(entry.path());
  std::sort(files.begin(), files.end());
  return files;
}

/// What stands in `line` after `opening` and before `closing`; empty unless it starts that way.
inline std::string between(const std::string& line, std::string_view opening,
                           std::string_view closing) {
  if (!line.starts_with(opening))
    return {};
  return line.substr(opening.size(), line.find(closing, opening.size()) - opening.size());
}

} // namespace project
