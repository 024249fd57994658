// The causes of a refusal, gathered so that each is said once.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/escape.hpp>

#include <map>
#include <string>
#include <vector>

namespace graft::inline v0::detail {

class cause_list {
public:
  /// Notes a cause of this kind, and how to say it if it is the first of its kind.
  void add(const std::string& kind, std::string place, std::string cause = {}) {
    const auto [known, is_new] = positions_.try_emplace(kind, entries_.size());
    if (is_new)
      entries_.push_back({std::move(place), std::move(cause)});
    else
      ++entries_[known->second].repeats;
  }

  /// An indented line for each kind, after a line break: "PLACE and 11 more: CAUSE".
  std::string lines() const {
    std::string text;
    for (const auto& [place, cause, repeats] : entries_)
      text += "\n  " + escaped(message(place, repeats > 0 ? message(" and ", repeats, " more") : "",
                                       cause.empty() ? "" : ": ", cause));
    return text;
  }

private:
  struct entry {
    std::string place;
    std::string cause;
    std::size_t repeats = 0;
  };

  std::map<std::string, std::size_t> positions_;
  std::vector<entry> entries_;
};

}
