// Every rule of the examples is proved, and every encoding of theirs is tested.
#include "testing.hpp"

#include <logic/encodings.hpp>
#include <logic/optimiser.hpp>
#include <midend/optimiser.hpp>

#include <fstream>

namespace proof_tests {

/// The names in each `inline constexpr rule x{"name", ...}` of a source file.
inline std::set<std::string> rules_declared_in(const char* path) {
  std::ifstream file(path);
  const std::string text{std::istreambuf_iterator<char>(file), {}};
  std::set<std::string> names;
  for (std::size_t at = 0; (at = text.find("constexpr rule ", at)) != text.npos;) {
    at = text.find('"', at) + 1;
    names.insert(text.substr(at, text.find('"', at) - at));
  }
  return names;
}

/// Each rule of the passes is proved, and the files declare no other.
template <class... Passes, class Domain>
void prove_all(const proof_settings<Domain>& settings, std::initializer_list<const char*> files) {
  std::set<std::string> proved;
  for (const proof<Domain>& each : prove_pass<pipeline<Passes...>>(settings)) {
    expect(each, verdict::proved);
    proved.insert(each.rule);
  }
  for (const char* file : files) {
    const std::set<std::string> declared = rules_declared_in(file);
    CHECK_MESSAGE(!declared.empty(), std::string(file));
    for (const std::string& name : declared)
      CHECK_MESSAGE(proved.contains(name), name, " is in no pass that is proved");
  }
}

inline constexpr std::string_view calls_and_branches = R"(
function f {
  %a = input : i32
  %old = load(%a)
  %sum = add(%old, %a)
  store(%old, %sum)
  output %sum
}
function g {
  %a = input : i32
  %seven = int() {type=i32, bits=7}
  %q = sdiv(%seven, %a)
  output %q
}
function forward {
  %a = input : i32
  %when = input : i1
  %yes = int() {type=i1, bits=1}
  %b = if(%when, %a) {yes=@f, no=@g, results=[i32]}
  %c = if(%yes, %b) {yes=@f, no=@g, results=[i32]}
  %d = call(%c) {callee=@g, results=[i32]}
  output %d
})";

inline proof_settings<integers> midend_settings() {
  proof_settings<integers> settings = at_widths({width::i1, width::i8, width::i32});
  settings.graphs = {read_module(calls_and_branches)};
  return settings;
}

TEST_CASE("every rule of the mid-end is proved") {
  proof_settings<integers> settings = midend_settings();
  settings.samples = 1000;
  prove_all<midend::optimiser>(settings,
                               {"examples/midend/rules.hpp", "examples/midend/search.hpp"});
}

TEST_CASE("every rule of the logic optimiser is proved") {
  prove_all<logic::optimiser>(logic::all_gates(),
                              {"examples/logic/simplify.hpp", "examples/logic/restructure.hpp"});
}

TEST_CASE("the examples' encodings agree with their evaluators") {
  proof_settings<logic::gates> gates = logic::all_gates();
  gates.samples = 200;
  for (const encoding_check& checked :
       {check_encodings(midend_settings()), check_encodings(gates)}) {
    INFO(to_string(checked));
    CHECK(checked.faults.empty());
    CHECK(checked.cases > 500);
  }
}

TEST_CASE("each of the mid-end's operators is among those tested, but for constants and loops") {
  std::set<std::string_view> tested{"int", "while"};
  for (const operation<integers>& op : whole_language().operations)
    tested.insert(op.name());
  const auto all = registry<integers>::of(arithmetic_operators{} + effect_operators{}).names();
  CHECK(tested == std::set(all.begin(), all.end()));
}

} // namespace proof_tests
