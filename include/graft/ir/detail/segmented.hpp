// A vector that grows a block at a time: nothing moves, and at most one block is spare.
#pragma once
#include <graft/ir/detail/record_array.hpp>

#include <boost/iterator/iterator_facade.hpp>
#include <memory>
#include <utility>

namespace graft::inline v0::detail {

template <class T, std::size_t Block = 256> class segmented {
  static_assert(alignof(T) <= alignof(std::max_align_t));

  template <class Item>
  class cursor
      : public boost::iterator_facade<cursor<Item>, Item, std::random_access_iterator_tag> {
  public:
    cursor() = default;
    cursor(const segmented* owner, std::size_t index) : owner_(owner), index_(index) {}

    Item& dereference() const { return *owner_->address(index_); }
    bool equal(const cursor& other) const { return index_ == other.index_; }
    void increment() { ++index_; }
    void decrement() { --index_; }
    void advance(std::ptrdiff_t steps) { index_ += static_cast<std::size_t>(steps); }
    std::ptrdiff_t distance_to(const cursor& other) const {
      return static_cast<std::ptrdiff_t>(other.index_ - index_);
    }

  private:
    const segmented* owner_ = nullptr;
    std::size_t index_ = 0;
  };

public:
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using iterator = cursor<T>;
  using const_iterator = cursor<const T>;

  segmented() = default;
  explicit segmented(std::size_t size) { resize(size); }

  segmented(const segmented& other) : segmented() {
    for (std::size_t i = 0; i < other.size(); ++i)
      push_back(other[i]);
  }

  segmented(segmented&& other) noexcept
      : blocks_(std::move(other.blocks_)), size_(std::exchange(other.size_, 0)) {}

  segmented& operator=(segmented other) noexcept {
    std::swap(blocks_, other.blocks_);
    std::swap(size_, other.size_);
    return *this;
  }

  ~segmented() {
    clear();
    shrink_to_fit();
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) { return *address(i); }
  const T& operator[](std::size_t i) const { return *address(i); }
  T& back() { return *address(size_ - 1); }
  iterator begin() { return {this, 0}; }
  iterator end() { return {this, size_}; }
  const_iterator begin() const { return {this, 0}; }
  const_iterator end() const { return {this, size_}; }

  template <class... Arguments> T& emplace_back(Arguments&&... arguments) {
    if (size_ == blocks_.size() * Block)
      add_block();
    T* item = std::construct_at(address(size_), std::forward<Arguments>(arguments)...);
    ++size_;
    return *item;
  }

  void push_back(const T& item) { emplace_back(item); }
  void pop_back() { std::destroy_at(address(--size_)); }

  void resize(std::size_t size) {
    while (size_ < size)
      emplace_back();
    while (size_ > size)
      pop_back();
  }

  /// Keeps the blocks, for what comes next.
  void clear() {
    for (std::size_t i = 0; i < size_; ++i)
      std::destroy_at(address(i));
    size_ = 0;
  }

  /// Boost.Graph's `add_edge` needs this, to take back an edge.
  void erase(iterator item) {
    std::move(item + 1, end(), item);
    pop_back();
  }

  void shrink_to_fit() {
    while (blocks_.size() * Block >= size_ + Block)
      ::operator delete(blocks_.pop_back());
  }

private:
  T* address(std::size_t i) const { return static_cast<T*>(blocks_[i / Block]) + i % Block; }

  [[gnu::noinline]] void add_block() {
    blocks_.push_back(nullptr); // Makes room first, so that a failure leaks nothing.
    blocks_.pop_back();
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    blocks_.push_back(::operator new(Block * sizeof(T)));
  }

  record_array<void*> blocks_;
  std::size_t size_ = 0;
};

}
