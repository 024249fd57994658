// Every pass keeps the results of random graphs, and every rule passes the checker on those and on
// the examples.
#include "checks.hpp"
#include "examples.hpp"
#include "random_module.hpp"
#include "random_weights.hpp"

#include <graft/passes/quantize_activations.hpp>
#include <graft/passes/quantize_weights.hpp>
#include <rule_tally.hpp>

using namespace pass_checks;

namespace {

/// Rounding these weights to 8 bits loses nothing, so the lossy pass can be checked on them.
tensor_module with_exact_weights() {
  constexpr int rows = 48, columns = 32;
  std::vector<float> weights;
  for (int row = 1; row <= rows; ++row)
    for (int column = 0; column < columns; ++column)
      weights.push_back(static_cast<float>(row * (127 - row * column % 255)) / 1024);
  tensor_graph g;
  const expr x(g, g.input("x", {dtype::float32, {2, columns}}));
  g.output("y", x.apply(linear_op{}, make_constant(g, array::of({rows, columns}, weights))));
  return tensor_module(std::move(g));
}

void audit_examples(context<domain>& c) {
  for (const auto& file : project::files_under("tests/passes/examples", ".md"))
    for (const example& e : examples_in(file))
      if (tensor_module m = parse_module(e.before); e.refusal.empty())
        run_named(e.pass, m, c);
  tensor_module m = with_exact_weights();
  run<pipeline<assume<functional>, quantize_weights>>(m, c);
  m = parse_module(R"(
    %x = input : float32[2,3]
    %codes = constant() {data=int8[2,3] [1,-2,3,127,0,-128]}
    %scale = constant() {data=float32[] 0.25}
    %zero = constant() {data=int32[] 0}
    %w = dequantize(%codes, %scale, %zero) {to=float32}
    %y = linear(%x, %w)
    output %y)");
  run<pipeline<assume<functional>, quantize_activations>>(m, c);
}

} // namespace

TEST_CASE("passes keep the results of random graphs, and every rule fires on some") {
  const char* asked = std::getenv("GRAFT_RANDOM_GRAPHS");
  const std::uint64_t graphs = asked != nullptr ? std::stoull(asked) : 600;
  const std::vector<pass_description> passes = all_passes().passes();
  rule_tally tally;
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

  audit_examples(c);
  tally.check_all_passed("passes");
}
