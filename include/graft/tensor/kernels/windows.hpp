// Padding, and the kernels that slide a window: convolutions and pools.
#pragma once
#include <graft/tensor/kernels/gemm.hpp>
#include <graft/tensor/kernels/lines.hpp>

namespace graft::inline v0::tensor {

/// What a border holds: one number, the mirror image without the edge, or copies of the edge.
enum class pad_mode : std::uint8_t { constant, reflect, replicate };

/// What the text form calls each enumerator.
constexpr std::array<std::string_view, 3> names_of(pad_mode) {
  return {"constant", "reflect", "replicate"};
}

namespace detail {

/// Pads the last axes with `fill`. A negative amount crops.
inline array pad_with(array x, const int_list& before, const int_list& after, const array& fill) {
  const std::int64_t first = x.rank() - std::ssize(before);
  int_list shape = x.shape();
  for (std::int64_t axis = first; axis < x.rank(); ++axis)
    shape[axis] = checked_add(shape[axis], checked_add(before[axis - first], after[axis - first]));
  if (before == int_list(before.size()) && shape == x.shape())
    return x;
  array out = fill.expanded(shape).copy(x.element());
  array inside = out;
  for (std::int64_t axis = first; axis < x.rank(); ++axis) {
    const std::int64_t skipped = std::max<std::int64_t>(-before[axis - first], 0);
    const std::int64_t start = std::max<std::int64_t>(before[axis - first], 0);
    const std::int64_t length =
        std::max<std::int64_t>(std::min(x.size(axis) - skipped, shape[axis] - start), 0);
    inside = inside.sliced(axis, start, length);
    x = x.sliced(axis, skipped, length);
  }
  inside.assign(x);
  return out;
}

/// Pads the last axes with their own elements.
inline array pad_from_edges(array x, const int_list& before, const int_list& after, pad_mode mode) {
  const std::int64_t first = x.rank() - std::ssize(before);
  for (std::int64_t axis = first; axis < x.rank(); ++axis) {
    if (before[axis - first] == 0 && after[axis - first] == 0)
      continue;
    const std::int64_t last = x.size(axis) - 1;
    int_list positions = axis_range(-before[axis - first], x.size(axis) + after[axis - first]);
    for (std::int64_t& position : positions) {
      const std::int64_t edge = std::max<std::int64_t>(std::min(position, last), 0);
      position = mode == pad_mode::reflect ? 2 * edge - position : edge;
    }
    x = take_along(x, axis, array::of({std::ssize(positions)}, positions));
  }
  return x;
}

/// How a window moves over the axes after batch and channel. Each list has one entry an axis.
struct window {
  int_list kernel;
  int_list stride;
  int_list before;
  int_list after;
  int_list dilation;

  std::int64_t rank() const { return std::ssize(kernel); }
  std::int64_t span(std::int64_t i) const {
    return checked_add(checked_multiply(kernel[i] - 1, dilation[i]), 1);
  }

  /// [N, C, padded sizes...] as [N, C, positions..., kernel...].
  array slide(array x) const {
    for (std::int64_t i = 0; i < rank(); ++i)
      x = x.windows(2 + i, kernel[i], stride[i], dilation[i]);
    return x;
  }

