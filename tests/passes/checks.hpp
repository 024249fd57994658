// What every run of a pass must satisfy, whatever the graph.
#pragma once
#include <graft/tensor.hpp>

#include <doctest/doctest.h>
#include <graft/passes.hpp>

namespace pass_checks {

using namespace graft;
using namespace graft::tensor;

inline const pass_table<domain>& all_passes() {
  static const auto table = pass_table<domain>::of<shared_pipeline, optional_passes>();
  return table;
}

inline std::string text_of(tensor_module m) {
  m.properties.clear();
  return to_text(m, {.origins = false});
}

/// Runs a pass or the whole pipeline, and the verifier after each change.
inline bool run_named(const std::string& name, tensor_module& m, context<domain> c = {}) {
  c.verify = true;
  m.properties.emplace(functional::name);
  if (name == "shared_pipeline")
    return run<shared_pipeline>(m, c);
  return all_passes().run(m, std::array{name}, c);
}

/// Every symbol takes the value in its range that is nearest to `size`.
inline std::vector<array> sample_inputs(const tensor_graph& g, std::int64_t size) {
  std::mt19937_64 random(size);
  std::vector<array> inputs;
  for (const value input : g.inputs()) {
    const tensor_type& type = g.type_of(input);
    std::vector<const size_atom*> symbols;
    for (const size_expr& extent : type.shape)
      collect_symbols(extent, symbols);
    size_bindings sizes;
    for (const size_atom* symbol : symbols)
      sizes[symbol->name] = std::clamp(size, symbol->range.low, symbol->range.high);
    inputs.push_back(
        domain::sample(type.with(to_dimensions(fixed_shape(type.shape, sizes))), random));
  }
  return inputs;
}

/// Two runs in a row, so that state counts too.
inline void check_same_results(const tensor_module& before, const tensor_module& after) {
  interpreter original(before), rewritten(after);
  for (const std::int64_t size : {5, 1}) {
    const std::vector<array> inputs = sample_inputs(before.function(), size);
    const std::vector<array> wanted = original.run(inputs), got = rewritten.run(inputs);
    REQUIRE(got.size() == wanted.size());
    for (std::size_t i = 0; i < got.size(); ++i)
      CHECK(difference(got[i], wanted[i]).value_or("") == "");
  }
}

/// Gives the rewritten module. It computes the same, has no dead nodes, and is settled.
inline tensor_module checked_run(const std::string& name, const tensor_module& before,
                                 const context<domain>& c = {}) {
  tensor_module after = before;
  if (!run_named(name, after, c))
    return after;
  INFO("after ", name, ":\n", text_of(after));
  check_same_results(before, after);
  tensor_module again = after;
  for (auto& function : again.functions)
    CHECK_FALSE(function.second.compact());
  CHECK_FALSE(run_named(name, again));
  return after;
}

} // namespace pass_checks
