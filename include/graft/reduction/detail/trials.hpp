// The smallest module so far, and the trial of candidates for its place.
#pragma once
#include <graft/ir/verify.hpp>
#include <graft/reduction/detail/rebuilding.hpp>
#include <graft/reduction/result.hpp>

#include <random>

namespace graft::inline v0::detail::reducing {

/// In this order. Every step lowers it, so the search ends.
struct module_size {
  std::size_t operators = 0, nodes = 0, constants = 0, functions = 0, operands = 0;

  friend auto operator<=>(const module_size&, const module_size&) = default;
};

template <class Domain> module_size size_of(const graph_module<Domain>& m) {
  module_size size{.functions = m.functions.size()};
  for (const auto& [name, g] : m.functions)
    for (const node_id n : all_nodes(g)) {
      ++size.nodes;
      size.operators += is_operator(g, n) ? 1 : 0;
      size.constants += is_constant(g, n) ? 1 : 0;
      for (std::size_t i = 0; i < g.operand_count(n); ++i)
        size.operands += g.operand(n, i) ? 1 : 0;
    }
  return size;
}

template <class Domain> struct candidate {
  graph_module<Domain> module;
  std::vector<data_of<Domain>> inputs;
};

template <class Domain> class trials {
public:
  using data = data_of<Domain>;
  using test = std::function<bool(const graph_module<Domain>&, const std::vector<data>&)>;

  reduced_module<Domain> best;
  /// A run of the best on its inputs. It is empty without them.
  recording<Domain> recorded;
  const bool has_inputs;
  /// How many candidates have been taken.
  std::size_t successes = 0;

  trials(candidate<Domain> original, bool with_inputs, test fails, const reduction_options& options)
      : best{std::move(original.module), std::move(original.inputs), 1}, has_inputs(with_inputs),
        fails_(std::move(fails)), options_(options), size_(size_of(best.module)) {
    on_error([&] { verify(best.module, options.options); },
             [](const error& cause) { fail("the module to reduce is broken: ", cause.what()); });
    if (has_inputs)
      check_inputs();
    if (!fails_(best.module, best.inputs))
      fail("the module does not fail its test, so there is nothing to reduce; the test returns "
           "true for a module that has the fault");
    record();
    most_calls_ += 2 * recorded.call_count;
    samples_runs_ = !has_inputs && has_loop() && !runs_away_on_samples(best.module);
  }

  bool has_stopped() const { return has_stopped_; }

  /// Returns whether what `make` gives, if anything, is now the best. An `error` from it or from
  /// the test only rules out that candidate.
  bool attempt(const std::function<std::optional<candidate<Domain>>()>& make) {
    has_stopped_ = has_stopped_ || best.tests >= options_.most_tests ||
                   (options_.should_stop && options_.should_stop());
    std::optional<candidate<Domain>> next;
    bool is_better = false;
    if (!has_stopped_)
      failure_of([&] { is_better = (next = make()) && keeps_failure(*next); });
    if (!is_better)
      return false;
    best.module = std::move(next->module);
    best.inputs = std::move(next->inputs);
    size_ = size_of(best.module);
    ++successes;
    record();
    return true;
  }

private:
  void check_inputs() const {
    const graph<Domain>& g = best.module.function(options_.entry);
    const values inputs = g.inputs();
    if (inputs.size() != best.inputs.size())
      fail("@", options_.entry, " takes ", inputs.size(), " inputs, but the reducer was given ",
           best.inputs.size());
    state_of<Domain> state{};
    for (std::size_t i = 0; i < inputs.size(); ++i)
      on_error([&] { check_data<Domain>(g.type_of(inputs[i]), best.inputs[i], state); },
               [&](const error& cause) {
                 fail("input ", i, " of the module to reduce: ", cause.what());
               });
  }

  void record() {
    recorded = {};
    if (has_inputs)
      recorded = {best.module, options_.entry, best.inputs, ~std::size_t{0}};
  }

  bool keeps_failure(const candidate<Domain>& next) {
    if (size_of(next.module) >= size_)
      return false;
    verify(next.module, options_.options);
    if (has_inputs && next.module.functions.size() > 1
            ? runs_away(next.module, next.inputs)
            : samples_runs_ && runs_away_on_samples(next.module))
      return false;
    ++best.tests;
    return fails_(next.module, next.inputs);
  }

  // A step may turn a loop into one that never ends, and a test that ran it would not return.

  bool runs_away(const graph_module<Domain>& m, std::vector<data> inputs) const {
    return recording<Domain>(m, options_.entry, std::move(inputs), most_calls_).ran_away();
  }

  bool has_loop() const {
    for (const auto& [name, g] : best.module.functions)
      for (const node_id n : g.schedule())
        if (const auto convention = ask<call_like>(g.op(n), options_.options);
            convention && convention->runs == call_convention::loop)
          return has_exceptions && best.module.functions.contains(options_.entry);
    return false;
  }

  bool runs_away_on_samples([[maybe_unused]] const graph_module<Domain>& m) const {
    std::mt19937_64 random;
    if constexpr (requires(const typename Domain::type& type) { Domain::sample(type, random); })
      for (int round = 0; round < 16; ++round) {
        const graph<Domain>& g = m.function(options_.entry);
        std::vector<data> inputs;
        for (const value input : g.inputs())
          inputs.push_back(Domain::sample(g.type_of(input), random));
        if (runs_away(m, std::move(inputs)))
          return true;
      }
    return false;
  }

  test fails_;
  const reduction_options& options_;
  module_size size_;
  std::size_t most_calls_ = 2'000;
  bool samples_runs_ = false;
  bool has_stopped_ = false;
};

}
