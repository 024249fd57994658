// The nodes of a graph and the links between them, whatever its domain.
#pragma once
#include <graft/ir/detail/adjacency.hpp>
#include <graft/ir/detail/record_array.hpp>
#include <graft/ir/value.hpp>
#include <graft/support/error.hpp>

#include <algorithm>
#include <boost/graph/filtered_graph.hpp>
#include <span>

namespace graft::inline v0::detail {

/// The result index of the hidden token by which one effect follows another.
inline constexpr std::uint32_t token = ~0U;

enum class node_kind : std::uint8_t { pure, effect, input, output };

struct node_record {
  std::uint64_t op_id = 0;
  std::uint32_t op = 0;
  std::uint32_t origin = 0;
  std::uint32_t first_slot = 0;
  std::uint32_t operand_count = 0;
  std::uint32_t first_result = 0;
  std::uint32_t result_count = 0;
  /// Of all its results together.
  std::uint32_t uses = 0;
  node_kind kind = node_kind::pure;
  bool retired = false;
  /// Whether the edit under way needs it, whatever its uses.
  bool held = false;

  bool is_input_or_output() const { return kind == node_kind::input || kind == node_kind::output; }

  /// An effect has one more slot, for its token.
  std::uint32_t slot_count() const { return operand_count + (kind == node_kind::effect ? 1 : 0); }
  std::uint32_t end_slot() const { return first_slot + slot_count(); }
};

struct slot_record {
  value operand;
  std::uint32_t version = 0;
};

struct result_record {
  std::uint32_t type = 0;
  std::uint32_t uses = 0;
};

/// A node starts as a draft, which Boost.Graph has not seen: discarding it leaves no trace.
class topology {
public:
  record_array<node_record> nodes;
  record_array<slot_record> slots;
  record_array<result_record> results;
  std::vector<node_id> inputs;
  std::vector<node_id> outputs;
  node_id last_effect = no_node;
  /// How many nodes are retired, drafts aside.
  std::size_t retired = 0;
  /// Whether no node is retired, and each comes after its operands.
  bool ordered = true;

  topology() = default;
  topology(topology&&) = default;
  topology& operator=(topology&&) = default;
  ~topology() = default;

  topology(const topology& other)
      : nodes(other.nodes), slots(other.slots), results(other.results), inputs(other.inputs),
        outputs(other.outputs), last_effect(other.last_effect), retired(other.retired),
        ordered(other.ordered) {
    for (std::size_t n = nodes.size(); n > other.first_draft(); --n)
      pop_draft();
    relink();
  }

  topology& operator=(const topology& other) { return *this = topology(other); }

  node_record& operator[](node_id n) { return nodes[index_of(n)]; }
  const node_record& operator[](node_id n) const { return nodes[index_of(n)]; }

  value operand(node_id n, std::size_t i) const { return slots[(*this)[n].first_slot + i].operand; }
  const result_record& result(value v) const { return results[(*this)[v].first_result + v.index]; }
  std::size_t first_draft() const { return committed_; }
  bool is_draft(node_id n) const { return index_of(n) >= first_draft(); }

  bool holds(value v) const {
    return index_of(v) < nodes.size() && !(*this)[v].retired && v.index < (*this)[v].result_count;
  }

  void pop_draft() {
    slots.truncate(nodes.back().first_slot);
    results.truncate(nodes.back().first_result);
    nodes.pop_back();
  }

  void discard_drafts() {
    while (nodes.size() > first_draft())
      pop_draft();
  }

  void commit_drafts() {
    if (!links_)
      links_ = std::make_unique<adjacency>();
    // A draft's operands come before it.
    for (; committed_ < nodes.size(); ++committed_) {
      add_vertex(*links_);
      if (nodes[committed_].retired)
        ++retired;
      else
        link_operands(node_id(committed_));
    }
  }

