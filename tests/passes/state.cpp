// What no single run shows: state between runs, and the outputs that stand for mutated inputs.
#include "checks.hpp"

namespace {

using namespace pass_checks;
using numbers = std::vector<float>;

array vector_of(numbers elements) {
  const std::int64_t length = std::ssize(elements);
  return array::of({length}, std::move(elements));
}

constexpr std::string_view counter = R"(
function forward {
  %x = input : float32[1]
  %total = state() {name="total", initial=float32[2] [10,20]}
  %gain = state() {name="gain", initial=float32[1] [2]}
  %v = variable(%total)
  %last = slice(%v) {axis=0, start=1, length=1, step=1}
  %old = load(%last)
  %step = mul(%x, %gain)
  %new = add(%old, %step)
  store(%last, %new)
  %all = load(%v)
  set_state(%all) {name="total"}
  output %all
}
function set_gain {
  %x = input : float32[1]
  set_state(%x) {name="gain"}
}
)";

tensor_module frozen_counter(std::vector<std::string> preserved) {
  tensor_module m = parse_module(counter);
  context<domain> c;
  c.options.set(freeze::options{std::move(preserved)});
  run<shared_pipeline>(m, c);
  return m;
}

} // namespace

TEST_CASE("a mutated input's extra output holds the write, and earlier readers do not") {
  tensor_module m = parse_module(R"(
    %x = input : float32[3]
    %v = variable(%x)
    %before = load(%v)
    %tail = slice(%v) {axis=0, start=1, length=2, step=1}
    %old = load(%tail)
    %new = neg(%old)
    store(%tail, %new)
    %after = load(%v)
    output result = %before
    output x = %after
  )");
  run<shared_pipeline>(m);
  const array given = vector_of({1, 2, 3});
  const std::vector<array> results = interpreter(m).run({given});
  REQUIRE(results.size() == 2);
  CHECK(m.function().output_name(1) == "x");
  CHECK(results[0].to_vector<float>() == numbers{1, 2, 3});
  CHECK(results[1].to_vector<float>() == numbers{1, -2, -3});
  CHECK(given.to_vector<float>() == numbers{1, 2, 3});
}

TEST_CASE("a written buffer lasts from one run to the next, also through the text form") {
  interpreter machine(parse_module(to_text(frozen_counter({}))));
  CHECK(machine.run({vector_of({1})})[0].to_vector<float>() == numbers{10, 22});
  CHECK(machine.run({vector_of({4})})[0].to_vector<float>() == numbers{10, 30});
}

TEST_CASE("what a preserved method writes stays state in the others") {
  interpreter machine(frozen_counter({"set_gain"}));
  machine.run({vector_of({100})}, "set_gain");
  CHECK(machine.run({vector_of({1})})[0].to_vector<float>() == numbers{10, 120});
}

TEST_CASE("freeze keeps only what is preserved") {
  const auto keeps_gain = [](const tensor_module& m) {
    return to_text(m).find("name=\"gain\"") != std::string::npos;
  };
  CHECK_FALSE(keeps_gain(frozen_counter({})));
  CHECK(keeps_gain(frozen_counter({"gain"})));
  CHECK_FALSE(frozen_counter({"gain"}).functions.contains("set_gain"));
  CHECK_THROWS_WITH_AS(frozen_counter({"gian"}), doctest::Contains("'gian' is to be preserved"),
                       error);
}

TEST_CASE("no rewrite may run before mutation is removed") {
  tensor_module m = parse_module(counter);
  context<domain> c;
  for (const pass_description& pass : all_passes().passes())
    if (pass.name != remove_mutation::name && pass.name != freeze::name)
      CHECK_THROWS_WITH_AS(all_passes().run(m, std::array{std::string(pass.name)}, c),
                           doctest::Contains("functional"), error);
}
