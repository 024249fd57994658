// Graphs on which recursion would overflow, and quadratic work would not finish.
#include <bit_vectors.hpp>

#include <cstdlib>
#include <pthread.h>

using namespace bit_vectors;

namespace scale_tests {

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, 1 << 20) == 0);
  pthread_t thread{};
  const auto start = [](void* task) -> void* {
    (*static_cast<std::function<void()>*>(task))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

inline constexpr rule first{"first", sub(x, any), x};
inline constexpr rule strip_terms{"strip-terms", sum(many(xs, neg(any))), [](auto m) {
                                    values terms = m[xs];
                                    for (value& term : terms)
                                      term = m.graph().operand(term, 0);
                                    return m.make(neg_op{}, m.make(sum_op{}, terms));
                                  }};
inline constexpr rule find_shift{"find-shift", sum(many(xs), shift(x), many(ys)),
                                 sum(many(xs), x, many(ys))};

struct tidy : rewrite_pass<"tidy", cancel_negations, drop_shift, first, strip_terms, find_shift> {};

/// How often a rule was tried.
std::size_t work_of(graph_module<bits>& m) {
  statistics<bits> counts;
  context<bits> c;
  c.observers = {&counts};
  run<pipeline<tidy, cse>>(m, c);
  std::size_t tried = 0;
  for (const tally& entry : counts.rules())
    tried += entry.tried;
  return tried;
}

TEST_CASE("a long chain needs no deep stack" * doctest::test_suite("scale")) {
  on_small_stack([] {
    const char* wanted = std::getenv("GRAFT_CHAIN_LENGTH"); // `.ci/run deep_chain` asks for more.
    const std::size_t length = wanted != nullptr ? std::stoul(wanted) : 200'000;
    graph<bits> g;
    const value a = g.input("a", 8);
    value end = g.add(neg_op{}, g.add(neg_op{}, a));
    for (std::size_t i = 0; i < length; ++i)
      end = g.add(add_op{}, end, a);
    g.output("", end);
    graph_module<bits> m(std::move(g));
    CHECK(run<pipeline<tidy, fold_constants, cse, dce>>(m));
    verify(m);
    const std::string text = to_text(m);
    graph<bits> again =
        convert(read_module(text).function(), [](auto& c, node_id n) { c.copy(n); });
    CHECK(again.size() == length + 2);
    CHECK(evaluate(again, {1})[0] == (length + 1) % 256);
    CHECK(to_dot(again).size() > length);
    replace(again, again.outputs()[0], again.inputs()[0]); // The whole chain dies at once.
    again.compact();
    CHECK(again.size() == 2);
  });
}

constexpr std::size_t wide = 100'000;

TEST_CASE("a value with 100,000 users costs linear work" * doctest::test_suite("scale")) {
  graph<bits> g;
  value shared = g.input("a", 8);
  for (std::size_t i = 0; i < wide; ++i)
    shared = g.add(shift_op{0}, shared);
  for (std::size_t i = 0; i < wide; ++i)
    g.output("", g.add(mul_op{}, g.add(neg_op{}, g.add(neg_op{}, shared)), shared));
  graph_module<bits> m(std::move(g));
  CHECK(work_of(m) == 2 * wide);
  CHECK(m.function().size() == wide + 2);
}

TEST_CASE("a node with 100,000 operands costs linear work" * doctest::test_suite("scale")) {
  graph<bits> g;
  const value a = g.input("a", 8);
  values terms;
  for (std::size_t i = 0; i < wide; ++i)
    terms.push_back(g.add(neg_op{}, g.add(shift_op{i + 1 == wide ? 1 : 0}, a)));
  g.output("", g.add(sum_op{}, terms));
  graph_module<bits> m(std::move(g));
  CHECK(work_of(m) < 2 * wide);
  CHECK(m.function().size() == 4);
}

TEST_CASE("a replacement below deeply shared values does not walk every path") {
  graph<bits> g;
  value top = g.add(shift_op{0}, g.input("a", 8));
  for (int level = 0; level < 200; ++level)
    top = g.add(mul_op{}, top, top);
  g.output("", g.add(sub_op{}, top, top));
  graph_module<bits> m(std::move(g));
  CHECK(work_of(m) == 2);
  CHECK(m.function().size() == 202);
}

} // namespace scale_tests
