// Sound rules on seeded graphs: the links stay whole, the results the same, and nothing is missed.
#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace random_tests {

inline constexpr rule subtract{"subtract", add(x, only_use(neg(y))), sub(x, y)};
inline constexpr rule negate{"negate", sub(neg(x), neg(y)), sub(y, x)};
inline constexpr rule hoist{"hoist", neg(only_use(shift[inner](x))), shift[inner](neg(x))};
inline constexpr rule flatten{"flatten", sum(many(xs), only_use(sum(many(z))), many(ys)),
                              sum(many(xs), many(z), many(ys))};
inline constexpr rule single{"single", sum(x), x};
inline constexpr rule split_write{"split-write", written(sum(x, y)), written(add(x, y))};

/// The order in which these arguments are evaluated is up to the compiler.
inline constexpr rule spread{"spread", shift[outer](only_use(sub(x, y))), [](auto m) {
                               return m.make(sub_op{}, m.make(m[outer], x), m.make(m[outer], y));
                             }};

inline constexpr auto quotient_unused =
    guard<"only the remainder is read">([](auto m) { return m.graph().use_count(m.root()) == 0; });
inline constexpr rule odd_part{
    "odd-part", where(divide(x, number[inner]()), quotient_unused), [](auto m) {
      const value unused = m.make(neg(x));
      return values{unused, m.make(resize_op{8}, m.make(resize_op{1}, x))};
    }};

graph<bits> random_graph(std::uint64_t seed) {
  detail::sampler chance(seed, 2);
  graph<bits> g;
  values made{g.input("a", 8), g.input("b", 8), g.input("c", 8)};
  for (std::size_t steps = 5 + chance.below(60); steps > 0; --steps) {
    const value x = made[made.size() - 1 - chance.small()];
    const value y = chance.pick(made);
    switch (chance.below(12)) {
    case 0:
      made.push_back(g.add(add_op{}, y, x));
      break;
    case 1:
      made.push_back(g.add(mul_op{}, x, y));
      break;
    case 2:
      made.push_back(g.add(sub_op{}, x, y));
      break;
    case 3:
      made.push_back(g.add(sum_op{}, x));
      break;
    case 4:
      made.push_back(g.add(sum_op{}, y, x));
      break;
    case 5:
      g.add(write_op{}, x);
      break;
    case 6:
      made.push_back(g.add(count_op{}));
      break;
    case 7: {
      const node_id halved = g.add(divide_op{}, x, g.add(number_op{2, 8}));
      detail::append_values(made, g.results(halved));
      break;
    }
    case 8:
    case 9:
      made.push_back(g.add(shift_op{static_cast<int>(chance.small())}, x));
      break;
    default:
      made.push_back(g.add(neg_op{}, x));
    }
  }
  g.output("", made.back());
  g.output("", chance.pick(made));
  return g;
}

std::vector<word> behaviour(const graph_module<bits>& m) {
  std::vector<word> seen;
  for (const word result : evaluate(m, "forward", {37, 201, 94}, seen))
    seen.push_back(result);
  return seen;
}

struct verifier : statistics<bits> {
  void after_rewrite(const graph<bits>& g) override { verify(g); }
};

TEST_CASE("one run of the driver is sound and complete, and the same from every compiler") {
  verifier each_step;
  context<bits> c;
  c.observers = {&each_step};
  c.verify = true;
  using both = rewrite_pass<"both", cancel_negations, merge_shifts, drop_shift, single, flatten,
                            fuse, subtract, negate, hoist, spread, split_write, odd_part>;
  std::uint64_t digest = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    graph_module<bits> m(random_graph(seed));
    const std::vector<word> expected = behaviour(m);
    run<both>(m, c);
    REQUIRE(behaviour(m) == expected);
    REQUIRE(!run<pipeline<both, dce>>(m));
    run<pipeline<cse, fold_constants>>(m, c);
    REQUIRE(behaviour(m) == expected);
    REQUIRE(to_text(read_module(to_text(m))) == to_text(m));
    digest = hash_combine(digest, hash_text(to_text(m)));
  }
  CHECK(std::ranges::count_if(each_step.rules(), &tally::changed) == 12);
  // CI builds this with g++ and with clang, which evaluate arguments in opposite orders.
  CHECK(digest == 4075098924786197308);
}

} // namespace random_tests
