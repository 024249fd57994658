// The e-graph proper: hash-consed nodes, in classes that are closed under congruence.
#pragma once
#include <graft/saturation/detail/symbol_table.hpp>

#include <bit>
#include <numeric>
#include <span>
#include <tuple>

namespace graft::inline v0::detail {

using class_id = std::uint32_t;
/// It has no nodes, and stands for an operand that is left out.
inline constexpr class_id absent_class = 0;

/// A position in the table. It lasts until the table is next sorted.
using enode_id = std::uint32_t;
inline constexpr enode_id no_enode = ~0U;

/// The type of a class that holds a tuple, an effect or a cell.
inline constexpr std::uint32_t no_type = ~0U;

struct enode {
  symbol_id symbol;
  class_id first;
  class_id second;
  class_id owner;
  /// The round in which any of these last changed.
  std::uint32_t round;
};

/// A round goes `sort`, then `add` and `unite` at will, then `repair`. The nodes that `sort` leaves
/// are a snapshot, which stays as it is until `repair`, so rules match it while they add to it.
///
/// A class is known by the least number that it has had. So it always holds a node whose operands
/// all have lower numbers than itself: that for which this number was made.
class enode_table {
public:
  symbol_table symbols;

  enode_table() { classes_.push_back({absent_class, no_type}); }

  const enode& operator[](enode_id n) const { return nodes_[n]; }
  const symbol& symbol_of(enode_id n) const { return symbols[nodes_[n].symbol]; }
  std::uint32_t type_of(class_id c) const { return classes_[c].type; }

  /// How many nodes of a graph it holds, so without results and cells.
  std::size_t size() const { return size_; }
  /// What counts against the limit on nodes. A few nodes may have ever longer lists of operands.
  std::size_t load() const { return std::max(size_, cells_ / cells_per_node); }
  /// One more than the greatest number of a class.
  std::size_t class_limit() const { return classes_.size(); }
  /// Counts the nodes that were added and the classes that were joined.
  std::uint64_t changes() const { return changes_; }
  std::uint32_t round() const { return round_; }
  void begin_round() { ++round_; }

  class_id find(class_id c) {
    while (classes_[c].parent != c) {
      classes_[c].parent = classes_[classes_[c].parent].parent;
      c = classes_[c].parent;
    }
    return c;
  }

  void unite(class_id a, class_id b) {
    a = find(a);
    b = find(b);
    if (a == b)
      return;
    classes_[std::max(a, b)].parent = std::min(a, b);
    needs_repair_ = true;
    ++changes_;
  }

  /// Returns the node's class. That is `into`, unless `into` is absent.
  [[gnu::always_inline]] class_id add(symbol_id symbol, class_id first, class_id second,
                                      std::uint32_t type, class_id into = absent_class) {
    make_room();
    enode node{symbol, find(first), find(second), into, round_};
    const probe found = look_for(node, no_enode);
    if (found.twin != no_enode) {
      if (into != absent_class)
        unite(into, nodes_[found.twin].owner);
      return nodes_[found.twin].owner;
    }
    if (into == absent_class) {
      node.owner = static_cast<class_id>(classes_.size());
      classes_.push_back({node.owner, type});
    }
    occupy(found, static_cast<enode_id>(nodes_.size()));
    nodes_.push_back(node);
    size_ += symbols[symbol].is_node() ? 1 : 0;
    cells_ += symbol == symbol_table::cell ? 1 : 0;
    ++changes_;
    return node.owner;
  }

  class_id add(symbol_id symbol, std::span<const class_id> operands, std::uint32_t type,
               class_id into = absent_class) {
    class_id rest = operands.size() > 1 ? operands.back() : absent_class;
    for (std::size_t i = operands.size(); i-- > 2;)
      rest = add(symbol_table::cell, operands[i - 1], rest, no_type);
    return add(symbol, operands.empty() ? absent_class : operands[0], rest, type, into);
  }

  /// Joins the classes of the nodes that have become equal, until there are none.
  void repair() {
    while (std::exchange(needs_repair_, false))
      for (enode_id n = 0; n < nodes_.size(); ++n)
        if (nodes_[n].symbol != merged)
          update_operands(n);
  }

  /// Takes a snapshot of a repaired table: by class, then by family, then by first operand.
  void sort() {
    if (sorted_at_ == changes_)
      return;
    sorted_at_ = changes_;
    buckets_ = {};
    group_by_class();
    const auto key = [&](const enode& node) {
      return std::tuple(symbols[node.symbol].family, node.first, node.symbol, node.second);
    };
    for (std::size_t c = 0; c < classes_.size(); ++c)
      if (starts_[c + 1] - starts_[c] > 1)
        std::sort(nodes_.begin() + starts_[c], nodes_.begin() + starts_[c + 1],
                  [&](const enode& a, const enode& b) { return key(a) < key(b); });
    rehash();
  }

  // The snapshot.

  enode_id begin_of(class_id c) const { return starts_[c]; }
  enode_id end_of(class_id c) const { return starts_[c + 1]; }
  enode_id sorted_nodes() const { return starts_[starts_.size() - 1]; }
  class_id sorted_classes() const { return static_cast<class_id>(starts_.size() - 2); }

  /// `no_enode` if the class has none.
  enode_id constant_in(class_id c) const {
    const bool has_one =
        begin_of(c) != end_of(c) && symbol_of(begin_of(c)).family == constant_family;
    return has_one ? begin_of(c) : no_enode;
  }

  /// Within a class: the first node that does not sort before this family and first operand.
  enode_id lower_bound(enode_id begin, enode_id end, symbol_family family, class_id first) const {
    const auto comes_before = [&](const enode& node) {
      const symbol_family own = symbols[node.symbol].family;
      return own != family ? own < family : node.first < first;
    };
    if (begin == end || !comes_before(nodes_[begin]))
      return begin;
    return static_cast<enode_id>(
        std::partition_point(&nodes_[begin] + 1, nodes_.begin() + end, comes_before) -
        nodes_.begin());
  }

