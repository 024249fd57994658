// What the reducer is told, and what it gives back.
#pragma once
#include <graft/ir/module.hpp>
#include <graft/support/options.hpp>

#include <functional>
#include <limits>

namespace graft::inline v0 {

/// Where `reduce_module` starts a module, and when it gives up.
struct reduction_options {
  /// The function that takes the inputs. It is never dropped, but a callee may take its place.
  std::string entry = "forward";
  /// The first test, of the module as it was given, is always made.
  std::size_t most_tests = std::numeric_limits<std::size_t>::max();
  /// It is asked before each candidate is made, so it can watch a clock.
  std::function<bool()> should_stop = {};
  /// For interfaces that were attached to operators.
  option_set options = {};
};

/// The smallest failing module that `reduce_module` found.
template <class Domain> struct reduced_module {
  /// The last that the test found to fail.
  graph_module<Domain> module;
  /// Those on which it did. Empty unless the reducer was given inputs.
  std::vector<data_of<Domain>> inputs = {};
  /// How often the test ran.
  std::size_t tests = 0;
  /// Whether no single step keeps the failure. False if a limit ended the search.
  bool is_minimal = false;
};

}
