// Both branches of a `cond` are recorded. The device gives the one that is not taken no workgroups.
#pragma once
#include <graft/vulkan/emit/job.hpp>

#include <vector>

namespace graft::inline v0::vulkan::detail {

inline void launch_cond(launch_context& work) {
  const auto& op = work.op<tensor::cond_op>();
  std::vector<glsl::place> operands;
  for (const value v : work.graph().operands(work.node()))
    operands.push_back(*work.scope().place_of(v));
  std::vector<glsl::place> results;
  for (const value v : work.graph().results(work.node()))
    results.push_back(work.place_for(v));
  const auto inputs = std::span(operands).subspan(1);
  work.scope().branch(op.on_true.name, inputs, results, {operands[0], true});
  work.scope().branch(op.on_false.name, inputs, results, {operands[0], false});
}

struct control_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::cond_op>(table, {fusion::control, nullptr, launch_cond});
  }
};

}
