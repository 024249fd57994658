// The command line.
#pragma once
#include <graft/support/mapped_file.hpp>

#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace graftc {

/// Ends the program with status 2, where a `graft::error` ends it with 1.
struct usage_error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// What the user typed, checked against the tables in arguments.cpp. Flags go by their long names,
/// as in `has("--quiet")`.
class arguments {
public:
  explicit arguments(std::span<const std::string> words);

  /// Empty if there is only `--help` or `--version`.
  const std::string& command() const { return command_; }
  const std::string& model() const { return model_; }
  /// The model is opened once, when this is first called, so it may be a pipe.
  const graft::mapped_file& model_bytes() const;

  bool has(std::string_view flag) const { return flags_.contains(flag); }
  std::string text(std::string_view flag, std::string_view otherwise = {}) const;
  std::string required(std::string_view flag) const;
  /// One of `known`, of which the first is the default.
  std::string choice(std::string_view flag, std::initializer_list<std::string_view> known) const;
  /// The values of a flag that may be repeated.
  std::vector<std::string> all(std::string_view flag) const;
  /// The same, with each value cut at its commas.
  std::vector<std::string> names(std::string_view flag) const;
  /// A number that is not negative.
  std::optional<double> number(std::string_view flag) const;
  /// A whole number from 1 on.
  std::optional<int> count(std::string_view flag) const;

  /// A flag that is only for other kinds of file than `path` is bad usage.
  void check_suits(const std::filesystem::path& path) const;

private:
  std::size_t read_flag(std::span<const std::string> rest);
  void read_word(const std::string& word);

  std::string command_;
  std::string model_;
  mutable std::optional<graft::mapped_file> model_bytes_;
  /// The flag before the word that is being read, if there is one.
  std::string_view last_flag_;
  std::map<std::string, std::vector<std::string>, std::less<>> flags_;
};

/// Such as ".graft", in lower case however the path spells it.
std::string ending_of(const std::filesystem::path& path);

/// For one command, or for the program if `command` is empty.
std::string help_text(std::string_view command);

/// Where to read on after bad usage of the command that `word` may name.
std::string help_pointer(std::string_view word);

/// "; did you mean X?" if one of `known` is close to `word`, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

/// `text` and spaces up to `width`, but at least two.
std::string column(std::string text, std::size_t width);

}
