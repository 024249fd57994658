// What the reader's tests share: files made in memory, and the checks of a refusal.
#pragma once
#include "made_files.hpp"

#include <doctest/doctest.h>

namespace pt2_test {

/// The message with which `action` fails, or "no error".
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const graft::error& cause) {
    return cause.what();
  }
  return "no error";
}

inline void check_refusal(const char* cause, const std::function<void()>& action) {
  const std::string said = refusal(action);
  CHECK_MESSAGE(said.find(cause) != std::string::npos, "expected: ", std::string(cause),
                "; got: ", said);
}

} // namespace pt2_test
