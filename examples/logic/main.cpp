// logic_optimiser IN.aag OUT.aag [RULE]: shrinks a circuit, and explains RULE if one is named.
#include "aiger.hpp"
#include "optimiser.hpp"

#include <fstream>
#include <iostream>

namespace logic {

void optimise(const std::string& from, const std::string& to, const char* rule_name) {
  std::ifstream file(from);
  if (!file)
    fail("cannot open ", from);
  const graph_module<gates> original(aiger_reader(file).read());

  const auto transform = [](graph_module<gates>& m, context<gates>& c) { run<optimiser>(m, c); };
  const auto judge = [&](const graph_module<gates>& m) {
    return difference(original.function(), m.function());
  };
  if (const std::optional<faulty_step> fault = bisect(original, transform, judge))
    fail(*fault);

  context<gates> settings;
  std::optional<explainer<gates>> why;
  if (rule_name != nullptr)
    settings.observers.push_back(&why.emplace(rule_name));
  compiler<optimiser, aiger_backend>{}.compile(original, to, settings);

  std::ifstream written(to);
  const circuit result = aiger_reader(written).read();
  std::cout << gate_count(original.function()) << " -> " << gate_count(result) << " gates, "
            << depth_of(original.function()) << " -> " << depth_of(result) << " levels\n"
            << (why ? why->report() : "");
}

} // namespace logic

int main(int count, char** words) {
  if (count != 3 && count != 4) {
    std::cerr << "usage: logic_optimiser IN.aag OUT.aag [RULE]\n";
    return 2;
  }
  try {
    logic::optimise(words[1], words[2], words[3]);
  } catch (const graft::error& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
  }
}
