// The matrix product under matmul, linear, attention, convolution and recurrent layers.
#pragma once
#include <graft/tensor/kernels/elementwise.hpp>

namespace graft::inline v0::tensor::detail {

/// Works on packed panels, so that the innermost loops have fixed lengths and any compiler keeps
/// their sums in vector registers.
template <class Number> class gemm {
public:
  /// Adds `a` [m, k] times `b` [k, n] to the row-major `c`. Both may have any strides.
  void add_product(const array& a, const array& b, Number* c) {
    const std::int64_t m = a.size(0);
    const std::int64_t n = b.size(1);
    for (std::int64_t first = 0; first < a.size(1); first += block_depth) {
      const std::int64_t depth = std::min(block_depth, a.size(1) - first);
      pack(a.sliced(1, first, depth), tile_rows, left_);
      for (std::int64_t block = 0; block < n; block += block_columns) {
        const std::int64_t columns = std::min(block_columns, n - block);
        pack(b.sliced(0, first, depth).sliced(1, block, columns).moved(1, 0), tile_columns, right_);
        for (std::int64_t i = 0; i < m; i += tile_rows)
          for (std::int64_t j = 0; j < columns; j += tile_columns) {
            const tile sums = multiply_panels(&left_[i * depth], &right_[j * depth], depth);
            for (std::int64_t y = 0; y < std::min(tile_rows, m - i); ++y)
              for (std::int64_t x = 0; x < std::min(tile_columns, columns - j); ++x)
                c[(i + y) * n + block + j + x] += sums[y * tile_columns + x];
          }
      }
    }
  }

private:
  static constexpr std::int64_t tile_rows = 4;
  static constexpr std::int64_t tile_columns = 8;
  static constexpr std::int64_t block_depth = 256;
  static constexpr std::int64_t block_columns = 256;
  using tile = std::array<Number, tile_rows * tile_columns>;

  /// Lays `lines` [count, depth] out as [count / width, depth, width], filled up with zeros.
  static void pack(const array& lines, std::int64_t width, std::vector<Number>& panels) {
    const std::int64_t depth = lines.size(1);
    const std::int64_t count = lines.size(0);
    panels.assign((count + width - 1) / width * width * depth, 0);
    const auto ahead = static_cast<std::ptrdiff_t>(sizeof(Number));
    for (std::int64_t i = 0; i < count; ++i) {
      const row line{lines.walked().start + i * lines.strides()[0] * ahead,
                     lines.strides()[1] * ahead};
      Number* out = &panels[i / width * width * depth + i % width];
      for (std::int64_t k = 0; k < depth; ++k)
        out[k * width] = line.get<Number>(k);
    }
  }

  static tile multiply_panels(const Number* a, const Number* b, std::int64_t depth) {
    tile sums{};
    Number* sum = sums.data();
    for (std::int64_t k = 0; k < depth; ++k, a += tile_rows, b += tile_columns) {
#pragma GCC unroll 4
      for (std::int64_t y = 0; y < tile_rows; ++y) {
#pragma GCC unroll 8
        for (std::int64_t x = 0; x < tile_columns; ++x)
          sum[y * tile_columns + x] += a[y] * b[x];
      }
    }
    return sums;
  }

  std::vector<Number> left_;
  std::vector<Number> right_;
};

/// `a` and `b` have the same leading axes, and elements as wide as `Number`.
template <class Number> void multiply_batches(const array& a, const array& b, Number* c) {
  const int_list batch(a.shape().begin(), a.shape().end() - 2);
  const std::int64_t matrix = a.shape().end()[-2] * b.shape().back();
  gemm<Number> kernel;
  for (std::int64_t i = 0; matrix > 0 && i < product(batch); ++i) {
    array left = a;
    array right = b;
    for (std::int64_t axis = std::ssize(batch), rest = i; axis-- > 0; rest /= batch[axis]) {
      left = left.at(axis, rest % batch[axis]);
      right = right.at(axis, rest % batch[axis]);
    }
    kernel.add_product(left, right, c + i * matrix);
  }
}

/// [..., m, k] times [..., k, n], broadcast over the leading axes, as `accumulator_of(a's dtype)`.
inline array matrix_product(const array& a, const array& b) {
  if (a.rank() < 2 || b.rank() < 2 || a.shape().back() != b.shape().end()[-2])
    fail("cannot multiply matrices of shapes ", list_text(a.shape()), " and ",
         list_text(b.shape()));
  const int_list batch = fixed_shape(broadcast_shapes({a.shape().begin(), a.shape().end() - 2},
                                                      {b.shape().begin(), b.shape().end() - 2}));
  const auto batched = [&](std::int64_t rows, std::int64_t columns) {
    return spliced(batch, std::ssize(batch), 0, {rows, columns});
  };
  const dtype sum = accumulator_of(a.element());
  const auto operand = [&](const array& x) {
    return (x.element() == sum ? x : x.to(sum))
        .expanded(batched(x.shape().end()[-2], x.shape().back()));
  };
  array c = array::full(sum, batched(a.shape().end()[-2], b.shape().back()), 0);
  if (sum == dtype::float32)
    multiply_batches(operand(a), operand(b), c.writable<float>().data());
  else if (sum == dtype::float64)
    multiply_batches(operand(a), operand(b), c.writable<double>().data());
  else // Unsigned, so that overflow wraps.
    multiply_batches(operand(a), operand(b),
                     reinterpret_cast<std::uint64_t*>(c.writable<std::int64_t>().data()));
  return c;
}

/// `x` [..., in] times `weight` [out, in] plus `bias`, as `accumulator_of(x's dtype)`.
inline array affine_map(const array& x, const array& weight, const array* bias) {
  int_list shape = x.shape();
  const array rows = x.reshaped({product(std::span(shape).first(shape.size() - 1)), shape.back()});
  shape.back() = weight.size(0);
  const array y = matrix_product(rows, weight.moved(1, 0)).reshaped(shape);
  return bias ? y + bias->to(y.element()) : y;
}

}
