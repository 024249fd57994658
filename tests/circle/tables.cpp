// The tables that an operator must be in agree with each other.
#include "lowering.hpp"

TEST_CASE("a profile names each kernel once, and only those that have a record") {
  for (const auto& profile : circle_checks::profiles)
    for (const graft::circle::kernel& entry : profile.second->kernels) {
      INFO(profile.first, ", code ", static_cast<int>(entry.code));
      CHECK(graft::circle::detail::record_of(entry.code) != nullptr);
      CHECK(profile.second->find(entry.code) == &entry);
    }
}

TEST_CASE("each record is found by its code, and has a profile and a meaning") {
  using namespace circle_checks;
  for (const auto* record : circle::detail::all_records()) {
    INFO(std::string(record->name));
    CHECK(circle::detail::record_of(record->code) == record);
    if (record->code == circle::builtin::custom || record->code == circle::builtin::if_then_else ||
        record->code == circle::builtin::while_loop)
      continue;
    CHECK(std::ranges::any_of(profiles, [&](const auto& profile) {
      return profile.second->find(record->code) != nullptr;
    }));
    CHECK((record->meaning != circle::detail::semantics{}));
  }
}
