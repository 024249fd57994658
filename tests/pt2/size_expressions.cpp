#include "files.hpp"

#include <graft/pt2/program/origins.hpp>
#include <graft/pt2/program/sizes.hpp>

namespace pt2_test {

using namespace graft::pt2::detail;

/// Every symbol and path stands for `n`.
size_fraction fraction_of(std::string_view text) {
  return parse_sympy(text, [](std::string_view) { return graft::size_expr::symbol("n", {1}); });
}

TEST_CASE("size expressions have Python's values") {
  const std::vector<std::pair<const char*, std::int64_t>> at_seven{
      {"Add(Mul(Integer(2), Symbol('s0', positive=True, integer=True)), Integer(-1))", 13},
      {"FloorDiv(Add(n, Integer(-10)), Integer(2))", -2},
      {"PythonMod(Mul(Integer(-1), n), Integer(4))", 1},
      {"TruncToInt(Mul(Float('-1.5', precision=53), ToFloat(n)))", -10},
      {"CeilToInt(IntTrueDiv(n, Integer(3)))", 3},
      {"RoundToInt(IntTrueDiv(n, Integer(2)))", 4},
      {"round((n - 2) / 2)", 2},
      {"Max(Integer(1), Min(n, Integer(5)))", 5},
      {"-n**2 + 2**3**2", 463},
      {"int(n * 0.6)", 4},
      {"10 - n - 1", 2},
      {"n + 2 & 5 | 8 ^ 2", 11},
      {"BitwiseFn_bitwise_and(n, Integer(-4))", 4},
      {"1 if L['x']['a'].size()[0] % 2 == 0 else 2", 2},
      {"1 < n < 7", 0},
      {"not n == 3 and (n > 9 or n != 2)", 1},
  };
  for (const auto& [text, expected] : at_seven)
    CHECK_MESSAGE(value_of(fraction_of(text).size(), {{"n", 7}}) == expected, std::string(text));
}

TEST_CASE("what sizes cannot follow exactly is refused") {
  const entries expressions{{"int(n * 0.7)", "inexact factor"},
                            {"int(n / 3 * 3)", "rounded quotient"},
                            {"n / 2", "an integer is needed"},
                            {"math.sqrt(n)", "the function sqrt"},
                            {"(n", "expected )"},
                            {"(((n**60)**60)**60)**60", "limit of 200 factors"},
                            {std::string(1000, '('), "nests deeper"}};
  for (const auto& bad : expressions)
    check_refusal(bad.second.c_str(), [&] { fraction_of(bad.first).size(); });
}

TEST_CASE("a guard that sizes cannot follow is computed as Python would, also from its text") {
  struct trial {
    const char* guard;
    std::int64_t holding, broken;
  };
  for (const auto& [text, holding, broken] : std::initializer_list<trial>{
           {"torch.sym_float(L['x'].size()[0]) ** 0.5 > 2.0", 5, 4},
           {"math.trunc(0.7*torch.sym_float(n)) != 62", 91, 90},
           {"(n & (-1) + n) != 0", 9, 8},
           {"2 ** n > 9", 2000, 3},
           {"round(n / 7, 1) > 1.0 and not n * 0.7 % 2.0 < 0.5", 8, 7},
           {"n == 3 or math.sqrt(1 / (n - 3)) < 0.6", 3, 2},
           {"(-n if torch._sym_log2(n) > 3 else max(n, 1e-07)) < 0", 9, 8}}) {
    const std::string written = text;
    CAPTURE(written);
    const graft::size_condition guard =
        parse_guard(text, [](std::string_view) { return graft::size_expr::symbol("n", {1}); });
    const std::string stored = to_string(guard, graft::symbol_ranges::shown);
    CHECK(to_string(graft::parse_condition(stored), graft::symbol_ranges::shown) == stored);
    CHECK_FALSE(provably(guard));
    CHECK_FALSE(provably(!guard));
    CHECK(holds(graft::parse_condition(stored), {{"n", holding}}));
    CHECK_FALSE(holds(graft::parse_condition(stored), {{"n", broken}}));
    CHECK(provably(substitute(guard, {{"n", holding}})));
  }
  check_refusal("the function gamma", [] {
    parse_guard("math.gamma(2) > 1", [](std::string_view) { return graft::size_expr(1); });
  });
}

TEST_CASE("an origin is the innermost module, and the innermost line outside torch") {
  CHECK(innermost_module("L__self__,,Net;L__self__a.0,a.0,torch.nn.Linear") == "a.0");
  CHECK(innermost_module("L__self__,,Net;L__s___conv,L['s'].conv,torch.nn.Conv2d") == "conv");
  CHECK(innermost_module("L__self__,,Net").empty());
  CHECK(innermost_source("File \"/a/net.py\", line 8, in f\n  File \"/a/block.py\", line 21, in g\n"
                         "  File \"/v/site-packages/torch/nn/conv.py\", line 5, in forward") ==
        "block.py:21");
}

TEST_CASE("a long key is not copied into the path of every result under it") {
  const json_document tree(R"({"type": "dict", "context": "[\")" + std::string(2000, 'k') +
                               R"(\"]", "children_spec": [{}]})",
                           "a tree");
  std::vector<std::string> paths;
  check_refusal("longer than the limit", [&] { append_paths(tree.root(), "output", paths); });
}

} // namespace pt2_test
