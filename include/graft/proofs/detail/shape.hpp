// A graph in which a rule may match, with its constants still open; and one instance of it.
#pragma once
#include <graft/proofs/detail/constant_pool.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> struct constant_slot {
  enum role : std::uint8_t {
    variable, ///< Nothing reads it, so the solver tries every value.
    guarded,  ///< Only guards read it, so the result holds it just as it is.
    concrete,
  };

  node_id node;
  role kind;
  const constant_list<Domain>* list;
  /// For the record. Empty if it is not worth a line.
  std::string subject;
};

template <class Domain> struct shape {
  /// Without slots it may be any graph. With them, no node has been replaced.
  std::shared_ptr<const graph<Domain>> model;
  /// Where the rule is tried, in turn.
  std::vector<node_id> roots = {};
  std::vector<constant_slot<Domain>> slots = {};
  /// Whether some operands that commute are not in the pattern's order.
  bool is_reordered = false;
  /// Null if it calls no function, or unknown ones.
  const graph_module<Domain>* module = nullptr;
};

template <class Domain> struct instance {
  const shape<Domain>* of;
  /// The operations that differ from the model's.
  std::map<node_id, operation<Domain>> changes = {};
  /// The constants that the solver chooses.
  std::vector<node_id> variables = {};

  /// Its nodes have the numbers of the model's.
  graph<Domain> build() const {
    const graph<Domain>& model = *of->model;
    if (changes.empty())
      return model;
    graph<Domain> made;
    for (std::size_t i = 0; i < model.size(); ++i) {
      values operands = model.operands(node_id(i));
      for (value& v : operands)
        v.stamp = 0;
      const auto changed = changes.find(node_id(i));
      made.add(changed != changes.end() ? changed->second : model.op(node_id(i)), operands);
    }
    return made;
  }
};

}