  /// The node that has this symbol and these operands, or `no_enode`.
  enode_id position_of(const enode& node) const { return look_for(node, no_enode).twin; }

  /// Lists the operands of a node that is no result and no cell. Returns the last round in which
  /// one of them changed.
  std::uint32_t list_operands(enode_id n, std::vector<class_id>& operands) const {
    operands.resize(symbol_of(n).operand_count);
    std::uint32_t newest = nodes_[n].round;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_last = i > 0 && i + 1 == operands.size();
      if (i > 0 && !is_last)
        n = begin_of(nodes_[n].second);
      operands[i] = is_last ? nodes_[n].second : nodes_[n].first;
      newest = std::max(newest, nodes_[n].round);
    }
    return newest;
  }

  /// The tuple or the effect that a result is of. Any other node is its own.
  enode_id whole_of(enode_id n) const {
    return symbol_of(n).kind == symbol_kind::result ? begin_of(nodes_[n].first) : n;
  }

private:
  /// The symbol of a node that has turned out to be another one.
  static constexpr symbol_id merged = ~0U;

  struct class_record {
    class_id parent;
    std::uint32_t type;
  };

  /// Where a search has ended: at an equal node, or else at a free bucket.
  struct probe {
    enode_id twin;
    std::uint32_t bucket;
    std::uint32_t tag;
  };

  /// A bucket holds one more than a node's position, and in its spare high bits a part of the hash,
  /// which saves reading the nodes that merely collide.
  [[gnu::always_inline]] probe look_for(const enode& node, enode_id other_than) const {
    const bool is_symmetric = symbols[node.symbol].is_symmetric();
    const auto pair_of = [&](const enode& of) {
      return is_symmetric && of.first > of.second ? std::uint64_t{of.second} << 32 | of.first
                                                  : std::uint64_t{of.first} << 32 | of.second;
    };
    const std::uint64_t pair = pair_of(node);
    const std::uint64_t hash = hash_combine(node.symbol, pair);
    const auto mask = static_cast<std::uint32_t>(buckets_.size() - 1);
    const std::uint32_t tag = static_cast<std::uint32_t>(hash) & ~mask;
    for (auto i = static_cast<std::uint32_t>(hash >> 32) & mask;; i = (i + 1) & mask) {
      if (buckets_[i] == 0)
        return {no_enode, i, tag};
      if (const enode_id n = (buckets_[i] & mask) - 1;
          (buckets_[i] & ~mask) == tag && nodes_[n].symbol == node.symbol &&
          pair_of(nodes_[n]) == pair && n != other_than)
        return {n, i, tag};
    }
  }

  void occupy(const probe& free, enode_id n) {
    buckets_[free.bucket] = free.tag | (n + 1);
    ++occupied_;
  }

  [[gnu::always_inline]] void make_room() {
    if (occupied_ >= buckets_.size() / 8 * 5)
      rehash();
  }

  /// Merged nodes count as if they had a bucket, so that every position fits beside a tag.
  [[gnu::noinline]] void rehash() {
    if (nodes_.size() >= std::size_t{1} << 29)
      fail("the e-graph has too many nodes; lower saturation_options::nodes");
    buckets_ = {};
    buckets_.resize_for_overwrite(std::bit_ceil(3 * nodes_.size() + 64));
    std::fill(buckets_.begin(), buckets_.end(), 0);
    for (enode_id n = 0; n < nodes_.size(); ++n)
      if (nodes_[n].symbol != merged)
        occupy(look_for(nodes_[n], no_enode), n);
    occupied_ = nodes_.size();
  }

  /// The node's old bucket stays until the next `rehash`, and matches nothing.
  void update_operands(enode_id n) {
    enode& node = nodes_[n];
    const class_id first = find(node.first);
    const class_id second = find(node.second);
    if (first == node.first && second == node.second)
      return;
    make_room();
    node = {node.symbol, first, second, node.owner, round_};
    const probe found = look_for(node, n);
    if (found.twin == no_enode)
      return occupy(found, n);
    unite(node.owner, nodes_[found.twin].owner);
    size_ -= symbols[node.symbol].is_node() ? 1 : 0;
    cells_ -= node.symbol == symbol_table::cell ? 1 : 0;
    node.symbol = merged;
  }

  /// A counting sort, which drops the merged nodes.
  void group_by_class() {
    starts_.resize_for_overwrite(classes_.size() + 2);
    std::fill(starts_.begin(), starts_.end(), 0);
    for (enode& node : nodes_) {
      if (node.symbol == merged)
        continue;
      if (const class_id owner = find(node.owner); owner != node.owner)
        node = {node.symbol, node.first, node.second, owner, round_};
      ++starts_[node.owner + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    record_array<enode> grouped;
    grouped.resize_for_overwrite(starts_.back());
    for (const enode& node : nodes_)
      if (node.symbol != merged)
        grouped[starts_[node.owner + 1]++] = node;
    nodes_ = std::move(grouped);
  }

  record_array<enode> nodes_;
  record_array<class_record> classes_;
  record_array<std::uint32_t> buckets_;
  /// Where the nodes of each class begin in the snapshot.
  record_array<enode_id> starts_;
  std::size_t occupied_ = 0;
  std::size_t size_ = 0;
  std::size_t cells_ = 0;
  static constexpr std::size_t cells_per_node = 4;
  std::uint64_t changes_ = 0;
  std::uint64_t sorted_at_ = ~std::uint64_t{0};
  std::uint32_t round_ = 0;
  bool needs_repair_ = false;
};

}
