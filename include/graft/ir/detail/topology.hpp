// The nodes of a graph and the links between them, whatever its domain.
#pragma once
#include <graft/ir/detail/adjacency.hpp>
#include <graft/ir/detail/record_array.hpp>
#include <graft/ir/value.hpp>
#include <graft/support/error.hpp>
#include <graft/support/type_key.hpp>

#include <algorithm>
#include <boost/graph/filtered_graph.hpp>
#include <chrono>
#include <span>

namespace graft::inline v0::detail {

/// The result index of the hidden token by which one effect follows another.
inline constexpr std::uint32_t token = ~0U;

enum class node_kind : std::uint8_t { pure, input, output, write, read };

struct node_record {
  std::uint64_t op_id = 0;
  std::uint32_t op = 0;
  std::uint32_t provenance = 0;
  std::uint32_t first_slot = 0;
  std::uint32_t operand_count = 0;
  std::uint32_t first_result = 0;
  std::uint32_t result_count = 0;
  /// Of all its results together.
  std::uint32_t uses = 0;
  node_kind kind = node_kind::pure;
  bool retired : 1 = false;
  /// Whether the edit under way needs it, whatever its uses.
  bool pinned : 1 = false;
  /// Whether the search under way has reached it.
  bool seen : 1 = false;
  /// The graph's epoch when the node got its number. Values carry it in their stamp.
  std::uint16_t epoch = 0;

  bool is_input_or_output() const { return kind == node_kind::input || kind == node_kind::output; }

  /// Whether it has a place in the order of effects.
  bool is_ordered() const { return kind >= node_kind::write; }

  /// An effect has two more slots: for the tokens of the effect before it, and of the last write.
  std::uint32_t slot_count() const { return operand_count + (is_ordered() ? 2 : 0); }
  std::uint32_t order_slot() const { return first_slot + operand_count; }
  std::uint32_t memory_slot() const { return order_slot() + 1; }
  std::uint32_t end_slot() const { return first_slot + slot_count(); }
};

struct slot_record {
  stored_value operand;
  std::uint32_t version = 0;
};

struct result_record {
  std::uint32_t type = 0;
  std::uint32_t uses = 0;
};

/// These hold, except in the middle of a splice or a compaction:
/// - Nodes below `first_draft` are vertices. The others are drafts, which have no edges, count as
///   no use and come after their operands, so discarding them leaves no trace.
/// - Each filled slot of a live node has one edge of its own version; all other edges are retired.
///   A use is such a slot, unless it holds a token.
/// - A retired node uses nothing and has no use. Its number and records stay until `renumber`.
/// - Effects form one chain, which ends at `last_effect` unless an edit is open.
/// - No vertex ranks below its operands.
class topology {
public:
  record_array<node_record> nodes;
  record_array<slot_record> slots;
  record_array<result_record> results;
  /// The C++ type of each operation, by its number.
  record_array<const type_key*> op_types;
  std::vector<node_id> inputs;
  std::vector<node_id> outputs;
  node_id last_effect = no_node;
  /// How many nodes are retired, drafts aside.
  std::size_t retired = 0;
  /// Whether no node is retired, and each comes after its operands.
  bool ordered = true;
  /// The root of the edit under way, and the last effect outside that edit.
  node_id edited = no_node;
  node_id last_settled_effect = no_node;
  /// Whether any node has ever been a read, or been marked by a rule that applies once.
  bool has_reads = false;
  bool has_marks = false;
  /// False for the graph in which an e-graph shows terms to rules.
  bool has_true_uses = true;

  topology() = default;
  topology(topology&&) = default;
  topology& operator=(topology&&) = default;
  ~topology() = default;

  /// An edit under way is no part of the copy.
  topology(const topology& other)
      : nodes(other.nodes), slots(other.slots), results(other.results), op_types(other.op_types),
        inputs(other.inputs), outputs(other.outputs),
        last_effect(other.edited == no_node ? other.last_effect : other.last_settled_effect),
        retired(other.retired), ordered(other.ordered), has_reads(other.has_reads),
        has_marks(other.has_marks), has_true_uses(other.has_true_uses), ranks_(other.ranks_) {
    for (std::size_t n = nodes.size(); n > other.first_draft(); --n)
      pop_draft();
    relink();
  }

  topology& operator=(const topology& other) { return *this = topology(other); }

  node_record& operator[](node_id n) { return nodes[index_of(n)]; }
  const node_record& operator[](node_id n) const { return nodes[index_of(n)]; }

