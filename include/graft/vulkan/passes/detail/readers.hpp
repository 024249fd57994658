// Which kernels read a value, and at which positions.
#pragma once
#include <graft/vulkan/kernels.hpp>
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan::detail {

/// By the table and the profile among the options, or else by the standard ones.
inline kernel_graph kernels_of(const tensor_graph& g, const option_set& options) {
  const auto* own = options.find<kernel_table>();
  return {g, own != nullptr ? *own : table_of<standard_kernels>(), options.get<profile>()};
}

struct reader {
  /// The node in which the kernel ends.
  node_id kernel = no_node;
  /// The use that last moved the position. Without one, it is that of the kernel's result.
  std::pair<node_id, std::size_t> path{no_node, 0};
  /// Whether each element is read many times, so that it is better computed once.
  bool repeats = false;

  bool operator==(const reader&) const = default;
};

struct readership {
  /// Nothing if there are none, or several.
  std::optional<reader> only = {};
  bool has_several = false;
  /// Whether an output or a state takes it.
  bool is_delivered = false;

  bool operator==(const readership&) const = default;
};

inline std::string to_string(const readership& all) {
  if (!all.only)
    return all.is_delivered ? "an output or a state" : all.has_several ? "several" : "none";
  return message("the kernel of %", index_of(all.only->kernel),
                 all.only->repeats ? ", many times" : "");
}

struct readers : backward_analysis<"vulkan.readers", readership> {
  static fact transfer(const tensor_graph& g, node_id user, std::size_t position,
                       variadic<fact> results, const option_set& options) {
    if (is_sink(g, user))
      return {.is_delivered = true};
    if (materialization_at(g, user) != nullptr)
      return {reader{user}};
    const fusion role = kernels_of(g, options).role_of(user);
    if (role >= fusion::standalone)
      return {reader{user, {user, position}, true}};
    if (!results[0].only)
      return results[0];
    const reader& outer = *results[0].only;
    if (role >= fusion::reduction)
      return {reader{outer.kernel, {user, position}, role != fusion::reduction}};
    const size_expr have = g.type_of(g.operand(user, position)).count();
    const size_expr need = g.type_of({user, 0}).count();
    if (role == fusion::reshape || (role == fusion::elementwise && have == need))
      return results[0];
    return {
        reader{outer.kernel, {user, position}, outer.repeats || !provably_at_most(need, 3 * have)}};
  }

  static fact join(const fact& a, const fact& b) {
    const bool has_several =
        a.has_several || b.has_several || (a.only && b.only && a.only != b.only);
    const bool is_delivered = a.is_delivered || b.is_delivered;
    return {has_several || is_delivered ? std::nullopt
            : a.only                    ? a.only
                                        : b.only,
            has_several && !is_delivered, is_delivered};
  }
};

/// Why a value with these readers cannot be computed in their kernel. Empty if it can.
inline std::string_view obstacle_to_inlining(const readership& all, bool has_anchor) {
  if (!all.only)
    return all.is_delivered ? "an output or a state takes it"
                            : "it is read by several kernels, or at several positions";
  if (all.only->repeats)
    return "each element is read many times";
  return has_anchor && all.only->path.first != no_node ? "it has a loop, and is not read in place"
                                                       : "";
}

/// Why operators cannot share this kernel. Empty if they can.
inline std::string_view obstacle_to_sharing(const kernel_graph& all, const fused_kernel& kernel) {
  if (kernel.anchors.size() > (kernel.choices.copies ? 0 : 1))
    return "a kernel has at most one loop, and a copy none";
  return all.fits(kernel) ? "" : "the kernel would have too many formulas or bindings";
}

}