  /// The same for an array that is not padded yet.
  array slide(const array& x, const array& fill) const {
    return slide(pad_with(x, before, after, fill));
  }
};

inline array add_bias(const array& y, const array* bias) {
  return bias != nullptr ? y + along(*bias, y, 1) : y;
}

/// Multiplies the weights with the windows laid out as columns, a strip of the image at a time.
inline array convolve(const array& x, const array& weight, const array* bias, const window& by,
                      std::int64_t groups) {
  constexpr std::int64_t strip_elements = 1 << 21;
  const std::int64_t rank = x.rank();
  const array windows = by.slide(x, array::scalar(x.element(), 0));
  const array out(accumulator_of(x.element()),
                  replaced(spliced(windows.shape(), rank, by.rank()), 1, weight.size(0)));
  const std::int64_t depth = product(std::span(weight.shape()).subspan(1));
  const array filters = weight.to(out.element()).reshaped({groups, weight.size(0) / groups, depth});
  const int_list kernel_first =
      spliced(axis_range(0, rank), 2, 0, axis_range(rank, windows.rank()));
  const std::int64_t rows =
      std::max<std::int64_t>(strip_elements / (windows.size() / out.size(2) + 1), 1);
  for (std::int64_t row = 0; row < out.size(2); row += rows) {
    const array strip = out.sliced(2, row, std::min(rows, out.size(2) - row));
    const array columns =
        windows.sliced(2, row, strip.size(2))
            .permuted(kernel_first)
            .reshaped({x.size(0), groups, depth, product(std::span(strip.shape()).subspan(2))});
    strip.assign(matrix_product(filters, columns).reshaped(strip.shape()));
  }
  return add_bias(out, bias).to(x.element());
}

/// Each input position adds a whole window to the result, one kernel tap at a time.
inline array convolve_transposed(const array& x, const array& weight, const array* bias,
                                 const window& by, std::int64_t groups) {
  const std::int64_t channels = x.size(1) / groups;
  const array columns =
      x.reshaped({x.size(0), groups, channels, product(std::span(x.shape()).subspan(2))});
  const array filters = weight.reshaped({groups, channels, weight.size(1), product(by.kernel)});
  int_list shape = replaced(x.shape(), 1, weight.size(1) * groups);
  int_list before;
  int_list after;
  for (std::int64_t i = 0; i < by.rank(); ++i) {
    shape[2 + i] = checked_add(checked_multiply(x.size(2 + i) - 1, by.stride[i]), by.span(i));
    before.push_back(-by.before[i]);
    after.push_back(-by.after[i]);
  }
  const array full = array::full(accumulator_of(x.element()), shape, 0);
  for (std::int64_t tap = 0; tap < filters.size(3); ++tap) {
    array reached = full;
    for (std::int64_t i = by.rank(), rest = tap; i-- > 0; rest /= by.kernel[i])
      reached =
          reached.sliced(2 + i, rest % by.kernel[i] * by.dilation[i], x.size(2 + i), by.stride[i]);
    reached.assign(
        reached +
        matrix_product(filters.at(3, tap).moved(2, 1), columns).reshaped(reached.shape()));
  }
  return add_bias(pad_with(full, before, after, array::scalar(x.element(), 0)), bias)
      .to(x.element());
}

/// The sum or the greatest of the elements in each window.
inline array pool_windows(const array& x, const window& by, reduction kind) {
  const array windows = by.slide(x, identity_of(kind, x.element()));
  return reduce_axes(windows, kind, axis_range(x.rank(), windows.rank()))
      .reshaped(spliced(windows.shape(), x.rank(), by.rank()));
}

/// Where in its channel the first greatest element of each window lies, or else its last NaN.
inline array peak_positions(const array& x, const window& by) {
  const array windows = by.slide(x, identity_of(reduction::max, x.element()));
  const int_list shape = spliced(windows.shape(), x.rank(), by.rank());
  const int_list flat{product(shape), product(by.kernel)};
  const array positions = array::iota(spliced(x.shape(), 0, 2, {1, 1}));
  const array outside = array::scalar(dtype::int64, -1);
  const array candidates = by.slide(positions, outside).expanded(windows.shape()).reshaped(flat);
  const auto first_greatest = [&](const array& keys) {
    return gather_along(candidates, 1, best_positions(keys, 1, 1, false, true));
  };
  const auto or_else = [&](const array& found, const array& otherwise) {
    return chosen(compute(comparison::equal, found, outside), otherwise, found);
  };
  const array numbers = windows.reshaped(flat);
  const array last_nan =
      reduce_axes(chosen(compute(comparison::equal, numbers, numbers), outside, candidates),
                  reduction::max, {1});
  // The padding wins only if all the elements equal it, and then the first of them is meant.
  const array first_inside = first_greatest(compute(comparison::not_equal, candidates, outside));
  return or_else(last_nan, or_else(first_greatest(numbers), first_inside)).reshaped(shape);
}

} // namespace detail

}
