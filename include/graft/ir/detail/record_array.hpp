// A vector of plain records that grows by a quarter, and in place where the allocator can.
#pragma once
#include <graft/support/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <type_traits>
#include <utility>

namespace graft::inline v0::detail {

[[noreturn, gnu::cold]] inline void out_of_memory() {
#ifdef __cpp_exceptions
  throw std::bad_alloc();
#else
  fail("there is no memory left");
#endif
}

template <class T> class record_array {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  record_array() = default;

  record_array(const record_array& other) {
    resize_for_overwrite(other.size_);
    std::copy(other.begin(), other.end(), items_);
  }

  record_array(record_array&& other) noexcept { swap(other); }

  record_array& operator=(record_array other) noexcept {
    swap(other);
    return *this;
  }

  ~record_array() { std::free(static_cast<void*>(items_)); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) { return items_[i]; }
  const T& operator[](std::size_t i) const { return items_[i]; }
  T& back() { return items_[size_ - 1]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }

  [[gnu::always_inline]] T& push_back(T item) {
    if (size_ == capacity_)
      reallocate(size_ + size_ / 4 + 16);
    return items_[size_++] = item;
  }

  [[gnu::always_inline]] T& emplace_back() {
    if (size_ == capacity_)
      reallocate(size_ + size_ / 4 + 16);
    return *::new (static_cast<void*>(items_ + size_++)) T();
  }

  /// Adds records that are value-initialised, until there are at least `size`.
  [[gnu::always_inline]] void extend_to(std::size_t size) {
    while (size_ < size)
      emplace_back();
  }

  T pop_back() { return items_[--size_]; }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  /// Holds exactly that much. Records past the old size are yet to be written.
  void resize_for_overwrite(std::size_t size) {
    reallocate(size);
    size_ = size;
  }

private:
  void swap(record_array& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[gnu::noinline]] void reallocate(std::size_t capacity) {
    constexpr std::size_t width = sizeof(T); // NOLINT(bugprone-sizeof-expression): may be a pointer
    void* moved =
        std::realloc(static_cast<void*>(items_), std::max<std::size_t>(capacity, 1) * width);
    if (moved == nullptr)
      out_of_memory();
    items_ = static_cast<T*>(moved);
    capacity_ = capacity;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}
