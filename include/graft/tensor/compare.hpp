// Whether two results agree.
#pragma once
#include <graft/tensor/type.hpp>

#include <cmath>

namespace graft::inline v0::tensor {

/// What rounding explains, as a share of the largest magnitude. Integers must be equal.
constexpr double default_tolerance(dtype element) {
  switch (element) {
  case dtype::bfloat16:
    return 4e-2;
  case dtype::float16:
    return 5e-3;
  case dtype::float32:
    return 1e-4;
  case dtype::float64:
    return 1e-9;
  default:
    return 0;
  }
}

namespace detail {

inline std::string position_text(const int_list& shape, std::int64_t flat) {
  int_list position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis])
    position[axis] = flat % shape[axis];
  return list_text(position);
}

template <class Wide>
std::optional<std::string> first_difference(const array& got, const array& wanted,
                                            double tolerance) {
  const std::vector<Wide> a = got.to_vector<Wide>();
  const std::vector<Wide> b = wanted.to_vector<Wide>();
  double scale = 1;
  if constexpr (std::is_floating_point_v<Wide>)
    for (const double number : b)
      scale = std::isfinite(number) ? std::max(scale, std::abs(number)) : scale;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double gap = std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i]));
    const bool both_nan = std::isnan(a[i]) && std::isnan(b[i]);
    if (a[i] != b[i] && !both_nan && !(tolerance > 0 && gap <= tolerance * scale))
      return message("element ", position_text(got.shape(), static_cast<std::int64_t>(i)), " is ",
                     a[i], ", not ", b[i]);
  }
  return std::nullopt;
}

} // namespace detail

/// The first place where `got` is not `wanted`, in words. Floats may be off by
/// `tolerance * max(1, max |wanted|)` and integers by `tolerance`; NaN and infinities must match.
inline std::optional<std::string> difference(const array& got, const array& wanted,
                                             std::optional<double> tolerance = std::nullopt) {
  if (got.element() != wanted.element() || got.shape() != wanted.shape())
    return message("the type is ", type_of(got), ", not ", type_of(wanted));
  const double allowed = tolerance.value_or(default_tolerance(got.element()));
  return is_floating(got.element()) ? detail::first_difference<double>(got, wanted, allowed)
                                    : detail::first_difference<std::int64_t>(got, wanted, allowed);
}

}
