// Small numbers for hashes, in a constant evaluation.
#pragma once
#include <graft/termination/detail/scratch.hpp>

#include <cstdint>

namespace graft::inline v0::detail::ordering {

/// Counts from 0, in the order in which the keys first come.
class numbering {
public:
  /// Or -1.
  constexpr int find(std::uint64_t key) const {
    int link = buckets_[key % bucket_count];
    while (link > 0 && entries_.items[link - 1].key != key)
      link = entries_.items[link - 1].next;
    return link - 1;
  }

  constexpr int number_of(std::uint64_t key) {
    if (const int known = find(key); known >= 0)
      return known;
    int& first = buckets_[key % bucket_count];
    first = entries_.add({key, first}) + 1;
    return first - 1;
  }

private:
  static constexpr int bucket_count = 127;

  struct entry {
    std::uint64_t key;
    int next;
  };

  /// A link is one more than a position, or 0 at the end of a chain.
  int buckets_[bucket_count]{};
  scratch<entry> entries_;
};

}
