// Replaces a call by the body of its callee.
#pragma once
#include <graft/calls/detail/call_rewrite.hpp>
#include <graft/calls/detail/node_copier.hpp>

namespace graft::inline v0 {

/// An option. A callee is counted with its inputs and outputs, after its own calls are inlined.
struct inlining_limit {
  std::size_t nodes = 200;
};

namespace detail {

inline constexpr auto only_calls =
    guard<"it runs one callee once, and does nothing else">([](auto m) {
      const call_convention convention = call_at_root(m).convention;
      const std::size_t own_values = convention.own_operands + convention.own_results +
                                     convention.own_inputs + convention.own_outputs;
      return convention.runs == call_convention::once && own_values == 0;
    });

inline constexpr auto may_be_inlined = guard<"the callee has no attribute noinline">(
    [](auto m) { return !call_at_root(m).callee(0).attributes.contains("noinline"); });

inline constexpr auto is_small = guard<"the callee is within the inlining limit">([](auto m) {
  return call_at_root(m).callee(0).size() <= m.template options<inlining_limit>().nodes;
});

template <class Domain> values inline_body(graph<Domain>& g, const call_site<Domain>& call) {
  const graph<Domain>& callee = call.callee(0);
  node_copier<Domain> copies(callee, g, g.operands(call.node));
  for (const node_id n : callee.schedule())
    if (!callee.is_input_or_output(n))
      copies.copy(n, call.node);
  return copies[callee.outputs()];
}

// call(xs) → the callee's nodes, on xs
inline constexpr rule inline_call{
    "inline-call", where(any_call, only_calls, is_not_recursive, may_be_inlined, is_small),
    [](auto m) { return inline_body(m.graph(), call_at_root(m)); }};

} // namespace detail

struct inline_calls : detail::call_rewrite<"inline-calls", detail::inline_call> {
  static constexpr std::string_view summary = "Replaces calls of small functions by their bodies";
};

}
