// Kernels that work along an axis: reductions, scans, sorting, gathering and scattering.
#pragma once
#include <graft/tensor/kernels/elementwise.hpp>

namespace graft::inline v0::tensor {

/// How `reduce`, `scan` and `scatter` combine elements.
enum class reduction : std::uint8_t { sum, mean, prod, max, min };

/// What the text form calls each enumerator.
constexpr std::array<std::string_view, 5> names_of(reduction) {
  return {"sum", "mean", "prod", "max", "min"};
}

/// The function that takes in one more element. A mean is a sum until it is divided.
constexpr binary step_of(reduction kind) {
  constexpr std::array steps{binary::add, binary::add, binary::mul, binary::maximum,
                             binary::minimum};
  return steps[static_cast<std::size_t>(kind)];
}

/// The result for no elements.
inline array identity_of(reduction kind, dtype element) {
  if (kind != reduction::max && kind != reduction::min)
    return array::scalar(element, kind == reduction::prod ? 1 : 0);
  if (is_floating(element))
    return array::scalar(element, kind == reduction::max ? -HUGE_VAL : HUGE_VAL);
  return array::scalar(element,
                       kind == reduction::max ? lowest_integer(element) : highest_integer(element));
}

namespace detail {

/// A widened copy of an array, as the lines that run along one axis.
template <class Wide> class lines {
public:
  lines(const array& x, std::int64_t axis) : axis_(axis) {
    const array moved = x.moved(axis, x.rank() - 1);
    shape_ = moved.shape();
    items_ = moved.to_vector<Wide>();
  }

  /// Lines without elements do not count: there may be any number of them.
  std::int64_t count() const { return items_.empty() ? 0 : std::ssize(items_) / shape_.back(); }
  std::span<Wide> operator[](std::int64_t i) {
    return std::span(items_).subspan(i * shape_.back(), shape_.back());
  }

  array to_array(dtype element) && {
    return array::of(shape_, std::move(items_)).moved(std::ssize(shape_) - 1, axis_).to(element);
  }

private:
  std::int64_t axis_;
  int_list shape_;
  std::vector<Wide> items_;
};

template <class Wide> auto wide_step(reduction kind) {
  if constexpr (std::is_floating_point_v<Wide>)
    return function_of(step_of(kind)).real;
  else
    return function_of(step_of(kind)).integer;
}

/// Reduces each row of a matrix, without rounding on the way.
template <class Wide> array reduce_rows(const array& matrix, reduction kind) {
  const auto step = wide_step<Wide>(kind);
  const auto start = identity_of(kind, matrix.element()).item<Wide>();
  lines<Wide> rows(matrix, 1);
  std::vector<Wide> totals(matrix.size(0));
  for (std::int64_t i = 0; i < std::ssize(totals); ++i)
    totals[i] = std::accumulate(rows[i].begin(), rows[i].end(), start, step);
  return array::of({matrix.size(0)}, std::move(totals));
}

/// The reduced `axes`, which ascend, stay with size 1.
inline array reduce_axes(const array& x, reduction kind, const int_list& axes) {
  int_list order = axis_range(0, x.rank());
  std::erase_if(
      order, [&](std::int64_t axis) { return std::binary_search(axes.begin(), axes.end(), axis); });
  order.insert(order.end(), axes.begin(), axes.end());
  int_list shape = x.shape();
  for (const std::int64_t axis : axes)
    shape[axis] = 1;
  const std::int64_t length = product(reorder(x.shape(), axes));
  const array matrix = x.permuted(order).reshaped({product(shape), length});
  const array totals = is_floating(x.element()) ? reduce_rows<double>(matrix, kind)
                                                : reduce_rows<std::int64_t>(matrix, kind);
  return (kind == reduction::mean ? totals / static_cast<double>(length) : totals)
      .to(x.element())
      .reshaped(shape);
}

template <class Wide> array scan_lines(const array& x, reduction kind, std::int64_t axis) {
  lines<Wide> all(x, axis);
  for (std::int64_t i = 0; i < all.count(); ++i)
    std::partial_sum(all[i].begin(), all[i].end(), all[i].begin(), wide_step<Wide>(kind));
  return std::move(all).to_array(x.element());
}

template <class Wide>
array rank_lines(const array& x, std::int64_t axis, std::int64_t k, bool smallest, bool nan_first) {
  lines<Wide> all(x, axis);
  lines<std::int64_t> best(array::full(dtype::int64, replaced(x.shape(), axis, k), 0), axis);
  const int_list positions = axis_range(0, x.size() == 0 ? 0 : x.size(axis));
  for (std::int64_t i = 0; i < all.count(); ++i) {
    const auto before = [&, line = all[i]](std::int64_t a, std::int64_t b) {
      if (std::isnan(line[a]) != std::isnan(line[b]))
        return std::isnan(line[a]) == nan_first;
      return line[a] < line[b] || line[b] < line[a] ? (line[a] < line[b]) == smallest : a < b;
    };
    std::partial_sort_copy(positions.begin(), positions.end(), best[i].begin(), best[i].end(),
                           before);
  }
  return std::move(best).to_array(dtype::int64);
}

/// The positions of the `k` largest or smallest elements, best first. The earlier of equals wins.
inline array best_positions(const array& x, std::int64_t axis, std::int64_t k, bool smallest,
                            bool nan_first) {
  if (k < 0 || k > x.size(axis))
    fail("cannot pick ", k, " of ", x.size(axis), " elements");
  return is_floating(x.element()) ? rank_lines<double>(x, axis, k, smallest, nan_first)
                                  : rank_lines<std::int64_t>(x, axis, k, smallest, nan_first);
}

inline std::int64_t checked_index(std::int64_t index, std::int64_t size) {
  if (index < 0 || index >= size)
    fail("the index ", index, " is out of range for an axis of size ", size);
  return index;
}

/// `indices` take the place of `axis`.
inline array take_along(const array& x, std::int64_t axis, const array& indices) {
  const int_list positions = indices.to_vector<std::int64_t>();
  const std::int64_t size = x.size(axis);
  for (const std::int64_t position : positions)
    checked_index(position, size);
  array out(x.element(), spliced(x.shape(), axis, 1, indices.shape()));
  const array from = x.is_contiguous() ? x : x.copy();
  const std::size_t block = product(std::span(x.shape()).subspan(axis + 1)) * size_of(x.element());
  const std::int64_t repeats = out.size() == 0 ? 0 : product(std::span(x.shape()).first(axis));
  std::byte* to = out.walked().start;
  for (std::int64_t i = 0; i < repeats; ++i)
    for (const std::int64_t position : positions)
      to = std::copy_n(from.data() + (i * size + position) * block, block, to);
  return out;
}

template <class Wide> array gather_lines(const array& x, std::int64_t axis, const array& indices) {
  lines<Wide> from(x, axis);
  lines<std::int64_t> at(indices, axis);
  lines<Wide> out(array::full(x.element(), indices.shape(), 0), axis);
  for (std::int64_t i = 0; i < at.count(); ++i)
    std::transform(at[i].begin(), at[i].end(), out[i].begin(),
                   [line = from[i]](std::int64_t index) {
                     return line[checked_index(index, std::ssize(line))];
                   });
  return std::move(out).to_array(x.element());
}

/// The shapes agree but for `axis`.
inline array gather_along(const array& x, std::int64_t axis, const array& indices) {
  return is_floating(x.element()) ? gather_lines<double>(x, axis, indices)
                                  : gather_lines<std::int64_t>(x, axis, indices);
}

template <class Wide>
array scatter_along(const array& x, std::int64_t axis, const array& indices, const array& source,
                    std::optional<reduction> combine) {
  lines<Wide> out(x, axis);
  lines<std::int64_t> at(indices, axis);
  lines<Wide> from(source, axis);
  for (std::int64_t i = 0; i < at.count(); ++i)
    for (std::size_t k = 0; k < at[i].size(); ++k) {
      Wide& target = out[i][checked_index(at[i][k], x.size(axis))];
      target = combine ? wide_step<Wide>(*combine)(target, from[i][k]) : from[i][k];
    }
  return std::move(out).to_array(x.element());
}

/// With `safe`, a line of nothing but -inf gives zeros instead of NaN.
inline array softmax_of(const array& x, std::int64_t axis, bool safe) {
  const array peak = reduce_axes(x, reduction::max, {axis});
  const array powers = compute(unary::exp, x - peak);
  const array shares = powers / reduce_axes(powers, reduction::sum, {axis});
  const array hidden = compute(comparison::equal, peak, identity_of(reduction::max, x.element()));
  return safe ? chosen(hidden, array::scalar(x.element(), 0), shares) : shares;
}

} // namespace detail

}
