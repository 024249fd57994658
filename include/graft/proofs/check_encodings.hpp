// Tests encodings against `evaluate`. A proof is worth only as much as they are.
#pragma once
#include <graft/proofs/detail/choices.hpp>
#include <graft/proofs/detail/encoding_tester.hpp>

namespace graft::inline v0 {

/// What `check_encodings` found. The encodings have passed if there are no faults.
struct encoding_check {
  /// How many runs were compared.
  std::size_t cases = 0;
  /// At most one for each type, operation and function.
  std::vector<std::string> faults = {};
};

/// A line of counts, and then a line for each fault.
inline std::string to_string(const encoding_check& checked) {
  std::string text = message(checked.cases, " cases, ", checked.faults.size(),
                             checked.faults.size() == 1 ? " fault\n" : " faults\n");
  for (const std::string& fault : checked.faults)
    text += message("  ", fault, "\n");
  return text;
}

namespace detail::proving {

/// The operation on each combination of operands that it takes.
template <class Domain>
std::vector<graph<Domain>> uses_of(const operation<Domain>& op,
                                   const proof_settings<Domain>& settings) {
  const op_signature& signature = op.signature();
  const std::size_t fixed = signature.operands + signature.optional;
  std::vector<graph<Domain>> all;
  std::optional<std::string> obstacle;
  choices choose;
  do {
    graph<Domain> g;
    values operands(fixed + (signature.variadic ? choose.among(4) : 0));
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (i < signature.operands || i >= fixed || choose.either())
        operands[i] = g.input(message("$", i), choose.one_of(settings.types));
    obstacle = failure_of([&] {
      for (const value v : g.results(g.add(op, operands)))
        g.output("", v);
      all.push_back(std::move(g));
    });
  } while (choose.advance());
  if (all.empty())
    fail("it takes none of the types: ", *obstacle);
  return all;
}

/// Fails if `evaluate` minds the order of the first two operands.
template <class Domain>
void test_commuting(theory<Domain>& meanings, const graph<Domain>& g, std::size_t budget) {
  const values inputs = g.inputs();
  if (&g.type_of(inputs[0]) != &g.type_of(inputs[1]))
    return;
  std::vector<std::size_t> sizes;
  for (const value v : inputs)
    sizes.push_back(meanings.sort_of(g.type_of(v)).values.size());
  const auto written = [&](const std::vector<data_of<Domain>>& arguments) {
    const evaluated_run<Domain> run(g, nullptr, arguments, {});
    term_list all;
    for (const auto& output : run.outputs)
      all.push_back(meanings.sort_of(g.type_of(g.outputs()[all.size()])).write(output));
    return all;
  };
  for (const row& positions : rows_of(sizes, budget, 0)) {
    std::vector<data_of<Domain>> listed;
    for (const value v : inputs)
      listed.push_back(meanings.sort_of(g.type_of(v)).values[positions[listed.size()]]);
    std::vector<data_of<Domain>> swapped = listed;
    std::iter_swap(swapped.begin(), swapped.begin() + 1);
    if (written(listed) != written(swapped))
      fail(describe_inputs(meanings, g, listed, ""), "it does not commute, as its signature says");
  }
}

template <class Domain>
void test_operation(encoding_tester<Domain>& tester, theory<Domain>& meanings,
                    const operation<Domain>& op) {
  const proof_settings<Domain>& settings = meanings.settings;
  if (!op.callees().empty()) {
    for (const graph_module<Domain>& module : settings.graphs)
      for (const auto& function : module.functions)
        for (const node_id n : function.second.schedule())
          if (function.second.op(n).id() == op.id())
            return;
    fail("it calls a function, so one of the graphs must hold it");
  }
  const std::vector<graph<Domain>> uses = uses_of(op, settings);
  const std::size_t budget = std::max<std::size_t>(settings.samples / uses.size(), 16);
  for (const graph<Domain>& g : uses) {
    tester.test(g, nullptr, budget);
    if (op.signature().commutative && op.signature().operands > 1)
      test_commuting(meanings, g, budget);
  }
}

} // namespace detail::proving

/// Tests the sort of each type, each operation with all the operands that it takes, and each
/// function of the graphs, on about `samples` inputs each. It fails as `prove_rule` does, and if
/// there is nothing to test.
template <class Domain> encoding_check check_encodings(const proof_settings<Domain>& settings) {
  namespace proving = detail::proving;
  if (settings.operations.empty() && settings.graphs.empty())
    fail("check_encodings tests the settings' operations and graphs, but there are none");
  proving::theory<Domain> meanings(settings);
  proving::solver_session solver(settings.solver);
  proving::encoding_tester<Domain> tester(meanings, solver);
  encoding_check result;
  const auto test = [&](const std::string& subject, const auto& body) {
    if (const std::optional<std::string> fault = detail::failure_of(body))
      result.faults.push_back(message(subject, ": ", *fault));
  };
  for (const typename Domain::type& type : settings.types) {
    graph<Domain> g;
    g.output("", g.input("x", type));
    test("the type " + attribute_text(type), [&] { tester.test(g, nullptr, settings.samples); });
  }
  for (const operation<Domain>& op : settings.operations) {
    text_writer name;
    if (name << op.name(); !op.fields().all_unset())
      op.fields().print(name << ' ');
    test(name.take(), [&] { proving::test_operation(tester, meanings, op); });
  }
  for (const graph_module<Domain>& module : settings.graphs)
    for (const auto& function : module.functions)
      test("@" + function.first, [&] { tester.test(function.second, &module, settings.samples); });
  result.cases = tester.cases;
  return result;
}

}
