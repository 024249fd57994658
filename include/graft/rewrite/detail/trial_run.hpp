// Runs a module for the rule checker, which must not wait for a loop that never ends.
#pragma once
#include <graft/rewrite/detail/difference.hpp>

#include <random>

namespace graft::inline v0::detail {

/// Stands for the domain's writes, if the check knows of none. After it, the operator that it names
/// gives other results than before, though the same for the same operands.
struct unknown_write_op {
  static constexpr op_signature signature{.name = "unknown_write"};
  BOOST_HANA_DEFINE_STRUCT(unknown_write_op, (std::string, changes));
  void infer() const {}
};

template <class Domain> class trial_run {
public:
  using data = data_of<Domain>;

  state_of<Domain> state{};
  std::size_t calls = 0;
  /// The functions that have run.
  std::set<const graph<Domain>*> entered;
  /// The operator that an unknown write has changed, if any.
  std::string changed;
  /// Whether this made a read after an unknown write that the original did not, so that the two
  /// cannot be compared.
  bool has_strayed = false;

  /// `original` is the run that this one is to be compared with.
  trial_run(const graph_module<Domain>& m, std::size_t most_calls,
            const trial_run* original = nullptr)
      : module_(m), most_calls_(most_calls), original_(original) {}

  /// Fails as `evaluate` does, and after too many calls.
  std::vector<data> run(std::string_view function, std::vector<data> inputs,
                        std::size_t depth = 0) {
    const graph<Domain>& g = module_.function(function);
    entered.insert(&g);
    std::vector<std::vector<data>> held(g.size());
    const values declared = g.inputs();
    if (inputs.size() != declared.size())
      fail("expected ", declared.size(), " inputs, but got ", inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      check_data<Domain>(g.type_of(declared[i]), inputs[i], state);
      held[index_of(declared[i])].push_back(std::move(inputs[i]));
    }

    const auto call = caller(depth);
    std::vector<std::size_t> reads(g.size());
    std::vector<data> outputs;
    std::vector<const data*> operands;
    for (const node_id n : g.schedule()) {
      const values used = g.operands(n);
      operands.clear();
      for (const value v : used)
        operands.push_back(v ? &held[index_of(v)][v.index] : nullptr);
      if (g.template is<output_op>(n))
        outputs.push_back(*operands[0]);
      else if (!g.is_input_or_output(n))
        held[index_of(n)] = step(g, n, operands, call);
      for (const value v : used)
        if (v && ++reads[index_of(v)] == g.use_count(v.node))
          held[index_of(v)].clear();
    }
    return outputs;
  }

private:
  using caller_type = typename evaluation<Domain>::caller;

  struct made_up_read {
    std::size_t writes;
    operation<Domain> op;
    std::vector<data> operands;
    std::vector<data> results;
  };

  caller_type caller(std::size_t depth) {
    return [this, depth](const function_ref& function, std::vector<data> arguments) {
      if (depth == limits::nesting)
        fail("calls are nested more than ", limits::nesting, " deep");
      if (++calls > most_calls_)
        fail("the run has not ended after ", most_calls_, " calls");
      return run(function.name, std::move(arguments), depth + 1);
    };
  }

  std::vector<data> step(const graph<Domain>& g, node_id n, std::span<const data* const> operands,
                         const caller_type& call) {
    if (const auto* write = g.template get_if<unknown_write_op>(n)) {
      changed = write->changes;
      ++writes_;
      return {};
    }
    std::vector<data> results = evaluate_node<Domain>(g, n, operands, state, call);
    return writes_ > 0 && g.op(n).name() == changed ? make_up(g, n, operands) : results;
  }

  std::vector<data> make_up(const graph<Domain>& g, node_id n,
                            std::span<const data* const> operands) {
    made_up_read read{writes_, g.op(n), {}, {}};
    for (const data* operand : operands)
      if (operand != nullptr)
        read.operands.push_back(*operand);
    const auto agree = [](const data& a, const data& b) { return !difference<Domain>(a, b); };
    for (const made_up_read& earlier : (original_ != nullptr ? original_ : this)->reads_)
      if (earlier.writes == read.writes && earlier.op == read.op &&
          std::ranges::equal(earlier.operands, read.operands, agree))
        return earlier.results;
    has_strayed = original_ != nullptr;
    std::mt19937_64 random(hash_combine(g.size(), reads_.size()));
    for (const value v : g.results(n))
      read.results.push_back(Domain::sample(g.type_of(v), random));
    return reads_.emplace_back(std::move(read)).results;
  }

  const graph_module<Domain>& module_;
  std::size_t most_calls_;
  const trial_run* original_;
  std::size_t writes_ = 0;
  std::vector<made_up_read> reads_;
};

}