  [[gnu::always_inline]] value operand(node_id n, std::size_t i) const {
    return slots[(*this)[n].first_slot + i].operand;
  }
  [[gnu::always_inline]] stored_value stored_operand(node_id n, std::size_t i) const {
    return slots[(*this)[n].first_slot + i].operand;
  }
  const result_record& result(stored_value v) const {
    return results[(*this)[v].first_result + v.index];
  }
  std::size_t first_draft() const { return committed_; }
  bool is_draft(node_id n) const { return index_of(n) >= first_draft(); }

  // The order of effects. A state of the memory is known by the write that left it, and is
  // `no_node` before the first.

  node_id previous_effect(node_id n) const { return slots[(*this)[n].order_slot()].operand; }
  node_id memory_before(node_id n) const { return slots[(*this)[n].memory_slot()].operand; }

  node_id memory_after(node_id n) const {
    return n != no_node && (*this)[n].kind == node_kind::read ? memory_before(n) : n;
  }

  node_id next_effect(node_id n) const {
    node_id next = no_node;
    for_each_use(n, [&](node_id user, std::uint32_t slot) {
      next = slot == (*this)[user].order_slot() ? user : next;
    });
    return next;
  }

  // Handles. A number is used again after a draft is discarded, after `compact`, and by every other
  // graph, but each time in another epoch.

  /// `v` as it is given to users.
  value stamped(stored_value v) const {
    if (index_of(v) >= nodes.size())
      return v;
    return with_stamp(v,
                      std::uint32_t{(*this)[v].epoch} << 16 | static_cast<std::uint16_t>(v.node));
  }

  /// A stamp that was made for another node number says nothing: its value has been assigned to.
  [[gnu::always_inline]] bool knows(node_handle n) const {
    return index_of(n.node) < nodes.size() &&
           (n.stamp == 0 || n.stamp >> 16 == (*this)[n.node].epoch ||
            static_cast<std::uint16_t>(n.stamp) != static_cast<std::uint16_t>(n.node));
  }

  [[gnu::always_inline]] bool holds(const value& v) const {
    return knows(v) && !(*this)[v].retired && v.index < (*this)[v].result_count;
  }

  /// Fails unless the node is known. It may be retired.
  [[gnu::always_inline]] const node_record& at(node_handle n) const {
    if (!knows(n))
      refuse(n);
    return (*this)[n.node];
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::string_view subject,
                                                     const value& v) const {
    if (!v)
      fail(subject, "is absent");
    if (!knows(v))
      fail(subject, "is not of this graph: it is another's, or is from before a compaction, or "
                    "from an edit that was not committed");
    if ((*this)[v].retired)
      fail(subject, "has been replaced, or has lost its last use");
    fail(subject, "is result ", v.index, " of a node that has ", (*this)[v].result_count);
  }

  /// In an e-graph every term seems to have one use, since its cost decides what is worth it.
  std::size_t shown_uses(std::size_t count) const { return has_true_uses ? count : 1; }

  void require_true_uses() const {
    if (!has_true_uses)
      fail("a term of an e-graph has no users and no place in memory; put a rule that asks for "
           "those in a rewrite_pass");
  }

  void begin_epoch() {
    ++epochs_begun_;
    if (++epoch_ == 0)
      epoch_ = 1;
  }

  std::uint16_t epoch() const { return epoch_; }

  /// Changes whenever nodes are added, an edit ends, or the graph is compacted or assigned to.
  std::uint64_t revision() const {
    return hash_combine(hash_combine(birth_, epochs_begun_), committed_);
  }

  // Ranks, for `cycle_check`. A node's rank is its number, until an edit lowers it.

  std::uint32_t rank(node_id n) const {
    return index_of(n) < ranks_.size() ? ranks_[index_of(n)] : static_cast<std::uint32_t>(n);
  }

  bool ranks_below(node_id a, node_id b) const {
    return ranks_.empty() ? a < b : rank(a) < rank(b);
  }

  void lower_rank(node_id n, std::uint32_t to) {
    while (ranks_.size() <= index_of(n))
      ranks_.push_back(static_cast<std::uint32_t>(ranks_.size()));
    ranks_[index_of(n)] = to;
  }

  void reset_ranks() { ranks_ = {}; }

  [[gnu::always_inline]] node_record& push_draft() {
    if (!links_)
      make_links();
    node_record& node = nodes.emplace_back();
    node.epoch = epoch_;
    return node;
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
      make_links();
    edge_memory_ = {};
    for (node_record& node : nodes)
      node.uses = 0;
    for (result_record& result : results)
      result.uses = 0;
    committed_ = nodes.size();
    resize_vertices(*links_, committed_);
    for (std::size_t n = 0; n < committed_; ++n)
      if (!nodes[n].retired)
        link_operands(node_id(n));
    release_spare_blocks(*links_);
  }

