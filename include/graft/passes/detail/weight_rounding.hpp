// Chooses the scales and the integers for float weights: each to the nearest, or by GPTQ.
#pragma once
#include <graft/passes/detail/quantized_weights.hpp>

namespace graft::inline v0::tensor::detail {

/// Symmetric integers, with a scale for each `block` of a row.
struct integer_scheme {
  float lowest, highest;
  std::int64_t block;

  /// Shifting to positive numbers lets a cast round, which compilers vectorize.
  float nearest(float steps) const {
    const float bounded = std::min(std::max(steps, lowest), highest);
    return static_cast<float>(static_cast<int>(bounded + 128.5F) - 128);
  }
};

/// Integer kernels take no -128.
inline integer_scheme int8_scheme(std::int64_t width) { return {-127, 127, width}; }
inline constexpr integer_scheme int4_scheme{-8, 7, 32};

/// The scale with the least squared error, where `importance` weighs each weight's. Each of a few
/// trials rounds the weights, and takes the scale that suits those integers best.
inline float searched_scale(std::span<const float> weights, const float* importance, float widest,
                            const integer_scheme& scheme) {
  constexpr std::size_t trials = 16;
  std::array<float, trials> inverse{}, products{}, squares{};
  for (std::size_t k = 0; k < trials; ++k)
    inverse[k] = 1 / (0.82F + 0.02F * static_cast<float>(k));
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const float steps = weights[i] / widest, weight = importance[i];
    for (std::size_t k = 0; k < trials; ++k) {
      const float code = scheme.nearest(steps * inverse[k]);
      products[k] += weight * steps * code;
      squares[k] += weight * code * code;
    }
  }
  std::size_t best = 0;
  for (std::size_t k = 1; k < trials; ++k)
    if (products[k] * (products[k] / squares[k]) >
        products[best] * (products[best] / squares[best]))
      best = k;
  return widest * (products[best] / squares[best]);
}

/// Runtimes keep the scale of a 4-bit block as float16 or as bfloat16, so it gets the 8 bits that
/// both hold. A block of zeros takes any scale.
inline float scale_for(std::span<const float> weights, const float* importance,
                       const integer_scheme& scheme) {
  constexpr float least = 0x1p-100F, idle = 0x1p-14F;
  float above = 0, below = 0;
  for (const float weight : weights) {
    above = std::max(above, weight);
    below = std::min(below, weight);
  }
  const float widest = std::max(above / scheme.highest, below / scheme.lowest);
  if (widest < least)
    return idle;
  if (scheme.highest > int4_scheme.highest)
    return widest;
  return float(bfloat16(searched_scale(weights, importance, widest, scheme)));
}

/// `matrix` is contiguous float32, and `importance` has a positive number for each column.
inline array scales_for(const array& matrix, const std::vector<float>& importance,
                        const integer_scheme& scheme) {
  const std::int64_t rows = matrix.size(0), width = matrix.size(1);
  std::vector<float> scales;
  for (std::int64_t row = 0; row < rows; ++row)
    for (std::int64_t first = 0; first < width; first += scheme.block) {
      const auto block = matrix.values<float>().subspan(row * width + first,
                                                        std::min(scheme.block, width - first));
      scales.push_back(scale_for(block, &importance[first], scheme));
    }
  const std::int64_t blocks = std::ssize(scales) / rows;
  return array::of({rows, blocks}, std::move(scales));
}

inline quantized_weights symmetric_weights(const array& codes, const array& scales,
                                           const integer_scheme& scheme) {
  return {codes,
          scales,
          array::scalar(dtype::int32, 0).expanded(scales.shape()),
          {1, std::min(scheme.block, codes.size(1))}};
}

inline quantized_weights round_to_nearest(const array& matrix, const integer_scheme& scheme) {
  const std::int64_t width = matrix.size(1);
  const array scales = scales_for(matrix, std::vector<float>(width, 1), scheme);
  const array codes(dtype::int8, matrix.shape());
  const float* weight = matrix.values<float>().data();
  std::int8_t* code = codes.writable<std::int8_t>().data();
  for (std::int64_t column = 0; const float scale : scales.values<float>()) {
    const float inverse = 1 / scale;
    for (const std::int64_t end = std::min(column + scheme.block, width); column < end; ++column)
      *code++ = static_cast<std::int8_t>(scheme.nearest(*weight++ * inverse));
    column %= width;
  }
  return symmetric_weights(codes, scales, scheme);
}

