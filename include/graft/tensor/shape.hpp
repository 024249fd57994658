// Shapes, and the checks that type inference makes on them. A `check_` function fails unless its
// condition holds. The helpers on lists trust their positions, and a product fails on overflow.
#pragma once
#include <graft/support/size_bindings.hpp>
#include <numeric>
#include <vector>

namespace graft::inline v0::tensor {

/// A shape that may be symbolic.
using dimensions = std::vector<size_expr>;
/// A concrete shape, or axes, strides and the like.
using int_list = std::vector<std::int64_t>;

/// A list for a message, such as "[2, n, 4]".
template <class Item> std::string list_text(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items)
    text += message(text.size() > 1 ? ", " : "", item);
  return text + ']';
}

/// A concrete shape as one whose sizes are all static.
inline dimensions to_dimensions(const int_list& shape) { return {shape.begin(), shape.end()}; }

/// The sizes as numbers. Fails if a size has a symbol that is not bound.
inline int_list fixed_shape(const dimensions& shape, const size_bindings& bindings = {}) {
  int_list numbers;
  numbers.reserve(shape.size());
  for (const size_expr& size : shape)
    numbers.push_back(bindings.empty() ? size.fixed() : value_of(size, bindings));
  return numbers;
}

/// Whether no size has a symbol.
inline bool is_static(const dimensions& shape) {
  return std::all_of(shape.begin(), shape.end(), std::mem_fn(&size_expr::is_static));
}

/// The number of elements in a shape, which is 1 for no sizes.
inline size_expr product(std::span<const size_expr> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), size_expr(1), std::multiplies<>());
}

inline std::int64_t product(std::span<const std::int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, checked_multiply);
}

/// `first`, `first + 1`, ..., `last - 1`.
inline int_list axis_range(std::int64_t first, std::int64_t last) {
  int_list axes;
  for (std::int64_t axis = first; axis < last; ++axis)
    axes.push_back(axis);
  return axes;
}

/// `items[order[0]]`, `items[order[1]]`, ...
template <class Item>
std::vector<Item> reorder(const std::vector<Item>& items, const int_list& order) {
  std::vector<Item> picked;
  picked.reserve(order.size());
  for (const std::int64_t position : order)
    picked.push_back(items[position]);
  return picked;
}

/// `items` with `item` at `position`.
template <class Item>
std::vector<Item> replaced(std::vector<Item> items, std::int64_t position,
                           std::type_identity_t<Item> item) {
  items[position] = std::move(item);
  return items;
}

/// `items` with `count` from `position` on replaced by `others`.
template <class Item>
std::vector<Item> spliced(std::vector<Item> items, std::int64_t position, std::int64_t count,
                          const std::vector<Item>& others = {}) {
  const auto gap = items.erase(items.begin() + position, items.begin() + position + count);
  items.insert(gap, others.begin(), others.end());
  return items;
}

/// The permutation that undoes `axes`.
inline int_list inverse_permutation(const int_list& axes) {
  int_list inverse(axes.size());
  for (std::int64_t i = 0; i < std::ssize(axes); ++i)
    inverse[axes[i]] = i;
  return inverse;
}

/// The permutation that moves one axis and keeps the order of the others.
inline int_list moving_axis(std::int64_t rank, std::int64_t from, std::int64_t to) {
  return spliced(spliced(axis_range(0, rank), from, 1), to, 0, {from});
}

/// Returns `axis`, which must lie from 0 to `rank` - 1.
inline std::int64_t check_axis(std::int64_t axis, std::int64_t rank) {
  if (axis < 0 || axis >= rank)
    fail("there is no axis ", axis, " in a tensor of rank ", rank);
  return axis;
}

/// The axes must ascend.
inline void check_axes(const int_list& axes, std::int64_t rank) {
  for (const std::int64_t axis : axes)
    check_axis(axis, rank);
  if (std::adjacent_find(axes.begin(), axes.end(), std::greater_equal<>()) != axes.end())
    fail("the axes ", list_text(axes), " do not ascend");
}

/// The axes must hold each number from 0 to `rank` - 1 once.
inline void check_permutation(const int_list& axes, std::int64_t rank) {
  const int_list all = axis_range(0, rank);
  if (!std::is_permutation(axes.begin(), axes.end(), all.begin(), all.end()))
    fail(list_text(axes), " is no permutation of ", rank, " axes");
}

namespace detail {

inline void check_rank_limit(std::size_t rank) {
  if (rank > limits::rank)
    fail("a rank of ", rank, " is over the limit of ", limits::rank);
}

/// For a loop that adds nodes, and whose length a model chooses.
inline std::int64_t unrolled(const size_expr& steps) {
  if (!steps.is_static() || steps.fixed() > limits::loop_steps)
    fail("a loop of ", steps, " steps is not supported: only a fixed number, up to ",
         limits::loop_steps);
  return steps.fixed();
}

} // namespace detail

/// Fails for too high a rank, a negative size, or if even its least size in bytes overflows.
inline void check_shape(const dimensions& shape) {
  detail::check_rank_limit(shape.size());
  std::optional<std::int64_t> bytes = sizeof(double);
  for (const size_expr& size : shape) {
    const size_range range = size.range();
    if (range.high < 0)
      fail("the shape ", list_text(shape), " has a negative size");
    bytes = graft::detail::try_multiply(*bytes, std::max<std::int64_t>(range.low, 1));
    if (!bytes)
      fail("the size of the shape ", list_text(shape), " overflows");
  }
}

// Inference refuses only what is wrong for every size in range. That `2*(n // 2)` is `n` follows
// from a guard, which it does not see; the evaluator checks the actual sizes.

/// Whether the ranks are equal, and no two sizes provably differ.
inline bool may_be_equal(const dimensions& a, const dimensions& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::not_fn(provably_different));
}

/// The simpler of two sizes. Fails, calling them `what`, if they provably differ.
inline size_expr common_size(const size_expr& a, const size_expr& b, std::string_view what) {
  if (provably_different(a, b))
    fail(what, " differ: ", a, " and ", b);
  return std::is_lt(graft::detail::compare_sizes(a, b)) ? b : a;
}

/// NumPy's rule, in which only a static 1 stretches. Fails if two other sizes provably differ.
inline dimensions broadcast_shapes(const dimensions& a, const dimensions& b) {
  dimensions both = a.size() < b.size() ? b : a;
  const dimensions& shorter = a.size() < b.size() ? a : b;
  auto size = both.end() - std::ssize(shorter);
  for (const size_expr& other : shorter) {
    if (*size != 1 && other != 1 && provably_different(*size, other))
      fail("the shapes ", list_text(a), " and ", list_text(b), " do not broadcast");
    if (other != 1)
      *size = *size == 1 ? other : common_size(*size, other, "sizes");
    ++size;
  }
  return both;
}

/// `from` must broadcast to `to`: counted from the end, each of its sizes is 1 or may be the
/// other's.
inline void check_expandable(const dimensions& from, const dimensions& to) {
  const auto stretches = [](const size_expr& a, const size_expr& b) {
    return a == 1 || !provably_different(a, b);
  };
  if (from.size() > to.size() || !std::equal(from.rbegin(), from.rend(), to.rbegin(), stretches))
    fail("the shape ", list_text(from), " does not broadcast to ", list_text(to));
}

}
