// Finds the states whose new value can be made in their own memory.
#pragma once
#include <graft/engine.hpp>
#include <graft/vulkan/emit/fusion.hpp>
#include <graft/vulkan/ops/write_box.hpp>

#include <map>
#include <set>

namespace graft::inline v0::vulkan::detail {

inline constexpr auto any_write = write_box(any, any, maybe(any));

/// Kernels run in the order of the schedule, but copies come last.
class state_planner {
public:
  explicit state_planner(const kernel_graph& all) : all_(all), graph_(all.graph) {
    for (const node_id sink : sinks_of(graph_))
      delivered_.insert(delivered_by(graph_, sink));
    if (const auto writes = matches(graph_, any_write); writes.begin() == writes.end())
      return;
    for (std::size_t now = 0; const node_id n : graph_.schedule()) {
      const std::size_t turn = turns_[n] = all.is_copy(n) ? graph_.size() : ++now;
      if (all.ends_kernel(n))
        for (const value v : all.kernel_at(n).reads)
          last_reads_[v] = std::max(last_reads_[v], turn);
    }
  }

  /// The values in memory from the state to what `setter` gives it, if only writes to boxes lie
  /// between them, and each comes after all that read what it overwrites. Else nothing.
  values versions_before(node_id setter) const {
    using captures::outer, tensor::words::reshape, tensor::words::set_state, tensor::words::state;
    values versions;
    for (value v = graph_.operand(setter, 0);; v = graph_.operand(v, 0)) {
      if (all_.is_in_memory(v))
        versions.insert(versions.begin(), v);
      if (!match_at(graph_, v, one_of(any_write, materialize(any), reshape(any))))
        break;
    }
    const auto read =
        versions.size() < 2 ? std::nullopt : match_at(graph_, versions[0], state[outer]());
    const auto written = match_at(graph_, {setter, 0}, set_state[outer](any));
    if (!read || (*read)[outer].name != (*written)[outer].name)
      return {};
    for (std::size_t i = 1; i < versions.size(); ++i)
      if (delivered_.count(versions[i]) > (i + 1 == versions.size() ? 1U : 0U) ||
          (match_at(graph_, versions[i], any_write) &&
           !may_overwrite(versions[i], std::span(versions).first(i))))
        return {};
    return versions;
  }

private:
  bool may_overwrite(node_id writer, std::span<const value> older) const {
    // The state, what is saved of it, and the status.
    std::int64_t storage = 3;
    for (const std::size_t i : {1, 2})
      if (const value v = graph_.operand(writer, i)) {
        const value read = all_.behind_views(v);
        storage += is_texel_buffer(all_.target, graph_.type_of(read)) ? 0 : 1;
        if (std::ranges::count(older, read) != 0)
          return false;
      }
    return storage <= all_.target.storage_bindings && std::ranges::all_of(older, [&](value v) {
             return !last_reads_.contains(v) || last_reads_.at(v) <= turns_.at(writer);
           });
  }

  const kernel_graph& all_;
  const tensor_graph& graph_;
  std::multiset<value> delivered_;
  std::map<node_id, std::size_t> turns_;
  std::map<value, std::size_t> last_reads_;
};

}
