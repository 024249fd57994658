// Makes one linear layer of the query, key and value projections.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

#include <map>
#include <vector>

namespace graft::inline v0::vulkan {

// linear(x, a), linear(x, b), linear(x, c) → three slices of linear(x, [a; b; c])
//
// The slices cost nothing, but they keep what follows out of the product's kernel. So two layers,
// such as those of a gated block, stay apart.
struct merge_projections : pass<"merge-projections"> {
  static constexpr std::string_view summary =
      "Joins three or more linear layers that read one input";
  using needs = list<functional>;

  static bool run(tensor_graph& g) {
    std::map<std::pair<value, bool>, std::vector<node_id>> siblings;
    for (const node_id n : g.schedule())
      if (g.is<tensor::linear_op>(n) && has_constant_weights(g, n))
        siblings[{g.operand(n, 0), g.operand(n, 2) != none}].push_back(n);
    bool changed = false;
    for (const auto& [key, layers] : siblings)
      if (layers.size() >= 3) {
        merge(g, layers);
        changed = true;
      }
    return changed;
  }

private:
  static bool has_constant_weights(const tensor_graph& g, node_id layer) {
    return g.is<tensor::constant_op>(g.operand(layer, 1)) &&
           (!g.operand(layer, 2) || g.is<tensor::constant_op>(g.operand(layer, 2)));
  }

  static void merge(tensor_graph& g, const std::vector<node_id>& layers) {
    const auto stacked = [&](std::size_t operand) {
      std::vector<tensor::expr> parts;
      for (const node_id n : layers)
        parts.push_back(rules::operand_of(g, n, operand));
      return parts[0].is_present() ? tensor::rules::precomputed(make_concat(parts, 0)) : parts[0];
    };
    g.set_origin(g.origin_of(layers[0]));
    const tensor::expr weight = stacked(1);
    const tensor::expr all =
        rules::operand_of(g, layers[0], 0).apply(tensor::linear_op{}, weight, stacked(2));
    size_expr first;
    for (const node_id n : layers) {
      const size_expr width = g.type_of({n, 0}).shape.back();
      replace(g, n, all.slice(all.rank() - 1, first, width).id());
      first += width;
    }
    g.set_origin({});
  }
};

}
