// Keeps clear of three faults in onert's IF and WHILE, of which two give wrong results silently.
#pragma once
#include <graft/circle/passes/lower_loops.hpp>
#include <graft/circle/passes/lower_sym_size.hpp>
#include <graft/passes/detail/ports.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// The attribute of a function that is called only if its loop has a first round.
inline constexpr std::string_view entered_attribute = "entered";

inline constexpr auto may_have_no_round = guard<"it is not known to have a first round">(
    [](auto m) { return !m.graph().attributes.contains(entered_attribute); });

// while_loop(x) → cond(test(x), while_loop(x), x)
inline exprs loop_within_a_branch(const node_in_module& site, const exprs& operands) {
  const auto& loop = tensor::detail::op_at<while_loop_op>(site.graph, site.node);
  const std::vector<tensor_type> types = types_of_all(operands);
  const auto entered = [&](tensor_graph& g, const exprs& inputs) {
    g.attributes[std::string(entered_attribute)] = "true";
    return results_of(loop, inputs);
  };
  const auto skipped = [&](tensor_graph&, exprs inputs) {
    return take_front(inputs, loop.carried);
  };
  const cond_op choice{site.add_function(loop.body.name + ".entered", types, entered),
                       site.add_function(loop.body.name + ".skipped", types, skipped),
                       {types.begin(), types.begin() + loop.carried}};
  return results_of(choice,
                    chained({site.inlined(loop.test, operands[0].graph(), operands), operands}));
}

inline rewrite_result loop_on_copies(const target& runtime, const root_expr& y) {
  if (runtime->sound_control_flow)
    return decline("the runtime keeps the operands of a loop");
  const tensor_graph& g = y.graph();
  const auto is_kept = [&](const expr& x) {
    return g.operand_count(x.id()) == 0 ||
           (has_code(g, x.id(), builtin::cast) && g.use_count(x.id()) == 1);
  };
  std::vector<expr> operands = y.operands();
  if (std::ranges::all_of(operands, is_kept))
    return decline("each operand is an input, a constant or a copy");
  for (expr& x : operands)
    x = is_kept(x) ? x : make_cast(x, x.element());
  return y.on(operands);
}

/// Whether only a run can tell the runtime the shape of `v`, or the file has told it.
inline bool states_its_shape(const tensor_graph& g, value v) {
  return g.type_of(v).is_static() ||
         (has_code(g, v, builtin::reshape) && constant_of(g, g.operand(v, 1)) == nullptr);
}

inline expr with_stated_shape(const expr& x) {
  const expr shape = make_builtin(builtin::shape, {dtype::int32, {x.rank()}}, {x},
                                  {option::out_type(code_of(dtype::int32))});
  return make_builtin(builtin::reshape, x.type(), {x, shape});
}

inline bool state_output_shapes(tensor_graph& g) {
  if (std::ranges::all_of(g.outputs(), [&](value v) { return states_its_shape(g, v); }))
    return false;
  const auto stated = [](const tensor::detail::port_site& port, const expr& result) {
    return states_its_shape(port.from, port.old) ? expr() : with_stated_shape(result);
  };
  return tensor::detail::convert_ports(g, {.output = stated});
}

} // namespace detail

namespace rules {

// while_loop(x) → while_loop(CAST(x))
inline constexpr rule copy_loop_operands{"copy-loop-operands", while_loop(many(xs)),
                                         by<detail::loop_on_copies>};

} // namespace rules

/// A WHILE that has no round leaks a tensor, on which a later loop or a later run fails. It comes
/// before lower-loops, whose own loops always have a round.
struct enter_loops : pass<"enter-loops"> {
  static constexpr std::string_view summary =
      "For onert, puts each while_loop in a branch that is taken if it has a first round";
  using needs = list<tensor::functional>;

  static bool run(tensor::tensor_module& m, context<tensor::domain>& c) {
    const auto unentered =
        where(tensor::words::while_loop(many(captures::xs)), detail::may_have_no_round);
    return !c.options.get<target>()->sound_control_flow && m.functions.size() > 1 &&
           tensor::detail::replace_in_module(m, unentered, detail::loop_within_a_branch);
  }
};

/// A computed operand of dynamic size may be freed while the loop still reads it, unless a CAST
/// writes it for the loop alone. It must follow the last cse, which would merge its copies.
struct isolate_loops : rewrite_pass<"isolate-loops", rules::copy_loop_operands> {
  static constexpr std::string_view summary =
      "Copies the computed operands of a loop, which onert would free too early";
  using needs = list<lowered>;
};

/// onert infers an IF's shapes from its first branch. Where only a run tells those, a result keeps
/// a stale shape unless the second branch sets it during the run too.
struct size_branches : pass<"size-branches"> {
  static constexpr std::string_view summary =
      "For onert, makes the second branch of an IF set the dynamic shapes of its results";
  using needs = list<lowered>;

  static bool run(tensor::tensor_module& m, context<tensor::domain>& c) {
    if (c.options.get<target>()->sound_control_flow)
      return false;
    std::set<std::string> second_branches;
    for (const auto& [name, g] : m.functions)
      for (const auto choice : matches(g, tensor::words::cond[captures::outer](many(captures::xs))))
        second_branches.insert(choice[captures::outer].on_false.name);
    bool changed = false;
    for (const std::string& name : second_branches)
      changed |= detail::state_output_shapes(m.function(name));
    return changed;
  }
};

}
