// From graphs to terms.
#pragma once
#include <graft/ir/evaluate.hpp>
#include <graft/ir/interface.hpp>
#include <graft/proofs/detail/other_writes.hpp>
#include <graft/proofs/detail/script.hpp>
#include <graft/proofs/detail/theory.hpp>
#include <graft/proofs/encoding.hpp>

namespace graft::inline v0::detail::proving {

/// Where a run ends.
struct encoded_run {
  term_list outputs;
  /// Empty if the settings have no memory.
  std::string memory;
  /// It is undefined if any of these holds.
  term_list undefined;
};

/// An operand, by its user and its position.
using operand_slot = std::pair<node_id, std::size_t>;

/// Writes runs that start from one memory into one script.
template <class Domain> class graph_encoder {
public:
  using type = typename Domain::type;

  script query;
  std::string initial_memory;
  /// All that a run has loaded from or stored to.
  term_list addresses;
  /// A function that is in no module, if any was called.
  std::string unknown_function;

  // These concern the outermost graph.

  /// What stands for a constant, or for the memory after an `other_writes_op`.
  std::map<node_id, std::string> variables;
  /// Whether operands that commute are put in one order.
  bool sorts_operands = false;
  /// The first run notes the terms at these operands. A later run takes those instead of its own,
  /// and adds to `departures` the condition under which that is wrong.
  std::map<operand_slot, std::string> shared_operands;
  term_list departures;

  /// `functions` may be null.
  graph_encoder(theory<Domain>& meanings, const graph_module<Domain>* functions)
      : theory_(meanings), module_(functions) {
    if (theory_.settings.memory)
      initial_memory = query.declare(memory_sort());
  }

  const smt::sort<data_of<Domain>>& sort_of(const type& of) { return theory_.sort_of(of); }

  std::string memory_sort() const {
    return smt::apply("Array", theory_.memory().address.name, theory_.memory().word.name);
  }

  /// Any value of the type.
  std::string declare(const type& of) {
    const std::string name = query.declare(sort_of(of).name);
    if (const std::string& constraint = sort_of(of).constraint; !constraint.empty())
      query.require(bind(constraint, {name}));
    return name;
  }

  /// Lists it among the `addresses`, and gives its name.
  std::string touch(const std::string& address) {
    const std::string name = query.define(theory_.memory().address.name, address);
    if (std::find(addresses.begin(), addresses.end(), name) == addresses.end())
      addresses.push_back(name);
    return name;
  }

  std::string word_at(const std::string& memory, const std::string& address) {
    return query.define(theory_.memory().word.name, smt::apply("select", memory, address));
  }

  /// Fails, naming the operator, for one that has no encoding or whose encoding fails.
  encoded_run run(const graph<Domain>& g, const term_list& inputs) {
    run_ = {{}, initial_memory, {}};
    run_.outputs = encode(g, inputs);
    return run_;
  }

  // For `smt::node`.

  /// Gives `$0`, `$1` and so on their meaning. Text that is not one term could derail the solver.
  static std::string bind(const std::string& term, const term_list& operands) {
    if (expressions_in(term).size() != 1)
      fail("'", term, "' is not one term");
    std::string names;
    for (std::size_t i = 0; i < operands.size() && term.find('$') != term.npos; ++i)
      if (!operands[i].empty())
        names += "($" + std::to_string(i) + ' ' + operands[i] + ')';
    return names.empty() ? term : "(let (" + names + ") " + term + ')';
  }

  void undefined_if(const std::string& condition) {
    run_.undefined.push_back(query.define("Bool", condition));
  }

  std::string load(const std::string& address) { return word_at(run_.memory, touch(address)); }

  void store(const std::string& address, const std::string& word) {
    run_.memory =
        query.define(memory_sort(), smt::apply("store", run_.memory, touch(address), word));
  }

  term_list call(const graph<Domain>& g, node_id caller, const function_ref& function,
                 const term_list& arguments, const std::string& condition) {
    encoded_run outer = std::exchange(run_, {{}, run_.memory, {}});
    const term_list outputs = module_ != nullptr ? call_known(function, arguments)
                                                 : call_unknown(g, caller, function, arguments);
    const encoded_run inner = std::exchange(run_, std::move(outer));
    if (!inner.undefined.empty())
      undefined_if(smt::apply("and", condition, any_holds(inner.undefined)));
    if (inner.memory != run_.memory)
      run_.memory =
          query.define(memory_sort(), smt::apply("ite", condition, inner.memory, run_.memory));
    return outputs;
  }

private:
  term_list encode(const graph<Domain>& g, const term_list& inputs) {
    const values parameters = g.inputs();
    if (parameters.size() != inputs.size())
      fail("the function takes ", parameters.size(), " arguments, not ", inputs.size());
    std::vector<term_list> results(g.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      results[index_of(parameters[i])] = {
          query.define(sort_of(g.type_of(parameters[i])).name, inputs[i])};
    term_list outputs;
    for (const node_id n : g.schedule()) {
      term_list operands;
      for (const value v : g.operands(n))
        operands.push_back(v ? results[index_of(v)][v.index] : "");
      if (calls_.empty())
        adjust(g, n, operands);
      if (g.template is<output_op>(n))
        outputs.push_back(operands[0]);
      else if (!g.is_input_or_output(n))
        results[index_of(n)] = on_error(
            [&] { return encode(g, n, std::move(operands)); },
            [&](const error& cause) { fail("the operator ", g.op(n).name(), ": ", cause.what()); });
    }
    return outputs;
  }

  void adjust(const graph<Domain>& g, node_id n, term_list& operands) {
    for (auto at = shared_operands.lower_bound({n, 0});
         at != shared_operands.end() && at->first.first == n; ++at) {
      if (at->first.second >= operands.size() || operands[at->first.second].empty())
        continue; // It was another root, and its number has gone to a new node.
      std::string& own = operands[at->first.second];
      if (at->second.empty())
        at->second = own;
      departures.push_back(smt::apply("distinct", own, at->second));
      own = at->second;
    }
    const op_signature& signature = g.op(n).signature();
    bool sorts = sorts_operands && signature.commutative;
    for (std::size_t i = 1; sorts && i < signature.operands; ++i)
      sorts = &g.type_of(g.operand(n, 0)) == &g.type_of(g.operand(n, i));
    if (sorts)
      std::sort(operands.begin(), operands.begin() + signature.operands);
  }

  term_list encode(const graph<Domain>& g, node_id n, term_list operands) {
    if (!g.is_pure(n))
      theory_.memory(); // Without one, an effect would be taken for none.
    if (const auto variable = variables.find(n); calls_.empty() && variable != variables.end()) {
      if (g.is_pure(n))
        return {variable->second};
      run_.memory = variable->second;
      return {};
    }
    smt::node<Domain> place(*this, g, n, std::move(operands));
    const auto given = ask<smt::encoding<Domain>>(g.op(n), theory_.settings.options, place);
    term_list results = given ? given->all() : evaluated(g, n);
    if (results.size() != g.result_count(n))
      fail("its encoding gives ", results.size(), " results, but it has ", g.result_count(n));
    for (std::uint32_t i = 0; i < results.size(); ++i)
      results[i] = query.define(sort_of(g.type_of({n, i})).name,
                                given ? place.bound(results[i]) : results[i]);
    return results;
  }

  term_list evaluated(const graph<Domain>& g, node_id n) {
    if (g.operand_count(n) != 0 || !g.is_pure(n) || !g.op(n).evaluates())
      fail("it has no encoding; list smt::encoding in its traits, or attach one to the options");
    state_of<Domain> state{};
    term_list literals;
    for (const auto& data : evaluate_node<Domain>(g, n, {}, state))
      literals.push_back(
          sort_of(g.type_of({n, static_cast<std::uint32_t>(literals.size())})).write(data));
    return literals;
  }

  term_list call_known(const function_ref& function, const term_list& arguments) {
    if (std::find(calls_.begin(), calls_.end(), function.name) != calls_.end() ||
        calls_.size() == limits::nesting)
      fail("@", function.name, " calls itself, or is called too deep");
    calls_.push_back(function.name);
    const term_list outputs = encode(module_->function(function.name), arguments);
    calls_.pop_back();
    return outputs;
  }

  /// Its results, what it writes and whether it fails are functions of all that it can see.
  term_list call_unknown(const graph<Domain>& g, node_id caller, const function_ref& function,
                         term_list seen) {
    unknown_function = function.name;
    if (!g.is_pure(caller))
      seen.push_back(run_.memory);
    const auto part = [&](const auto& which, const std::string& sort) {
      return query.apply_unknown(message("@", function.name, " ", which), seen, sort);
    };
    term_list outputs;
    for (const value v : g.results(caller))
      outputs.push_back(part(v.index, sort_of(g.type_of(v)).name));
    undefined_if(part("fails", "Bool"));
    if (!g.is_pure(caller) && !g.op(caller).signature().reads)
      run_.memory = part("writes", memory_sort());
    return outputs;
  }

  theory<Domain>& theory_;
  const graph_module<Domain>* module_;
  encoded_run run_;
  /// The functions that are being encoded, beyond the outermost.
  std::vector<std::string> calls_;
};

}
