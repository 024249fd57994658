// Decides which nodes of a function share a dispatch, and so which values reach memory.
#pragma once
#include <graft/vulkan/emit/kernel_table.hpp>
#include <graft/vulkan/glsl/place.hpp>
#include <graft/vulkan/profile.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// A value that must end up in a given place.
struct delivery {
  value what;
  glsl::place where;
};

/// One kernel: formulas around at most one anchor.
struct step {
  /// The node whose results it stores; for a copy, the value.
  value root;
  node_id anchor = no_node;
  /// Set if the root is copied here rather than given a place.
  std::optional<glsl::place> copy_to{};
  /// The values in memory that it reads.
  std::vector<value> reads{};
  std::size_t members = 0;
  /// What its members may report.
  std::vector<std::string_view> failures{};
};

/// Goes from the results to the inputs. A node joins a step if that step is its only reader, reads
/// it at one position, and stays within the profile's bindings.
class fusion_planner {
public:
  fusion_planner(const tensor_graph& g, const kernel_table& kernels, const profile& target)
      : graph_(g), kernels_(kernels), profile_(target), demands_(g.size()), bases_(g.size()) {}

  /// In the order in which they run. `kept` values get a place; `copies` come last.
  std::vector<step> plan(std::span<const delivery> kept, std::span<const delivery> copies) && {
    const std::vector<node_id> order = graph_.schedule();
    for (const delivery& each : kept)
      demand_of(each.what).in_memory = true;
    find_bases(order);
    for (const delivery& each : copies) {
      steps_.push_back({.root = each.what, .copy_to = each.where});
      add_read(steps_.back(), each.what);
      note(each.what, {.step = steps_.size() - 1});
    }
    for (auto n = order.rbegin(); n != order.rend(); ++n)
      if (!is_source(graph_, *n) && !is_sink(graph_, *n))
        place(*n);
    std::reverse(steps_.begin(), steps_.end());
    return std::move(steps_);
  }

private:
  /// These bound the size of a shader, and the depth to which writing one recurses.
  static constexpr std::size_t most_members = 48;
  static constexpr std::size_t most_views = 12;

  /// Who reads a value. Equal paths mean equal positions; path 0 is the position of the root.
  struct reader {
    std::size_t step = 0;
    std::size_t path = 0;
    /// Whether each element is read many times, so that it is better computed once.
    bool repeats = false;

    bool operator==(const reader&) const = default;
  };

  struct demand {
    std::optional<reader> only;
    bool several = false;
    bool in_memory = false;
  };

  /// What lies under a chain of views; `none` if nothing does, as with `iota`.
  struct base {
    value under = none;
    std::size_t views = 0;
  };

  demand& demand_of(node_id n) { return demands_[index_of(n)]; }
  const kernel_entry& entry_of(node_id n) const { return kernels_.at(graph_.op(n).name()); }

  fusion role_of(node_id n) const {
    const kernel_entry& entry = entry_of(n);
    const bool loops = entry.loops != nullptr && entry.loops(graph_.type_of({n, 0}).element);
    return loops ? fusion::anchor : entry.role;
  }

  bool is_unstored_view(node_id n) const { return bases_[index_of(n)].views != 0; }
  base base_of(value v) const { return is_unstored_view(v) ? bases_[index_of(v)] : base{v}; }

  void find_bases(std::span<const node_id> order) {
    const auto has_role = [&](node_id n) { return !is_source(graph_, n) && !is_sink(graph_, n); };
    for (const node_id n : order)
      if (has_role(n) && role_of(n) == fusion::control)
        for (const value v : graph_.operands(n))
          demand_of(v).in_memory = true;
    for (const node_id n : order) {
      if (!has_role(n) || role_of(n) > fusion::view || demand_of(n).in_memory)
        continue;
      const base below = graph_.operand_count(n) == 0 ? base{} : base_of(graph_.operand(n, 0));
      if (below.views == most_views)
        demand_of(n).in_memory = true;
      else
        bases_[index_of(n)] = {below.under, below.views + 1};
    }
  }

  void note(value v, const reader& by) {
    demand& wanted = demand_of(v);
    wanted.several = wanted.several || (wanted.only && wanted.only != by);
    wanted.only = by;
  }

  void add_read(step& to, value v) const {
    const value under = base_of(v).under;
    if (under && !is_literal(graph_, under) &&
        std::find(to.reads.begin(), to.reads.end(), under) == to.reads.end())
      to.reads.push_back(under);
  }

  step with_member(step grown, node_id n) const {
    std::erase(grown.reads, value{n, 0});
    for (const value v : graph_.operands(n))
      if (v)
        add_read(grown, v);
    ++grown.members;
    if (!entry_of(n).failure.empty())
      grown.failures.push_back(entry_of(n).failure);
    if (role_of(n) >= fusion::reduction)
      grown.anchor = n;
    return grown;
  }

  bool fits(const step& candidate) const {
    std::int64_t storage = candidate.failures.empty() ? 1 : 2;
    for (const value v : candidate.reads) {
      const tensor_type& type = graph_.type_of(v);
      storage +=
          profile_.reads_as_texels(glsl::activation_bytes(type.element, type.count())) ? 0 : 1;
    }
    return candidate.members <= most_members && storage <= profile_.storage_bindings &&
           std::ssize(candidate.reads) <= profile_.texel_bindings;
  }

  bool can_join(node_id n) {
    const demand& wanted = demand_of(n);
    if (!wanted.only || wanted.several || wanted.in_memory || wanted.only->repeats ||
        role_of(n) >= fusion::standalone)
      return false;
    const step& host = steps_[wanted.only->step];
    if (role_of(n) >= fusion::reduction &&
        (wanted.only->path != 0 || host.anchor != no_node || host.copy_to))
      return false;
    return fits(with_member(host, n));
  }

  void place(node_id n) {
    demand from = demand_of(n);
    if (!is_unstored_view(n)) {
      if (!can_join(n)) {
        steps_.push_back({.root = {n, 0}});
        from = {.only = reader{.step = steps_.size() - 1}};
      }
      step& host = steps_[from.only->step];
      host = with_member(host, n);
    }
    for (const value v : graph_.operands(n))
      if (v && from.several)
        demand_of(v).several = true;
      else if (v && from.only)
        note(v, through(n, v, *from.only));
  }

  /// How `operand` is read when its user `n` is read `by` someone.
  reader through(node_id n, value operand, const reader& by) {
    const fusion role = role_of(n);
    if (role >= fusion::reduction)
      return {by.step, ++paths_, role != fusion::reduction};
    const size_expr have = graph_.type_of(operand).count();
    const size_expr need = graph_.type_of({n, 0}).count();
    if (role == fusion::reshape || (role == fusion::elementwise && have == need))
      return by;
    return {by.step, ++paths_, by.repeats || !provably_at_most(need, 3 * have)};
  }

  const tensor_graph& graph_;
  const kernel_table& kernels_;
  const profile& profile_;
  std::vector<demand> demands_;
  std::vector<base> bases_;
  std::vector<step> steps_;
  std::size_t paths_ = 0;
};

}
