// Loop-invariant code motion.
#pragma once
#include <graft/calls/detail/call_rewrite.hpp>
#include <graft/calls/detail/node_copier.hpp>

namespace graft::inline v0 {

/// A trait. The operator cannot fail, so it may run where the program would not have run it.
struct speculatable : trait<"speculatable"> {};

namespace detail {

/// What one callee of a loop computes alike in each round.
template <class Domain> class loop_invariants {
public:
  /// In order, without inputs.
  std::vector<node_id> nodes;
  /// Those of their results that the other nodes use, and that depend on more than constants.
  values needed;

  loop_invariants(const graph<Domain>& g, const call_site<Domain>& loop, std::size_t callee,
                  const option_set& options)
      : body_(loop.callee(callee)), kinds_(body_.size(), varying) {
    const std::vector<bool> passed = loop.passed_through(g);
    const values inputs = body_.inputs();
    for (std::size_t k = 0; loop.convention.own_inputs + k < inputs.size(); ++k)
      if (k >= passed.size() || passed[k])
        kinds_[index_of(inputs[loop.convention.own_inputs + k])] = invariant;
    bool writes = false;
    for (std::size_t i = 0; i < loop.callees.size(); ++i) {
      const topology& links = loop.callee(i).topology();
      writes = writes || links.memory_after(links.last_effect) != no_node;
    }
    std::set<value> seen;
    for (const node_id n : body_.schedule()) {
      if (body_.template is<input_op<Domain>>(n))
        continue;
      if (kinds_[index_of(n)] = kind_of(n, writes, options); kinds_[index_of(n)] != varying) {
        nodes.push_back(n);
        continue;
      }
      for (const value v : body_.operands(n))
        if (v && kinds_[index_of(v)] == invariant && !body_.is_input_or_output(v) &&
            seen.insert(v).second)
          needed.push_back(v);
    }
  }

private:
  enum kind : std::uint8_t { constant, invariant, varying };

  kind kind_of(node_id n, bool loop_writes, const option_set& options) const {
    const operation<Domain>& op = body_.op(n);
    if (!(op.signature().pure || (op.signature().reads && !loop_writes)) ||
        !(op.template has<constant_like>() || implements<speculatable>(op, options)))
      return varying;
    kind found = op.signature().reads ? invariant : constant;
    for (const value v : body_.operands(n))
      found = v ? std::max(found, kinds_[index_of(v)]) : found;
    return found;
  }

  const graph<Domain>& body_;
  std::vector<kind> kinds_;
};

/// `function` with one more input for each of `hoisted`, which are values of `source`. They take
/// the place of those values if that is this function, and come out again if they are `carried`.
template <class Domain>
graph<Domain> add_hoisted_inputs(const graph<Domain>& function, const graph<Domain>& source,
                                 const values& hoisted, bool carried) {
  graph<Domain> wider = function;
  values added;
  for (const value v : hoisted)
    added.push_back(wider.input(message("hoisted", function.inputs().size() + added.size()),
                                source.type_of(v)));
  for (std::size_t k = 0; carried && k < added.size(); ++k)
    wider.output(wider.input_name(wider.inputs().size() - added.size() + k), added[k]);
  std::map<value, value> stands_in;
  for (std::size_t k = 0; &function == &source && k < added.size(); ++k)
    stands_in[hoisted[k]] = added[k];
  return convert(wider, [&](conversion<Domain>& c, node_id n) {
    c.copy(n);
    for (const value v : wider.results(n))
      if (const auto input = stands_in.find(v); input != stands_in.end())
        c.map(v, c[input->second]);
  });
}

template <class Domain>
replacement hoist_from(graph<Domain>& g, const call_site<Domain>& loop, const option_set& options) {
  for (std::size_t source = 0; source < loop.callees.size(); ++source) {
    const loop_invariants<Domain> found(g, loop, source, options);
    if (found.needed.empty())
      continue;
    values operands = g.operands(loop.node);
    const bool carries_all = operands.size() - loop.convention.own_operands == loop.carried(g);
    node_copier<Domain> copies(loop.callee(source), g,
                               std::span(operands).subspan(loop.convention.own_operands),
                               loop.convention.own_inputs);
    for (const node_id n : found.nodes)
      copies.copy(n, loop.node);
    append_values(operands, copies[found.needed]);

    std::string change = message("hoisted by ", loop.op.name(), " ", loop.carried(g), " ", source);
    for (const std::string& name : loop.callees)
      change += " " + quote(name);
    const value made = loop.add_variant(g, change, operands);
    const std::size_t count = g.result_count(loop.node);
    const bool carried = made && carries_all && g.result_count(made) == count + found.needed.size();
    if (!made || (!carried && g.result_count(made) != count))
      return decline("the operator cannot take more arguments");
    for (std::size_t i = 0; i < loop.callees.size(); ++i)
      loop.workspace.variants->define(loop.callees[i], change, [&](const graph<Domain>& callee) {
        return add_hoisted_inputs(callee, loop.callee(source), found.needed,
                                  carried && loop.is_body(i));
      });
    values results = g.results(made);
    results.resize(count);
    return results;
  }
  return decline("nothing in it is both invariant and speculatable");
}

inline constexpr auto is_loop = guard<"it is a loop">(
    [](auto m) { return call_at_root(m).convention.runs == call_convention::loop; });

// loop(xs) {body = g(f(xs), ...)} → loop(xs, f(xs)) {body = g}, if f(xs) is the same in each round
inline constexpr rule hoist_from_loop{
    "hoist-from-loop", where(any_call, is_loop, is_not_recursive),
    [](auto m) { return hoist_from(m.graph(), call_at_root(m), m.options()); }};

} // namespace detail

struct hoist_invariants : detail::call_rewrite<"hoist-invariants", detail::hoist_from_loop> {
  static constexpr std::string_view summary = "Moves what each round computes alike out of loops";
};

}
