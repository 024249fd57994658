// Removes the clamps that an analysis of upper bounds shows to be needless.
#include "arithmetic.hpp"

#include <graft/debugging.hpp>

#include <iostream>

using namespace tutorial;
using namespace graft::captures;

/// The largest number that a value can hold.
struct upper_limit : forward_analysis<"upper-limit", std::uint64_t> {
  static constexpr std::uint64_t unknown = std::numeric_limits<word>::max();

  static std::uint64_t transfer(const graph<integers>& g, value v, variadic<std::uint64_t> of) {
    if (const auto* number = g.get_if<number_op>(v))
      return number->is;
    if (g.is<min_op>(v))
      return std::min(of[0], of[1]);
    if (g.is<add_op>(v))
      return std::min(of[0] + of[1], unknown);
    if (g.is<mul_op>(v))
      return std::min(of[0] * of[1], unknown);
    return unknown;
  }
};

inline constexpr auto is_within = guard<"x never exceeds the constant">(
    [](auto m) { return fact_of<upper_limit>(m, x) <= m.data(c); });

// min(x, c) → x
inline constexpr rule drop_clamp{"drop-clamp", where(minimum(x, constant(c)), is_within), x};

struct drop_clamps : rewrite_pass<"drop-clamps", drop_clamp> {};

int main() {
  graph_module<integers> m = parse_program(R"(
    %a = input : u32
    %byte_max = number() {is=255}
    %short_max = number() {is=65535}
    %byte = min(%a, %byte_max)
    %square = mul(%byte, %byte)
    %sum = add(%square, %byte)
    %short = min(%sum, %short_max)
    output %short)");

  explainer<integers> why("drop-clamp");
  context<integers> settings;
  settings.observers = {&why};
  run<drop_clamps>(m, settings);

  const graph<integers>& g = m.function();
  const value result = g.outputs()[0];
  facts known(g);
  std::cout << to_text(g) << "the result is at most " << known.of<upper_limit>(result) << "\n\n"
            << why.report();
  return g.is<add_op>(result) && evaluate(g, {1000})[0] == 255 * 255 + 255 ? 0 : 1;
}
