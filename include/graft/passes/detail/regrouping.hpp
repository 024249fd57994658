// Which axes a reshape splits or merges, and so when it can change places with a permute.
//
// Sizes are compared as formulas, so each answer holds for every value of their symbols.
#pragma once
#include <graft/tensor/shape.hpp>

#include <optional>
#include <utility>

namespace graft::inline v0::tensor::detail {

/// The axes whose size is not 1.
inline int_list long_axes(const dimensions& shape) {
  int_list axes = axis_range(0, std::ssize(shape));
  std::erase_if(axes, [&](std::int64_t axis) { return shape[axis] == 1; });
  return axes;
}

/// Neighbouring axes on each side of a reshape that hold the same elements.
struct axis_group {
  int_list from;
  int_list to;
};

/// The smallest such groups, without the axes of size 1.
inline std::optional<std::vector<axis_group>> axis_groups(const dimensions& from,
                                                          const dimensions& to) {
  const int_list targets = long_axes(to);
  auto next = targets.begin();
  std::vector<axis_group> groups;
  int_list open;
  for (const std::int64_t axis : long_axes(from)) {
    open.push_back(axis);
    const size_expr count = product(reorder(from, open));
    size_expr covered = 1;
    auto end = next;
    while (end != targets.end() && covered != count)
      covered = covered * to[*end++];
    if (covered == count)
      groups.push_back({std::exchange(open, {}), {std::exchange(next, end), end}});
  }
  if (!open.empty() || next != targets.end())
    return std::nullopt;
  return groups;
}

/// The axis of `to` that is `axis` of `from`, unless the reshape splits or merges it.
inline std::optional<std::int64_t> surviving_axis(const dimensions& from, std::int64_t axis,
                                                  const dimensions& to) {
  const size_expr inside = product(std::span(from).subspan(axis + 1));
  for (std::int64_t other = std::ssize(to); other-- > 0;)
    if (to[other] == from[axis] && product(std::span(to).subspan(other + 1)) == inside)
      return other;
  return std::nullopt;
}

inline bool same_last_axes(const dimensions& a, const dimensions& b, std::int64_t count) {
  return std::ssize(a) >= count && std::ssize(b) >= count &&
         std::equal(a.end() - count, a.end(), b.end() - count);
}

/// The leading axes of `batched`, then the last two of `matrices`.
inline dimensions with_matrices(dimensions batched, const dimensions& matrices) {
  std::copy(matrices.end() - 2, matrices.end(), batched.end() - 2);
  return batched;
}

/// The permutation that a reshape amounts to, if it only moves axes of size 1.
inline std::optional<int_list> as_permutation(const dimensions& from, const dimensions& to) {
  const auto units_last = [](const dimensions& shape) {
    int_list axes = axis_range(0, std::ssize(shape));
    std::ranges::sort(axes, {},
                      [&](std::int64_t axis) { return std::pair(shape[axis] == 1, axis); });
    return axes;
  };
  const int_list sources = units_last(from);
  const int_list targets = units_last(to);
  if (reorder(from, sources) != reorder(to, targets))
    return std::nullopt;
  return reorder(sources, inverse_permutation(targets));
}

/// The shape that splitting the axes of either `a` or `b` gives: [2,3,4] for [6,4] and [2,12].
inline std::optional<dimensions> common_split(dimensions a, dimensions b) {
  std::erase(a, 1);
  std::erase(b, 1);
  dimensions split;
  while (!a.empty() && !b.empty()) {
    if (!exact_quotient(a.back(), b.back()))
      a.swap(b);
    const std::optional<size_expr> rest = exact_quotient(a.back(), b.back());
    if (!rest)
      return std::nullopt;
    split.insert(split.begin(), b.back());
    b.pop_back();
    a.back() = *rest;
    std::erase(a, 1);
  }
  return a.empty() && b.empty() ? std::optional(split) : std::nullopt;
}

struct reshape_then_permute {
  dimensions shape;
  int_list axes;
};

/// Does what permuting `from` by `axes` and then reshaping to `to` does. There is no such pair if
/// the reshape merges axes that the permute has brought together.
inline std::optional<reshape_then_permute>
reshape_first(const dimensions& from, const int_list& axes, const dimensions& to) {
  const auto groups = axis_groups(reorder(from, axes), to);
  if (!groups)
    return std::nullopt;
  const int_list unpermuted = long_axes(from);
  int_list place(to.size(), -1);
  for (const axis_group& group : *groups) {
    const int_list sources = reorder(axes, group.from);
    if (std::ranges::search(unpermuted, sources).empty())
      return std::nullopt;
    for (const std::int64_t axis : group.to)
      place[axis] = sources.front();
  }
  for (std::size_t axis = 1; axis < to.size(); ++axis)
    if (to[axis] == 1)
      place[axis] = place[axis - 1];

  int_list order = axis_range(0, std::ssize(to));
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return std::pair(place[axis], axis); });
  return reshape_then_permute{reorder(to, order), inverse_permutation(order)};
}

/// The permutation of `from` that orders the elements as reshaping to `to` and then permuting by
/// `axes` does. It is `reshape_first`, read backwards.
inline std::optional<int_list> permute_first(const dimensions& from, const dimensions& to,
                                             const int_list& axes) {
  const auto back = reshape_first(reorder(to, axes), inverse_permutation(axes), from);
  return back ? std::optional(inverse_permutation(back->axes)) : std::nullopt;
}

}
