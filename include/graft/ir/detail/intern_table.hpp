// Numbers distinct things, which the caller stores.
#pragma once
#include <graft/support/hash.hpp>

#include <vector>

namespace graft::inline v0::detail {

/// An open-addressed set of the numbers 0, 1, 2, ..., each known by a hash. At most half is full.
class intern_table {
public:
  static constexpr std::uint32_t missing = ~0U;

  /// The number with this hash that `equal` accepts, or `missing`.
  template <class Equal> std::uint32_t find(std::uint64_t hash, Equal equal) const {
    if (buckets_.empty())
      return missing;
    for (std::size_t i = home(hash);; i = next(i))
      if (buckets_[i] == missing || (hashes_[buckets_[i]] == hash && equal(buckets_[i])))
        return buckets_[i];
  }

  std::uint32_t add(std::uint64_t hash) {
    const auto number = static_cast<std::uint32_t>(hashes_.size());
    hashes_.push_back(hash);
    if (2 * hashes_.size() > buckets_.size()) {
      buckets_.assign(buckets_.empty() ? 16 : 2 * buckets_.size(), missing);
      for (std::uint32_t earlier = 0; earlier < number; ++earlier)
        place(earlier);
    }
    place(number);
    return number;
  }

  std::uint64_t hash(std::uint32_t number) const { return hashes_[number]; }

private:
  std::size_t home(std::uint64_t hash) const {
    return hash_combine(0, hash) & (buckets_.size() - 1);
  }

  std::size_t next(std::size_t i) const { return (i + 1) & (buckets_.size() - 1); }

  void place(std::uint32_t number) {
    std::size_t i = home(hashes_[number]);
    while (buckets_[i] != missing)
      i = next(i);
    buckets_[i] = number;
  }

  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> buckets_;
};

}
