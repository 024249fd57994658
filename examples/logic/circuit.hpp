// And-inverter graphs as a domain.
#pragma once
#include <graft/debugging.hpp>

namespace logic {
using namespace graft;

enum class wire { bit };
constexpr std::array<std::string_view, 1> names_of(wire) { return {"bit"}; }

/// A wire's level in 64 simulations at once.
using levels = std::uint64_t;

struct gates {
  using type = wire;
  using data = levels;
  static levels sample(wire, std::mt19937_64& random) { return random(); }
};

using circuit = graph<gates>;

struct and_op {
  static constexpr op_signature signature{
      .name = "and", .operands = 2, .pure = true, .commutative = true};
  wire infer(wire, wire) const { return wire::bit; }
  levels evaluate(levels a, levels b) const { return a & b; }
};

struct not_op {
  static constexpr op_signature signature{.name = "not", .operands = 1, .pure = true};
  wire infer(wire) const { return wire::bit; }
  levels evaluate(levels a) const { return ~a; }
};

struct low_op {
  static constexpr op_signature signature{.name = "low", .pure = true};
  wire infer() const { return wire::bit; }
  levels evaluate() const { return 0; }
};

inline constexpr op<and_op> both;
inline constexpr op<not_op> inverse;
inline constexpr auto low = op<low_op>{}();
inline constexpr auto high = inverse(low);

} // namespace logic
