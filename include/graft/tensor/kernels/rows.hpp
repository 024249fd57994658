// The loop under every strided operation: a walk over the rows of equally shaped operands.
#pragma once
#include <cstddef>
#include <cstring>
#include <graft/support/dtype.hpp>
#include <graft/tensor/shape.hpp>

namespace graft::inline v0::tensor::detail {

/// Elements that lie `step` bytes apart. They need not be aligned.
struct row {
  std::byte* start = nullptr;
  std::ptrdiff_t step = 0;

  template <class Element> Element get(std::int64_t i) const {
    Element element;
    std::memcpy(&element, start + i * step, sizeof element);
    return element;
  }
  template <class Element> void set(std::int64_t i, Element element) const {
    std::memcpy(start + i * step, &element, sizeof element);
  }
};

/// An operand of a walk. Its strides count elements.
struct strided {
  std::byte* start;
  const int_list& strides;
  dtype element;
};

/// Visits every position once, in whatever order is quick, in rows of at most `longest` elements.
class row_walk {
public:
  static constexpr std::int64_t longest = 512;

  row_walk(const int_list& shape, std::initializer_list<strided> operands)
      : done_(std::find(shape.begin(), shape.end(), 0) != shape.end()) {
    if (done_) // No memory bounds the strides of an empty array, so their multiples may overflow.
      return;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      loop next{shape[i]};
      for (std::size_t k = 0; const strided& operand : operands)
        next.steps[k++] =
            operand.strides[i] * static_cast<std::ptrdiff_t>(size_of(operand.element));
      nest(next);
    }
    for (std::size_t k = 0; const strided& operand : operands)
      origins_[k++] = operand.start;
    choose_row();
  }

  bool done() const { return done_; }
  std::int64_t length() const { return std::min(strip_, row_.count - loops_[strips_].at * strip_); }
  row operator[](std::size_t k) const { return {origins_[k] + offsets_[k], row_.steps[k]}; }

  void advance() {
    for (auto outer = loops_.rbegin(); outer != loops_.rend(); ++outer) {
      const bool wraps = ++outer->at == outer->count;
      for (std::size_t k = 0; k < most_operands; ++k)
        offsets_[k] += outer->steps[k] * (wraps ? 1 - outer->count : 1);
      if (!wraps)
        return;
      outer->at = 0;
    }
    done_ = true;
  }

private:
  static constexpr std::size_t most_operands = 3;
  static constexpr std::int64_t short_row = 8;
  static constexpr std::int64_t cache_line = 64;

  struct loop {
    std::int64_t count = 1;
    std::int64_t at = 0;
    std::array<std::ptrdiff_t, most_operands> steps{};
  };

  /// Adds an inner loop, merged with the last if every operand runs straight through both.
  void nest(loop inner) {
    if (inner.count == 1)
      return;
    bool merges = !loops_.empty();
    for (std::size_t k = 0; merges && k < most_operands; ++k)
      merges = loops_.back().steps[k] == inner.steps[k] * inner.count;
    if (merges) {
      inner.count *= loops_.back().count;
      loops_.pop_back();
    }
    loops_.push_back(inner);
  }

  /// The row is the innermost loop that is not short, cut into strips. In a transposition the
  /// strips are narrow and outermost, so that cache lines are used up before they are evicted.
  void choose_row() {
    if (!loops_.empty()) {
      auto chosen = loops_.end() - 1;
      for (auto outer = chosen; chosen->count < short_row && outer != loops_.begin();)
        if ((--outer)->count > chosen->count)
          chosen = outer;
      row_ = *chosen;
      loops_.erase(chosen);
    }
    const bool transposes = *std::max_element(row_.steps.begin(), row_.steps.end()) > cache_line;
    strip_ = transposes ? cache_line : longest;
    loop strips{(row_.count + strip_ - 1) / strip_};
    for (std::size_t k = 0; k < most_operands; ++k)
      strips.steps[k] = row_.steps[k] * strip_;
    strips_ = transposes ? 0 : std::ssize(loops_);
    loops_.insert(loops_.begin() + strips_, strips);
  }

  std::vector<loop> loops_;
  loop row_;
  std::int64_t strip_ = longest;
  std::int64_t strips_ = 0;
  std::array<std::byte*, most_operands> origins_{};
  std::array<std::ptrdiff_t, most_operands> offsets_{};
  bool done_;
};

}
