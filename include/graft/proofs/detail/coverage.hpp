// The record of what a proof has enumerated, and of what it has left out.
#pragma once
#include <graft/support/error.hpp>

#include <algorithm>
#include <vector>

namespace graft::inline v0::detail::proving {

class coverage {
public:
  bool is_exhaustive = true;

  /// Each subject has one line, which says what was said of it last.
  void say(const std::string& subject, const std::string& extent) {
    const auto is_about = [&](const auto& line) { return line.first == subject; };
    const auto found = std::find_if(lines_.begin(), lines_.end(), is_about);
    (found != lines_.end() ? *found : lines_.emplace_back(subject, "")).second = extent;
  }

  /// The same, for something that has more to it.
  void admit(const std::string& subject, const std::string& extent) {
    is_exhaustive = false;
    say(subject, extent);
  }

  void count_values(const std::string& subject, std::size_t count, bool are_all) {
    is_exhaustive = is_exhaustive && are_all;
    say(subject, count != 1 ? message(are_all ? "all " : "only ", count, " values")
                 : are_all  ? "its one value"
                            : "only 1 value");
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    for (const auto& [subject, extent] : lines_)
      all.push_back(subject + ": " + extent);
    return all;
  }

private:
  std::vector<std::pair<std::string, std::string>> lines_;
};

/// Such as "add, mul", with each name once.
template <class Items, class Name> std::string names_of_all(const Items& items, const Name& name) {
  std::vector<std::string> seen;
  std::string text;
  for (const auto& item : items)
    if (std::string next(name(item)); std::find(seen.begin(), seen.end(), next) == seen.end())
      text += (text.empty() ? "" : ", ") + seen.emplace_back(std::move(next));
  return text;
}

}
