// Short ways to saturate graphs of bit vectors.
#pragma once
#include <bit_vectors.hpp>
#include <graft/saturation.hpp>

#include <doctest/doctest.h>

namespace saturation_tests {
using namespace bit_vectors;

template <class Domain = bits> context<Domain> with_options(saturation_options options) {
  context<Domain> c;
  c.options.set(std::move(options));
  return c;
}

/// A run that explains builds every term, and must come to the same graph as one that does not.
template <class Cost, const auto&... Rules> std::string cheapest(const std::string& body) {
  graph<bits> g = read(body);
  graph<bits> explained = g;
  saturate<Cost, Rules...>::run(g);
  saturate<Cost, Rules...>::run(explained, with_options({.explains = true}));
  CHECK(show(explained) == show(g));
  return show(g);
}

struct cheap_numbers {
  int operator()(const graph<bits>& g, node_id n) const { return g.is<number_op>(n) ? 1 : 2; }
};

template <const auto&... Rules> std::string best(const std::string& body) {
  return cheapest<cheap_numbers, Rules...>(body);
}

inline constexpr rule regroup{"regroup", add(x, add(y, z)), add(add(x, y), z)};
inline constexpr rule distribute{"distribute", mul(x, add(y, z)), add(mul(x, y), mul(x, z))};
inline constexpr rule factor{"factor", add(mul(x, y), mul(x, z)), mul(x, add(y, z))};
inline constexpr rule sub_self{"sub-self", sub(x, x), lit<0>};
inline constexpr rule mul_zero{"mul-zero", mul(any, lit<0>), lit<0>};

} // namespace saturation_tests
