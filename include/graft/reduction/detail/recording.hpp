// One run of a module, with the data that reached each value.
#pragma once
#include <graft/ir/evaluate.hpp>

namespace graft::inline v0::detail::reducing {

/// A node of the entry that fails leaves itself and its users without data, and the run goes on.
template <class Domain> class recording {
public:
  using data = data_of<Domain>;
  static constexpr std::size_t most_calls_kept = 256;

  struct function_record {
    /// For each node, its results in the first run of the function. Constants are left out.
    std::vector<std::vector<data>> results;
    /// The arguments of its first calls.
    std::vector<std::vector<data>> calls;
  };

  /// Of the functions that ran.
  std::map<std::string, function_record, std::less<>> functions;
  std::size_t call_count = 0;

  recording() = default;

  /// Every call after `most_calls` fails. A loop calls its body, so that ends any run.
  recording(const graph_module<Domain>& m, const std::string& entry, std::vector<data> inputs,
            std::size_t most_calls)
      : most_calls_(most_calls) {
    state_of<Domain> state{};
    failure_of([&] { run(m, entry, std::move(inputs), state, 0); });
  }

  bool ran_away() const { return call_count > most_calls_; }

  /// Null if it is not known, and for a constant.
  const data* find(std::string_view function, value v) const {
    const auto found = functions.find(function);
    if (found == functions.end() || found->second.results[index_of(v)].empty())
      return nullptr;
    return &found->second.results[index_of(v)][v.index];
  }

private:
  std::vector<data> run(const graph_module<Domain>& m, const std::string& name,
                        std::vector<data> arguments, state_of<Domain>& state, std::size_t depth) {
    const graph<Domain>& g = m.function(name);
    const values inputs = g.inputs();
    if (arguments.size() != inputs.size())
      fail("@", name, " takes ", inputs.size(), " inputs, but got ", arguments.size());
    const auto [entry, is_first] = functions.try_emplace(name);
    if (entry->second.calls.size() < most_calls_kept)
      entry->second.calls.push_back(arguments);
    std::vector<std::vector<data>> passing;
    std::vector<std::vector<data>>& held = is_first ? entry->second.results : passing;
    held.resize(g.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      held[index_of(inputs[i])].push_back(std::move(arguments[i]));
    for (const value input : inputs)
      check_data<Domain>(g.type_of(input), held[index_of(input)][0], state);

    const typename evaluation<Domain>::caller call = [&](const function_ref& callee,
                                                         std::vector<data> passed) {
      if ((++call_count > most_calls_ && has_exceptions) || depth == limits::nesting)
        fail("the run makes too many calls");
      return run(m, callee.name, std::move(passed), state, depth + 1);
    };
    std::vector<data> outputs;
    for (const node_id n : g.schedule()) {
      if (is_leaf(g, n))
        continue;
      const auto step = [&] { run_node(g, n, held, state, call, outputs); };
      depth == 0 ? static_cast<void>(failure_of(step)) : step();
    }
    return outputs;
  }

  static bool is_leaf(const graph<Domain>& g, node_id n) {
    return g.template is<input_op<Domain>>(n) || g.op(n).template has<constant_like>();
  }

  /// A constant is evaluated for each user, since a model's weights may not fit in memory at once.
  static void run_node(const graph<Domain>& g, node_id n, std::vector<std::vector<data>>& held,
                       state_of<Domain>& state, const typename evaluation<Domain>::caller& call,
                       std::vector<data>& outputs) {
    segmented<data, 8> constants;
    std::vector<const data*> operands;
    for (const value v : g.operands(n))
      if (!v)
        operands.push_back(nullptr);
      else if (g.op(v).template has<constant_like>())
        operands.push_back(&constants.emplace_back(evaluate_constant(g, v)));
      else if (held[index_of(v)].empty())
        return;
      else
        operands.push_back(&held[index_of(v)][v.index]);
    if (g.template is<output_op>(n))
      outputs.push_back(*operands[0]);
    else
      held[index_of(n)] = evaluate_node<Domain>(g, n, operands, state, call);
  }

  std::size_t most_calls_ = 0;
};

}
