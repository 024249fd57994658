// Copying a callee's nodes into its caller.
#pragma once
#include <graft/ir/graph.hpp>

namespace graft::inline v0::detail {

template <class Domain> class node_copier {
public:
  /// Each input of `from` stands for one of `arguments`, after the first `skipped`.
  node_copier(const graph<Domain>& from, graph<Domain>& to, std::span<const value> arguments,
              std::size_t skipped = 0)
      : from_(from), to_(to), first_results_(from.size()) {
    const values inputs = from.inputs();
    for (std::size_t i = 0; i < arguments.size(); ++i)
      first_results_[index_of(inputs[skipped + i])] = arguments[i];
  }

  value operator[](value old) const {
    const value first = old ? first_results_[index_of(old)] : none;
    return old ? value{first.node, first.index + old.index} : none;
  }

  values operator[](values old) const {
    for (value& v : old)
      v = (*this)[v];
    return old;
  }

  /// A node that names no place of its own gets that of `call`.
  void copy(node_id old, node_id call) {
    provenance history = from_.provenance_of(old);
    if (!history.names_a_place()) {
      history.from = to_.origin_of(call);
      history.host_handle = to_.host_handle_of(call);
    }
    to_.set_provenance(history);
    first_results_[index_of(old)] = to_.add(from_.op(old), (*this)[from_.operands(old)]);
    to_.set_provenance(to_.provenance_of(call));
  }

private:
  const graph<Domain>& from_;
  graph<Domain>& to_;
  values first_results_;
};

}
