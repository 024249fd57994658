// Runs a graph by calling each operator's `evaluate`. A run fails, naming the place, if the inputs
// do not suit, if an operator fails or has no `evaluate`, or if calls nest beyond the limit.
#pragma once
#include <graft/ir/module.hpp>
#include <graft/support/limits.hpp>

namespace graft::inline v0 {

namespace detail {

/// A domain may check every input and result: `static void check(type, data, state&)`.
template <class Domain>
void check_data(const typename Domain::type& type, const data_of<Domain>& data,
                state_of<Domain>& state) {
  if constexpr (requires { Domain::check(type, data, state); })
    Domain::check(type, data, state);
}

template <class Domain>
std::vector<data_of<Domain>>
evaluate_node(const graph<Domain>& g, node_id n, std::span<const data_of<Domain>* const> operands,
              state_of<Domain>& state, const typename evaluation<Domain>::caller& call = {},
              bool* is_undefined = nullptr) {
  std::vector<const typename Domain::type*> types;
  for (const value v : g.results(n))
    types.push_back(&g.type_of(v));
  evaluation<Domain> run(types, state, call, is_undefined);
  return on_error(
      [&] {
        auto results = g.op(n).evaluate(run, operands);
        const bool is_defined = is_undefined == nullptr || !*is_undefined;
        for (std::size_t i = 0; is_defined && i < results.size(); ++i)
          check_data<Domain>(*types[i], results[i], state);
        return results;
      },
      [&](const error& cause) {
        if (is_undefined == nullptr) // The rule that folds names the place itself.
          fail(g.where(n), ": ", cause.what());
      });
}

template <class Domain> class evaluator {
public:
  using data = data_of<Domain>;

  evaluator(const graph_module<Domain>* m, state_of<Domain>& state) : module_(m), state_(state) {}

  /// A value is let go after its last use.
  std::vector<data> run(const graph<Domain>& g, std::vector<data> inputs,
                        std::size_t depth = 0) const {
    const std::vector<node_id> order = g.schedule();
    std::vector<std::vector<data>> held(g.size());
    bind_inputs(g, std::move(inputs), held);
    std::vector<std::size_t> waiting(g.size());
    for (const node_id n : order)
      for (const value v : g.operands(n))
        if (v)
          ++waiting[index_of(v)];

    const auto call = caller(depth);
    std::vector<data> outputs;
    std::vector<const data*> operands;
    for (const node_id n : order) {
      const values used = g.operands(n);
      operands.clear();
      for (const value v : used)
        operands.push_back(v ? &held[index_of(v)][v.index] : nullptr);
      if (g.template is<output_op>(n))
        outputs.push_back(*operands[0]);
      else if (!g.template is<input_op<Domain>>(n))
        held[index_of(n)] = evaluate_node<Domain>(g, n, operands, state_, call);
      for (const value v : used)
        if (v && --waiting[index_of(v)] == 0)
          held[index_of(v)].clear();
    }
    return outputs;
  }

private:
  void bind_inputs(const graph<Domain>& g, std::vector<data> arguments,
                   std::vector<std::vector<data>>& held) const {
    const values inputs = g.inputs();
    if (arguments.size() != inputs.size())
      fail("expected ", inputs.size(), " inputs, but got ", arguments.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      on_error([&] { check_data<Domain>(g.type_of(inputs[i]), arguments[i], state_); },
               [&](const error& cause) {
                 fail("input ", i, " (", g.input_name(i), "): ", cause.what());
               });
      held[index_of(inputs[i])].push_back(std::move(arguments[i]));
    }
  }

  typename evaluation<Domain>::caller caller(std::size_t depth) const {
    if (module_ == nullptr)
      return {};
    return [this, depth](const function_ref& function, std::vector<data> arguments) {
      if (depth == limits::nesting)
        fail("calls are nested more than ", limits::nesting, " deep");
      return run(module_->function(function.name), std::move(arguments), depth + 1);
    };
  }

  const graph_module<Domain>* module_;
  state_of<Domain>& state_;
};

} // namespace detail

/// Runs a function of the module on `inputs`, and returns its outputs. Operators may read and
/// change `state`, which the caller keeps from run to run.
template <class Domain>
std::vector<data_of<Domain>> evaluate(const graph_module<Domain>& m, std::string_view function,
                                      std::vector<data_of<Domain>> inputs,
                                      state_of<Domain>& state) {
  return detail::evaluator<Domain>(&m, state).run(m.function(function), std::move(inputs));
}

/// Runs a graph that calls no function, from a fresh state.
template <class Domain>
std::vector<data_of<Domain>> evaluate(const graph<Domain>& g, std::vector<data_of<Domain>> inputs) {
  state_of<Domain> state{};
  return detail::evaluator<Domain>(nullptr, state).run(g, std::move(inputs));
}

/// The data of a value. Fails unless its operator is `constant_like`.
template <class Domain> data_of<Domain> evaluate_constant(const graph<Domain>& g, value v) {
  if (!v || !g.op(v).template has<constant_like>())
    fail(v ? g.where(v) : "an absent operand", " is not a constant");
  if (g.operand_count(v) != 0)
    fail(g.where(v), " is constant_like, so it cannot have operands");
  state_of<Domain> state{};
  return std::move(detail::evaluate_node<Domain>(g, v, {}, state)[v.index]);
}

}
