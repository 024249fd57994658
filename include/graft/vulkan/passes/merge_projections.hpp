// Makes one linear layer of the query, key and value projections.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {
namespace rules {

/// The slices cost nothing, but they keep what follows out of the product's kernel. So two layers,
/// such as those of a gated block, stay apart.
inline constexpr auto are_three_or_more =
    guard<"there are at least three">([](auto m) { return m.roots().size() >= 3; });

inline values merge_layers(tensor_graph& g, const values& layers) {
  const auto stacked = [&](std::size_t operand) {
    std::vector<expr> parts;
    for (const value layer : layers)
      parts.emplace_back(g, g.operand(layer, operand));
    return parts[0].is_present() ? precomputed(make_concat(parts, 0)) : parts[0];
  };
  const expr weight = stacked(1);
  const expr all = expr(g, g.operand(layers[0], 0)).apply(linear_op{}, weight, stacked(2));
  values slices;
  for (size_expr first; const value layer : layers) {
    const size_expr width = g.type_of(layer).shape.back();
    slices.push_back(all.slice(all.rank() - 1, first, width));
    first += width;
  }
  return slices;
}

constexpr auto merging(std::string_view name, auto addend) {
  return rule{name, where(every_user(x, linear(x, constant(any), addend)), are_three_or_more),
              [](auto m) { return merge_layers(m.graph(), m.roots()); }};
}

// linear(x, a), linear(x, b), linear(x, c) → three slices of linear(x, [a; b; c])
inline constexpr auto merge_without_bias = merging("merge-without-bias", absent);
inline constexpr auto merge_with_bias = merging("merge-with-bias", constant(any));

} // namespace rules

struct merge_projections
    : functional_rewrite<"merge-projections", rules::merge_without_bias, rules::merge_with_bias> {
  static constexpr std::string_view summary =
      "Joins three or more linear layers that read one input";
};

}
