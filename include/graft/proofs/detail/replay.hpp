// Runs the solver's counterexample through the evaluator.
#pragma once
#include <graft/proofs/detail/coverage.hpp>
#include <graft/proofs/detail/equivalence.hpp>
#include <graft/proofs/detail/solver_session.hpp>
#include <graft/proofs/proof.hpp>

namespace graft::inline v0::detail::proving {

/// What the evaluator makes of a graph.
template <class Domain> struct evaluated_run {
  state_of<Domain> state;
  std::vector<data_of<Domain>> outputs = {};
  std::optional<std::string> failure = {};

  evaluated_run(const graph<Domain>& g, const graph_module<Domain>* module,
                const std::vector<data_of<Domain>>& inputs, state_of<Domain> start)
      : state(std::move(start)) {
    failure = failure_of([&] { outputs = evaluator<Domain>(module, state).run(g, inputs); });
  }
};

/// Stores the model's words at its addresses.
template <class Domain>
state_change<state_of<Domain>> stores_of(theory<Domain>& meanings, const answer& model,
                                         const term_list& addresses, const term_list& words) {
  std::map<std::string, std::string> cells;
  for (std::size_t i = 0; i < addresses.size(); ++i)
    cells[model[addresses[i]]] = model[words[i]];
  const auto describe = [](const auto& cell) { return cell.second + " at " + cell.first; };
  return {names_of_all(cells, describe), [cells, memory = meanings.settings.memory](auto& state) {
            for (const auto& [address, word] : cells)
              memory->store(state, address, word);
          }};
}

/// Such as "for x = 3, y = 0, ".
template <class Domain>
std::string describe_inputs(theory<Domain>& meanings, const graph<Domain>& g,
                            const std::vector<data_of<Domain>>& inputs, const std::string& memory) {
  std::string text;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    text += message(i == 0 ? "for " : "", g.input_name(i), " = ",
                    meanings.show(g.type_of(g.inputs()[i]), inputs[i]), ", ");
  return memory.empty() ? text : message(text, "with ", memory, ", ");
}

template <class Domain> struct replay {
  counterexample<Domain> example;
  /// The inputs and the memory, in words.
  std::string occasion;
  /// Empty if the evaluator finds the rewrite right.
  std::string difference;
  /// Why the original cannot be evaluated, if it cannot.
  std::optional<std::string> obstacle;

  /// Fails if the model cannot be read.
  replay(theory<Domain>& meanings, const rewriting<Domain>& step, const equivalence<Domain>& asked,
         const answer& model)
      : example{step.before, step.after} {
    const values inputs = step.before.inputs();
    for (std::size_t i = 0; i < inputs.size(); ++i)
      example.inputs.push_back(
          meanings.sort_of(step.before.type_of(inputs[i])).read(model[asked.inputs[i]]));
    const auto start = stores_of(meanings, model, asked.addresses, asked.words.at(no_node));
    start.make(example.state);
    occasion = describe_inputs(meanings, step.before, example.inputs, start.description);

    const graph_module<Domain>* module = step.source.of->module;
    const evaluated_run<Domain> expected(step.before, module, example.inputs, example.state);
    if (obstacle = expected.failure; obstacle)
      return;
    const evaluated_run<Domain> found(step.after, module, example.inputs, example.state);
    if (found.failure)
      difference = "the result is undefined: " + *found.failure;
    for (std::size_t i = 0; difference.empty() && i < found.outputs.size(); ++i) {
      const auto& type = step.before.type_of(step.before.outputs()[i]);
      const auto& write = meanings.sort_of(type).write;
      if (write(found.outputs[i]) != write(expected.outputs[i]))
        difference = message("output ", i, " is ", meanings.show(type, found.outputs[i]), ", not ",
                             meanings.show(type, expected.outputs[i]));
    }
    for (std::size_t i = 0; difference.empty() && i < asked.addresses.size(); ++i) {
      const std::string& at = model[asked.addresses[i]];
      const auto& load = meanings.memory().load;
      if (load(found.state, at) != load(expected.state, at))
        difference = message("the memory at ", at, " holds ", load(found.state, at), ", not ",
                             load(expected.state, at));
    }
  }
};

}
