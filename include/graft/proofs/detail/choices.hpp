// Enumeration by replay: what builds a thing asks for each choice, and is run once for each way.
#pragma once
#include <graft/support/version.hpp>

#include <optional>
#include <random>
#include <vector>

namespace graft::inline v0::detail::proving {

class choices {
public:
  /// Takes every way in turn.
  choices() = default;
  /// Takes seeded ways, without end.
  explicit choices(std::uint64_t seed) : random_(seed) {}

  /// One of 0 to `count` - 1. Seeded choices favour the `likely` one.
  std::size_t among(std::size_t count, std::optional<std::size_t> likely = {}) {
    if (count == 1)
      return 0;
    if (random_)
      return likely && (*random_)() % 4 != 0 ? *likely : (*random_)() % count;
    if (next_ == made_.size())
      made_.push_back({0, count});
    return made_[next_++].taken;
  }

  bool either() { return among(2) == 1; }
  const auto& one_of(const auto& items) { return items[among(items.size())]; }

  /// Moves on to the next way, if there is one. A run that stopped early skips all that begin so.
  bool advance() {
    for (next_ = 0; !made_.empty(); made_.pop_back())
      if (++made_.back().taken < made_.back().count)
        return true;
    return random_.has_value();
  }

private:
  struct choice {
    std::size_t taken;
    std::size_t count;
  };

  std::vector<choice> made_;
  std::size_t next_ = 0;
  std::optional<std::mt19937_64> random_;
};

}
