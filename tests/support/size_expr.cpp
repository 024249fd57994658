#include <doctest/doctest.h>
#include <graft/support/size_bindings.hpp>
#include <graft/support/size_parse.hpp>
#include <random>

using namespace graft;

namespace {

size_expr size_n() { return size_expr::symbol("n", {1, 12}); }
size_expr size_m() { return size_expr::symbol("m", {1, size_range::unbounded}); }

size_expr named_size(std::string_view name) { return name == "n" ? size_n() : size_m(); }
size_expr size_from(std::string_view text) { return parse_size(text, named_size); }
bool proves(std::string_view text) { return provably(parse_condition(text, named_size)); }

/// A formula, and its values at n = 1..12 and m = 1..4 by plain integer arithmetic.
struct sampled_size {
  size_expr formula;
  std::array<std::int64_t, 48> values{};
};

size_bindings sample_point(std::size_t i) {
  return {{"n", static_cast<std::int64_t>(i % 12 + 1)},
          {"m", static_cast<std::int64_t>(i / 12 + 1)}};
}

sampled_size random_size(std::mt19937& random, int depth) {
  sampled_size made;
  if (depth == 0) {
    made.formula = std::array{size_n(), size_m(), size_expr(int(random() % 9) - 3)}[random() % 3];
    for (std::size_t i = 0; i < made.values.size(); ++i)
      made.values[i] = value_of(made.formula, sample_point(i));
    return made;
  }
  const sampled_size a = random_size(random, depth - 1);
  const sampled_size b = random_size(random, int(random() % unsigned(depth)));
  const bool divisible = std::count(b.values.begin(), b.values.end(), 0) == 0;
  const std::size_t choice = random() % (divisible ? 7 : 5);
  const size_expr& x = a.formula;
  const size_expr& y = b.formula;
  made.formula = choice < 5
                     ? std::array{x + y, x - y, x * y, min_size(x, y), max_size(x, y)}[choice]
                 : choice == 5 ? floor_div(x, y)
                               : floor_mod(x, y);
  for (std::size_t i = 0; i < made.values.size(); ++i) {
    const std::int64_t p = a.values[i];
    const std::int64_t q = b.values[i];
    made.values[i] = choice < 5
                         ? std::array{p + q, p - q, p * q, std::min(p, q), std::max(p, q)}[choice]
                     : choice == 5 ? floor_quotient(p, q)
                                   : floor_remainder(p, q);
  }
  return made;
}

} // namespace

TEST_CASE("equal sizes are one formula") {
  for (const auto& [a, b] : {std::pair{"(n + 1)*(n - 1)", "n**2 - 1"},
                             {"(m - 1)//2 + 1", "(m + 1)//2"},
                             {"((m + 1)//2 + 1)//2", "(m + 3)//4"},
                             {"(6*m + 1)//4", "(3*m)//2"},
                             {"(4*n*m + 4*n)//(n*m + n)", "4"},
                             {"(4*m + 3) % 2", "1"},
                             {"min(n, 512)", "n"},
                             {"max(m//2, m)", "m"},
                             {"min(min(m, 5), m)", "min(5, m)"},
                             {"n // 13", "0"}}) {
    CHECK(to_string(size_from(a)) == to_string(size_from(b)));
    CHECK(size_from(a).hash() == size_from(b).hash());
  }
  CHECK(size_from("2*(m//2)") != size_m());
}

TEST_CASE("a condition is provable only if it holds over the whole range") {
  CHECK(proves("1 <= n <= 12 and not m < 1"));
  CHECK(proves("2*(m//2) <= m"));
  CHECK(proves("m + 1 != m"));
  CHECK_FALSE(proves("n < 12"));
  CHECK_FALSE(proves("n != m"));
  CHECK_FALSE(proves("n == m or n > 3"));
}

