// The operations that the rule checker can put around a pattern, with the types that they take.
#pragma once
#include <graft/ir/graph.hpp>

namespace graft::inline v0::detail {

template <class Domain> class vocabulary {
public:
  using type = typename Domain::type;

  /// One way to use an operation. Types are given by their position in the check's list.
  struct usage {
    operation<Domain> op;
    std::vector<std::size_t> operands;
    /// One that is not listed is past the end.
    std::vector<std::size_t> results;
  };

  /// By the name of their operator.
  std::map<std::string_view, std::vector<usage>> usages;
  /// An operator with effects and results that the pattern has twice, if there is one.
  std::string_view repeated_effect;

  explicit vocabulary(std::span<const type> types) : types_(types) {}

  std::size_t position_of(const type& wanted) const {
    const auto is_it = [&](const type& t) { return attribute_traits<type>::equal(t, wanted); };
    return static_cast<std::size_t>(std::ranges::find_if(types_, is_it) - types_.begin());
  }

  void learn(const operation<Domain>& op) {
    std::vector<operation<Domain>>& variants = known_[op.name()];
    if (!op.evaluates() || std::ranges::count(variants, op) > 0 || !op.callees().empty())
      return;
    variants.push_back(op);
    graph<Domain> trial;
    for (const type& listed : types_)
      trial.input("", listed);
    const op_signature& signature = op.signature();
    const std::size_t most = signature.operands + signature.optional + (signature.variadic ? 2 : 0);
    for (std::size_t count = signature.operands; count <= most; ++count)
      try_types(op, count, trial);
  }

  /// Takes the first few variants of each operator.
  void learn(const graph<Domain>& g) {
    constexpr std::size_t most_variants = 8;
    for (const node_id n : g.schedule())
      if (!g.is_input_or_output(n) && known_[g.op(n).name()].size() < most_variants)
        learn(g.op(n));
  }

  /// For a graph that is just the pattern.
  void learn_pattern(const graph<Domain>& g) {
    learn(g);
    std::set<std::string_view> effects;
    for (const node_id n : g.schedule())
      if (g.topology()[n].is_ordered() && g.result_count(n) > 0 &&
          !effects.insert(g.op(n).name()).second)
        repeated_effect = g.op(n).name();
  }

  /// Whether the domain has a state, but nothing is known that could change the repeated effect.
  bool lacks_writes() const {
    const auto writes = [&](const auto& entry) {
      const op_signature& signature = entry.second.front().op.signature();
      return !signature.pure && !signature.reads && entry.first != repeated_effect;
    };
    return !std::is_empty_v<state_of<Domain>> && !repeated_effect.empty() &&
           std::ranges::none_of(usages, writes);
  }

private:
  /// Tries each type throughout, and then the first of the mixtures.
  void try_types(const operation<Domain>& op, std::size_t count, graph<Domain>& trial) {
    constexpr std::size_t most_mixtures = 64;
    for (std::size_t position = 0; position < (count == 0 ? 1 : types_.size()); ++position)
      try_usage({op, std::vector(count, position), {}}, trial);
    for (std::size_t mixture = 1; mixture <= most_mixtures; ++mixture) {
      std::vector<std::size_t> operands;
      std::size_t digits = mixture;
      for (; operands.size() < count; digits /= types_.size())
        operands.push_back(digits % types_.size());
      if (digits > 0)
        return;
      if (std::ranges::count(operands, operands[0]) < std::ssize(operands))
        try_usage({op, std::move(operands), {}}, trial);
    }
  }

  void try_usage(usage tried, graph<Domain>& trial) {
    const values inputs = trial.inputs();
    values operands;
    for (const std::size_t position : tried.operands)
      operands.push_back(inputs[position]);
    failure_of([&] {
      for (const value v : trial.results(trial.add(tried.op, operands)))
        tried.results.push_back(position_of(trial.type_of(v)));
      usages[tried.op.name()].push_back(tried);
    });
  }

  std::span<const type> types_;
  std::map<std::string_view, std::vector<operation<Domain>>> known_;
};

}
