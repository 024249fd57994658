// An empty folder that lives as long as a test.
#pragma once
#include <filesystem>
#include <string>

struct scratch_folder {
  std::filesystem::path path;

  scratch_folder() {
    for (int attempt = 0; path.empty() || !create_directory(path); ++attempt)
      path = std::filesystem::temp_directory_path() / ("graft-test-" + std::to_string(attempt));
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  auto entries() const { return std::distance(std::filesystem::directory_iterator(path), {}); }
};
