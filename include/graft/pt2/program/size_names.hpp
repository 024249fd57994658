// The names that a user gives to torch's symbols, such as `batch` for `s77`.
#pragma once
#include <graft/ir/detail/lexical.hpp>
#include <graft/support/error.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

namespace graft::inline v0::pt2::detail {

/// How the names begin that the reader gives to sizes that depend on data.
inline constexpr std::string_view unknown_prefix = "unknown", count_prefix = "count_";

class size_names {
public:
  using table = std::map<std::string, std::string, std::less<>>;

  explicit size_names(table wanted = {}) : wanted_(std::move(wanted)) {
    for (const auto& [symbol, name] : wanted_)
      if (!is_free(name))
        fail("a size cannot be called '", name, "'; choose another name, of letters, digits and _");
  }

  /// What to call a symbol of the archive.
  std::string of(std::string_view symbol) const {
    const auto found = wanted_.find(symbol);
    return found == wanted_.end() ? std::string(symbol) : found->second;
  }

  /// The same, for a symbol that an input brings in.
  std::string declare(std::string_view symbol) { return of(*declared_.emplace(symbol).first); }

  void refuse_unused() const {
    for (const auto& [symbol, name] : wanted_)
      if (!declared_.contains(symbol))
        fail("the model has no dynamic size ", symbol, " to call ", name,
             "; 'graftc inspect' lists its sizes");
  }

private:
  /// Whether a size expression would read the name as a symbol, and the reader as an input's.
  static bool is_free(std::string_view name) {
    constexpr std::array<std::string_view, 8> keywords{"and", "or",   "not",  "min",
                                                       "max", "bool", "True", "False"};
    return graft::detail::is_word(name) && name.find('.') == name.npos &&
           std::ranges::count(keywords, name) == 0 && !name.starts_with(unknown_prefix) &&
           !name.starts_with(count_prefix);
  }

  table wanted_;
  std::set<std::string, std::less<>> declared_;
};

}