  /// Builds the edges and the use counts anew from the slots.
  void relink() {
    if (links_)
      links_->clear();
    else
      links_ = std::make_unique<adjacency>();
    for (node_record& node : nodes)
      node.uses = 0;
    for (result_record& result : results)
      result.uses = 0;
    committed_ = nodes.size();
    links_->m_vertices.resize(committed_);
    for (std::size_t n = 0; n < committed_; ++n)
      if (!nodes[n].retired)
        link_operands(node_id(n));
    links_->m_vertices.shrink_to_fit();
    links_->m_edges.shrink_to_fit();
  }

  /// Any edges that left `user` before must be retired.
  void link_operands(node_id user) {
    const std::uint32_t first = (*this)[user].first_slot;
    const std::uint32_t end = (*this)[user].end_slot();
    auto& edges = links_->out_edge_list(index_of(user));
    edges.clear();
    edges.reserve(end - first);
    for (std::uint32_t slot = first; slot < end; ++slot)
      link(user, slot, slots[slot].operand);
  }

  [[gnu::flatten]] void link(node_id user, std::uint32_t slot, value to) {
    slots[slot].operand = to;
    if (!to)
      return;
    count_use(to, 1);
    make_room(boost::in_edge_list(*links_, index_of(to)));
    make_room(links_->out_edge_list(index_of(user)));
    add_edge(index_of(user), index_of(to), edge_mark{slot, slots[slot].version}, *links_);
  }

  /// Returns what the slot held.
  value unlink(std::uint32_t slot) {
    ++slots[slot].version;
    const value from = slots[slot].operand;
    if (from)
      count_use(from, ~0U);
    return from;
  }

  /// Calls `visit(user, slot)` for each use of a result or the token of `n`.
  template <class Visit> void for_each_use(node_id n, Visit visit) const {
    for (const auto& edge : boost::in_edge_list(std::as_const(*links_), index_of(n)))
      if (is_live(edge.get_property()))
        visit(node_id(edge.get_target()), edge.get_property().slot);
  }

  /// Drops the retired edges into `n`, or a much-rewritten value would be slow to scan.
  void prune_uses(node_id n) { prune(boost::in_edge_list(*links_, index_of(n))); }

  struct live {
    const topology* owner = nullptr;
    bool operator()(std::size_t n) const { return !owner->nodes[n].retired; }
    bool operator()(const adjacency::edge_descriptor& edge) const {
      return owner->is_live(std::as_const(*owner->links_)[edge]);
    }
  };

  using view_type = boost::filtered_graph<adjacency, live, live>;

  view_type view() const {
    static const adjacency empty;
    return {links_ ? *links_ : empty, live{this}, live{this}};
  }

private:
  using edges_of_vertex = std::remove_cvref_t<decltype(std::declval<adjacency>().out_edge_list(0))>;

  bool is_live(edge_mark mark) const { return slots[mark.slot].version == mark.version; }

  void count_use(value v, std::uint32_t change) {
    if (v.index == token)
      return;
    node_record& node = (*this)[v];
    node.uses += change;
    results[node.first_result + v.index].uses += change;
  }

  void prune(edges_of_vertex& edges) const {
    const auto retired = [&](const auto& edge) { return !is_live(edge.get_property()); };
    edges.erase_from(std::remove_if(edges.begin(), edges.end(), retired));
  }

  void make_room(edges_of_vertex& edges) const {
    if (edges.size() == 1 && !is_live(edges.begin()->get_property()))
      edges.clear();
    else if (edges.size() == edges.capacity())
      shed_or_grow(edges);
  }

  /// A full list sheds its retired edges, and grows unless that freed half: amortised O(1).
  [[gnu::noinline]] void shed_or_grow(edges_of_vertex& edges) const {
    prune(edges);
    if (2 * edges.size() > edges.capacity())
      edges.reserve(static_cast<std::uint32_t>(2 * edges.capacity()));
  }

  std::unique_ptr<adjacency> links_; // Moving an adjacency_list would copy it.
  std::size_t committed_ = 0;
};

}
