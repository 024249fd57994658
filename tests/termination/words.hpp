// Short ways to ask about rules of bit vectors.
#pragma once
#include <bit_vectors.hpp>
#include <graft/termination.hpp>

namespace ending {
using namespace bit_vectors;

inline constexpr capture<"c"> c;
inline constexpr capture<"d"> d;

template <const auto&... Rules>
inline constexpr termination_verdict verdict_on = termination_of<rewrite_pass<"asked", Rules...>>;

template <const auto&... Rules> inline constexpr bool end = bool(verdict_on<Rules...>);

/// The names of the rules that might loop, with spaces between them.
inline std::string looping(const termination_verdict& verdict) {
  std::string names;
  for (const std::string_view name : verdict.rules())
    names += message(names.empty() ? "" : " ", name);
  return verdict.finding == termination_verdict::might_loop ? names : to_string(verdict);
}

/// Whether the real driver gives up on the graph.
template <const auto&... Rules> bool loop_on(const std::string& body) {
  graph<bits> g = read(body);
  context<bits> impatient;
  impatient.rewrites_per_graph = 200;
  return refusal([&] { rewrite<Rules...>(g, impatient); }).find("not settle") != std::string::npos;
}

} // namespace ending
