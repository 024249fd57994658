// Checking rules on programs of the user's own, and the reports.
#include "machine_words.hpp"

#include <doctest/doctest.h>

namespace machine_words::audits {
using namespace graft::captures;

inline constexpr rule cancel{"cancel", negate(negate(x)), x};
inline constexpr rule add_negation{"add-negation", add(x, negate(y)), sub(x, y)};
inline constexpr rule drop_negation{"drop-negation", negate(x), x};
inline constexpr rule never_77{"never-77", equal(x, lit<77>), lit<0>};
inline constexpr rule count_up{"count-up", sub(x, lit<1>), add(x, lit<1>)};
inline constexpr rule count_down{"count-down", sub(x, lit<1>), add(x, lit<-1>)};
inline constexpr rule swell{"swell", add(x, y), add(negate(negate(x)), y)};

const std::string negations = "%a = input : 32; %1 = negate(%a); %2 = negate(%1);";

const std::string countdown = "%n = input : 32; %r = repeat(%n) {body=@step}; output %r;"
                              "function step {; %i = input : 32; %one = literal() {is=1:32};"
                              "%next = sub(%i, %one); output %next; }";

TEST_CASE("a report counts graphs, firings and runs") {
  const rule_report report = audit_rule<add_negation>(rule_check<words>{.types = {8}, .graphs = 5});
  CHECK(report.passed());
  CHECK(report.graphs >= 10);
  CHECK(report.firings >= report.graphs);
  CHECK(report.runs == 4 * report.graphs);
  CHECK(to_string(report) == message("add-negation passes: ", report.graphs, " graphs built, ",
                                     report.firings, " firings, ", report.runs,
                                     " runs compared\n"));
}

TEST_CASE("a rule that fires in no example does not pass") {
  const rule_check<words> check{.examples = {program(negations + "output %1")}};
  CHECK(to_string(audit_rule<cancel>(check)) ==
        "cancel fails: 0 firings, 0 runs compared\n"
        "the rule was never put to the test: it fired in no example\n");
  CHECK_THROWS_AS(check_rule<cancel>(rule_check<words>{}), error);
}

TEST_CASE("each firing is checked, though a second would undo its fault") {
  const rule_check<words> check{.examples = {program(negations + "output %2").function()}};
  const rule_report report = audit_rule<drop_negation>(check);
  CHECK(report.firings == 2);
  REQUIRE(report.failure);
  CHECK(report.failure.value_or(rule_failure{}).place == "negate at node 2");
  CHECK(to_string(audit_rule<cancel>(check)) == "cancel passes: 1 firing, 256 runs compared\n");
}

TEST_CASE("the inputs of an example are drawn from its constants") {
  const rule_check<words> check{
      .examples = {program("%a = input : 32; %b = input : 32; %k = literal() {is=77:32};"
                           "%e = equal(%a, %k); %r = add(%e, %b); output %r")}};
  CHECK(check_rule<never_77>(check).starts_with("output 0 for the inputs 77, "));
}

TEST_CASE("a firing in a callee is checked through its callers, and no loop runs for ever") {
  const rule_check<words> drawn{.examples = {program(countdown)}, .runs_per_firing = 20};
  CHECK(check_rule<count_down>(drawn) == "");
  CHECK(check_rule<count_up>(drawn).find("now fails") != std::string::npos);
  CHECK(check_rule<count_up>(drawn).find("sub at node 2 in @step") != std::string::npos);
}

TEST_CASE("given inputs are the only ones, and must reach the firing") {
  const auto from = [](std::vector<word> inputs) {
    return rule_check<words>{.examples = {{program(countdown), {std::move(inputs)}}}};
  };
  CHECK(to_string(audit_rule<count_down>(from({{32, 1500}}))) ==
        "count-down passes: 1 firing, 1 run compared\n");
  CHECK(check_rule<count_up>(from({{32, 0}})) ==
        "the rule was never put to the test: no run could be compared: no run calls @step");
  CHECK_THROWS_WITH(check_rule<count_up>(from({})),
                    "an example cannot run on its set of inputs 0: expected 1 inputs, but got 0");
}

TEST_CASE("a rule that loops gets a few lines") {
  const std::string complaint = check_rule<swell>(rule_check<words>{.types = {8}});
  CHECK(complaint.starts_with("the rules do not settle"));
  CHECK(std::ranges::count(complaint, '\n') < 8);
}

struct sound : rewrite_pass<"sound", cancel, add_negation> {};
struct unsound : rewrite_pass<"unsound", never_77, count_down> {};

TEST_CASE("all the rules of a pipeline are checked at once") {
  const rule_check<words> check{
      .examples = {
          program(negations + "%k = literal() {is=77:32}; %e = equal(%2, %k); output %e"),
          program(negations + "%s = add(%a, %1); store(%a, %s); %l = load(%1); output %l")}};
  CHECK(audit_passes<sound>(check).passed());
  const audit_report report = audit_passes<fixpoint<sound, unsound, dce>>(check);
  CHECK_FALSE(report.passed());
  std::map<std::string, std::string> verdicts;
  for (const rule_report& each : report.rules)
    verdicts[each.rule] = each.passed() ? "right" : each.failure ? "wrong" : "untried";
  CHECK(verdicts == decltype(verdicts){{"cancel", "right"},
                                       {"add-negation", "right"},
                                       {"never-77", "wrong"},
                                       {"count-down", "untried"}});
  CHECK_FALSE(audit_passes<dce>(check).passed());
}

inline constexpr rule drop_store{"drop-store", store(x, negate(y)), erased};
inline constexpr rule store_twice{"store-twice", store(x, negate(negate(y))), [](auto m) {
                                    m.make(store_op{}, x, x);
                                    m.make(store_op{}, x, y);
                                    return erased;
                                  }};

TEST_CASE("an auditor also follows rules on effects, and outside a pass") {
  const auto audited = [](auto apply) {
    rule_auditor<words> auditor;
    context<words> c;
    c.observers = {&auditor};
    apply(program(negations + "store(%1, %a); store(%a, %2); store(%1, %1)").function(), c);
    return to_string(auditor.report());
  };
  CHECK(audited([](graph<words> g, const context<words>& c) { rewrite<store_twice>(g, c); }) ==
        "store-twice passes: 1 firing, 256 runs compared\n");
  CHECK(audited([](graph<words> g, const context<words>& c) {
          rewrite<drop_store>(g, c);
        }).find("the effects differ") != std::string::npos);
}

TEST_CASE("a loaded generator starts with the chosen number, and goes on to others") {
  for (const std::uint64_t number : {0ULL, 1ULL << 31, ~0ULL, 0x0123456789abcdefULL}) {
    std::mt19937_64 random = graft::detail::loaded_generator(number);
    CHECK(random() == number);
    random.discard(graft::detail::loaded_state::chosen - 1);
    CHECK(random() != number);
  }
}

} // namespace machine_words::audits