/// Overwrites the lower triangle of the positive definite [n, n] with its Cholesky factor.
inline void factorize(std::vector<double>& matrix, std::int64_t n) {
  constexpr std::int64_t lanes = 8;
  for (std::int64_t i = 0; i < n; ++i)
    for (std::int64_t j = 0; j <= i; ++j) {
      const double *a = &matrix[i * n], *b = &matrix[j * n];
      std::array<double, lanes> sums{};
      std::int64_t k = 0;
      for (; k + lanes <= j; k += lanes)
        for (std::int64_t lane = 0; lane < lanes; ++lane)
          sums[lane] += a[k + lane] * b[k + lane];
      for (; k < j; ++k)
        sums[0] += a[k] * b[k];
      const double rest = a[j] - std::accumulate(sums.begin(), sums.end(), 0.0);
      matrix[i * n + j] = i == j ? std::sqrt(rest) : rest / b[j];
    }
}

/// The columns in the order of GPTQ, which is that of their falling mean square, and for each pair
/// in that order how much of the first one's error the second makes up for.
struct error_feedback {
  int_list order;
  array shares;
  std::vector<float> importance;

  /// `gram` is XᵀX of a layer's inputs. With H = U·Uᵀ for an upper triangular U, the shares are
  /// Uⱼₖ / Uₖₖ. That equals GPTQ's use of the Cholesky factor of H⁻¹, and needs no inverse.
  explicit error_feedback(const array& gram) : order(axis_range(0, gram.size(0))) {
    constexpr double damping = 0.05;
    const std::int64_t n = gram.size(0);
    const std::span<const float> h = gram.values<float>();
    double mean = 0;
    for (std::int64_t i = 0; i < n; ++i)
      mean += h[i * n + i] / double(n);
    mean = mean > 0 ? mean : 1;
    for (std::int64_t i = 0; i < n; ++i)
      importance.push_back(float(h[i * n + i] / mean + damping));
    std::ranges::sort(order, {}, [&](std::int64_t i) { return std::pair(-importance[i], i); });

    // Reversing both axes turns the upper factor into the usual lower one.
    std::vector<double> lower(n * n);
    for (std::int64_t i = 0; i < n; ++i)
      for (std::int64_t j = 0; j <= i; ++j)
        lower[i * n + j] =
            h[order[n - 1 - i] * n + order[n - 1 - j]] / mean + (i == j ? damping : 0);
    factorize(lower, n);
    std::vector<float> all(n * n);
    for (std::int64_t i = 0; i < n; ++i)
      for (std::int64_t j = 0; j < i; ++j)
        all[(n - 1 - i) * n + n - 1 - j] = float(lower[i * n + j] / lower[j * n + j]);
    shares = array::of({n, n}, std::move(all));
  }
};

/// GPTQ: the columns are rounded in turn, and each makes up for the errors of those before it.
inline quantized_weights round_with_feedback(const array& matrix, const integer_scheme& scheme,
                                             const array& gram) {
  constexpr std::int64_t batch = 64;
  const std::int64_t rows = matrix.size(0), width = matrix.size(1);
  const error_feedback feedback(gram);
  const array scales = scales_for(matrix, feedback.importance, scheme);
  const array codes(dtype::int8, matrix.shape());
  const array errors(dtype::float32, {rows, width});
  const std::span<const float> shares = feedback.shares.values<float>();
  for (std::int64_t first = 0; first < width; first += batch) {
    const std::int64_t count = std::min(batch, width - first);
    const array owed = matrix_product(errors.sliced(1, 0, first),
                                      feedback.shares.sliced(0, 0, first).sliced(1, first, count));
    for (std::int64_t row = 0; row < rows; ++row) {
      float* debts = &owed.writable<float>()[row * count];
      const float* weights = &matrix.values<float>()[row * width];
      const float* steps = &scales.values<float>()[row * scales.size(1)];
      float* missed = &errors.writable<float>()[row * width + first];
      std::int8_t* rounded = &codes.writable<std::int8_t>()[row * width];
      for (std::int64_t k = 0; k < count; ++k) {
        const std::int64_t column = feedback.order[first + k];
        const float scale = steps[column / scheme.block];
        const float code = scheme.nearest((weights[column] + debts[k]) / scale);
        const float error = missed[k] = weights[column] - code * scale;
        rounded[column] = static_cast<std::int8_t>(code);
        for (std::int64_t later = k + 1; later < count; ++later)
          debts[later] += error * shares[(first + k) * width + first + later];
      }
    }
  }
  return symmetric_weights(codes, scales, scheme);
}

}
