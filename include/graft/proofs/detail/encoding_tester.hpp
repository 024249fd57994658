// Compares what the solver makes of a graph's encoding with what the evaluator makes of the graph.
#pragma once
#include <graft/proofs/detail/replay.hpp>
#include <graft/proofs/detail/rows.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> class encoding_tester {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  std::size_t cases = 0;

  encoding_tester(theory<Domain>& meanings, solver_session& solver)
      : theory_(meanings), solver_(solver) {}

  /// Runs it on about `budget` inputs, and fails at the first disagreement. `module` may be null.
  void test(const graph<Domain>& g, const graph_module<Domain>* module, std::size_t budget) {
    std::vector<std::vector<data>> lists;
    std::vector<std::size_t> sizes;
    for (const value v : g.inputs())
      sizes.push_back(lists.emplace_back(values_of(g.type_of(v))).size());
    const std::vector<row> rows = rows_of(sizes, budget, cases);
    std::vector<trial> batch;
    for (const row& positions : rows) {
      std::vector<data> inputs;
      for (std::size_t i = 0; i < positions.size(); ++i)
        inputs.push_back(lists[i][positions[i]]);
      batch.push_back(encode(g, module, std::move(inputs)));
      if (batch.size() == batch_size || &positions == &rows.back())
        judge(g, module, std::exchange(batch, {}));
    }
  }

private:
  static constexpr std::size_t batch_size = 128;
  static constexpr std::size_t watched_addresses = 4;

  struct trial {
    std::vector<data> inputs;
    script query = {};
    term_list outputs = {};
    std::string is_undefined = {};
    term_list addresses = {};
    term_list initial_words = {};
    term_list final_words = {};
  };

  /// The sort's own, with the domain's samples among them after the first few.
  std::vector<data> values_of(const type& of) {
    std::vector<data> all = theory_.sort_of(of).values;
    if constexpr (requires { Domain::sample(of, random_); })
      for (std::size_t at = std::min<std::size_t>(all.size(), 8); at <= 128; at += 4)
        all.insert(all.begin() + std::min(at, all.size()), Domain::sample(of, random_));
    return all;
  }

  trial encode(const graph<Domain>& g, const graph_module<Domain>* module,
               std::vector<data> inputs) {
    trial made{std::move(inputs)};
    graph_encoder<Domain> encoder(theory_, module);
    const bool has_effects = g.topology().last_effect != no_node;
    term_list literals;
    for (const value v : g.inputs())
      literals.push_back(theory_.sort_of(g.type_of(v)).write(made.inputs[literals.size()]));
    const encoded_run end = encoder.run(g, literals);
    made.outputs = end.outputs;
    made.is_undefined = encoder.query.define("Bool", any_holds(end.undefined));
    if (has_effects)
      watch_memory(g, literals, end, encoder, made);
    made.query = std::move(encoder.query);
    made.query.wanted = {made.is_undefined};
    for (const term_list* some :
         {&made.outputs, &made.addresses, &made.initial_words, &made.final_words})
      made.query.wanted.insert(made.query.wanted.end(), some->begin(), some->end());
    return made;
  }

  /// Beside the addresses that the encoding names, it watches some that `evaluate` may use instead.
  /// Each starts with a seeded word, which the first of equal addresses decides.
  void watch_memory(const graph<Domain>& g, const term_list& literals, const encoded_run& end,
                    graph_encoder<Domain>& encoder, trial& made) {
    const auto& memory = theory_.memory();
    for (std::size_t i = 0; i < literals.size(); ++i)
      if (theory_.sort_of(g.type_of(g.inputs()[i])).name == memory.address.name)
        encoder.touch(literals[i]);
    for (std::size_t i = 0; i < std::min(watched_addresses, memory.address.values.size()); ++i)
      encoder.touch(memory.address.values[i]);
    for (const std::string& at : encoder.addresses) {
      made.initial_words.push_back(encoder.word_at(encoder.initial_memory, at));
      made.final_words.push_back(encoder.word_at(end.memory, at));
      term_list reasons{smt::apply("=", made.initial_words.back(),
                                   memory.word.values[random_() % memory.word.values.size()])};
      for (const std::string& earlier : made.addresses)
        reasons.push_back(smt::apply("=", at, earlier));
      encoder.query.require(any_holds(reasons));
      made.addresses.push_back(at);
    }
  }

  void judge(const graph<Domain>& g, const graph_module<Domain>* module,
             const std::vector<trial>& batch) {
    std::vector<const script*> queries;
    for (const trial& each : batch)
      queries.push_back(&each.query);
    const std::vector<answer> answers = solver_.ask_quickly(queries, true);
    for (std::size_t i = 0; i < batch.size(); ++i, ++cases) {
      const trial& each = batch[i];
      const answer model =
          answers[i].found == answer::satisfiable ? answers[i] : solver_.ask(each.query);
      if (model.found != answer::satisfiable)
        fail(model.found == answer::undecided ? model.reason : "the preamble contradicts it");
      const auto start = stores_of(theory_, model, each.addresses, each.initial_words);
      state_of<Domain> state{};
      start.make(state);
      on_error([&] { compare(g, each, model, {g, module, each.inputs, state}, state); },
               [&](const error& cause) {
                 fail(describe_inputs(theory_, g, each.inputs, start.description), cause.what());
               });
    }
  }

  void compare(const graph<Domain>& g, const trial& asked, const answer& model,
               const evaluated_run<Domain>& run, state_of<Domain> state) {
    if (run.failure && model[asked.is_undefined] != "true")
      fail("the encoding is defined, but evaluate fails: ", *run.failure);
    if (!run.failure && model[asked.is_undefined] == "true")
      fail("the encoding is undefined, but evaluate is not");
    if (run.failure)
      return;
    for (std::size_t i = 0; i < run.outputs.size(); ++i) {
      const type& of = g.type_of(g.outputs()[i]);
      const auto& sort = theory_.sort_of(of);
      const data encoded = sort.read(model[asked.outputs[i]]);
      const data& expected = run.outputs[i];
      if (sort.write(encoded) != sort.write(expected))
        fail("the encoding gives ", theory_.show(of, encoded), ", but evaluate ",
             theory_.show(of, expected));
      if constexpr (std::equality_comparable<data>)
        if (const data same = expected; same == expected && encoded != expected) // NaN is neither.
          fail("the sort ", sort.name, " cannot hold all of the result");
    }
    for (std::size_t i = 0; i < asked.addresses.size(); ++i) {
      const auto& memory = theory_.memory();
      const std::string& at = model[asked.addresses[i]];
      if (model[asked.final_words[i]] != model[asked.initial_words[i]])
        memory.store(state, at, model[asked.final_words[i]]);
      if (memory.load(state, at) != memory.load(run.state, at))
        fail("the encoding leaves ", memory.load(state, at), " at ", at, ", but evaluate ",
             memory.load(run.state, at));
    }
    if constexpr (std::equality_comparable<state_of<Domain>>)
      if (const state_of<Domain> same = run.state; same == run.state && state != run.state)
        fail("evaluate changes the state in a way that the encoding does not");
  }

  theory<Domain>& theory_;
  solver_session& solver_;
  std::mt19937_64 random_;
};

}
