// Running a pass or a pipeline.
#pragma once
#include <graft/pipeline/detail/order.hpp>
#include <graft/pipeline/detail/runner.hpp>

namespace graft::inline v0 {

/// Runs a pass or a pipeline on the module. Returns whether anything changed. The build fails if a
/// pass comes before what it needs. The run fails if a skip leaves a need unmet, before any change;
/// or if a pass, a postcondition or the verifier fails, a fragile property is lost, or rules do not
/// settle. Earlier changes then stay.
template <class Pipeline, class Domain> bool run(graph_module<Domain>& m, context<Domain>& c) {
  (void)detail::established_by<Pipeline, Domain>{};
  return detail::run_passes<Domain>(std::array{&detail::info_of_pass<Pipeline, Domain>()}, m, c);
}

template <class Pipeline, class Domain> bool run(graph_module<Domain>& m) {
  context<Domain> defaults;
  return run<Pipeline>(m, defaults);
}

/// Fails the build, and says that passes need a module.
template <class Pipeline, class Domain, class... Context> bool run(graph<Domain>&, Context&...) {
  static_assert(detail::never<Domain>, "graft: passes run on a module; make one with "
                                       "graph_module(g), or apply rules with rewrite<rules...>(g)");
  return false;
}

}
