// Hashes that are the same on every compiler, platform and run.
#pragma once
#include <graft/support/version.hpp>

#include <cstdint>
#include <string_view>

namespace graft::inline v0 {

/// FNV-1a. Operators, traits and captures are known by the hash of their name, because addresses
/// differ between shared libraries.
constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text)
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

/// Mixes `next` into `seed`. The order counts.
constexpr std::uint64_t hash_combine(std::uint64_t seed, std::uint64_t next) {
  const std::uint64_t mixed = (seed * 0x9e3779b97f4a7c15 + next + 1) * 0xbf58476d1ce4e5b9;
  return mixed ^ (mixed >> 31);
}

}
