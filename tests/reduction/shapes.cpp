// One fault among 10,000 nodes, in graphs of several shapes.
#include "faults.hpp"

namespace faults::shapes {

constexpr std::size_t size = 10'000;

/// Adds one of a few operators that lose no difference in `a`.
value mix(function& g, value a, value b, std::uint64_t drawn) {
  return drawn % 3 == 0   ? g.add(add_op{}, a, b)
         : drawn % 3 == 1 ? g.add(sub_op{}, a, b)
                          : g.add(xor_op{}, a, b);
}

value halved(function& g, value v) { return g.add(sdiv_op{}, v, number(g, 2)); }

value extend_chain(function& g, value last, value side, std::size_t length, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t i = 0; i < length; ++i)
    last = mix(g, last, side, random());
  return last;
}

/// The operand is negative whatever the inputs.
value halved_negative(function& g, value v) {
  return halved(g, g.add(or_op{}, v, number(g, 1U << 31)));
}

function chain() {
  function g;
  const value a = g.input("a", width::i32), b = g.input("b", width::i32);
  const value fault = halved_negative(g, extend_chain(g, a, b, size * 37 / 100, 1));
  g.output("y", extend_chain(g, fault, b, size * 63 / 100, 2));
  return g;
}

program wide() {
  function g;
  std::mt19937_64 random(3);
  values all{g.input("a", width::i32), g.input("b", width::i32)};
  for (std::size_t i = 0; i < size; ++i) {
    const value a = all[random() % all.size()], b = all[random() % all.size()];
    all.push_back(i == size * 61 / 100 ? halved_negative(g, a) : mix(g, a, b, random()));
  }
  value total = all[0];
  for (const value v : all)
    total = g.use_count(v) == 0 ? g.add(add_op{}, total, v) : total;
  g.output("y", total);
  return program(std::move(g));
}

program many_outputs() {
  function g;
  const value a = g.input("a", width::i32), b = g.input("b", width::i32);
  for (std::size_t i = 0; i < size / 2; ++i) {
    const value v = extend_chain(g, a, b, 2, i);
    g.output(message("y", i), i == size / 7 ? halved_negative(g, v) : v);
  }
  return program(std::move(g));
}

program effects() {
  function g;
  value at = g.input("a", width::i32);
  const value b = g.input("b", width::i32);
  for (std::size_t i = 0; i < size / 3; ++i) {
    const value held = g.add(load_op{}, at);
    at = g.add(add_op{}, at, b);
    g.add(store_op{}, at, i == size / 5 ? halved_negative(g, held) : held);
  }
  return program(std::move(g));
}

program in_a_callee() {
  program m;
  constexpr std::size_t count = 50;
  for (std::size_t i = 0; i <= count; ++i) {
    function& g = m.functions[i == count ? "forward" : message("f", i)];
    const value a = g.input("a", width::i32), b = g.input("b", width::i32);
    value last = extend_chain(g, a, b, size / count / 2, i);
    last = i == 17 ? halved_negative(g, last) : last;
    for (std::size_t callee = 0; callee < count; ++callee)
      if (callee / 10 == 4 ? i == count : callee + 10 == i && i < count)
        last = g.add(call_op{{message("f", callee)}, {width::i32}}, last, b);
    g.output("y", extend_chain(g, last, b, size / count / 2, i + count));
  }
  return m;
}

const words inputs{wrap(width::i32, 123'456'789), wrap(width::i32, 1'000'003)};

void check(const std::string& shape, const reduced& found, std::size_t most_nodes) {
  INFO(shape, " takes ", found.tests, " tests:\n", to_text(found.module));
  CHECK(found.is_minimal);
  CHECK(node_count_with_ports(found.module) <= most_nodes);
  CHECK(found.tests <= 200);
}

TEST_CASE("a wrong rewrite among 10,000 nodes is left with its operands") {
  const std::pair<const char*, program (*)()> all[]{{"a chain", [] { return program(chain()); }},
                                                    {"a wide graph", wide},
                                                    {"many outputs", many_outputs},
                                                    {"effects", effects},
                                                    {"a callee", in_a_callee}};
  for (const auto& [shape, make] : all) {
    const program m = make();
    REQUIRE(node_count(m) >= size);
    const reduced found = reduce_module(m, inputs, changes_results<halve_by_shift>);
    check(shape, found, 4);
    CHECK(changes_results<halve_by_shift>(found.module, found.inputs));
  }
}

TEST_CASE("a test that looks only at the graph needs no inputs") {
  const auto has_division = [](const program& m) { return holds(m, sdiv(any, lit<2>)); };
  check("a wide graph, by its shape", reduce_module(wide(), has_division), 4);
  check("a callee, by its shape", reduce_module(in_a_callee(), has_division), 4);
}

/// Whether a remainder depends on a product.
bool has_distant_pair(const program& m) {
  const function& g = m.function();
  std::vector<bool> follows(g.size());
  for (const node_id n : g.schedule()) {
    for (const value v : g.operands(n))
      follows[index_of(n)] = follows[index_of(n)] || follows[index_of(v)] || g.is<mul_op>(v);
    if (follows[index_of(n)] && g.is<srem_op>(n))
      return true;
  }
  return false;
}

TEST_CASE("two distant nodes come together") {
  function g;
  const value a = g.input("a", width::i32), b = g.input("b", width::i32);
  const value product = g.add(mul_op{}, extend_chain(g, a, b, size / 5, 4), b);
  const value rest = g.add(srem_op{}, extend_chain(g, product, b, size / 2, 5), b);
  g.output("y", extend_chain(g, rest, b, size * 3 / 10, 6));
  const program m(std::move(g));
  check("a dependent pair", reduce_module(m, has_distant_pair), 4);
  const auto has_both = [](const program& tried) {
    return holds(tried, mul(any, any)) && holds(tried, srem(any, any));
  };
  check("any pair", reduce_module(m, has_both), 5);
}

/// Wrong for one dividend only.
inline constexpr rule rarely_wrong{
    "rarely-wrong", sdiv(x, y),
    choose(equal(x, lit<0x1234'5678>), lit<0>, result<0>(divrem(x, y)))};

TEST_CASE("a fault that only one value sets off keeps that value") {
  function g;
  const value a = g.input("a", width::i32), b = g.input("b", width::i32);
  value last = extend_chain(g, a, b, size / 2, 7);
  function probe = g;
  probe.output("y", last);
  last = g.add(xor_op{}, last, number(g, evaluate(probe, inputs)[0].bits ^ 0x1234'5678));
  g.output("y", extend_chain(g, g.add(sdiv_op{}, last, b), b, size / 2, 8));
  const reduced found = reduce_module(program(std::move(g)), inputs, changes_results<rarely_wrong>);
  check("one value", found, 4);
  CHECK(std::ranges::count(found.inputs, wrap(width::i32, 0x1234'5678)) == 1);
}

} // namespace faults::shapes
