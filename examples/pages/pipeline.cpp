// Specialises a program for one value of an input, and simplifies what is left.
#include "arithmetic.hpp"

#include <graft/debugging.hpp>

#include <bit>
#include <iostream>

using namespace tutorial;
using namespace graft::captures;

// x + 0 → x
inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};

// x * 2ⁿ → x << n
inline constexpr rule mul_to_shl{"mul-to-shl", mul(x, pow2(c)), [](auto m) {
                                   return m.make(shl_op{std::countr_zero(m.data(c))}, x);
                                 }};

inline constexpr auto stays_in_range = guard<"the shifts add up to less than 32">(
    [](auto m) { return m[inner].by + m[outer].by < 32; });

// (x << a) << b → x << (a + b)
inline constexpr rule merge_shifts{
    "merge-shifts", where(shl[outer](shl[inner](x)), stays_in_range),
    [](auto m) { return m.make(shl_op{m[inner].by + m[outer].by}, x); }};

struct peepholes : rewrite_pass<"peepholes", add_zero, mul_to_shl, merge_shifts> {};

/// Replaces an input by a constant. No rule can, since that changes the signature.
struct specialize : pass<"specialize"> {
  struct options {
    std::string input;
    word number = 0;
  };

  static bool run(graph<integers>& g, context<integers>& settings) {
    const options fixed = settings.options.get<options>();
    const std::size_t inputs = g.inputs().size();
    g = convert(g, [&](conversion<integers>& step, node_id n) {
      const auto* input = step.from.get_if<input_op<integers>>(n);
      if (input != nullptr && input->name == fixed.input)
        step.map(n, step.to.add(number_op{fixed.number}));
      else
        step.copy(n);
    });
    return g.inputs().size() != inputs;
  }
};

using optimizer = pipeline<specialize, fixpoint<fold_constants, peepholes, cse, dce>>;

int main() {
  const graph_module<integers> original = parse_program(R"(
    %a = input : u32
    %n = input : u32
    %zero = number() {is=0}
    %square = mul(%n, %n)
    %sum = add(%zero, %a)
    %product = mul(%square, %sum)
    %near = shl(%product) {by=1}
    %far = shl(%near) {by=30}
    output near = %near
    output far = %far)");

  explainer<integers> why("merge-shifts");
  context<integers> settings;
  settings.options.set(specialize::options{.input = "n", .number = 4});
  settings.observers = {&why};

  graph_module<integers> m = original;
  run<optimizer>(m, settings);
  const graph<integers>& g = m.function();
  std::cout << to_text(g) << '\n' << why.report();

  const bool agrees = evaluate(g, {7}) == evaluate(original.function(), {7, 4});
  return agrees && match_at(g, g.outputs()[0], shl.with<"by", 5>(any)) ? 0 : 1;
}
