// The boost::adjacency_list under a graph, and the containers that keep it small. Only this file
// reaches into Boost.Graph's internals.
#pragma once
#include <graft/ir/detail/arena.hpp>
#include <graft/ir/detail/segmented.hpp>

#include <boost/graph/adjacency_list.hpp>
#include <boost/version.hpp>
#include <cstdint>

static_assert(BOOST_VERSION >= 107400, "graft: Boost 1.74 or later is needed");

namespace graft::inline v0::detail {

/// The edges of one vertex. Most values have one use, so the first edge lies in the list itself.
/// Longer lists lie in their graph's arena.
template <class Edge> class edge_list {
public:
  using value_type = Edge;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using iterator = Edge*;
  using const_iterator = const Edge*;

  edge_list() : many_(nullptr) {}
  edge_list(const edge_list&) = delete;
  edge_list& operator=(const edge_list&) = delete;
  ~edge_list() = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t capacity() const { return capacity_; }
  Edge* begin() { return capacity_ == 1 ? &one_ : many_; }
  Edge* end() { return begin() + size_; }
  const Edge* begin() const { return capacity_ == 1 ? &one_ : many_; }
  const Edge* end() const { return begin() + size_; }

  /// There must be room for it.
  void push_back(const Edge& edge) {
    std::construct_at(end(), edge);
    ++size_;
  }

  void erase_from(const Edge* first) { size_ = static_cast<std::uint32_t>(first - begin()); }
  void clear() { size_ = 0; }

  void reserve(std::uint32_t capacity, arena& memory) {
    if (capacity <= capacity_)
      return;
    auto* larger = static_cast<Edge*>(memory.allocate(capacity * sizeof(Edge)));
    std::uninitialized_copy(begin(), end(), larger);
    many_ = larger;
    capacity_ = capacity;
  }

  friend boost::graph_detail::vector_tag container_category(const edge_list&) { return {}; }

private:
  static_assert(std::is_trivially_destructible_v<Edge>);

  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 1;
  union {
    Edge one_;
    Edge* many_;
  };
};

template <class T> boost::graph_detail::vector_tag container_category(const segmented<T>&) {
  return {};
}

struct inline_edges {};
struct segmented_storage {};

}

template <class Edge> struct boost::container_gen<graft::detail::inline_edges, Edge> {
  using type = graft::detail::edge_list<Edge>;
};
template <> struct boost::parallel_edge_traits<graft::detail::inline_edges> {
  using type = allow_parallel_edge_tag;
};
template <class T> struct boost::container_gen<graft::detail::segmented_storage, T> {
  using type = graft::detail::segmented<T>;
};
template <>
struct boost::detail::is_random_access<graft::detail::segmented_storage>
    : is_random_access<boost::vecS> {};

namespace graft::inline v0::detail {

/// An edge is live while its version is that of its operand slot, so retiring it is one increment.
/// Boost's `remove_edge` and `clear_vertex` would be quadratic around a much-used value.
struct edge_mark {
  std::uint32_t slot;
  std::uint32_t version;
};

/// An edge runs from a user to its operand.
using adjacency =
    boost::adjacency_list<inline_edges, segmented_storage, boost::bidirectionalS,
                          boost::no_property, edge_mark, boost::no_property, segmented_storage>;

inline auto& edges_from(adjacency& list, std::size_t n) { return list.out_edge_list(n); }
inline auto& edges_into(adjacency& list, std::size_t n) { return boost::in_edge_list(list, n); }

using edges_of_vertex =
    std::remove_reference_t<decltype(edges_from(std::declval<adjacency&>(), 0))>;
inline edge_mark mark_of(const edges_of_vertex::value_type& edge) { return edge.get_property(); }
inline std::size_t far_end(const edges_of_vertex::value_type& edge) { return edge.get_target(); }

inline void resize_vertices(adjacency& list, std::size_t count) { list.m_vertices.resize(count); }
inline void release_spare_blocks(adjacency& list) {
  list.m_vertices.shrink_to_fit();
  list.m_edges.shrink_to_fit();
}

}
