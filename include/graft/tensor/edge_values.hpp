// The constants on which the rule checker tries tensor rules, besides random ones.
#pragma once
#include <graft/tensor/array.hpp>

#include <limits>
#include <random>

namespace graft::inline v0::tensor {

/// An array like `model` that holds one number throughout, of those where algebra has exceptions.
inline array edge_like(const array& model, std::mt19937_64& random) {
  using real = std::numeric_limits<double>;
  const dtype element = model.element();
  const auto filled = [&](const auto& choices) {
    const std::vector numbers(static_cast<std::size_t>(model.size()),
                              choices[random() % choices.size()]);
    return array::of(model.shape(), numbers).to(element);
  };
  if (is_floating(element))
    return filled(std::array{0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, real::infinity(),
                             -real::infinity(), real::quiet_NaN()});
  if (!is_integer(element))
    return filled(std::array<std::int64_t, 2>{0, 1});
  return filled(
      std::array<std::int64_t, 6>{0, 1, -1, 2, lowest_integer(element), highest_integer(element)});
}

}
