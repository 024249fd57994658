// Remembers recent results of type inference, since a graph repeats its layers.
#pragma once
#include <graft/ir/detail/intern_table.hpp>

#include <array>

namespace graft::inline v0::detail {

/// For operators with one result and a few operands. Operations and types are their numbers in
/// their pools.
class inference_cache {
public:
  static constexpr std::size_t most_operands = 3;
  static constexpr std::uint32_t missing = intern_table::missing;

  /// The operation, then the type of each operand that is present, and `missing` for the rest.
  using key = std::array<std::uint32_t, 1 + most_operands>;

  std::uint32_t find(const key& wanted) const {
    if (entries_.empty())
      return missing;
    const entry& found = entries_[place(wanted)];
    for (std::size_t i = 0; i < wanted.size(); ++i)
      if (found.asked[i] != wanted[i])
        return missing;
    return found.type;
  }

  void store(const key& asked, std::uint32_t type) {
    entries_.resize(size);
    entries_[place(asked)] = {asked, type};
  }

  void clear() { entries_.clear(); }

private:
  static constexpr std::size_t size = 256;

  struct entry {
    key asked{};
    std::uint32_t type = missing;
  };

  static std::size_t place(const key& k) {
    return ((k[0] * 31 + k[1]) * 31 + k[2] * 7 + k[3]) * 0x9e3779b1 >> 24;
  }

  std::vector<entry> entries_;
};

}
