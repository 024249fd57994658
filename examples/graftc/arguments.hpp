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
  /// Throws a `usage_error` for words that the tables do not allow.
  explicit arguments(std::vector<std::string> words, std::string program = "graftc");

  /// As the user called it.
  const std::string& program() const { return program_; }

  /// The text that `--help` or `--version` asked for. If there is one, all else is empty.
  const std::string& reply() const { return reply_; }
  const std::string& command() const { return command_; }
  /// Several archives are the methods of one model, each named as its file. The one that becomes
  /// `forward` is first.
  const std::vector<std::string>& models() const { return models_; }
  const std::string& model() const { return models_.at(0); }
  /// A model is opened once, when this is first called, so it may be a pipe.
  const graft::mapped_file& model_bytes(std::size_t position = 0) const;
  /// Gives back the memory of what has been read of them.
  void release_models() const;

  bool has(std::string_view flag) const { return flags_.contains(flag); }
  std::string text(std::string_view flag, std::string_view otherwise = {}) const;
  /// Throws a `usage_error` if the flag is absent.
  std::string required(std::string_view flag) const;
  /// One of `known`, of which the first is the default. Throws a `usage_error` for any other.
  std::string choice(std::string_view flag, std::initializer_list<std::string_view> known) const;
  /// The values of a flag that may be repeated, with lists cut at their commas.
  std::vector<std::string> all(std::string_view flag) const;
  /// Those of a flag that takes NAME=VALUE, as in `example`. Throws a `usage_error` for a value of
  /// another form, and for a name that is given twice.
  std::map<std::string, std::string, std::less<>> by_name(std::string_view flag,
                                                          std::string_view example) const;
  /// Throws a `usage_error` unless the value is a number from 0 on.
  std::optional<double> number(std::string_view flag) const;
  /// Throws a `usage_error` unless the value is an integer from 1 on.
  std::optional<int> count(std::string_view flag) const;

  /// A flag that is only for other kinds of file than `path` is bad usage.
  void check_suits(const std::string& path) const;
  /// So is any flag but these, for what `subject` describes.
  void allow_only(std::initializer_list<std::string_view> allowed, std::string_view subject) const;

private:
  void order_archives();

  std::string program_;
  std::string reply_;
  std::string command_;
  std::vector<std::string> models_;
  mutable std::map<std::size_t, graft::mapped_file> model_bytes_;
  std::map<std::string, std::vector<std::string>, std::less<>> flags_;
};

/// The path that a UTF-8 text names. The implicit conversion would take another encoding on
/// Windows.
std::filesystem::path path_of(std::string_view text);

/// The name of the method that an archive among several is.
std::string method_of(const std::string& archive);

/// Such as ".graft", in lower case however the path spells it.
std::string ending_of(const std::string& path);

/// The usage of the command that `word` may name, and where to read on.
std::string help_pointer(std::string_view word);

/// The position of `name` in `known`. Else throws a `usage_error` that suggests the nearest name.
std::size_t find_name(std::string_view name, std::span<const std::string_view> known,
                      std::string_view kind, std::string_view place = {});

/// `text` and spaces up to `width`, but at least two.
std::string column(std::string text, std::size_t width);

}
