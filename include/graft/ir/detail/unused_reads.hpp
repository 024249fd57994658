// Taking the reads that nothing needs out of the order of effects.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

/// It mends the slots but not the edges, so `renumber` must follow.
[[gnu::cold]] inline void skip_unused_reads(topology& graph) {
  record_array<node_id> needed;
  const auto need = [&](node_id n) {
    if (n != no_node && !graph[n].seen)
      graph[needed.push_back(n)].seen = true;
  };
  for (const node_id output : graph.outputs)
    need(output);
  for (node_id n = graph.memory_after(graph.last_effect); n != no_node; n = graph.memory_before(n))
    need(n);
  for (std::size_t next = 0; next < needed.size(); ++next)
    for (std::uint32_t i = 0; i < graph[needed[next]].operand_count; ++i)
      need(graph.operand(needed[next], i));

  for (node_id* link = &graph.last_effect; *link != no_node;)
    if (graph[*link].seen)
      link = &graph.slots[graph[*link].order_slot()].operand.node;
    else
      *link = graph.previous_effect(*link);
  for (const node_id n : needed)
    graph[n].seen = false;
}

}
