// What the tests of proofs share: the mid-end's language, with a few more operators.
#pragma once
#include <midend/encodings.hpp>

#include <doctest/doctest.h>

namespace proof_tests {
using namespace midend;
using namespace graft::captures;

inline constexpr capture<"k"> k;
inline constexpr capture<"j"> j;

inline constexpr auto is_equal = cmp.with<"is", test::eq>;
inline constexpr auto is_less = cmp.with<"is", test::slt>;

/// a * b + c
struct fused_op {
  static constexpr op_signature signature{
      .name = "fused", .operands = 2, .optional = 1, .pure = true, .commutative = true};
  using traits = list<encoding>;

  width infer(width a, width b, const width* c) const { return same(same(a, b), c ? *c : a); }
  word evaluate(word a, word b, const word* c) const {
    return wrap(a.type, a.bits * b.bits + (c != nullptr ? c->bits : 0));
  }
  smt::terms implement(encoding, smt_node& n) const {
    return n.has(2) ? "(bvadd (bvmul $0 $1) $2)" : "(bvmul $0 $1)";
  }
};

struct total_op {
  static constexpr op_signature signature{
      .name = "total", .operands = 1, .variadic = true, .pure = true};
  using traits = list<encoding>;

  width infer(width first, variadic<width> rest) const {
    return std::accumulate(rest.begin(), rest.end(), first, same);
  }
  word evaluate(word first, variadic<word> rest) const {
    for (const word& next : rest)
      first = add_op{}.evaluate(first, next);
    return first;
  }
  smt::terms implement(encoding, smt_node& n) const {
    std::string sum = n[0];
    for (const std::string& next : n.operands(1))
      sum = smt::apply("bvadd", sum, next);
    return sum;
  }
};

struct raise_op {
  static constexpr op_signature signature{.name = "raise", .operands = 1, .pure = true};
  using traits = list<encoding>;
  BOOST_HANA_DEFINE_STRUCT(raise_op, (int, by));

  width infer(width a) const {
    if (by < 0)
      fail("a shift cannot be negative");
    return a;
  }
  word evaluate(word a) const { return wrap(a.type, shift_left{}(a.bits, by)); }
  smt::terms implement(encoding, smt_node& n) const {
    const width type = n.result_type();
    return smt::apply("bvshl", n[0], n.literal(type, wrap(type, std::min<int>(by, bits_in(type)))));
  }
};

/// A load whose signature does not say that it only reads.
struct peek_op {
  static constexpr op_signature signature{.name = "peek", .operands = 1};
  using traits = list<encoding>;

  width infer(width at) const { return load_op{}.infer(at); }
  word evaluate(run_state& run, word at) const { return load_op{}.evaluate(run, at); }
  smt::terms implement(encoding, smt_node& n) const { return n.load("$0"); }
};

inline constexpr op<fused_op> fused;
inline constexpr op<total_op> total;
inline constexpr op<raise_op> raised;
inline constexpr op<peek_op> peek;

inline proof_settings<integers> at_widths(widths types = {width::i8, width::i32}) {
  proof_settings<integers> settings = whole_language();
  settings.types = std::move(types);
  settings.samples = 300;
  return settings;
}

inline program read_module(std::string_view text) {
  return parse(text, registry<integers>::of(arithmetic_operators{} + effect_operators{}));
}

inline bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != text.npos;
}

/// Checks the verdict, and that the report holds each of the parts.
template <class Domain>
void expect(const proof<Domain>& shown, verdict wanted,
            std::initializer_list<std::string_view> parts = {}) {
  const std::string report = to_string(shown);
  INFO(report);
  CHECK(shown.verdict == wanted);
  CHECK(shown.counterexample.has_value() == (wanted == verdict::refuted));
  for (const std::string_view part : parts)
    CHECK_MESSAGE(holds(report, part), part);
}

template <const auto& Rule>
void expect(verdict wanted, std::initializer_list<std::string_view> parts = {},
            const proof_settings<integers>& settings = at_widths()) {
  expect(prove_rule<Rule>(settings), wanted, parts);
}

/// The message of the `error` that `action` throws.
inline std::string refusal_of(const std::function<void()>& action) {
  return detail::failure_of(action).value_or("nothing was refused");
}

} // namespace proof_tests
