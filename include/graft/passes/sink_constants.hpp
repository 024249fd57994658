// Moves the weights of a loop into its functions, where the passes for layers can see them.
#pragma once
#include <graft/passes/detail/callees.hpp>

namespace graft::inline v0::tensor {
namespace detail {

/// Whether `v` is a constant, or quantised weights behind their operator.
inline bool is_stored(const tensor_graph& g, value v) {
  const auto is_constant = [&](value each) { return !each || constant_of(g, each) != nullptr; };
  return is_constant(v) ||
         (g.op(v).has<decompresses>() && std::ranges::all_of(g.operands(v), is_constant));
}

/// `v` must be stored.
inline expr copy_stored(const tensor_graph& from, value v, tensor_graph& to) {
  values operands = from.operands(v);
  for (value& operand : operands)
    operand = operand ? to.add(from.op(operand)) : none;
  return {to, to.add(from.op(v), operands)};
}

/// The operands of a loop that are the same in each round, and are stored or unused.
inline std::set<std::size_t> needless_operands(const node_in_module& loop) {
  const auto first = static_cast<std::size_t>(*ask<looping>(loop.op(), graft::detail::no_options));
  std::set<std::size_t> needless;
  for (std::size_t i = first; i < loop.graph.operand_count(loop.node); ++i) {
    const auto reads_it = [&](const std::string& name) {
      const tensor_graph& callee = loop.callee({name});
      return callee.use_count(callee.inputs().at(i)) > 0;
    };
    if (is_stored(loop.graph, loop.graph.operand(loop.node, i)) ||
        std::ranges::none_of(loop.op().callees(), reads_it))
      needless.insert(i);
  }
  return needless;
}

inline exprs without_needless_operands(const node_in_module& loop, const exprs& operands) {
  const std::set<std::size_t> needless = needless_operands(loop);
  const auto kept_of = [&](auto all) {
    for (auto i = needless.rbegin(); i != needless.rend(); ++i)
      all.erase(all.begin() + static_cast<std::ptrdiff_t>(*i));
    return all;
  };
  const auto with_constants = [&](const function_ref& f) {
    const auto build = [&](tensor_graph& g, exprs arguments) {
      for (const std::size_t i : needless) {
        const value v = loop.graph.operand(loop.node, i);
        arguments.insert(arguments.begin() + static_cast<std::ptrdiff_t>(i),
                         is_stored(loop.graph, v) ? copy_stored(loop.graph, v, g) : expr());
      }
      return loop.inlined(f, g, arguments);
    };
    const tensor_graph& callee = loop.callee(f);
    return loop.add_function(f.name, kept_of(types_in(callee, callee.inputs())), build);
  };
  return results_of(loop.op().transformed<function_ref>(with_constants), kept_of(operands));
}

} // namespace detail

struct sink_constants : pass<"sink-constants"> {
  static constexpr std::string_view summary =
      "Moves constants into the loops that read them, and drops the operands that none reads";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    const auto has_any = [](const detail::node_in_module& loop) {
      return !detail::needless_operands(loop).empty();
    };
    return m.functions.size() > 1 &&
           detail::replace_in_module(m, detail::any_loop, detail::without_needless_operands,
                                     has_any);
  }
};

}
