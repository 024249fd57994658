// Handles to the nodes of a graph and to their results.
#pragma once
#include <graft/support/version.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace graft::inline v0 {

/// A node's number in its graph. Valid until the graph is next compacted.
enum class node_id : std::uint32_t {};

inline constexpr node_id no_node{~0U};

/// The number itself, for tables with `graph::size()` entries.
constexpr std::size_t index_of(node_id node) { return static_cast<std::size_t>(node); }

/// One result of a node. It converts to that node.
struct value {
  node_id node = no_node;
  std::uint32_t index = 0;

  constexpr explicit operator bool() const { return node != no_node; }
  constexpr operator node_id() const { return node; }
  friend constexpr auto operator<=>(const value&, const value&) = default;
};

using values = std::vector<value>;

/// An optional operand that is left out.
inline constexpr value none{};

}
