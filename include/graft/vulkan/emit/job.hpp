// One fused kernel, as the launch of its anchor sees it.
#pragma once
#include <graft/vulkan/emit/element_code.hpp>

#include <map>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// The `interleave` that puts four channels of a channels-first tensor side by side, if any does.
inline size_expr channel_stride(const tensor_type& type) {
  if (type.rank() < 3 || floor_mod(type.size(1), 4) != 0)
    return 1;
  return tensor::product(std::span(type.shape).subspan(2));
}

/// With as many more channels as make their number a multiple of four.
inline tensor_type with_channels_in_fours(const tensor_type& x) {
  return x.with(tensor::replaced(x.shape, 1, 4 * ceil_div(x.size(1), 4)));
}

class launch_context {
public:
  launch_context(detail::scope& scope, fused_kernel kernel)
      : scope_(scope), kernel_(std::move(kernel)) {}

  const profile& target() const { return scope_.target; }
  const tensor_graph& graph() const { return scope_.graph; }

  /// The anchor, or else what it computes last or copies.
  node_id node() const {
    if (!kernel_.anchors.empty())
      return kernel_.anchor();
    return materialization_at(graph(), kernel_.root) ? graph().operand(kernel_.root, 0)
                                                     : kernel_.root;
  }
  template <operator_type Op> const Op& op() const {
    return tensor::detail::op_at<Op>(graph(), node());
  }

  /// `none` if it is absent.
  value operand(std::size_t i) const { return graph().operand(node(), i); }
  const tensor_type& operand_type(std::size_t i) const { return graph().type_of(operand(i)); }
  value result(std::uint32_t i = 0) const { return {node(), i}; }
  const tensor_type& result_type(std::uint32_t i = 0) const { return graph().type_of(result(i)); }

  /// What is stored for a result: the last of the elementwise operators that were taken in.
  value stored_for(value result) const {
    return kernel_.end == kernel_.root.node ? result : kernel_.root;
  }

  /// Where that goes. The first call allocates it.
  const glsl::place& place_for(value result) {
    const value v = kernel_.end == kernel_.root.node ? result : value{kernel_.end, 0};
    if (const auto promised = scope_.promised.find(v); promised != scope_.promised.end())
      return results_[v] = promised->second;
    const tensor_type& type = graph().type_of(v);
    if (!results_.contains(v))
      results_[v] = scope_.method.scratch({0, type.element, type.count(), false,
                                           kernel_.choices.interleave, kernel_.choices.halves});
    return results_[v];
  }

  /// Memory for passing elements from one dispatch to another.
  glsl::place scratch(dtype element, const size_expr& count) {
    return scope_.method.scratch({0, element, count});
  }

  /// The dispatches that `body` writes run `count` times, with `iteration` counting from 0.
  template <std::invocable Body> void repeat(const size_expr& count, Body body) {
    const std::uint32_t first = scope_.method.next_dispatch();
    body();
    scope_.method.repeat_from(first, count);
  }

  /// The dispatches that `body` writes have no workgroups at sizes that fail the condition.
  template <std::invocable Body> void when(const size_condition& holds, Body body) {
    const std::uint32_t first = scope_.method.next_dispatch();
    body();
    scope_.method.restrict_from(first, holds);
  }

  /// Lets later kernels load the results.
  void finish() { scope_.stored.merge(results_); }

  detail::scope& scope() const { return scope_; }
  const fused_kernel& fused() const { return kernel_; }

private:
  detail::scope& scope_;
  fused_kernel kernel_;
  std::map<value, glsl::place> results_;
};

}
