// Every pass keeps the results of random graphs, and those graphs reach every rule.
#include "checks.hpp"
#include "random_layers.hpp"

namespace {

using namespace pass_checks;

/// A chain of random steps, some of whose stages are outputs too, and so have a second use.
tensor_module random_module(std::uint64_t seed) {
  using namespace random_graphs;
  constexpr std::int64_t most_elements = 300;
  random_source r(seed);
  expr x = r.input(r.shape(2 + r.below(4)));
  for (int steps = 0; steps < 6 && x.type().count().range().high <= most_elements; ++steps) {
    const auto step =
        r.one_in(2)
            ? r.pick({reshaped, reshaped, reshaped, permuted, permuted, expanded, with_tensor,
                      normalised})
            : r.pick({sliced, updated, concatenated, padded, mutated, with_number, activated, gated,
                      attended, with_casts, masked, as_exported, multiplied, linear_layer,
                      convolved, convolved, norm_written_out, attention_decomposed});
    x = step(r, x);
    if (r.one_in(8))
      r.g.output("", x);
  }
  r.g.output("", x);
  r.g.compact();
  return tensor_module(std::move(r.g));
}

struct rule_tally : observer<domain> {
  std::set<std::string_view> fired;

  void before_rewrite(const rewrite_event<domain>& event) override { fired.insert(event.rule); }
};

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
    const tensor_module exported = random_module(seed);
    INFO(text_of(exported));
    checked_run("shared_pipeline", exported, c);
    const tensor_module pure = checked_run("remove-mutation", exported, c);
    for (const pass_description& pass : passes)
      checked_run(std::string(pass.name), pure, c);
  }

  for (const pass_description& pass : passes)
    for (const rule_description& rule : pass.rules) {
      INFO(std::string(rule.name));
      CHECK(tally.fired.contains(rule.name));
    }
}
