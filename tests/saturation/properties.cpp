// Sound rules on seeded graphs: the results stay, the cost never rises, and a chain of rules says
// why.
#include "seeded_graphs.hpp"
#include "testing.hpp"

namespace saturation_tests::seeded {

inline constexpr rule sub_as_add{"sub-as-add", sub(x, y), add(x, neg(y))};
inline constexpr rule add_neg{"add-neg", add(x, only_use(neg(y))), sub(x, y)};
inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};
inline constexpr rule hoist{"hoist", neg(shift[inner](x)), shift[inner](neg(x))};
inline constexpr rule flatten{"flatten", sum(many(xs), sum(x, y), many(ys)),
                              sum(many(xs), add(x, y), many(ys))};
inline constexpr rule single{"single", sum(x), x};
inline constexpr rule pair{"pair", sum(x, y), add(x, y)};
inline constexpr rule divide_self{"divide-self", divide(x, x),
                                  [](auto m) { return values{m.make(lit<1>), m.make(lit<0>)}; }};

template <class Cost>
using search = saturate<Cost, regroup, distribute, factor, sub_self, mul_zero, sub_as_add, add_neg,
                        add_zero, hoist, flatten, single, pair, divide_self, fuse, merge_shifts,
                        drop_shift, cancel_negations, constant_folding>;

/// Some operators are free, so that cycles of classes cost nothing.
struct uneven {
  int operator()(const graph<bits>& g, node_id n) const {
    return static_cast<int>(g.op(n).id() % 5 * 3 / 2);
  }
};

graph<bits> random_graph(std::uint64_t seed, std::size_t length) {
  std::mt19937_64 random(seed);
  const operation<bits> binary[]{add_op{}, add_op{}, mul_op{}, sub_op{}, sum_op{}, fused_op{}};
  graph<bits> g;
  values made{g.input("a", 8), g.input("b", 8), g.input("c", 8)};
  const auto some = [&] {
    return made[made.size() - 1 - random() % (random() % 2 ? 3 : made.size())];
  };
  while (made.size() < length) {
    const std::size_t kind = random() % 14;
    const values in{some(), some(), some()};
    if (kind < 6)
      made.push_back(g.add(binary[kind], in[0], in[1]));
    else if (kind < 8)
      made.push_back(g.add(neg_op{}, in[0]));
    else if (kind == 8)
      made.push_back(g.add(shift_op{static_cast<int>(random() % 3)}, in[0]));
    else if (kind == 9)
      made.push_back(g.add(number_op{random() % 3, 8}));
    else if (kind == 10)
      made.push_back(g.add(sum_op{}, in));
    else if (kind == 11)
      detail::append_values(made, g.results(g.add(divide_op{}, in[0], made[random() % 3])));
    else if (kind == 12)
      g.add(write_op{}, in[0]);
    else
      made.push_back(g.add(count_op{}));
  }
  for (int i = 0; i < 3; ++i)
    g.output("", some());
  g.compact();
  return g;
}

std::vector<word> behaviour(const graph<bits>& g) {
  std::vector<word> seen;
  for (const std::vector<word>& inputs : {std::vector<word>{37, 201, 94}, {255, 1, 128}})
    for (const word result : evaluate(graph_module(g), "forward", inputs, seen))
      seen.push_back(result);
  return seen;
}

template <class Cost> int cost_of(const graph<bits>& g) {
  int sum = 0;
  for (const node_id n : g.schedule())
    sum += g.is_input_or_output(n) ? 0 : Cost{}(g, n);
  return sum;
}

/// Returns whether it changed the graph.
template <class Cost> bool check_one(const graph<bits>& before, std::set<std::string>& used) {
  saturation_report report;
  const auto keep = [&](const saturation_report& heard) { report = heard; };
  graph<bits> after = before;
  graph<bits> explained = before;
  const bool changed = search<Cost>::run(after, with_options({.rounds = 6, .nodes = 600}));
  search<Cost>::run(explained,
                    with_options({.rounds = 6, .nodes = 600, .explains = true, .on_report = keep}));
  verify(after);
  REQUIRE(behaviour(after) == behaviour(before));
  REQUIRE(to_text(explained) == to_text(after));
  REQUIRE(report.cost_after == cost_of<Cost>(after));
  REQUIRE(
      (changed ? cost_of<Cost>(after) < cost_of<Cost>(before) : to_text(after) == to_text(before)));
  for (const proof_step& step : report.steps)
    used.insert(step.rule);
  return changed;
}

TEST_CASE("saturation keeps what seeded graphs do, and never makes one dearer") {
  const unsigned count = seeded_graphs(120);
  std::set<std::string> used;
  unsigned changed = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    INFO("seed ", seed);
    const graph<bits> g = random_graph(seed, seed % 10 == 0 ? 200 : 10 + seed % 40);
    changed +=
        (seed % 2 == 0 ? check_one<node_count>(g, used) : check_one<uneven>(g, used)) ? 1 : 0;
  }
  CHECK(changed > count / 2);
  CHECK(used.size() >= 15);
}

} // namespace saturation_tests::seeded
