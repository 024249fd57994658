// Memory, calls, branches and loops. A body is a function, and all that it reads is passed to it.
#pragma once
#include "language.hpp"

namespace midend {

/// What the memory holds before any store.
constexpr std::uint32_t initial_word(std::uint32_t address) { return address * 7 + 3; }

struct load_op {
  static constexpr op_signature signature{.name = "load", .operands = 1, .reads = true};
  using traits = list<speculatable>;

  width infer(width at) const { return same(at, width::i32); }
  word evaluate(run_state& run, word at) const {
    const auto found = run.state().find(at.bits);
    return {width::i32, found != run.state().end() ? found->second : initial_word(at.bits)};
  }
};

struct store_op {
  static constexpr op_signature signature{.name = "store", .operands = 2};

  void infer(width at, width what) const { same(same(at, what), width::i32); }
  void evaluate(run_state& run, word at, word what) const { run.state()[at.bits] = what.bits; }
};

struct call_op {
  static constexpr op_signature signature{.name = "call", .variadic = true};
  using traits = list<call_like>;
  BOOST_HANA_DEFINE_STRUCT(call_op, (function_ref, callee), (widths, results));

  widths infer(variadic<width>) const { return results; }
  words evaluate(run_state& run, variadic<word> all) const {
    return run.call(callee, {all.begin(), all.end()});
  }
  call_convention implement(call_like) const { return {}; }
};

struct if_op {
  static constexpr op_signature signature{.name = "if", .operands = 1, .variadic = true};
  using traits = list<call_like>;
  BOOST_HANA_DEFINE_STRUCT(if_op, (function_ref, yes), (function_ref, no), (widths, results));

  widths infer(width when, variadic<width>) const { return same(when, width::i1), results; }
  words evaluate(run_state& run, word when, variadic<word> all) const {
    return run.call(when.bits != 0 ? yes : no, {all.begin(), all.end()});
  }
  call_convention implement(call_like) const {
    return {.runs = call_convention::branch, .own_operands = 1};
  }
};

/// While the condition holds, the body gives the next condition and the next carried values.
struct while_op {
  static constexpr op_signature signature{.name = "while", .operands = 1, .variadic = true};
  using traits = list<call_like>;
  BOOST_HANA_DEFINE_STRUCT(while_op, (function_ref, body));

  widths infer(width when, variadic<width> all) const {
    return same(when, width::i1), widths(all.begin(), all.end());
  }
  words evaluate(run_state& run, word when, variadic<word> all) const {
    words carried(all.begin(), all.end());
    while (when.bits != 0) {
      carried = run.call(body, carried);
      when = carried.front();
      carried.erase(carried.begin());
    }
    return carried;
  }
  call_convention implement(call_like) const {
    return {.runs = call_convention::loop, .own_operands = 1, .own_outputs = 1};
  }
};

inline constexpr op<load_op> load;
inline constexpr op<store_op> store;
inline constexpr op<if_op> branch;

using effect_operators = list<load_op, store_op, call_op, if_op, while_op>;

} // namespace midend
