// Congruence closure that remembers why, after Nieuwenhuis and Oliveras.
#pragma once
#include <graft/ir/detail/intern_table.hpp>
#include <graft/ir/detail/topology.hpp>

#include <set>

namespace graft::inline v0::detail {

/// The values of a growing graph, of which some are said to be equal. Each union adds one edge
/// between the two values that caused it, so one path joins any two that are equal.
class proof_forest {
public:
  /// An equation as it was given, or backward.
  struct link {
    value from;
    value to;
    std::uint32_t equation;
    bool is_backward;
  };

  explicit proof_forest(const topology& terms) : terms_(terms) {}

  /// Takes in a node, after its operands.
  void add(node_id n, bool is_symmetric) {
    points_.resize(terms_.results.size());
    is_symmetric_.resize(terms_.nodes.size());
    is_symmetric_[index_of(n)] = is_symmetric;
    for (std::uint32_t i = 0; i < terms_[n].result_count; ++i)
      at({n, i}).leader = {n, i};
    if (terms_[n].kind != node_kind::pure)
      return;
    for (const value leader : leaders_of_operands(n))
      if (leader)
        at(leader).users.push_back(n);
    find_twin(n);
    settle();
  }

  void equate(value before, value after, std::uint32_t equation) {
    pending_.push_back({before, {after, equation}});
    settle();
  }

  bool are_equal(value a, value b) { return leader_of(a) == leader_of(b); }

  /// Adds the equations that lead from one value to an equal one, but for those that are in `chain`
  /// already: a subterm that is shared is explained once.
  void explain(value from, value to, std::vector<link>& chain, std::set<value>& explained) {
    struct task {
      value from;
      edge along;
      bool is_one_edge;
    };
    for (std::vector<task> open{{from, {to}, false}}; !open.empty();) {
      const auto [a, along, is_one_edge] = open.back();
      open.pop_back();
      if (!is_one_edge) {
        const values path = path_between(a, along.to);
        for (std::size_t i = path.size(); i-- > 1;)
          open.push_back({path[i - 1], edge_between(path[i - 1], path[i]), true});
      } else if (!explained.insert(at(a).parent.to == along.to ? a : along.to).second) {
        continue;
      } else if (along.equation != congruence) {
        chain.push_back({a, along.to, along.equation, along.is_reversed});
      } else {
        for (std::uint32_t i = terms_[a].operand_count; i-- > 0;)
          open.push_back({terms_.operand(a, i),
                          {terms_.operand(along.to, along.is_crossed ? 1 - i : i)},
                          false});
      }
    }
  }

private:
  static constexpr std::uint32_t congruence = ~0U;

  struct edge {
    value to = none;
    std::uint32_t equation = congruence;
    bool is_reversed = false;
    /// Of a congruence: whether it pairs the first operand with the second.
    bool is_crossed = false;

    edge turned_to(value other) const { return {other, equation, !is_reversed, is_crossed}; }
  };

  struct point {
    value leader;
    edge parent;
    /// These two are kept by a leader, for its whole class.
    std::uint32_t size = 1;
    std::vector<node_id> users;
  };

  point& at(value v) { return points_[terms_[v].first_result + v.index]; }

  value leader_of(value v) {
    while (v && at(v).leader != v)
      v = at(v).leader;
    return v;
  }

  values leaders_of_operands(node_id n) {
    values all(terms_[n].operand_count);
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = leader_of(terms_.operand(n, i));
    if (is_symmetric_[index_of(n)] && all[1] < all[0])
      std::swap(all[0], all[1]);
    return all;
  }

  void find_twin(node_id n) {
    const values operands = leaders_of_operands(n);
    std::uint64_t hash = terms_[n].op;
    for (const value v : operands)
      hash = hash_combine(hash, std::uint64_t{v.index} << 32 | index_of(v));
    const std::uint32_t found = signatures_.find(hash, [&](std::uint32_t number) {
      return terms_[holders_[number]].op == terms_[n].op &&
             leaders_of_operands(holders_[number]) == operands;
    });
    if (found == intern_table::missing) {
      signatures_.add(hash);
      holders_.push_back(n);
      return;
    }
    const node_id twin = holders_[found];
    const bool is_crossed =
        is_symmetric_[index_of(n)] && !are_equal(terms_.operand(n, 0), terms_.operand(twin, 0));
    for (std::uint32_t i = 0; i < terms_[n].result_count; ++i)
      pending_.push_back({{n, i}, {{twin, i}, congruence, false, is_crossed}});
  }

  void settle() {
    for (std::size_t next = 0; next < pending_.size(); ++next) {
      auto [from, along] = pending_[next];
      if (are_equal(from, along.to))
        continue;
      if (at(leader_of(from)).size > at(leader_of(along.to)).size)
        along = along.turned_to(std::exchange(from, along.to));
      point& lesser = at(leader_of(from));
      point& greater = at(leader_of(along.to));
      hang(from, along);
      lesser.leader = greater.leader;
      greater.size += lesser.size;
      for (const node_id user : std::exchange(lesser.users, {})) {
        greater.users.push_back(user);
        find_twin(user);
      }
    }
    pending_.clear();
  }

  /// Makes `v` the root of its tree, and then gives it this parent.
  void hang(value v, edge parent) {
    while (v) {
      const edge earlier = std::exchange(at(v).parent, parent);
      parent = earlier.turned_to(v);
      v = earlier.to;
    }
  }

  /// With both ends.
  values path_between(value a, value b) {
    values up;
    values down;
    for (; a; a = at(a).parent.to)
      up.push_back(a);
    for (; b; b = at(b).parent.to)
      down.push_back(b);
    while (up.size() > 1 && down.size() > 1 && up.end()[-2] == down.end()[-2]) {
      up.pop_back();
      down.pop_back();
    }
    up.insert(up.end(), down.rbegin() + (down.empty() ? 0 : 1), down.rend());
    return up;
  }

  edge edge_between(value a, value b) {
    return at(a).parent.to == b ? at(a).parent : at(b).parent.turned_to(b);
  }

  const topology& terms_;
  /// By result.
  std::vector<point> points_;
  std::vector<bool> is_symmetric_;
  intern_table signatures_;
  std::vector<node_id> holders_;
  std::vector<std::pair<value, edge>> pending_;
};

}
