// What a proof is about, and how much it may cost.
#pragma once
#include <graft/ir/module.hpp>
#include <graft/proofs/sort.hpp>
#include <graft/support/options.hpp>

#include <chrono>

namespace graft::inline v0 {

namespace detail::proving {

/// As a default in braces, this would crash g++ 12 wherever a template makes settings.
inline std::vector<std::string> z3_command() { return {"z3", "-in"}; }

} // namespace detail::proving

namespace smt {

/// Which SMT solver is run, and its limits. The default is z3.
struct solver {
  /// A program that reads SMT-LIB commands from its input, and answers each as it comes.
  std::vector<std::string> command = detail::proving::z3_command();
  /// For one query, in the solver's own steps, so that a verdict does not depend on the machine.
  /// z3 takes some 5 million a second.
  std::uint32_t resource_limit = 50'000'000;
  /// A backstop: a solver that is silent for so long is killed.
  std::chrono::milliseconds time_limit = std::chrono::minutes(2);
  /// Commands that come before every query, to define sorts and functions that encodings use.
  std::string preamble = {};
};

} // namespace smt

namespace detail::proving {

template <class Domain>
using sort_function = std::function<smt::sort<data_of<Domain>>(const typename Domain::type&)>;

template <class Domain> sort_function<Domain> own_sorts() {
  if constexpr (requires(const typename Domain::type& type) { Domain::sort_of(type); })
    return [](const typename Domain::type& type) { return Domain::sort_of(type); };
  else
    return {};
}

} // namespace detail::proving

/// The types and operations for which a rule is proved, their meaning, and how much is tried.
template <class Domain> struct proof_settings {
  /// What inputs and constants may be.
  std::vector<typename Domain::type> types;
  /// What `any_op` may be, and what may stand around a match. They also serve as further constants,
  /// and as examples of attributes that cannot be made up.
  std::vector<operation<Domain>> operations = {};
  /// For the rule, and with the encodings that are attached.
  option_set options = {};
  /// From a type to its sort. The default is the domain's own `sort_of`.
  detail::proving::sort_function<Domain> sort_of = detail::proving::own_sorts<Domain>();
  /// Needed if an operator is not pure.
  std::optional<smt::memory<state_of<Domain>>> memory = {};
  /// Tried first, as constants and as attributes.
  std::vector<std::int64_t> numbers = {};
  /// The rule is also proved wherever it applies in these.
  std::vector<graph_module<Domain>> graphs = {};
  /// The most instances that are spent on trying every value of the constants.
  std::size_t instances = 100'000;
  /// About how many are spent on each kind of thing that cannot be tried in full.
  std::size_t samples = 5'000;
  smt::solver solver = {};
};

}
