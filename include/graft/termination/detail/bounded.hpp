// A list that outlives the constant evaluation that filled it, and a limit on that evaluation.
#pragma once
#include <graft/support/version.hpp>

namespace graft::inline v0::detail::ordering {

template <class T, int Capacity> struct bounded {
  T items[Capacity]{};
  int size = 0;

  constexpr bool is_full() const { return size == Capacity; }
  /// Returns the position. The list must not be full.
  constexpr int add(const T& item) {
    items[size] = item;
    return size++;
  }

  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + size; }
};

/// Clang allows a constant evaluation about a million steps. A search counts the turns of its inner
/// loops and gives up well before that, so every compiler reaches the same verdict.
struct effort {
  int left = 120'000;

  /// Returns whether there was that much.
  constexpr bool spend(int turns) { return (left -= turns) >= 0; }
};

}
