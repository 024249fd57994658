// Erases what no output or effect needs.
#pragma once
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0 {

struct dce : detail::generic_pass<"dce"> {
  static constexpr std::string_view summary = "Erases what no output or effect needs";

  template <class Domain> static bool run(graph<Domain>& g) { return g.compact(); }
};

}
