// Reads the kernels off a graph: each ends in a `materialize`, or is an operator that stores its
// own results. The passes that plan kernels and the emitter share this view.
#pragma once
#include <graft/vulkan/emit/kernel_table.hpp>
#include <graft/vulkan/glsl/place.hpp>
#include <graft/vulkan/ops/materialize.hpp>
#include <graft/vulkan/ops/transfer.hpp>

#include <boost/graph/depth_first_search.hpp>

namespace graft::inline v0::vulkan::detail {

/// Inlined formulas around at most one anchor, which is an operator with a loop of its own.
struct fused_kernel {
  /// The node that it ends in.
  node_id end;
  /// Its `materialize`, or the default for an operator that stores its own results.
  materialize_op choices = materialize_op::plain();
  /// What it computes last; for a plain copy, the value in memory.
  value root = none;
  std::vector<node_id> anchors{};
  /// All its operators, views too, each after its operands.
  std::vector<node_id> nodes{};
  /// The values in memory that it reads.
  values reads{};

  node_id anchor() const { return anchors.empty() ? no_node : anchors.front(); }
};

/// A graph, as one set of kernels and one profile see it.
struct kernel_graph {
  const tensor_graph& graph;
  const kernel_table& kernels;
  const profile& target;

  /// An operator without a kernel is kept apart, for the backend to refuse.
  const kernel_entry& entry_of(node_id n) const {
    static constexpr kernel_entry missing{fusion::standalone};
    const auto found = kernels.find(graph.op(n).name());
    return found != kernels.end() ? found->second : missing;
  }

  fusion role_of(node_id n) const {
    const kernel_entry& entry = entry_of(n);
    if (graph.result_count(n) != 1)
      return std::max(entry.role, fusion::standalone);
    if (entry.is_free != nullptr && entry.is_free(graph, n))
      return fusion::reshape;
    return entry.loops != nullptr && entry.loops(graph.type_of({n, 0}).element) ? fusion::anchor
                                                                                : entry.role;
  }

  /// That is also so for a source and for a `materialize`, which have no entry.
  bool is_in_memory(node_id n) const { return role_of(n) >= fusion::standalone; }
  bool ends_kernel(node_id n) const {
    return is_in_memory(n) && !is_source(graph, n) && !is_sink(graph, n);
  }
  bool is_copy(node_id n) const {
    return materialization_at(graph, n) != nullptr && materialization_at(graph, n)->copies;
  }

  /// The value that `v` is a view of, or else `v`.
  value behind_views(value v) const {
    while (role_of(v) <= fusion::view && graph.operand_count(v) == 1)
      v = graph.operand(v, 0);
    return v;
  }

  bool reads_halves(node_id n) const { return is_halved(graph, behind_views(graph.operand(n, 0))); }

  /// With `absorbed`, the kernel as it would be without that `materialize`.
  fused_kernel kernel_at(node_id end, node_id absorbed = no_node) const {
    fused_kernel found{end};
    const materialize_op* marker = materialization_at(graph, end);
    found.choices = marker != nullptr ? *marker : found.choices;
    found.root = marker != nullptr ? graph.operand(end, 0) : value{end, 0};
    const auto is_outside = [&](std::size_t n, const auto&...) {
      return node_id(n) != end && node_id(n) != absorbed && is_in_memory(node_id(n));
    };
    std::vector<std::size_t> reached;
    std::map<std::size_t, boost::default_color_type> colors;
    const auto list = boost::write_property(boost::identity_property_map(),
                                            std::back_inserter(reached), boost::on_finish_vertex());
    boost::depth_first_visit(graph.view(), index_of(end), boost::make_dfs_visitor(list),
                             boost::make_assoc_property_map(colors), is_outside);
    std::ranges::sort(reached, {},
                      [&](std::size_t n) { return graph.topology().rank(node_id(n)); });
    for (const std::size_t index : reached) {
      const auto n = node_id(index);
      if (is_outside(index))
        continue;
      for (const value v : graph.operands(n))
        if (v && is_outside(index_of(v)) && !is_literal(graph, v) &&
            std::ranges::count(found.reads, v) == 0)
          found.reads.push_back(v);
      if (materialization_at(graph, n) != nullptr)
        continue;
      found.nodes.push_back(n);
      if (role_of(n) >= fusion::reduction)
        found.anchors.push_back(n);
    }
    return found;
  }

  /// Whether it stays within the profile's bindings, and within the size that we allow a shader.
  bool fits(const fused_kernel& kernel) const {
    constexpr std::int64_t most_formulas = 48;
    const auto may_fail = [&](node_id n) { return !entry_of(n).failure.empty(); };
    const auto is_formula = [&](node_id n) {
      return role_of(n) > fusion::view || (n == kernel.root.node && !kernel.choices.copies);
    };
    const auto takes_storage = [&](value v) { return !is_texel_buffer(target, graph.type_of(v)); };
    const std::int64_t storage = (std::ranges::any_of(kernel.nodes, may_fail) ? 2 : 1) +
                                 std::ranges::count_if(kernel.reads, takes_storage);
    return std::ranges::count_if(kernel.nodes, is_formula) <= most_formulas &&
           storage <= target.storage_bindings && std::ssize(kernel.reads) <= target.texel_bindings;
  }
};

/// The value that an output or a `set_state` hands over.
inline value delivered_by(const tensor_graph& g, node_id sink) {
  const value v = g.operand(sink, 0);
  return g.is<download_op>(v) ? g.operand(v, 0) : v;
}

/// The outputs of a function, and then the nodes that set state.
inline std::vector<node_id> sinks_of(const tensor_graph& g) {
  std::vector<node_id> sinks;
  for (const bool is_output : {true, false})
    for (const node_id n : g.schedule())
      if (is_sink(g, n) && g.is_input_or_output(n) == is_output)
        sinks.push_back(n);
  return sinks;
}

}
