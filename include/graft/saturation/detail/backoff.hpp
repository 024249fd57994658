// When a rule with very many matches rests, and for how long.
#pragma once
#include <algorithm>
#include <cstdint>

namespace graft::inline v0::detail {

/// As in egg, each rest doubles both the matches that are allowed and the next rest. Among large
/// classes a search is long even if it finds little, so the nodes that it tries count too.
class backoff {
public:
  /// A large graph has many matches of the tamest rule, so the allowance grows with `nodes`.
  backoff(std::uint64_t nodes, std::uint64_t node_limit)
      : matches_(std::max(first_matches, 2 * nodes)),
        try_limit_(tries_per_node * std::clamp(node_limit, first_matches, std::uint64_t{1} << 32)) {
  }

  std::uint64_t most_matches() const { return matches_; }
  std::uint64_t most_tries() const { return std::min(try_limit_, tries_per_match * matches_); }
  std::uint32_t resumes() const { return resumes_; }

  /// Whether the longest search that is ever allowed was too short, in this round.
  bool gave_up_in(std::uint32_t round) const { return gave_up_in_ == round; }

  void rest(std::uint32_t round) {
    const bool was_longest = most_tries() == try_limit_;
    gave_up_in_ = was_longest && matches_ >= try_limit_ ? round : 0;
    matches_ = was_longest ? try_limit_ : 2 * matches_;
    resumes_ = round + rest_;
    rest_ = std::min(2 * rest_, 1U << 20);
  }

  void wake() { resumes_ = 0; }

private:
  static constexpr std::uint64_t first_matches = 1000;
  static constexpr std::uint64_t tries_per_match = 32;
  static constexpr std::uint64_t tries_per_node = 100;

  std::uint64_t matches_;
  std::uint64_t try_limit_;
  std::uint32_t rest_ = 5;
  std::uint32_t resumes_ = 0;
  std::uint32_t gave_up_in_ = 0;
};

}
