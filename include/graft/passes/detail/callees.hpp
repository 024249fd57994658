// Rewrites that add functions to a module, which a rule cannot.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/passes/rules.hpp>
#include <graft/tensor/branches.hpp>

namespace graft::inline v0::tensor::detail {

using exprs = std::vector<expr>;

inline exprs exprs_in(tensor_graph& g, const values& all) {
  exprs found;
  for (const value v : all)
    found.emplace_back(g, v);
  return found;
}

inline std::vector<tensor_type> types_of_all(const exprs& all) {
  std::vector<tensor_type> types;
  for (const expr& x : all)
    types.push_back(x.type());
  return types;
}

inline exprs chained(std::initializer_list<exprs> lists) {
  exprs all;
  for (const exprs& list : lists)
    all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// Takes the first `count` off `rest`.
inline exprs take_front(exprs& rest, std::size_t count) {
  const auto end = rest.begin() + static_cast<std::ptrdiff_t>(count);
  exprs front(rest.begin(), end);
  rest.erase(rest.begin(), end);
  return front;
}

/// Adds a node with at least one operand, and gives all its results.
inline exprs results_of(const tensor_operation& op, const exprs& operands) {
  tensor_graph& g = operands.at(0).graph();
  return exprs_in(g, g.results(g.add(op, values(operands.begin(), operands.end()))));
}

/// A node of one of a module's functions, which is to be replaced by a call of new ones.
struct node_in_module {
  tensor_module& in_module;
  const std::string& function;
  const tensor_graph& graph;
  node_id node;

  const tensor_operation& op() const { return graph.op(node); }
  const tensor_graph& callee(const function_ref& f) const { return in_module.function(f.name); }

  /// The new function is called `stem`, with a number after it if need be. `build` makes its
  /// outputs.
  function_ref add_function(const std::string& stem, const std::vector<tensor_type>& input_types,
                            const std::function<exprs(tensor_graph&, const exprs&)>& build) const {
    tensor_graph g;
    g.attributes[std::string(branch_attribute)] = "true";
    for (const size_condition& guard : guards_of(graph))
      add_guard(g, guard);
    g.set_provenance(graph.provenance_of(node));
    for (std::size_t i = 0; i < input_types.size(); ++i)
      g.input(message("input_", i), input_types[i]);
    for (std::size_t i = 0; const expr& result : build(g, exprs_in(g, g.inputs())))
      g.output(message("output_", i++), result);
    g.set_provenance({});
    g.compact();

    auto& functions = in_module.functions;
    if (functions.size() >= limits::functions)
      fail("the module has more than the limit of ", limits::functions, " functions");
    std::string name = stem;
    for (std::size_t number = 1; functions.contains(name); ++number)
      name = message(stem, '.', number);
    functions.emplace(name, std::move(g));
    return {name};
  }

  /// Copies the nodes of `f` into `g`, but for those that are `known`, and gives its outputs.
  exprs inlined(const function_ref& f, tensor_graph& g, const exprs& arguments,
                std::map<value, value> known = {}) const {
    const tensor_graph& source = callee(f);
    for (std::size_t i = 0; const value input : source.inputs())
      known[input] = arguments.at(i++);
    const auto moved = [&](values all) {
      for (value& v : all)
        v = v ? known.at(v) : none;
      return all;
    };
    for (const node_id n : source.schedule()) {
      if (source.is_input_or_output(n) ||
          (source.result_count(n) == 1 && known.contains(source.results(n)[0])))
        continue;
      g.set_provenance(source.provenance_of(n));
      const values made = g.results(g.add(source.op(n), moved(source.operands(n))));
      for (std::size_t i = 0; const value old : source.results(n))
        known[old] = made[i++];
    }
    g.set_provenance(graph.provenance_of(node));
    for (const size_condition& guard : guards_of(source))
      add_guard(g, guard);
    return exprs_in(g, moved(source.outputs()));
  }
};

using site_test = std::function<bool(const node_in_module&)>;
using site_action = std::function<exprs(const node_in_module&, const exprs&)>;

/// Replaces each node that `is_wanted`, callers first, by what `replace` makes of its operands.
/// Then erases the branches that nothing calls. Says whether it did either.
inline bool replace_sites(tensor_module& m, const site_test& is_wanted,
                          const site_action& replace) {
  std::vector<std::string> waiting = methods_of(m);
  std::erase_if(waiting, [&](const std::string& name) {
    return name != "forward" && m.function(name).attributes.contains(branch_attribute);
  });
  std::set<std::string> reached(waiting.begin(), waiting.end());
  bool changed = false;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    const std::string name = waiting[i];
    tensor_graph& g = m.function(name);
    const auto is_replaced = [&](node_id n) { return is_wanted({m, name, g, n}); };
    if (std::ranges::any_of(g.schedule(), is_replaced)) {
      g = convert(g, [&](conversion<domain>& c, node_id n) {
        if (!is_replaced(n))
          return void(c.copy(n));
        const exprs made = replace({m, name, g, n}, exprs_in(c.to, c.operands(n)));
        c.map(n, values(made.begin(), made.end()));
      });
      changed = true;
    }
    for (const node_id n : g.schedule())
      for (const std::string& callee : g.op(n).callees())
        if (reached.insert(callee).second)
          waiting.push_back(callee);
  }
  const auto is_unused = [&](const auto& function) { return !reached.contains(function.first); };
  return std::erase_if(m.functions, is_unused) > 0 || changed;
}

/// The same where the pattern matches. `is_wanted` is for a condition that a guard cannot test,
/// such as one on the callees.
bool replace_in_module(tensor_module& m, pattern auto wanted, const site_action& replace,
                       const site_test& is_wanted = {}) {
  const auto matches_here = [&](const node_in_module& site) {
    return match_at(site.graph, {site.node, 0}, wanted) && (!is_wanted || is_wanted(site));
  };
  return replace_sites(m, matches_here, replace);
}

inline constexpr auto any_loop = any_op<looping>(many(captures::xs));

}
