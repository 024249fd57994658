// One match in an e-graph: a tree of e-nodes, with whole classes for leaves.
#pragma once
#include <graft/saturation/detail/enode_table.hpp>
#include <graft/saturation/detail/pattern_plan.hpp>

namespace graft::inline v0::detail {

/// Operand `position` of the match's node number `parent`.
struct term_place {
  static constexpr std::uint32_t top = ~0U;

  std::uint32_t parent = top;
  std::uint32_t position = 0;
};

struct term_match {
  struct chosen_node {
    enode_id node;
    term_place place;
    /// For `result<N>`: it is another result of the node that is its one child.
    bool is_sibling = false;
  };

  struct binding {
    static constexpr std::uint32_t unbound = ~0U;

    /// A class, the number of an operation, or the length of a run of operands.
    std::uint32_t held = unbound;
    /// Of the value, or of the first of the run.
    term_place place = {};
  };

  struct pending_guard {
    const part* at;
    term_place place;
  };

  /// The root comes first, and each node before its operands.
  record_array<chosen_node> nodes;
  /// By slot.
  std::vector<binding> bindings;
  /// Each comes before those inside it.
  record_array<pending_guard> guards;

  /// References to the bindings stay valid.
  void rewind_to(const term_match& earlier) {
    nodes.truncate(earlier.nodes.size());
    guards.truncate(earlier.guards.size());
    std::ranges::copy(earlier.bindings, bindings.begin());
  }
};

/// What the matcher cannot tell without the domain. Each is asked once for a symbol or a type.
class match_oracle {
public:
  /// Whether the node has the operator, the trait and the attributes that the step asks for.
  virtual bool suits(const pattern_step& step, enode_id node) = 0;
  virtual bool passes(const value_test& test, enode_id node) = 0;

protected:
  ~match_oracle() = default;
};

/// A borrowed callable, which goes on with a search and returns whether to stop it.
class continuation {
public:
  template <class Function>
  continuation(const Function& function)
      : self_(&function),
        call_([](const void* self) -> bool { return (*static_cast<const Function*>(self))(); }) {}

  bool operator()() const { return call_(self_); }

private:
  const void* self_;
  bool (*call_)(const void*);
};

}
