// The whole pipeline, for each profile, on random graphs.
#include "lowering.hpp"

#include <passes/random_module.hpp>

namespace {

using namespace circle_checks;

template <class Profile> void check_lowering(const tensor_module& source, const std::string& name) {
  INFO("profile ", name);
  const tensor_module lowered = lower(source, name);
  check_same_results(source, lowered);
  const std::string text = text_of(lowered);
  CHECK(text_of(parse_lowered(text)) == text);
  // The generator also makes state and float64, and nothing else may be refused.
  try {
    circle::backend<Profile>::check(lowered);
  } catch (const error& refusal) {
    const std::string cause = refusal.what();
    INFO(cause);
    CHECK(
        (cause.find("buffer") != std::string::npos || cause.find("float64") != std::string::npos));
  }
}

} // namespace

TEST_CASE("lowering keeps the results of random graphs, and leaves what the runtime runs") {
  const char* asked = std::getenv("GRAFT_RANDOM_GRAPHS");
  const std::uint64_t graphs = asked != nullptr ? std::stoull(asked) : 150;
  for (std::uint64_t seed = 0; seed < graphs; ++seed) {
    const tensor_module source = random_graphs::random_module(seed);
    INFO("seed ", seed, "\n", text_of(source));
    CHECK_NOTHROW(check_lowering<circle::onert>(source, "onert"));
    CHECK_NOTHROW(check_lowering<circle::litert>(source, "litert"));
    CHECK_NOTHROW(check_lowering<circle::full>(source, "full"));
  }
}