TEST_CASE("simplification, ranges, proofs and text agree with plain arithmetic") {
  std::mt19937 random(1);
  int wrong = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const sampled_size a = random_size(random, 3);
    const sampled_size b = random_size(random, 2);
    const bool ordered = provably(a.formula <= b.formula);
    wrong += parse_size(to_string(a.formula, symbol_ranges::shown)) != a.formula;
    for (std::size_t i = 0; i < a.values.size(); ++i)
      wrong += value_of(a.formula, sample_point(i)) != a.values[i] ||
               !a.formula.range().contains(a.values[i]) || (ordered && a.values[i] > b.values[i]);
  }
  CHECK(wrong == 0);
}

TEST_CASE("symbols are solved from actual sizes, within their ranges") {
  const auto solve = [](std::int64_t odd, std::int64_t product) {
    return solve_sizes(std::array{size_equation{size_from("n*m"), product, "y"},
                                  size_equation{size_from("2*n + 1"), odd, "x"}});
  };
  CHECK(describe_sizes(solve(7, 12)) == "m = 4, n = 3");
  CHECK_THROWS_WITH(solve(8, 12), doctest::Contains("x has size 8, but the model expects 2*n + 1"));
  CHECK_THROWS_WITH(solve(27, 13), doctest::Contains("n in the range 1..12"));
  CHECK_THROWS_WITH(check_guard(parse_condition("m > 0 and n % 2 == 0", named_size), solve(7, 12)),
                    doctest::Contains("break the guard n % 2 == 0"));
}

TEST_CASE("sizes refuse overflow and malformed text") {
  for (const char* text : {"4611686018427387904 * 2", "n // 0", "n +", "(n", "n ** m", "k[3..1]"})
    CHECK_THROWS_AS(size_from(text), error);
  CHECK_THROWS_AS(size_from(std::string(10000, '(')), error);
}

TEST_CASE("a symbol's name cannot be taken for a formula") {
  for (const char* name : {"", "2n", "n + 1", "n;", "n\n", "min", "True"})
    CHECK_THROWS_WITH(size_expr::symbol(name), doctest::Contains("cannot be called"));
}

TEST_CASE("a computed condition is kept as it is written") {
  const size_condition root = parse_condition("bool(((n + -1) ** 0.5) > 2)", named_size);
  CHECK(to_string(root) == "bool(((n + (-1)) ** 0.5) > 2)");
  CHECK(holds(root, {{"n", 6}}));
  CHECK(holds(!root, {{"n", 5}}));
  CHECK_THROWS_WITH(check_guard(root, {{"n", 5}}), doctest::Contains("break the guard bool("));
  CHECK_THROWS_WITH(indicator(root), doctest::Contains("cannot be a size"));
  CHECK_THROWS_WITH(parse_condition("bool(1 + 2 + 3)"), doctest::Contains("expected )"));
  CHECK_THROWS_WITH(parse_condition("bool" + std::string(300, '(')), doctest::Contains("nests"));
}

TEST_CASE("a short text cannot make a huge formula") {
  const auto wrapped = [](int times, const char* before, const char* after) {
    std::string text = "m";
    for (int i = 0; i < times; ++i)
      text = message(before, text, after);
    return text;
  };
  const auto refused_for = [](const std::string& text, const char* cause) {
    CHECK_THROWS_WITH(size_from(text), doctest::Contains(cause));
  };
  refused_for(wrapped(20, "(", ")**16"), "limit of 200 factors");
  refused_for(wrapped(20, "(", " + 1)**2 % n"), "symbols and functions");
  refused_for(wrapped(50, "(", " != n - 2)"), "symbols and functions");
  refused_for(wrapped(300, "", " // n"), "nests deeper than the limit");
  refused_for(wrapped(300, "(", ")"), "nests deeper than the limit");
  refused_for("(a[1..] + b[1..] + c[1..] + n + m)**16", "limit of 1024 terms");
  refused_for(std::string(100'000, ' '), "longer than the limit");
  CHECK(size_from(wrapped(150, "(", " + 1)")) == size_m() + 150);
}
