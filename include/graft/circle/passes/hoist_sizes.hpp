// A subgraph computes sizes from the shapes of its inputs. It is passed those that they do not
// tell.
#pragma once
#include <graft/circle/passes/lower_loops.hpp>
#include <graft/circle/properties.hpp>

namespace graft::inline v0::circle {
namespace detail {

/// Whether an axis of an input has the size `a·symbol + b`.
inline bool is_told_by_inputs(const tensor_graph& g, const size_atom& symbol) {
  for (const value v : g.inputs())
    for (const size_expr& size : g.type_of(v).shape)
      if (const size_atom* atom =
              size.terms().size() == 1 ? graft::detail::linear_atom(size.terms()[0]) : nullptr;
          atom != nullptr && atom->name == symbol.name)
        return true;
  return false;
}

/// Null unless `n` gives sizes that its function cannot compute.
inline const sizes_op* untold_sizes_at(const tensor_graph& g, node_id n) {
  const auto* op = g.get_if<sizes_op>(n);
  if (op == nullptr)
    return nullptr;
  std::vector<const size_atom*> symbols;
  for (const size_expr& size : op->sizes)
    collect_symbols(size, symbols);
  const auto is_told = [&](const size_atom* symbol) { return is_told_by_inputs(g, *symbol); };
  return std::ranges::all_of(symbols, is_told) ? nullptr : op;
}

/// Those of all the callees, each once.
inline std::vector<dimensions> untold_sizes(const node_in_module& call) {
  std::vector<dimensions> found;
  for (const std::string& name : call.op().callees())
    for (const tensor_graph& g = call.callee({name}); const node_id n : g.schedule())
      if (const sizes_op* op = untold_sizes_at(g, n);
          op != nullptr && std::ranges::count(found, op->sizes) == 0)
        found.push_back(op->sizes);
  return found;
}

inline exprs with_sizes_passed(const node_in_module& call, const exprs& operands) {
  const std::vector<dimensions> wanted = untold_sizes(call);
  exprs passed;
  for (const dimensions& sizes : wanted)
    passed.push_back(make_sizes(operands[0].graph(), sizes));
  const auto with_inputs = [&](const function_ref& f) {
    const tensor_graph& callee = call.callee(f);
    std::vector<tensor_type> types = tensor::detail::types_in(callee, callee.inputs());
    std::ranges::copy(types_of_all(passed), std::back_inserter(types));
    return call.add_function(f.name, types, [&](tensor_graph& g, exprs sizes) {
      const exprs arguments = take_front(sizes, sizes.size() - passed.size());
      std::map<value, value> known;
      for (const node_id n : callee.schedule())
        if (const sizes_op* op = untold_sizes_at(callee, n))
          known[callee.results(n)[0]] =
              sizes[std::ranges::find(wanted, op->sizes) - wanted.begin()];
      return call.inlined(f, g, arguments, known);
    });
  };
  return results_of(call.op().transformed<function_ref>(with_inputs), chained({operands, passed}));
}

} // namespace detail

struct hoist_sizes : pass<"hoist-sizes"> {
  static constexpr std::string_view summary =
      "Passes to loops and branches the sizes that the shapes of their inputs do not tell";
  using needs = list<lowered>;

  static bool run(tensor::tensor_module& m) {
    using captures::xs;
    const auto any_call =
        one_of(tensor::words::while_loop(many(xs)), tensor::words::cond(many(xs)));
    const auto needs_sizes = [](const detail::node_in_module& call) {
      return !detail::untold_sizes(call).empty();
    };
    bool changed = false;
    // Each turn takes them one call further out.
    while (m.functions.size() > 1 &&
           tensor::detail::replace_in_module(m, any_call, detail::with_sizes_passed, needs_sizes))
      changed = true;
    return changed;
  }
};

}
