// Gives each operator a kernel of its own, by a `materialize` after it. Views get none, since each
// reader repeats their index arithmetic.
#pragma once
#include <graft/vulkan/passes/detail/readers.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

/// For each sink, whether its value can be computed in the sink's own memory: that must be free,
/// and as wide as an activation. The results of a branch always are.
inline std::map<node_id, bool> sinks_in_place(const tensor_graph& g, bool is_method) {
  std::map<node_id, bool> in_place;
  std::set<value> taken;
  for (const node_id sink : sinks_of(g)) {
    const value v = delivered_by(g, sink);
    in_place[sink] = !is_source(g, v) && (!is_method || size_of(g.type_of(v).element) >= 4) &&
                     taken.insert(v).second;
  }
  return in_place;
}

/// Whether the emitter can take the graph's kernels as they are.
inline bool has_valid_kernels(const tensor_graph& g, bool is_method, const option_set& options) {
  const kernel_graph all = kernels_of(g, options);
  for (const auto& [sink, in_place] : sinks_in_place(g, is_method))
    if (const value v = delivered_by(g, sink);
        all.is_copy(v) ? g.use_count(v) > 1 || g.use_count(g.operand(sink, 0)) > 1
                       : !in_place || !all.ends_kernel(v))
      return false;
  facts<tensor::domain> known(g, options);
  const auto is_valid = [&](node_id n) {
    if (!all.is_in_memory(n))
      return all.role_of(n) <= fusion::view ||
             obstacle_to_inlining(known.of<readers>({n, 0}), all.role_of(n) >= fusion::reduction)
                 .empty();
    if (all.role_of(n) == fusion::control)
      return std::ranges::all_of(g.operands(n), [&](value v) { return all.is_in_memory(v); });
    if (materialization_at(g, n) == nullptr)
      return true;
    const fused_kernel kernel = all.kernel_at(n);
    const auto is_offered = [&, &chosen = kernel.choices.tile](const tile& t) {
      return t.rows == chosen->rows && t.columns == chosen->columns &&
             t.shuffles == chosen->shuffles && chosen->depth > 0 && chosen->splits > 0 &&
             all.target.workgroup % chosen->splits == 0 && (chosen->splits == 1 || !t.shuffles);
    };
    const bool is_fused = std::ranges::count_if(kernel.nodes, [&](node_id member) {
                            return all.role_of(member) > fusion::view;
                          }) > 1;
    return (!kernel.choices.tile || std::ranges::any_of(all.target.tiles, is_offered)) &&
           (!kernel.choices.copies ||
            (kernel.anchors.empty() && known.of<readers>({n, 0}).is_delivered)) &&
           (!is_fused || obstacle_to_sharing(all, kernel).empty());
  };
  return std::ranges::all_of(g.schedule(), is_valid);
}

inline tensor_graph with_one_kernel_each(const tensor_graph& g, bool is_method,
                                         const option_set& options) {
  /// It bounds the depth to which writing a shader recurses.
  constexpr std::size_t most_views = 12;
  const kernel_graph all = kernels_of(g, options);
  const std::map<node_id, bool> in_place = sinks_in_place(g, is_method);
  std::set<value> needed;
  for (const node_id n : g.schedule())
    if (in_place.contains(n) && in_place.at(n))
      needed.insert(delivered_by(g, n));
    else if (all.role_of(n) == fusion::control)
      std::ranges::copy(g.operands(n), std::inserter(needed, needed.end()));

  std::vector<std::size_t> views(g.size());
  return convert(g, [&](conversion<tensor::domain>& c, node_id n) {
    if (in_place.contains(n) && !in_place.at(n)) {
      const value result = delivered_by(g, n);
      const value copy = c.to.add(materialize_op::plain(true), c[result]);
      c.to.add(g.op(n), result == g.operand(n, 0) ? copy : c.to.add(download_op{}, copy));
      return;
    }
    const value made = c.copy(n);
    if (all.is_in_memory(n))
      return;
    const std::size_t below = g.operand_count(n) == 0 ? 0 : views[index_of(g.operand(n, 0))];
    if (all.role_of(n) <= fusion::view && !needed.contains({n, 0}) &&
        (below < most_views || g.is<download_op>(n)))
      views[index_of(n)] = below + 1;
    else
      c.map(n, c.to.add(materialize_op::plain(), made));
  });
}

} // namespace detail

namespace rules {

// materialize(x) → x
inline constexpr rule drop_materialize{"drop-materialize", vulkan::detail::materialize(x), x};

} // namespace rules

/// A function whose kernels are valid keeps them. Any other, such as one that a pass has changed
/// since, starts afresh.
struct split_kernels : pass<"split-kernels"> {
  static constexpr std::string_view summary =
      "Gives each operator that is no view a kernel of its own";

  static bool run(tensor_module& m, context<tensor::domain>& c) {
    const std::vector<std::string> methods = tensor::methods_of(m);
    bool changed = false;
    for (auto& [name, g] : m.functions) {
      const bool is_method = std::ranges::count(methods, name) > 0;
      if (detail::has_valid_kernels(g, is_method, c.options))
        continue;
      rewrite<rules::drop_materialize>(g);
      g = detail::with_one_kernel_each(g, is_method, c.options);
      changed = true;
    }
    return changed;
  }
};

}
