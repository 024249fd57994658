// One step of a function, as the kernel of its anchor sees it.
#pragma once
#include <graft/vulkan/emit/element_code.hpp>
#include <graft/vulkan/emit/fusion.hpp>

#include <map>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// The `quad_stride` that puts four channels of a channels-first tensor side by side, if any does.
inline size_expr channel_stride(const tensor_type& type) {
  if (type.rank() < 3 || floor_mod(type.size(1), 4) != 0)
    return 1;
  return tensor::product(std::span(type.shape).subspan(2));
}

class job {
public:
  job(detail::scope& scope, const detail::step& step) : scope_(scope), step_(step) {}

  const profile& target() const { return scope_.target; }
  const tensor_graph& graph() const { return scope_.graph; }
  node_id node() const { return step_.anchor == no_node ? node_id(step_.root) : step_.anchor; }
  template <operator_type Op> const Op& op() const { return *graph().get_if<Op>(node()); }

  /// `none` if it is absent.
  value operand(std::size_t i) const { return graph().operand(node(), i); }
  const tensor_type& operand_type(std::size_t i) const { return graph().type_of(operand(i)); }
  value result(std::uint32_t i = 0) const { return {node(), i}; }
  const tensor_type& result_type(std::uint32_t i = 0) const { return graph().type_of(result(i)); }

  /// What is stored for a result: the last of the elementwise operators that were taken in.
  value stored_for(value result) const { return node() == step_.root.node ? result : step_.root; }

  /// Where that goes. The first call may ask for a `quad_stride`, which an output does not grant.
  const glsl::place& place_for(value result, const size_expr& quad_stride = 1) {
    if (step_.copy_to)
      return *step_.copy_to;
    const value v = stored_for(result);
    if (const auto promised = scope_.promised.find(v); promised != scope_.promised.end())
      return results_[v] = promised->second;
    if (!results_.contains(v)) {
      results_[v] = scratch(graph().type_of(v).element, graph().type_of(v).count());
      results_[v].quad_stride = quad_stride;
    }
    return results_[v];
  }

  /// Memory for passing elements from one dispatch to another.
  glsl::place scratch(dtype element, const size_expr& count) {
    return scope_.method.scratch(element, count);
  }

  /// The dispatches that `body` writes run `count` times, with `iteration` counting from 0.
  template <std::invocable Body> void repeat(const size_expr& count, Body body) {
    const std::uint32_t first = scope_.method.next_dispatch();
    body();
    scope_.method.repeat_from(first, count);
  }

  /// Lets later steps load the results.
  void finish() { scope_.stored.merge(results_); }

  detail::scope& scope() const { return scope_; }
  const detail::step& step() const { return step_; }

private:
  detail::scope& scope_;
  const detail::step& step_;
  std::map<value, glsl::place> results_;
};

}
