// The whole pipeline, for each profile, on random graphs.
#include "lowering.hpp"

#include <passes/random_module.hpp>

#include <sstream>

namespace {

using namespace circle_checks;

/// The generator also writes buffers, and casts to float64. Nothing else may be refused.
std::set<std::string> due_refusals(const tensor_module& source, const tensor_module& lowered,
                                   const circle::capabilities& runtime) {
  const auto has_doubles = [](const tensor_graph& g) {
    return std::ranges::any_of(g.schedule(), [&](node_id n) {
      return g.is<cast_op>(n) && g.type_of({n, 0}).element == dtype::float64;
    });
  };
  std::set<std::string> causes;
  const tensor_graph& g = source.function();
  for (const node_id n : g.schedule())
    if (g.is<set_state_op>(n))
      causes.insert("cannot keep the buffer");
  if (!runtime.interface.has(dtype::float64) && has_doubles(g) && has_doubles(lowered.function()))
    causes.insert(message(runtime.name, " has no float64 tensors"));
  return causes;
}

/// Each line of the backend's refusal, cut down to the known cause that it gives, if any.
template <class Profile>
std::set<std::string> refusals_of(const tensor_module& lowered,
                                  const std::set<std::string>& known) {
  std::set<std::string> causes;
  try {
    circle::backend<Profile>::check(lowered);
  } catch (const error& refusal) {
    std::istringstream lines(refusal.what());
    for (std::string line; std::getline(lines, line);) {
      const auto cause = std::ranges::find_if(
          known, [&](const std::string& text) { return line.find(text) != std::string::npos; });
      if (line != message("the model cannot be written for ", Profile::table.name, ':'))
        causes.insert(cause != known.end() ? *cause : line);
    }
  }
  return causes;
}

template <class Profile> void check_lowering(const tensor_module& source, const std::string& name) {
  INFO("profile ", name);
  const tensor_module lowered = lower(source, name);
  check_same_results(source, lowered);
  const std::string text = text_of(lowered);
  CHECK(text_of(parse_lowered(text)) == text);

  std::set<std::string> missed = due_refusals(source, lowered, Profile::table);
  for (const std::string& cause : refusals_of<Profile>(lowered, missed))
    CHECK_MESSAGE(missed.erase(cause) == 1, "a needless refusal: ", cause);
  for (const std::string& cause : missed)
    FAIL_CHECK("a missing refusal: ", cause);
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
