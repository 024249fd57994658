// Stops passing what no callee reads.
#pragma once
#include <graft/calls/detail/call_rewrite.hpp>

namespace graft::inline v0 {

namespace detail {

/// A carried argument counts as unused if it is only handed on, or if nothing reads its result.
template <class Domain>
std::vector<bool> unused_arguments(const graph<Domain>& g, const call_site<Domain>& call) {
  const call_convention& convention = call.convention;
  const std::vector<bool> passed = call.passed_through(g);
  std::vector<bool> unused(g.operand_count(call.node) - convention.own_operands, true);
  for (std::size_t k = 0; k < passed.size(); ++k)
    unused[k] =
        passed[k] || g.use_count(value{call.node, std::uint32_t(convention.own_results + k)}) == 0;
  for (std::size_t i = 0; i < call.callees.size(); ++i) {
    const values inputs = call.callee(i).inputs();
    for (std::size_t k = 0; k < unused.size(); ++k) {
      const bool is_handed_on = call.is_body(i) && k < passed.size() && passed[k];
      unused[k] = unused[k] && call.callee(i).use_count(inputs[convention.own_inputs + k]) ==
                                   (is_handed_on ? 1 : 0);
    }
  }
  // Only those of the variadic tail can go.
  const op_signature& signature = call.op.signature();
  for (std::size_t k = 0; k < unused.size(); ++k)
    unused[k] = unused[k] && convention.own_operands + k >= signature.operands + signature.optional;
  return unused;
}

/// `function` without the inputs that `unused` marks, nor their outputs among the first `carried`.
template <class Domain>
graph<Domain> shrink_callee(const graph<Domain>& function, const call_convention& convention,
                            const std::vector<bool>& unused, std::size_t carried) {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  const auto goes = [&](std::size_t position, std::size_t own, std::size_t count) {
    return position >= own && position - own < count && unused[position - own];
  };
  return convert(function, [&](conversion<Domain>& c, node_id n) {
    if (!(function.template is<input_op<Domain>>(n)
              ? goes(inputs++, convention.own_inputs, unused.size())
          : function.template is<output_op>(n) ? goes(outputs++, convention.own_outputs, carried)
                                               : false))
      c.copy(n);
  });
}

template <class Domain> replacement shrink_call(graph<Domain>& g, const call_site<Domain>& call) {
  const call_convention& convention = call.convention;
  const std::vector<bool> unused = unused_arguments(g, call);
  const std::size_t carried = call.carried(g);
  const values operands = g.operands(call.node);
  values kept(operands.begin(), operands.begin() + convention.own_operands);
  std::string change =
      message("without ", convention.own_inputs, " ", convention.own_outputs, " ", carried, " ");
  for (std::size_t k = 0; k < unused.size(); ++k) {
    change += unused[k] ? '1' : '0';
    if (!unused[k])
      kept.push_back(operands[convention.own_operands + k]);
  }
  if (kept.size() == operands.size())
    return decline("every argument is used");

  const std::size_t fewer = std::count(unused.begin(), unused.begin() + carried, true);
  const value made = call.add_variant(g, change, kept);
  if (!made || g.result_count(made) + fewer != g.result_count(call.node))
    return decline("the operator cannot do with fewer arguments");
  for (std::size_t i = 0; i < call.callees.size(); ++i)
    call.workspace.variants->define(call.callees[i], change, [&](const graph<Domain>& callee) {
      return shrink_callee(callee, convention, unused, call.is_body(i) ? carried : 0);
    });

  values results;
  for (std::uint32_t i = 0, next = 0; i < g.result_count(call.node); ++i) {
    const std::size_t k = i - convention.own_results;
    const bool is_dropped = i >= convention.own_results && k < carried && unused[k];
    results.push_back(is_dropped ? operands[convention.own_operands + k]
                                 : value{made.node, next++});
  }
  return results;
}

// call(xs, unused, ys) → call(xs, ys)
inline constexpr rule drop_arguments{
    "drop-arguments", where(any_call, is_not_recursive),
    [](auto m) { return shrink_call(m.graph(), call_at_root(m)); }};

} // namespace detail

struct drop_unused_arguments
    : detail::call_rewrite<"drop-unused-arguments", detail::drop_arguments> {
  static constexpr std::string_view summary = "Stops passing what no callee reads";
};

}
