// Finds the cheapest order in which to multiply a chain of matrices.
#include <graft/saturation.hpp>

#include <iostream>

using namespace graft;
using namespace graft::captures;

struct shape {
  BOOST_HANA_DEFINE_STRUCT(shape, (int, rows), (int, columns));
};

struct matrices {
  using type = shape;
};

struct matmul_op {
  static constexpr op_signature signature{.name = "matmul", .operands = 2, .pure = true};

  shape infer(shape a, shape b) const {
    if (a.columns != b.rows)
      fail(a.columns, " columns meet ", b.rows, " rows");
    return {a.rows, b.columns};
  }
};

inline constexpr op<matmul_op> matmul;

// Each undoes the other, so a rewrite_pass could not hold both.
inline constexpr rule to_right{"to-right", matmul(matmul(x, y), z), matmul(x, matmul(y, z))};
inline constexpr rule to_left{"to-left", matmul(x, matmul(y, z)), matmul(matmul(x, y), z)};

struct multiplications {
  double operator()(const graph<matrices>& g, node_id n) const {
    const shape left = g.type_of(g.operand(n, 0));
    return 1.0 * left.rows * left.columns * g.type_of(g.operand(n, 1)).columns;
  }
};

using best_order = saturate<multiplications, to_right, to_left>;

int main() {
  graph<matrices> g;
  const int sizes[]{40, 20, 30, 10, 30};
  value product = g.input("A", {sizes[0], sizes[1]});
  for (int i = 1; i < 4; ++i)
    product = g.add(matmul_op{}, product, g.input({char('A' + i)}, {sizes[i], sizes[i + 1]}));
  g.output("", product);

  const auto print = [](const saturation_report& report) { std::cout << to_string(report); };
  context<matrices> settings;
  settings.options.set(saturation_options{.explains = true, .on_report = print});

  graph_module<matrices> m(std::move(g));
  const bool is_cheaper = run<pipeline<best_order>>(m, settings);
  std::cout << to_text(m.function(), {.types = false});
  return is_cheaper ? 0 : 1;
}
