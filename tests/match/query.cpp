#include <bit_vectors.hpp>

#include <ranges>

using namespace bit_vectors;

TEST_CASE("both sums of sum(sum(a, b), c) are found") {
  const graph<bits> g = read("%1 = sum(%a, %b); %2 = sum(%1, %c); output %2");
  const auto found = matches(g, sum(x, y));
  static_assert(std::ranges::input_range<decltype(found)>);
  CHECK(std::ranges::distance(found) == 2);
}

TEST_CASE("three overlapping matches are found, in order") {
  const graph<bits> g = read("%1 = neg(%a); %2 = neg(%1); %3 = neg(%2); %4 = neg(%3); output %4");
  std::vector<std::size_t> roots;
  for (const auto m : matches(g, neg(neg(x))))
    roots.push_back(index_of(m.root()));
  CHECK(roots == std::vector<std::size_t>{4, 5, 6});
}

TEST_CASE("a query is lazy, so it sees the edits made along the way") {
  graph<bits> g = read("%1 = neg(%a); %2 = neg(%1); %3 = neg(%2); %4 = neg(%3); output %4");
  int seen = 0;
  for (const auto m : matches(g, neg(neg(x))))
    seen += replace(g, m.root(), m[x]) ? 1 : 0;
  CHECK(seen == 2);
  CHECK(show(g) == "output %a");
}
