// Turns a grouped convolution into one for each group. A depthwise one stays: backends have it.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto has_groups =
    guard<"it has several groups">([](auto m) { return m[outer].groups > 1; });

inline constexpr auto is_not_depthwise =
    guard<"a group reads several channels">([](auto m) { return m.type(w).size(1) != 1; });

inline constexpr auto group_by_group = [](auto m) -> value {
  auto single = m[outer];
  const std::int64_t groups = detail::unrolled(std::exchange(single.groups, 1));
  std::vector<expr> results;
  for (std::int64_t group = 0; group < groups; ++group) {
    const auto share = [&](const expr& whole, std::int64_t axis) {
      const size_expr length = floor_div(whole.size(axis), groups);
      return whole.slice(axis, group * length, length).id();
    };
    const values operands{share(expr_of(m, x), 1), share(expr_of(m, w), 0),
                          m[bias] ? share(expr_of(m, bias), 0) : none};
    results.push_back(expr_of(m, m.make(single, operands)));
  }
  return make_concat(results, 1);
};

// conv(x, w){groups} → concat(conv(x₀, w₀), conv(x₁, w₁), ...)
inline constexpr rule split_conv{
    "split-conv", where(conv[outer](x, w, maybe(bias)), has_groups, is_not_depthwise),
    group_by_group};

// Likewise for the transposed convolution, depthwise or not.
inline constexpr rule split_conv_transpose{
    "split-conv-transpose", where(conv_transpose[outer](x, w, maybe(bias)), has_groups),
    group_by_group};

} // namespace rules

struct split_grouped_conv
    : functional_rewrite<"split-grouped-conv", rules::split_conv, rules::split_conv_transpose> {
  static constexpr std::string_view summary = "Turns a grouped convolution into one for each group";
};

}
