// Every pass keeps the results of random graphs, and those graphs reach every rule.
#include "checks.hpp"
#include "random_module.hpp"
#include "random_weights.hpp"

#include <rule_tally.hpp>

using namespace pass_checks;

TEST_CASE("passes keep the results of random graphs, and every rule fires on some") {
  const char* asked = std::getenv("GRAFT_RANDOM_GRAPHS");
  const std::uint64_t graphs = asked != nullptr ? std::stoull(asked) : 600;
  const std::vector<pass_description> passes = all_passes().passes();
  rule_tally<domain> tally;
  context<domain> c;
  c.observers = {&tally};

  for (std::uint64_t seed = 0; seed < graphs; ++seed) {
    INFO("seed ", seed);
    const tensor_module exported = random_graphs::random_module(seed);
    INFO(text_of(exported));
    checked_run("shared_pipeline", exported, c);
    const tensor_module pure = checked_run("remove-mutation", exported, c);
    for (const pass_description& pass : passes)
      checked_run(std::string(pass.name), pure, c);
    checked_run("shared_pipeline", random_graphs::random_shuffle(seed), c);
    if (seed % 10 == 0)
      checked_run("shared_pipeline", random_graphs::random_merged_attention(seed), c);
    if (seed % 5 == 0)
      checked_run("shared_pipeline", random_graphs::random_quantized_module(seed).module, c);
  }
  // Folding leaves a broadcast of over 1,024 zero points. The second result is looked up by hand.
  checked_run("shared_pipeline", parse_module(R"(
    %w = constant() {data=int8[1100,1] 3}
    %s = constant() {data=float32[1100] 0.5}
    %zero = constant() {data=int32[] 0}
    %z = expand(%zero) {shape=[1100]}
    %y = dequantize(%w, %s, %z) {to=float32, axis=0}
    %i = input : int64[2]
    %rows = take(%w, %i) {axis=0}
    %real = cast(%rows) {to=float32}
    output %y
    output %real
  )"),
              c);
  // Their results change by design, and quantization.cpp checks by how much.
  for (tensor_module m : random_graphs::simulated_layers())
    run_named("shared_pipeline", m, c);

  tally.check_all_fired(passes);
}
