// The tutorial's language: unsigned 32-bit integers that wrap.
#pragma once
#include <graft/engine.hpp>

namespace tutorial {
using namespace graft;
using word = std::uint32_t;

enum class scalar { u32 };
constexpr std::array<std::string_view, 1> names_of(scalar) { return {"u32"}; }

struct integers {
  using type = scalar;
  using data = word;
  static value constant(graph<integers>& g, scalar, word number);
};

struct number_op {
  static constexpr op_signature signature{.name = "number", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(number_op, (word, is));
  scalar infer() const { return scalar::u32; }
  word evaluate() const { return is; }
};

inline value integers::constant(graph<integers>& g, scalar, word number) {
  return g.add(number_op{number});
}

template <fixed_string Name, class Function> struct binary_op {
  static constexpr op_signature signature{
      .name = Name.view(), .operands = 2, .pure = true, .commutative = true};
  scalar infer(scalar, scalar) const { return scalar::u32; }
  word evaluate(word a, word b) const { return Function{}(a, b); }
};

struct smaller {
  word operator()(word a, word b) const { return std::min(a, b); }
};

using add_op = binary_op<"add", std::plus<>>;
using mul_op = binary_op<"mul", std::multiplies<>>;
using min_op = binary_op<"min", smaller>;

struct shl_op {
  static constexpr op_signature signature{.name = "shl", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(shl_op, (int, by));
  scalar infer(scalar) const {
    if (by < 0 || by > 31)
      fail("cannot shift by ", by);
    return scalar::u32;
  }
  word evaluate(word a) const { return a << by; }
};

inline constexpr op<add_op> add;
inline constexpr op<mul_op> mul;
inline constexpr op<min_op> minimum;
inline constexpr op<shl_op> shl;
inline constexpr capture<"c"> c;

inline graph_module<integers> parse_program(std::string_view text) {
  return parse(text, registry<integers>::of<number_op, add_op, mul_op, min_op, shl_op>());
}

} // namespace tutorial
