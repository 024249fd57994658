// Whether two results agree. A difference, also of type or shape, is returned and not thrown.
#pragma once
#include <graft/tensor/type.hpp>

#include <algorithm>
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

/// How far each element of a result may be off. Rounding errors go with the largest element, since
/// a small one may be what is left of large terms. But a mask of -1e9 must excuse nothing beside
/// it, so an element's own size bounds its allowance too.
class allowance {
public:
  allowance(const std::vector<double>& wanted, double tolerance)
      : reach_(tolerance > 0 ? std::clamp(most_share / tolerance, 1.0, most_reach) : 1),
        tolerance_(tolerance) {
    for (const double number : wanted)
      largest_ = std::isfinite(number) ? std::max(largest_, std::abs(number)) : largest_;
  }

  bool admits(double got, double wanted) const {
    if (!std::isfinite(got) || !std::isfinite(wanted))
      return got == wanted || (std::isnan(got) && std::isnan(wanted));
    const double size = std::max(std::abs(wanted), 1.0);
    return std::abs(got - wanted) <= tolerance_ * std::min(largest_, reach_ * size);
  }

private:
  /// The largest element counts for at most this many times an element's own size,
  static constexpr double most_reach = 1000;
  /// and allows at most this share of that size, which matters to half floats.
  static constexpr double most_share = 0.5;

  double reach_;
  double tolerance_;
  double largest_ = 1;
};

/// The distance is taken exactly, since doubles do not tell large integers apart.
inline bool is_within(std::int64_t a, std::int64_t b, double tolerance) {
  const std::uint64_t gap =
      static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  return gap == 0 || static_cast<double>(gap) <= tolerance;
}

template <class Wide, class Admits>
std::optional<std::string> first_difference(const array& got, const std::vector<Wide>& wanted,
                                            Admits admits) {
  const std::vector<Wide> found = got.to_vector<Wide>();
  for (std::size_t i = 0; i < found.size(); ++i)
    if (!admits(found[i], wanted[i]))
      return message("element ", position_text(got.shape(), static_cast<std::int64_t>(i)), " is ",
                     found[i], ", not ", wanted[i]);
  return std::nullopt;
}

} // namespace detail

/// The first place where `got` is not `wanted`, in words. A float may be off by `tolerance` times
/// the largest magnitude in `wanted`, which counts for at most 1000 times the element's own and
/// never allows more than half of that. Magnitudes below 1 count as 1. Integers may be off by
/// `tolerance`, and NaN and infinities must match.
inline std::optional<std::string> difference(const array& got, const array& wanted,
                                             std::optional<double> tolerance = std::nullopt) {
  if (got.element() != wanted.element() || got.shape() != wanted.shape())
    return message("the type is ", type_of(got), ", not ", type_of(wanted));
  const double allowed = tolerance.value_or(default_tolerance(got.element()));
  if (!is_floating(got.element()))
    return detail::first_difference(
        got, wanted.to_vector<std::int64_t>(),
        [&](std::int64_t a, std::int64_t b) { return detail::is_within(a, b, allowed); });
  const std::vector<double> numbers = wanted.to_vector<double>();
  const detail::allowance rounding(numbers, allowed);
  return detail::first_difference(got, numbers,
                                  [&](double a, double b) { return rounding.admits(a, b); });
}

}
