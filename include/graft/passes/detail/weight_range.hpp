// Whether weights can be stored in a float type without overflow or underflow.
#pragma once
#include <graft/tensor/array.hpp>

#include <cmath>
#include <limits>

namespace graft::inline v0::tensor::detail {

/// Where the largest weight of a sum must lie. Below it the smaller weights are subnormal, and
/// their errors outweigh its own.
struct weight_range {
  double lowest;
  double highest;
};

inline weight_range weight_range_of(dtype element) {
  if (element == dtype::float16)
    return {0x1p-13, 65504};
  if (element == dtype::float64)
    return {0x1p-1021, std::numeric_limits<double>::max()};
  return {0x1p-125, element == dtype::float32 ? std::numeric_limits<float>::max() : 0x1.fep127};
}

template <class Real>
std::vector<double> row_magnitudes(std::span<const Real> all, std::size_t rows) {
  std::vector<double> magnitudes(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t length = all.size() / rows;
    Real largest = 0;
    for (const Real weight : all.subspan(row * length, length))
      if (std::abs(weight) > largest && std::isfinite(weight)) [[unlikely]]
        largest = std::abs(weight);
    magnitudes[row] = largest;
  }
  return magnitudes;
}

/// The largest finite magnitude in each of `rows` equal parts.
inline std::vector<double> row_magnitudes(const array& weights, std::int64_t rows) {
  const array dense = weights.to(promote(weights.element(), dtype::float32)).contiguous();
  return dense.element() == dtype::float64 ? row_magnitudes(dense.values<double>(), rows)
                                           : row_magnitudes(dense.values<float>(), rows);
}

}