  /// Any edges that left `user` before must be retired.
  void link_operands(node_id user) {
    const std::uint32_t first = (*this)[user].first_slot;
    const std::uint32_t end = (*this)[user].end_slot();
    auto& edges = edges_from(*links_, index_of(user));
    edges.clear();
    edges.reserve(end - first, edge_memory_);
    for (std::uint32_t slot = first; slot < end; ++slot)
      link(user, slot, slots[slot].operand);
  }

  [[gnu::flatten]] void link(node_id user, std::uint32_t slot, stored_value to) {
    slots[slot].operand = to;
    if (!to)
      return;
    count_use(to, 1);
    make_room(edges_into(*links_, index_of(to)));
    make_room(edges_from(*links_, index_of(user)));
    add_edge(index_of(user), index_of(to), edge_mark{slot, slots[slot].version}, *links_);
  }

  void relink(node_id user, std::uint32_t slot, stored_value to) {
    unlink(slot);
    link(user, slot, to);
  }

  /// Returns what the slot held.
  stored_value unlink(std::uint32_t slot) {
    ++slots[slot].version;
    const stored_value from = slots[slot].operand;
    if (from)
      count_use(from, ~0U);
    return from;
  }

  /// Calls `visit(user, slot)` for each use of a result or the token of `n`.
  template <class Visit> void for_each_use(node_id n, Visit visit) const {
    for (const auto& edge : edges_into(*links_, index_of(n)))
      if (is_live(mark_of(edge)))
        visit(node_id(far_end(edge)), mark_of(edge).slot);
  }

  /// Drops the retired edges into `n`, or a much-rewritten value would be slow to scan.
  void prune_uses(node_id n) { prune(edges_into(*links_, index_of(n))); }

  struct live {
    const topology* owner = nullptr;
    bool operator()(std::size_t n) const { return !owner->nodes[n].retired; }
    bool operator()(const adjacency::edge_descriptor& edge) const {
      const adjacency& links = *owner->links_;
      return owner->is_live(links[edge]) &&
             links[edge].slot != owner->nodes[source(edge, links)].memory_slot();
    }
  };

  using view_type = boost::filtered_graph<adjacency, live, live>;

  view_type view() const {
    static const adjacency empty;
    return {links_ ? *links_ : empty, live{this}, live{this}};
  }

private:
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(node_handle n) const {
    refuse("the node ", {n.node, 0, n.stamp});
  }

  /// Graphs start in unrelated epochs, though they share no counter. No output depends on an epoch.
  [[gnu::noinline]] void make_links() {
    links_ = std::make_unique<adjacency>();
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    birth_ = hash_combine(reinterpret_cast<std::uintptr_t>(links_.get()),
                          static_cast<std::uint64_t>(now));
    epoch_ = static_cast<std::uint16_t>(birth_);
    begin_epoch();
  }

  bool is_live(edge_mark mark) const { return slots[mark.slot].version == mark.version; }

  void count_use(stored_value v, std::uint32_t change) {
    if (v.index == token)
      return;
    node_record& node = (*this)[v];
    node.uses += change;
    results[node.first_result + v.index].uses += change;
  }

  void prune(edges_of_vertex& edges) const {
    const auto is_retired = [&](const auto& edge) { return !is_live(mark_of(edge)); };
    edges.erase_from(std::remove_if(edges.begin(), edges.end(), is_retired));
  }

  void make_room(edges_of_vertex& edges) {
    if (edges.size() == 1 && !is_live(mark_of(*edges.begin())))
      edges.clear();
    else if (edges.size() == edges.capacity())
      shed_or_grow(edges);
  }

  /// A full list sheds its retired edges, and grows unless that freed half: amortised O(1).
  [[gnu::noinline]] void shed_or_grow(edges_of_vertex& edges) {
    prune(edges);
    if (2 * edges.size() > edges.capacity())
      edges.reserve(static_cast<std::uint32_t>(2 * edges.capacity()), edge_memory_);
  }

  std::unique_ptr<adjacency> links_; // Moving an adjacency_list would copy it.
  arena edge_memory_;
  std::size_t committed_ = 0;
  record_array<std::uint32_t> ranks_;
  std::uint64_t birth_ = 0;
  std::uint64_t epochs_begun_ = 0;
  /// Never 0, once there are nodes.
  std::uint16_t epoch_ = 0;
};

}
