// The query that is satisfiable just if a rewrite can change what a graph does.
#pragma once
#include <graft/proofs/detail/graph_encoder.hpp>
#include <graft/proofs/detail/shape.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> struct rewriting {
  instance<Domain> source;
  graph<Domain> before;
  graph<Domain> after;
};

enum class claim : std::uint8_t {
  /// Where the original is defined, so is the result, with equal outputs and an equal memory.
  whole,
  /// Also the users of the roots get equal operands. That is more than is owed, but spares the
  /// solver all that follows them.
  local,
  /// The whole, given that operands commute where the signature says so.
  commuting,
};

template <class Domain> struct equivalence {
  script query;
  term_list inputs;
  /// The constants that the solver chooses.
  std::map<node_id, std::string> constants;
  term_list addresses;
  /// What each address holds at the start, under `no_node`, and after each `other_writes_op`.
  std::map<node_id, term_list> words;
  std::string unknown_function;

  equivalence(theory<Domain>& meanings, const rewriting<Domain>& step, claim claimed) {
    const shape<Domain>& from = *step.source.of;
    const graph<Domain>& before = step.before;
    graph_encoder<Domain> encoder(meanings, from.module);
    for (const value v : before.inputs())
      inputs.push_back(encoder.declare(before.type_of(v)));
    for (const node_id n : step.source.variables)
      encoder.variables[n] = constants[n] = encoder.declare(before.type_of({n, 0}));
    std::map<node_id, std::string> memories;
    for (std::size_t i = 0; meanings.settings.memory && i < before.size(); ++i)
      if (const auto n = node_id(i); before.template is<other_writes_op<Domain>>(n))
        encoder.variables[n] = memories[n] = encoder.query.declare(encoder.memory_sort());
    encoder.sorts_operands = claimed == claim::commuting;
    if (claimed == claim::local)
      for (const operand_slot& use : inner_uses(step))
        encoder.shared_operands[use];

    const encoded_run expected = encoder.run(before, inputs);
    encoder.departures.clear();
    const encoded_run found = encoder.run(step.after, inputs);
    term_list faults = encoder.departures;
    faults.insert(faults.end(), found.undefined.begin(), found.undefined.end());
    for (std::size_t i = 0; i < found.outputs.size(); ++i)
      faults.push_back(smt::apply("distinct", expected.outputs[i], found.outputs[i]));
    if (expected.memory != found.memory) {
      const std::string at = encoder.touch(encoder.query.declare(meanings.memory().address.name));
      const std::string word = encoder.word_at(expected.memory, at);
      faults.push_back(smt::apply("distinct", word, encoder.word_at(found.memory, at)));
    }
    if (!expected.undefined.empty())
      encoder.query.require(smt::apply("not", any_holds(expected.undefined)));
    encoder.query.require(any_holds(faults));

    addresses = encoder.addresses;
    memories[no_node] = encoder.initial_memory;
    for (const auto& [n, memory] : memories)
      for (term_list& held = words[n]; const std::string& at : addresses)
        held.push_back(encoder.word_at(memory, at));
    unknown_function = encoder.unknown_function;
    query = std::move(encoder.query);
    want_all();
  }

  /// The uses of the roots by other operations. Without any, `local` claims just the `whole`.
  static std::vector<operand_slot> inner_uses(const rewriting<Domain>& step) {
    const graph<Domain>& g = step.before;
    const std::vector<node_id>& roots = step.source.of->roots;
    std::vector<operand_slot> all;
    for (const node_id root : roots)
      for (const node_id user : g.users(root))
        if (!g.is_input_or_output(user) && std::ranges::find(roots, user) == roots.end())
          for (std::size_t i = 0; i < g.operand_count(user); ++i)
            if (g.operand(user, i).node == root)
              all.emplace_back(user, i);
    return all;
  }

private:
  void want_all() {
    query.wanted = inputs;
    query.wanted.insert(query.wanted.end(), addresses.begin(), addresses.end());
    for (const auto& constant : constants)
      query.wanted.push_back(constant.second);
    for (const auto& [n, held] : words)
      query.wanted.insert(query.wanted.end(), held.begin(), held.end());
  }
};

}
