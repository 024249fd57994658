// An operator that stands for whatever a program may write between two effects of a match.
#pragma once
#include <graft/ir/operator.hpp>

namespace graft::inline v0::detail::proving {

/// An attribute that changes a state, and is known by its description.
template <class State> struct state_change {
  std::string description;
  std::function<void(State&)> make;

  std::uint64_t hash() const { return hash_text(description); }
  bool operator==(const state_change& other) const { return description == other.description; }
  void print(text_writer& out) const { out.quoted(description); }
  static state_change parse(text_reader& in) { in.fail("only the prover makes this attribute"); }
};

/// It is encoded as a new, unknown memory. A counterexample then says what it stores.
template <class Domain> struct other_writes_op {
  static constexpr op_signature signature{.name = "smt.other_writes"};
  BOOST_HANA_DEFINE_STRUCT(other_writes_op, (state_change<state_of<Domain>>, stores));

  void infer() const {}
  void evaluate(evaluation<Domain>& run) const { stores.make(run.state()); }
};

}
