// Saturation finds the best order of a chain of matrices, as dynamic programming does.
#include <graft/saturation.hpp>

#include <doctest/doctest.h>
#include <random>

namespace matrix_chains {
using namespace graft;
using namespace graft::captures;

struct matrices {
  using type = std::array<int, 2>;
};

struct product_op {
  static constexpr op_signature signature{.name = "product", .operands = 2, .pure = true};
  matrices::type infer(matrices::type a, matrices::type b) const { return {a[0], b[1]}; }
};

inline constexpr op<product_op> product;
inline constexpr rule to_right{"to-right", product(product(x, y), z), product(x, product(y, z))};
inline constexpr rule to_left{"to-left", product(x, product(y, z)), product(product(x, y), z)};

struct multiplications {
  int operator()(const graph<matrices>& g, node_id n) const {
    const matrices::type left = g.type_of(g.operand(n, 0));
    return left[0] * left[1] * g.type_of(g.operand(n, 1))[1];
  }
};

constexpr int length = 10;

int least_multiplications(const std::array<int, length + 1>& sizes) {
  int least[length][length] = {};
  for (int last = 1; last < length; ++last)
    for (int first = last - 1; first >= 0; --first) {
      least[first][last] = std::numeric_limits<int>::max();
      for (int cut = first; cut < last; ++cut)
        least[first][last] =
            std::min(least[first][last], least[first][cut] + least[cut + 1][last] +
                                             sizes[first] * sizes[cut + 1] * sizes[last + 1]);
    }
  return least[0][length - 1];
}

TEST_CASE("500 chains of 10 matrices all get their best order") {
  std::mt19937_64 random(1);
  for (int chain = 0; chain < 500; ++chain) {
    std::array<int, length + 1> sizes{};
    std::ranges::generate(sizes, [&] { return static_cast<int>(1 + random() % 200); });
    graph<matrices> g;
    value whole = g.input("", {sizes[0], sizes[1]});
    for (int i = 1; i < length; ++i)
      whole = g.add(product_op{}, whole, g.input("", {sizes[i], sizes[i + 1]}));
    g.output("", whole);

    saturate<multiplications, to_right, to_left>::run(g);
    int found = 0;
    for (const auto& m : matches(g, product(any, any)))
      found += multiplications{}(g, m.root());
    REQUIRE(found == least_multiplications(sizes));
  }
}

} // namespace matrix_chains
