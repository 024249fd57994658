// How many graphs a property test tries.
#pragma once
#include <cstdlib>
#include <string>

/// GRAFT_RANDOM_GRAPHS asks for another number than the usual.
inline int seeded_graphs(int usual) {
  const char* wanted = std::getenv("GRAFT_RANDOM_GRAPHS");
  return wanted != nullptr ? std::stoi(wanted) : usual;
}
