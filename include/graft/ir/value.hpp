// Handles to the nodes of a graph and to their results.
#pragma once
#include <graft/support/version.hpp>

#include <bit>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

namespace graft::inline v0 {

/// A node's number in its graph. Valid until the graph is next compacted.
enum class node_id : std::uint32_t {};

/// The number that no node has. It is the node of `none`.
inline constexpr node_id no_node{~0U};

/// The number itself, for tables with `graph::size()` entries.
constexpr std::size_t index_of(node_id node) { return static_cast<std::size_t>(node); }

/// One result of a node. It converts to that node.
struct value {
  node_id node = no_node;
  /// Which of the node's results it is.
  std::uint32_t index = 0;
  /// For the engine: what lets a graph refuse a value that is another's, or out of date. One that
  /// is made from its two numbers has none, and is taken on trust.
  std::uint32_t stamp = 0;

  /// False for `none`.
  constexpr explicit operator bool() const { return node != no_node; }
  constexpr operator node_id() const { return node; }

  friend constexpr bool operator==(const value& a, const value& b) {
    return a.node == b.node && a.index == b.index;
  }

  friend constexpr std::strong_ordering operator<=>(const value& a, const value& b) {
    return a.node != b.node ? a.node <=> b.node : a.index <=> b.index;
  }

  /// For `auto [node, index] = v`.
  template <std::size_t I> constexpr auto& get() { return part<I>(*this); }
  template <std::size_t I> constexpr auto& get() const { return part<I>(*this); }

private:
  template <std::size_t I> static constexpr auto& part(auto& self) {
    if constexpr (I == 0)
      return self.node;
    else
      return self.index;
  }
};

/// Several values, such as a node's operands or its results.
using values = std::vector<value>;

/// An optional operand that is left out.
inline constexpr value none{};

namespace detail {

/// A value without its stamp, as a graph stores it. It fits one register.
struct stored_value {
  node_id node = no_node;
  std::uint32_t index = 0;

  constexpr stored_value() = default;
  constexpr stored_value(node_id of, std::uint32_t result) : node(of), index(result) {}
  constexpr stored_value(const value& v) : node(v.node), index(v.index) {}
  constexpr explicit operator bool() const { return node != no_node; }
  constexpr operator value() const { return {node, index}; }
  constexpr operator node_id() const { return node; }
};

/// Written in halves and then read whole, a value would stall the processor.
[[gnu::always_inline]] inline value with_stamp(stored_value v, std::uint32_t stamp = 0) {
  const std::uint64_t first = std::endian::native == std::endian::little
                                  ? std::uint64_t{v.index} << 32 | index_of(v.node)
                                  : std::uint64_t{index_of(v.node)} << 32 | v.index;
  value whole;
  std::memcpy(static_cast<void*>(&whole), &first, sizeof first);
  whole.stamp = stamp;
  return whole;
}

/// A parameter that takes a `node_id`, or a `value` with its stamp.
struct node_handle {
  node_id node;
  std::uint32_t stamp = 0;

  constexpr node_handle(value v) : node(v.node), stamp(v.stamp) {}
  template <std::convertible_to<node_id> Node> constexpr node_handle(const Node& n) : node(n) {}
};

} // namespace detail
}

template <> struct std::tuple_size<graft::value> : std::integral_constant<std::size_t, 2> {};
template <std::size_t I>
struct std::tuple_element<I, graft::value>
    : std::conditional<I == 0, graft::node_id, std::uint32_t> {};
