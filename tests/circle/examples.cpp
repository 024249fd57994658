// Runs the before-and-after examples in tests/circle/examples/. A heading names a pass, and may go
// on with " for " and a profile other than onert. The cases of rules.graft there reach the rules
// that no example shows.
#include "lowering.hpp"

#include <passes/doubling.hpp>
#include <passes/examples.hpp>
#include <rule_tally.hpp>

namespace {

using namespace circle_checks;

const pass_table<domain>& circle_passes() {
  static const auto table = pass_table<domain>::of<circle::default_pipeline>();
  return table;
}

void check_circle_example(const example& e, observer<domain>& watching) {
  const std::size_t cut = e.pass.find(" for ");
  tensor_module m = parse_lowered(e.before);
  const tensor_module before = m;
  m.properties = {std::string(functional::name), std::string(circle::layers_decomposed::name),
                  std::string(circle::lowered::name)};
  context<domain> c = context_for(cut == std::string::npos ? "onert" : e.pass.substr(cut + 5));
  c.options.set(circle::promises{.finite_values = e.pass == "drop-nan-tests"});
  c.observers = {&watching};
  const auto apply = [&] { circle_passes().run(m, std::array{e.pass.substr(0, cut)}, c); };
  if (!e.refusal.empty()) {
    CHECK_THROWS_WITH_AS(apply(), doctest::Contains(e.refusal.c_str()), error);
    return;
  }
  apply();
  CHECK(text_of(m) == text_of(parse_lowered(e.after)));
  check_same_results(before, m);
}

void check_in_each_profile(const tensor_module& source, observer<domain>& watching) {
  for (const auto& profile : profiles) {
    INFO("profile ", profile.first);
    context<domain> c = context_for(profile.first);
    c.observers = {&watching};
    tensor_module m = source;
    run<pipeline<assume<functional>, circle::lowering>>(m, c);
    check_same_results(source, m);
  }
}

/// Every profile has SOFTMAX, so no Circle pass lists this decomposition.
void check_softmax_by_sum(observer<domain>& watching) {
  const tensor_module before = parse_lowered(R"(
    %x = input : float32[3,4]
    %half = input : float16[3,4]
    %y = softmax(%x) {axis=0, safe=true}
    %z = softmax(%half) {axis=1}
    output %y
    output %z)");
  tensor_module after = before;
  context<domain> c;
  c.observers = {&watching};
  run<pipeline<rewrite_pass<"by-sums", decompositions::decompose_softmax>>>(after, c);
  CHECK(text_of(after).find("softmax") == std::string::npos);
  check_same_results(before, after);
}

} // namespace

TEST_CASE("each Circle pass turns its examples into what they say, and every rule passes") {
  rule_tally tally;
  std::set<std::string> changing;
  for (const auto& file : project::files_under("tests/circle/examples", ".md"))
    for (const example& e : examples_in(file)) {
      INFO(e.place);
      CHECK_NOTHROW(check_circle_example(e, tally));
      if (e.before != e.after)
        changing.insert(e.pass.substr(0, e.pass.find(' ')));
    }
  for (const auto& [name, text] : cases_in("tests/circle/examples/rules.graft")) {
    INFO(name);
    CHECK_NOTHROW(check_in_each_profile(parse_lowered(text), tally));
  }
  check_in_each_profile(doubling(), tally);
  check_softmax_by_sum(tally);
  tally.check_all_fired(circle_passes().passes(), all_passes().passes());
  tally.check_all_passed("circle");

  for (const pass_description& shared : all_passes().passes())
    changing.emplace(shared.name);
  changing.emplace("widen-ports"); // It changes the signature, as bfloat16.cpp shows.
  for (const pass_description& pass : circle_passes().passes()) {
    INFO(std::string(pass.name));
    CHECK(changing.contains(std::string(pass.name)));
  }
}
