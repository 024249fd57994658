// Finds weights under which no row of a matrix is negative, and one is positive.
#pragma once
#include <graft/termination/detail/bounded.hpp>
#include <graft/termination/detail/scratch.hpp>

#include <cstdint>
#include <numeric>
#include <utility>

namespace graft::inline v0::detail::ordering {

/// The simplex method in integers, with Bland's rule. Every constraint passes through the origin,
/// so it ends either there or on a ray along which the objective grows.
class cone {
public:
  /// Both are coefficients of the weights, at first all 0. Row `constraints` is the objective.
  constexpr cone(int constraints, int weights)
      : height_(constraints), width_(weights), storage_((height_ + 1) * width_),
        divisors_(height_ + 1), variables_(width_ + height_) {
    std::iota(variables_.begin(), variables_.end(), 0);
    for (std::int64_t& divisor : divisors_)
      divisor = 1;
  }

  constexpr std::int64_t* row(int i) { return storage_.items + i * width_; }

  /// Sets `weights`, unless there is no ray. Returns false if it gives up before it knows.
  constexpr bool find_ray(scratch<std::int64_t>& weights, effort& budget) {
    const int* free = variables_.items;
    const int* basic = free + width_;
    while (budget.spend(width_ + 2 * height_)) {
      const std::int64_t* objective = row(height_);
      int entering = -1, leaving = -1;
      for (int j = 0; j < width_; ++j)
        if (objective[j] > 0 && (entering < 0 || free[j] < free[entering]))
          entering = j;
      if (entering < 0)
        return true;
      const std::int64_t* column = row(0) + entering;
      for (int i = 0; i < height_; ++i)
        if (column[i * width_] < 0 && (leaving < 0 || basic[i] < basic[leaving]))
          leaving = i;
      if (leaving < 0)
        return take_ray_along(entering, weights);
      if (!pivot(leaving, entering, budget))
        break;
    }
    return false;
  }

private:
  /// Nothing grows beyond this, so no product overflows.
  static constexpr std::int64_t largest = 1 << 22;

  constexpr bool pivot(int leaving, int entering, effort& budget) {
    std::int64_t* solved = row(leaving);
    const std::int64_t scale = -solved[entering];
    solved[entering] = -divisors_[leaving];
    divisors_[leaving] = scale;
    std::swap(variables_[entering], variables_[width_ + leaving]);
    for (std::int64_t* other = row(0); other != row(height_ + 1); other += width_) {
      const std::int64_t factor = other[entering];
      if (other == solved || factor == 0)
        continue;
      other[entering] = 0;
      std::int64_t& divisor = divisors_[(other - row(0)) / width_];
      divisor *= scale;
      std::int64_t magnitudes = divisor;
      for (int j = 0; j < width_; ++j)
        magnitudes |= (other[j] = other[j] * scale + factor * solved[j]) < 0 ? -other[j] : other[j];
      if (divisor > 1)
        magnitudes /= cancel(other, divisor);
      if (!budget.spend(divisor > 1 ? 3 * width_ : width_) || magnitudes > largest)
        return false;
    }
    return true;
  }

  /// Returns the common factor.
  constexpr std::int64_t cancel(std::int64_t* numbers, std::int64_t& divisor) const {
    std::int64_t common = divisor;
    for (int j = 0; j < width_ && common > 1; ++j)
      if (numbers[j] % common != 0)
        common = std::gcd(common, numbers[j]);
    for (int j = 0; j < width_ && common > 1; ++j)
      numbers[j] /= common;
    divisor /= common;
    return common;
  }

  constexpr bool take_ray_along(int entering, scratch<std::int64_t>& weights) {
    const int* basic = variables_.items + width_;
    std::int64_t length = 1;
    for (int i = 0; i < height_; ++i) {
      if (basic[i] < width_ && row(i)[entering] != 0)
        length = std::lcm(length, divisors_[i]);
      if (length > largest)
        return false;
    }
    if (variables_[entering] < width_)
      weights[variables_[entering]] = length;
    for (int i = 0; i < height_; ++i)
      if (basic[i] < width_)
        weights[basic[i]] = row(i)[entering] * (length / divisors_[i]);
    return true;
  }

  int height_;
  int width_;
  /// A basic variable times its divisor is the sum of its row, each times a free variable.
  scratch<std::int64_t> storage_;
  scratch<std::int64_t> divisors_;
  /// The free ones, then the basic ones. The weights have the numbers below `width_`.
  scratch<int> variables_;
};

}
