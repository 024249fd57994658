// A growing list within one constant evaluation.
#pragma once
#include <graft/support/version.hpp>

namespace graft::inline v0::detail::ordering {

/// A `std::vector` costs many times the steps, and clang cannot evaluate all of libstdc++ 12's.
template <class T> struct scratch {
  T* items = nullptr;
  int size = 0;
  int capacity = 0;

  constexpr scratch() = default;
  constexpr explicit scratch(int count)
      : items(new T[count + 1]{}), size(count), capacity(count + 1) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  constexpr ~scratch() {
    if (capacity > 0)
      delete[] items;
  }

  /// Returns the position. `item` must not be in the list.
  constexpr int add(const T& item) {
    if (size == capacity) {
      T* const larger = new T[2 * size + 8]{};
      for (int i = 0; i < size; ++i)
        larger[i] = items[i];
      if (capacity > 0)
        delete[] items;
      items = larger;
      capacity = 2 * size + 8;
    }
    items[size] = item;
    return size++;
  }

  constexpr T& operator[](int i) const { return items[i]; }
  constexpr T* begin() const { return items; }
  constexpr T* end() const { return items + size; }
};

}
