// Seeded programs with memory, calls, branches and counted loops.
#pragma once
#include "midend/arithmetic.hpp"
#include "midend/effects.hpp"

namespace midend {

class random_program {
public:
  program made;

  explicit random_program(unsigned seed) : random_(seed) {
    function g;
    values seen;
    for (const char* name : {"a", "b", "c"})
      seen.push_back(g.input(name, width::i32));
    fill(g, seen, 2, 24);
    for (int i = 0; i < 3; ++i)
      g.output("", some(g, seen));
    made.functions["forward"] = std::move(g);
  }

private:
  static constexpr std::size_t arguments = 3;

  std::size_t below(std::size_t count) { return random_() % count; }

  static value number(function& g, std::int64_t n) {
    return integers::constant(g, width::i32, wrap(width::i32, n));
  }

  value some(function& g, const values& seen) {
    if (below(6) == 0)
      return number(g, integers::sample(width::i32, random_).bits);
    return seen[seen.size() - 1 - below(below(2) == 0 ? seen.size() : 3)];
  }

  values several(function& g, const values& seen, std::size_t count) {
    values all;
    while (all.size() < count)
      all.push_back(some(g, seen));
    return all;
  }

  value address(function& g, const values& seen) {
    return below(4) == 0 ? some(g, seen) : seen[below(2)];
  }

  value condition(function& g, const values& seen) {
    if (below(4) == 0)
      return g.add(int_op{width::i1, std::uint32_t(below(2))});
    const values sides = several(g, seen, 2);
    return g.add(cmp_op{test(below(6))}, sides);
  }

  /// Adds nodes on the 32-bit values in `seen`, and their results to it.
  void fill(function& g, values& seen, int depth, std::size_t length) {
    const operation<integers> binary[]{add_op{}, sub_op{}, mul_op{}, and_op{},
                                       or_op{},  xor_op{}, shl_op{}, lshr_op{}};
    const bool writes = below(3) != 0;
    for (std::size_t step = 0; step < length; ++step) {
      const std::size_t kind = below(depth > 0 ? 22 : 19);
      const values in = several(g, seen, 2);
      if (kind < 8) {
        seen.push_back(g.add(binary[kind], in));
      } else if (kind < 11) {
        const value mask = number(g, below(2) == 0 ? 255 : std::int64_t{1} << below(10));
        seen.push_back(g.add(binary[kind - 6], in[0], mask));
      } else if (kind == 11 && below(2) == 0) {
        seen.push_back(g.add(mul_op{}, in[0], in[1]));
        const value product = g.add(mul_op{}, some(g, seen), in[0]);
        seen.push_back(g.add(sub_op{}, seen.back(), product));
        g.add(store_op{}, address(g, seen), seen.back());
      } else if (kind == 11) {
        const value divisor = g.add(or_op{}, in[1], number(g, 1));
        seen.push_back(g.add(sdiv_op{}, in[0], divisor));
        seen.push_back(g.add(srem_op{}, in[0], divisor));
      } else if (kind == 12) {
        const value when = condition(g, seen);
        seen.push_back(g.add(select_op{}, when, in[0], in[1]));
      } else if (kind == 13) {
        seen.push_back(g.add(resize_op{width::i32}, g.add(resize_op{width(below(2))}, in[0])));
      } else if (kind < 17 || (kind < 19 && !writes)) {
        seen.push_back(g.add(load_op{}, address(g, seen)));
      } else if (kind < 19) {
        g.add(store_op{}, address(g, seen), in[0]);
      } else {
        for (const value v : g.results(add_call(g, seen, kind - 19, depth - 1)))
          seen.push_back(v);
      }
    }
  }

  value add_call(function& g, const values& seen, std::size_t kind, int depth) {
    values operands = several(g, seen, arguments);
    const widths results(2, width::i32);
    if (kind == 0)
      return g.add(call_op{body(false, depth), results}, operands);
    operands.insert(operands.begin(), condition(g, seen));
    if (kind == 1) {
      const function_ref yes = body(false, depth);
      return g.add(if_op{yes, body(false, depth), results}, operands);
    }
    operands.push_back(number(g, 3));
    return g.add(while_op{body(true, depth)}, operands);
  }

  /// Now and then it is one that is in use already. A loop counts its last argument down.
  function_ref body(bool loops, int depth) {
    std::vector<function_ref>& finished = bodies_[int{loops}];
    if (!finished.empty() && below(3) == 0)
      return finished[below(finished.size())];
    function g;
    values seen;
    while (seen.size() < arguments)
      seen.push_back(g.input(message("in", seen.size()), width::i32));
    const value counter = loops ? g.input("counter", width::i32) : none;
    fill(g, seen, depth, 2 + below(8));
    const value left = loops ? g.add(sub_op{}, counter, number(g, 1)) : none;
    if (loops)
      g.output("", g.add(cmp_op{test::slt}, number(g, 0), left));
    for (std::size_t i = 0; i < (loops ? arguments : 2); ++i)
      g.output("", loops && below(3) != 0 ? seen[i] : some(g, seen));
    if (loops)
      g.output("", left);
    finished.push_back({message("f", made.functions.size())});
    made.functions[finished.back().name] = std::move(g);
    return finished.back();
  }

  std::mt19937_64 random_;
  std::vector<function_ref> bodies_[2];
};

} // namespace midend
