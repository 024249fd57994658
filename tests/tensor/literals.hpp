// Arrays from their text form, and the message of a refusal.
#pragma once
#include <graft/tensor.hpp>

#include <doctest/doctest.h>

namespace graft::tensor::test {

/// Such as "float32[2] [1,2]".
inline array literal(std::string_view text) {
  text_reader in(text);
  return lazy_array::parse(in).get();
}

inline std::string mismatch(const array& got, std::string_view wanted) {
  return difference(got, literal(wanted)).value_or("");
}

/// Empty if `attempt` succeeds.
inline std::string refusal(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const error& cause) {
    return cause.what();
  }
  return "";
}

inline void check_refused(const std::function<void()>& attempt, std::string_view cause) {
  const std::string said = refusal(attempt);
  CHECK_MESSAGE(said.find(cause) != std::string::npos, "wanted '", cause, "' in '", said, "'");
}

}
