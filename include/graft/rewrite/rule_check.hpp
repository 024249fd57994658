// What the rule checker is to try.
//
// The domain gives `static data sample(const type&, std::mt19937_64&)`. Data are compared by `==`,
// or by `static std::optional<std::string> differs(expected, found)` if the domain gives that.
// States are compared by `==`, or by `static bool same_state(a, b)`.
#pragma once
#include <graft/ir/module.hpp>
#include <graft/support/options.hpp>

namespace graft::inline v0 {

/// A program of the user's own.
template <class Domain> struct rule_example {
  using input_sets = std::vector<std::vector<data_of<Domain>>>;

  graph_module<Domain> program;
  /// Each is the inputs of one run of `function`. If there are none, inputs are drawn, and each
  /// function that no other calls is run too.
  input_sets inputs;
  std::string function;

  rule_example(graph_module<Domain> m, input_sets given = {}, std::string entry = "forward")
      : program(std::move(m)), inputs(std::move(given)), function(std::move(entry)) {}

  rule_example(graph<Domain> g, input_sets given = {})
      : rule_example(graph_module<Domain>(std::move(g)), std::move(given)) {}
};

/// What `check_rule`, `audit_rule` and `audit_passes` try. It needs `types` or `examples`.
template <class Domain> struct rule_check {
  /// What the graphs' inputs and constants may be. If there are none, no graph is built.
  std::vector<typename Domain::type> types = {};
  /// Examples to draw from, for the pattern and for what surrounds it. In the pattern, attributes
  /// that are numbers, enums, or lists, optionals or structs of those are also made up; other
  /// attributes, and `any_op`, need examples.
  std::vector<operation<Domain>> operations = {};
  /// For the rule.
  option_set options = {};
  /// How many are built in each round: with small numbers, with edge values, and in surroundings.
  std::size_t graphs = 1000;
  std::size_t runs_per_graph = 4;
  std::uint64_t seed = 0;
  /// Each firing in these is checked by itself.
  std::vector<rule_example<Domain>> examples = {};
  /// For a firing in a module of up to 100 nodes. A larger one gets fewer in proportion, down to
  /// `runs_per_graph`.
  std::size_t runs_per_firing = 256;
  /// Takes the place of the domain's `same_state`.
  std::function<bool(const state_of<Domain>&, const state_of<Domain>&)> same_state = {};
  /// Whether inputs come from `sample` alone. That suits a rule which need not hold for infinities
  /// or at the limits of a type, but lets rules pass that are wrong for few inputs.
  bool plain_inputs = false;
};

}
