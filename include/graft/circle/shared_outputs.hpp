// The outputs that a file cannot have as they stand.
#pragma once
#include <graft/circle/profiles/capabilities.hpp>
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::circle::detail {

/// Whether the output `v` is no tensor of its own that an operator writes.
inline bool is_shared_output(const capabilities& runtime, const tensor::tensor_graph& g, value v) {
  const auto is_output = [&](node_id user) {
    return g.is_input_or_output(user) && g.operand(user, 0) == v;
  };
  return g.operand_count(v) == 0 ||
         (g.use_count(v) > 1 &&
          (!runtime.reads_outputs || std::ranges::count_if(g.users(v), is_output) > 1));
}

}
