#include "files.hpp"

#include <graft/pt2/program/origins.hpp>
#include <graft/pt2/program/sizes.hpp>

namespace pt2_test {

using namespace graft::pt2::detail;

/// Every symbol and path stands for `n`.
formula formula_of(std::string_view text) {
  return parse_formula(text, [](std::string_view) { return graft::size_expr::symbol("n", {1}); });
}

TEST_CASE("formulas have Python's values") {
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
      {"1 if L['x']['a'].size()[0] % 2 == 0 else 2", 2},
      {"1 < n < 7", 0},
      {"not n == 3 and (n > 9 or n != 2)", 1},
  };
  for (const auto& [text, expected] : at_seven)
    CHECK_MESSAGE(value_of(formula_of(text).size(), {{"n", 7}}) == expected, std::string(text));
}

TEST_CASE("what sizes cannot follow exactly is refused") {
  const entries formulas{{"int(n * 0.7)", "inexact factor"},
                         {"int(n / 3 * 3)", "rounded quotient"},
                         {"n / 2", "a whole number is needed"},
                         {"math.sqrt(n)", "the function sqrt"},
                         {"(n", "expected )"},
                         {"(((n**60)**60)**60)**60", "limit of 200 factors"},
                         {std::string(1000, '('), "nests deeper"}};
  for (const auto& bad : formulas)
    check_refusal(bad.second.c_str(), [&] { formula_of(bad.first).size(); });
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
