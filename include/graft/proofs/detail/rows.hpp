// Combinations of one item from each of several lists, whose first items matter most.
#pragma once
#include <graft/support/version.hpp>

#include <algorithm>
#include <random>
#include <set>
#include <span>
#include <vector>

namespace graft::inline v0::detail::proving {

/// A position in each list.
using row = std::vector<std::size_t>;

/// How many combinations the first `most` items of each list have.
inline double count_rows(std::span<const std::size_t> sizes, std::size_t most = ~std::size_t{0}) {
  double count = 1;
  for (const std::size_t size : sizes)
    count *= static_cast<double>(std::min(size, most));
  return count;
}

/// Every combination of the first `most` items of each list, those of earlier items first.
inline std::vector<row> grid_of(std::span<const std::size_t> sizes, std::size_t most) {
  std::vector<std::vector<row>> by_latest(most);
  row next(sizes.size());
  for (std::size_t carry = 0; carry <= next.size();) {
    by_latest[next.empty() ? 0 : *std::max_element(next.begin(), next.end())].push_back(next);
    for (carry = 0; carry < next.size() && ++next[carry] == std::min(sizes[carry], most); ++carry)
      next[carry] = 0;
    if (carry == next.size())
      break;
  }
  std::vector<row> all;
  for (std::vector<row>& some : by_latest)
    std::move(some.begin(), some.end(), std::back_inserter(all));
  return all;
}

/// All combinations if they are at most `budget`. Otherwise half of that goes to a grid of the
/// first items. In the other half each list in turn goes on through its items, beside seeded ones.
inline std::vector<row> rows_of(std::span<const std::size_t> sizes, std::size_t budget,
                                std::uint64_t seed) {
  const std::size_t longest = sizes.empty() ? 1 : *std::max_element(sizes.begin(), sizes.end());
  if (count_rows(sizes) <= static_cast<double>(budget))
    return grid_of(sizes, longest);
  std::size_t side = 0;
  while (2 * count_rows(sizes, side + 1) <= static_cast<double>(budget))
    ++side;
  std::vector<row> all = side > 0 ? grid_of(sizes, side) : std::vector<row>{};
  std::set<row> seen(all.begin(), all.end());
  std::mt19937_64 random(seed);
  const auto early = [&](std::size_t size) {
    const std::size_t within = 1 + random() % size;
    return random() % (1 + random() % within);
  };
  // With few rows, lists that always began at their start would never get far.
  const std::size_t start = side + (budget < longest ? early(longest) : 0);
  for (std::size_t turn = 0, turns = budget - all.size(); turn < turns; ++turn) {
    const std::size_t leader = turn % sizes.size();
    const std::size_t position = start + turn / sizes.size();
    row next;
    for (const std::size_t size : sizes)
      next.push_back(next.size() == leader || random() % 8 == 0 ? position % size : early(size));
    if (seen.insert(next).second)
      all.push_back(std::move(next));
  }
  return all;
}

}
