// Memory that is handed out in small pieces, and given back all at once.
#pragma once
#include <graft/ir/detail/record_array.hpp>

namespace graft::inline v0::detail {

class arena {
public:
  arena() = default;
  arena(arena&& other) noexcept { *this = std::move(other); }

  arena& operator=(arena&& other) noexcept {
    std::swap(blocks_, other.blocks_);
    std::swap(next_, other.next_);
    std::swap(left_, other.left_);
    return *this;
  }

  ~arena() {
    for (void* block : blocks_)
      ::operator delete(block);
  }

  /// `bytes` is a multiple of the alignment that is needed.
  void* allocate(std::size_t bytes) {
    if (bytes > left_)
      add_block(bytes);
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }

private:
  /// Small graphs are many, so the first blocks are small.
  [[gnu::noinline]] void add_block(std::size_t bytes) {
    const std::size_t size =
        std::max(bytes, std::size_t{256} << std::min<std::size_t>(blocks_.size(), 8));
    void*& block = blocks_.push_back(nullptr);
    block = ::operator new(size);
    next_ = static_cast<std::byte*>(block);
    left_ = size;
  }

  record_array<void*> blocks_;
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

}
