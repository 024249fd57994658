// Seeded choices, and the leaves of random graphs.
#pragma once
#include <graft/tensor.hpp>

namespace random_graphs {

using namespace graft;
using namespace graft::tensor;

/// Gives the same graphs with every compiler, if no argument list holds two draws.
class random_source {
public:
  tensor_graph g;

  explicit random_source(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(engine_() % count); }
  bool one_in(std::int64_t count) { return below(count) == 0; }

  template <class Item> Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(std::ssize(items))];
  }

  int_list permutation(std::int64_t rank) {
    int_list axes = axis_range(0, rank);
    for (std::int64_t i = rank; i > 1; --i)
      std::swap(axes[i - 1], axes[below(i)]);
    return axes;
  }

  /// Sizes repeat and are often 1, so that shapes agree by accident.
  dimensions shape(std::int64_t rank) {
    dimensions sizes;
    while (std::ssize(sizes) < rank)
      sizes.push_back(one_in(10) ? size_expr::symbol("n", {1, 5}) : pick({1, 2, 2, 3, 4}));
    return sizes;
  }

  /// A shape that broadcasts to `full`.
  dimensions narrowed(dimensions full) {
    for (size_expr& size : full)
      size = one_in(3) ? 1 : size;
    return one_in(2) ? full : spliced(full, 0, below(std::ssize(full) + 1));
  }

  expr input(const dimensions& shape, dtype element = dtype::float32) {
    return {g, g.input(message("x", g.inputs().size()), {element, shape})};
  }

  array data(const dimensions& shape) { return domain::sample({dtype::float32, shape}, engine_); }

  /// Mostly a constant.
  expr weight(const dimensions& shape) {
    return is_static(shape) && !one_in(6) ? make_constant(g, data(shape)) : input(shape);
  }

  expr maybe_weight(const dimensions& shape) { return one_in(2) ? weight(shape) : expr{}; }

private:
  std::mt19937_64 engine_;
};

} // namespace random_graphs
