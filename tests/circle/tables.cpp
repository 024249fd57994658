// The tables that an operator must be in agree with each other.
#include "lowering.hpp"

TEST_CASE("a profile names each kernel once, and only those that the schema's table has") {
  for (const auto& profile : circle_checks::profiles)
    for (const graft::circle::kernel& entry : profile.second->kernels) {
      INFO(profile.first, ", code ", static_cast<int>(entry.code));
      CHECK(graft::circle::detail::facts_of(entry.code) != nullptr);
      CHECK(profile.second->find(entry.code) == &entry);
    }
}

TEST_CASE("each operator of the schema's table has a profile and a meaning") {
  using namespace circle_checks;
  for (const auto& facts : circle::detail::builtins) {
    if (facts.code == circle::builtin::custom || facts.code == circle::builtin::if_then_else)
      continue;
    INFO(std::string(facts.name));
    CHECK(std::ranges::any_of(profiles, [&](const auto& profile) {
      return profile.second->find(facts.code) != nullptr;
    }));
    // These operands suit few operators, so any other complaint is in order.
    try {
      circle::detail::run_builtin(facts.code, {}, {}, dtype::int32,
                                  std::vector(4, array::full(dtype::int32, {1}, 1)));
    } catch (const error& cause) {
      CHECK(std::string_view(cause.what()).find("has no meaning") == std::string_view::npos);
    }
  }
}
