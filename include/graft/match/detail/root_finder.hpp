// What a driver needs in order to find the several roots of a pattern.
#pragma once
#include <graft/match/detail/search.hpp>

namespace graft::inline v0::detail {

/// Finds the roots of one rule in one graph, and keeps what it learns while the graph changes.
class root_finder {
public:
  enum outcome : std::uint8_t {
    no_root,   ///< The node cannot be one of the roots.
    alone,     ///< It could, but the others are missing.
    postponed, ///< Its roots have had their turn, and `waiting` will give them another.
    failed,
    succeeded,
  };

  /// Is called with `search::roots` set, and returns whether the rule applied.
  struct attempt {
    void* self;
    bool (*call)(void*);
  };

  /// The rule that it serves.
  const void* owner = nullptr;
  std::unique_ptr<root_finder> next;
  /// Whether `note` must list the nodes that lose a use.
  bool follows_uses = false;

  root_finder() = default;
  root_finder(const root_finder&) = delete;
  root_finder& operator=(const root_finder&) = delete;
  virtual ~root_finder() = default;

  /// Tries the sets of roots that `n` is among, until one succeeds.
  virtual outcome try_at(node_id n, attempt) = 0;
  /// Hears of each change to the graph or its facts, with the nodes that have lost a use.
  virtual void note(std::span<const node_id> /*released*/) {}
  /// When nothing else is left to do: adds the nodes that should be tried once more.
  virtual void waiting(record_array<node_id>&) {}
};

struct root_join {
  /// The names of the captures that all the roots share.
  std::span<const std::uint64_t> shared;
  /// `skips` names the rule if it applies only once at a place.
  std::unique_ptr<root_finder> (*make_finder)(search&, const part&, const std::string_view* skips);
};

}
