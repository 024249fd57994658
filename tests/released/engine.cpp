// g++ -std=c++20 -I DIR_WITH_GRAFT_HPP engine.cpp -o engine && ./engine [PROGRAMS]
//
// A mid-end for a small integer language, written against graft 0.1.0 and using nothing that is
// not public. It checks itself, prints one line, and exits with 0 if all is well.
#include "graft.hpp"

#include <algorithm>
#include <bit>
#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/graphviz.hpp>
#include <boost/graph/topological_sort.hpp>
#include <cstdio>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <sstream>

namespace mid {
using namespace graft;
using namespace graft::captures;
using u32 = std::uint32_t;
using i64 = std::int64_t;

// ---- The domain: wrapping integers of 1, 8 and 32 bits, and one flat memory.

enum class width { i1, i8, i32 };
constexpr std::array<std::string_view, 3> names_of(width) { return {"i1", "i8", "i32"}; }
constexpr u32 bits_in(width t) { return t == width::i1 ? 1 : t == width::i8 ? 8 : 32; }
constexpr u32 mask_of(width t) { return ~0U >> (32 - bits_in(t)); }
constexpr u32 sign_of(width t) { return 1U << (bits_in(t) - 1); }

// The data repeats its type, because `evaluate` is not told the types of its operands.
struct word {
  width type = width::i32;
  u32 bits = 0;
  i64 as_signed() const { return i64(bits ^ sign_of(type)) - i64(sign_of(type)); }
  bool operator==(const word&) const = default;
};
constexpr word wrap(width t, i64 n) { return {t, u32(n) & mask_of(t)}; }
inline std::string to_string(const word& a) { return std::to_string(a.as_signed()); }

struct lang {
  using type = width;
  using data = word;
  struct state {
    std::map<u32, u32> memory;
    bool operator==(const state&) const = default;
  };
  static void check(width t, const word& a, state&) {
    if (a.type != t || a.bits > mask_of(t))
      fail("the word ", a, " does not fit its type");
  }
  static value constant(graph<lang>& g, width, const word& a);
  // Uniform data would never meet the least integer.
  static word sample(width t, std::mt19937_64& random) {
    const i64 edges[] = {0, 1, -1, sign_of(t), sign_of(t) - 1};
    switch (random() % 4) {
    case 0:
      return wrap(t, edges[random() % 5]);
    case 1:
      return wrap(t, i64(random() % (bits_in(t) + 2)));
    case 2:
      return wrap(t, i64{1} << random() % bits_in(t));
    }
    return wrap(t, i64(random() >> 1));
  }
};
using function = graph<lang>;
using program = graph_module<lang>;
using words = std::vector<word>;
using widths = std::vector<width>;

// ---- Operators.

struct speculatable : trait<"mid.speculatable"> {};
struct associative : trait<"mid.associative"> {};

struct int_op {
  static constexpr op_signature signature{.name = "int", .pure = true};
  using traits = list<constant_like, speculatable>;
  BOOST_HANA_DEFINE_STRUCT(int_op, (width, type), (u32, bits));
  width infer() const { return type; }
  word evaluate() const { return wrap(type, bits); }
};
inline value lang::constant(function& g, width t, const word& a) {
  return g.add(int_op{t, a.bits});
}

inline width same(width a, width b) {
  if (a != b)
    fail("the operands have ", bits_in(a), " and ", bits_in(b), " bits");
  return a;
}
inline i64 divisor(word b) {
  if (b.bits == 0)
    fail("division by zero");
  return b.as_signed();
}

#define MID_BINARY(NAME, COMMUTES, RESULT, ...)                                                    \
  struct NAME##_op {                                                                               \
    static constexpr op_signature signature{                                                       \
        .name = #NAME, .operands = 2, .pure = true, .commutative = COMMUTES};                      \
    using traits = list<__VA_ARGS__>;                                                              \
    width infer(width a, width b) const { return same(a, b); }                                     \
    word evaluate(word a, word b) const { return wrap(a.type, RESULT); }                           \
  };                                                                                               \
  inline constexpr op<NAME##_op> NAME;
MID_BINARY(add, true, a.bits + b.bits, speculatable, associative)
MID_BINARY(mul, true, a.bits* b.bits, speculatable, associative)
MID_BINARY(band, true, a.bits & b.bits, speculatable, associative)
MID_BINARY(bor, true, a.bits | b.bits, speculatable, associative)
MID_BINARY(bxor, true, a.bits ^ b.bits, speculatable, associative)
MID_BINARY(sub, false, a.bits - b.bits, speculatable)
// A shift by the width or more moves every bit out.
MID_BINARY(shl, false, b.bits < 32 ? a.bits << b.bits : 0, speculatable)
MID_BINARY(lshr, false, b.bits < 32 ? a.bits >> b.bits : 0, speculatable)
MID_BINARY(ashr, false, a.as_signed() >> std::min(b.bits, 31U), speculatable)
MID_BINARY(sdiv, false, a.as_signed() / divisor(b))
MID_BINARY(srem, false, a.as_signed() % divisor(b))
#undef MID_BINARY

struct divrem_op {
  static constexpr op_signature signature{.name = "divrem", .operands = 2, .pure = true};
  widths infer(width a, width b) const { return {same(a, b), a}; }
  words evaluate(word a, word b) const {
    return {sdiv_op{}.evaluate(a, b), srem_op{}.evaluate(a, b)};
  }
};

enum class test { eq, ne, slt, sge, sgt, sle, ult, uge, ugt, ule };
constexpr std::array<std::string_view, 10> names_of(test) {
  return {"eq", "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule"};
}
constexpr test negated(test t) { return test(int(t) ^ 1); }
constexpr test mirrored(test t) { return t < test::slt ? t : test(((int(t) - 2) ^ 2) + 2); }

struct cmp_op {
  static constexpr op_signature signature{.name = "cmp", .operands = 2, .pure = true};
  using traits = list<speculatable>;
  BOOST_HANA_DEFINE_STRUCT(cmp_op, (test, is));
  width infer(width a, width b) const { return same(a, b), width::i1; }
  word evaluate(word a, word b) const {
    const bool plain[] = {a.bits == b.bits, a.as_signed() < b.as_signed(),
                          a.as_signed() > b.as_signed(), a.bits<b.bits, a.bits> b.bits};
    return wrap(width::i1, plain[int(is) / 2] ^ (int(is) & 1));
  }
};

struct pick_op {
  static constexpr op_signature signature{.name = "pick", .operands = 3, .pure = true};
  using traits = list<speculatable>;
  width infer(width c, width a, width b) const { return same(c, width::i1), same(a, b); }
  word evaluate(word c, word a, word b) const { return c.bits != 0 ? a : b; }
};

// Truncates, or extends with zeros or with the sign.
struct cast_op {
  static constexpr op_signature signature{.name = "cast", .operands = 1, .pure = true};
  using traits = list<speculatable>;
  BOOST_HANA_DEFINE_STRUCT(cast_op, (width, to), (bool, is_signed));
  width infer(width) const { return to; }
  word evaluate(evaluation<lang>& run, word a) const {
    return wrap(run.result_type(), is_signed ? a.as_signed() : i64(a.bits));
  }
};

struct load_op {
  static constexpr op_signature signature{.name = "load", .operands = 1};
  width infer(width at) const { return same(at, width::i32); }
  word evaluate(evaluation<lang>& run, word at) const {
    const auto found = run.state().memory.find(at.bits);
    return {width::i32, found == run.state().memory.end() ? at.bits * 7 + 3 : found->second};
  }
};

struct store_op {
  static constexpr op_signature signature{.name = "store", .operands = 2};
  void infer(width at, width what) const { same(same(at, what), width::i32); }
  void evaluate(evaluation<lang>& run, word at, word what) const {
    run.state().memory[at.bits] = what.bits;
  }
};

// There are no regions: a branch or a loop body is a function, and all that it reads is passed.
struct call_op {
  static constexpr op_signature signature{.name = "call", .variadic = true};
  BOOST_HANA_DEFINE_STRUCT(call_op, (function_ref, callee), (widths, results));
  widths infer(variadic<width>) const { return results; }
  words evaluate(evaluation<lang>& run, variadic<word> all) const {
    return run.call(callee, words(all.begin(), all.end()));
  }
};

struct if_op {
  static constexpr op_signature signature{.name = "if", .operands = 1, .variadic = true};
  BOOST_HANA_DEFINE_STRUCT(if_op, (function_ref, yes), (function_ref, no), (widths, results));
  widths infer(width c, variadic<width>) const { return same(c, width::i1), results; }
  words evaluate(evaluation<lang>& run, word c, variadic<word> all) const {
    return run.call(c.bits != 0 ? yes : no, words(all.begin(), all.end()));
  }
};

// Runs `body` on the carried values while the first of them, an i1, is set.
struct while_op {
  static constexpr op_signature signature{.name = "while", .variadic = true};
  BOOST_HANA_DEFINE_STRUCT(while_op, (function_ref, body));
  widths infer(variadic<width> all) const {
    if (all.empty() || all[0] != width::i1)
      fail("the first carried value says whether to go on");
    return widths(all.begin(), all.end());
  }
  words evaluate(evaluation<lang>& run, variadic<word> all) const {
    words carried(all.begin(), all.end());
    while (carried[0].bits != 0)
      carried = run.call(body, carried);
    return carried;
  }
};

// The target's x + (y << scale) + z, where z may be left out.
struct lea_op {
  static constexpr op_signature signature{
      .name = "m.lea", .operands = 2, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(lea_op, (u32, scale));
  width infer(width a, width b, const width* c) const { return same(same(a, b), c ? *c : a); }
  word evaluate(word a, word b, const word* c) const {
    return wrap(a.type, a.bits + (b.bits << scale % 4) + (c ? c->bits : 0));
  }
};

inline constexpr op<int_op> integer;
inline constexpr op<divrem_op> divrem;
inline constexpr op<cmp_op> cmp;
inline constexpr op<pick_op> pick;
inline constexpr op<cast_op> cast;
inline constexpr op<load_op> load;
inline constexpr op<store_op> store;
inline constexpr op<if_op> branch;
inline constexpr op<lea_op> lea;

inline program read(std::string_view text) {
  return parse(text, registry<lang>::of<int_op, add_op, mul_op, band_op, bor_op, bxor_op, sub_op,
                                        shl_op, lshr_op, ashr_op, sdiv_op, srem_op, divrem_op>() +
                         registry<lang>::of<cmp_op, pick_op, cast_op, load_op, store_op, call_op,
                                            if_op, while_op, lea_op>());
}

// ---- Words that the library lacks: literals, attribute patterns, and computed constants.

inline constexpr capture<"c"> c;
inline constexpr capture<"d"> d;

inline std::optional<word> literal(const function& g, value v) {
  if (const int_op* k = g.get_if<int_op>(v))
    return k->evaluate();
  return {};
}

template <i64 N>
inline constexpr auto is = where(integer(), guard<"it is the wanted number">([](auto m) {
                                   return literal(m.graph(), m.root()) == wrap(m.type(m.root()), N);
                                 }));

template <test T> constexpr auto compare(auto a, auto b) {
  return where(cmp(a, b), guard<"it is the wanted test">([](auto m) {
                 return m.graph().template get_if<cmp_op>(m.root())->is == T;
               }));
}

value number(auto m, width t, i64 n) { return m.make(int_op{t, wrap(t, n).bits}); }
value number(auto m, i64 n) { return number(m, m.type(m.root()), n); }
template <i64 N> inline constexpr auto just = [](auto m) { return number(m, N); };

constexpr auto neg(auto a) { return sub(is<0>, a); }
constexpr auto bnot(auto a) { return bxor(a, is<-1>); }

// ---- Known bits, recomputed at each question: there is no place for an analysis.

inline u32 known_zeros(const function& g, value v, int depth = 6) {
  const u32 all = mask_of(g.type_of(v));
  if (const auto k = literal(g, v))
    return ~k->bits & all;
  if (depth == 0)
    return 0;
  const values in = g.operands(v);
  const auto of = [&](std::size_t i) { return known_zeros(g, in[i], depth - 1); };
  if (g.is<band_op>(v))
    return of(0) | of(1);
  if (g.is<bor_op>(v) || g.is<bxor_op>(v))
    return of(0) & of(1);
  if (g.is<pick_op>(v))
    return of(1) & of(2);
  if (const auto* to = g.get_if<cast_op>(v); to && !to->is_signed)
    return (of(0) | ~mask_of(g.type_of(in[0]))) & all;
  if (g.is<shl_op>(v) || g.is<lshr_op>(v))
    if (const auto by = literal(g, in[1]); by && by->bits < 32)
      return ~(g.is<shl_op>(v) ? (~of(0) & all) << by->bits : (~of(0) & all) >> by->bits) & all;
  return 0;
}

// ---- Peepholes.

inline constexpr auto small_amounts = guard<"both amounts are under 64">(
    [](auto m) { return m.data(c).bits < 64 && m.data(d).bits < 64 && m.type(x) != width::i1; });
inline constexpr auto power_of_two =
    guard<"it is a power of two">([](auto m) { return std::has_single_bit(m.data(c).bits); });
inline constexpr auto varies =
    guard<"it is no constant">([](auto m) { return !literal(m.graph(), m.root()); });

inline constexpr rule zero_is_neutral{"zero-is-neutral",
                                      one_of(add(x, is<0>), sub(x, is<0>), bor(x, is<0>),
                                             bxor(x, is<0>), shl(x, is<0>), lshr(x, is<0>),
                                             ashr(x, is<0>)),
                                      x};
inline constexpr rule one_is_neutral{"one-is-neutral", one_of(mul(x, is<1>), sdiv(x, is<1>)), x};
inline constexpr rule and_all{"and-all", band(x, one_of(is<-1>, x)), x};
inline constexpr rule or_self{"or-self", bor(x, x), x};
inline constexpr rule zero_wins{"zero-wins",
                                one_of(mul(any, as(z, is<0>)), band(any, as(z, is<0>))), z};
inline constexpr rule ones_win{"ones-win", bor(any, as(z, is<-1>)), z};
inline constexpr rule self_cancels{"self-cancels", one_of(sub(x, x), bxor(x, x), band(x, bnot(x))),
                                   just<0>};
inline constexpr rule or_complement{"or-complement", bor(x, bnot(x)), just<-1>};
inline constexpr rule neg_neg{"neg-neg", neg(neg(x)), x};
inline constexpr rule add_neg{"add-neg", add(x, neg(y)), sub(x, y)};
inline constexpr rule sub_neg{"sub-neg", sub(x, neg(y)), add(x, y)};
inline constexpr rule add_sub{"add-sub", one_of(sub(add(x, y), y), add(sub(x, y), y)), x};
inline constexpr rule xor_xor{"xor-xor", bxor(bxor(x, y), y), x};
inline constexpr rule absorb{"absorb", one_of(band(x, bor(x, any)), bor(x, band(x, any))), x};
inline constexpr rule or_minus_and{"or-minus-and", sub(bor(x, y), band(x, y)), bxor(x, y)};
inline constexpr rule de_morgan{
    "de-morgan", band(only_use(bxor(x, as(z, is<-1>))), only_use(bnot(y))), bxor(bor(x, y), z)};
inline constexpr rule factor{"factor", add(only_use(mul(x, y)), only_use(mul(x, z))),
                             mul(x, add(y, z))};
inline constexpr rule sub_constant{"sub-constant", sub(x, constant(c)), [](auto m) {
                                     return m.make(add_op{}, x, number(m, -i64(m.data(c).bits)));
                                   }};
inline constexpr rule mul_to_shl{
    "mul-to-shl", where(mul(x, constant(c)), power_of_two),
    [](auto m) { return m.make(shl_op{}, x, number(m, std::countr_zero(m.data(c).bits))); }};
inline constexpr rule shl_shl{
    "shl-shl", where(shl(shl(x, constant(c)), constant(d)), small_amounts),
    [](auto m) { return m.make(shl_op{}, x, number(m, m.data(c).bits + m.data(d).bits)); }};
// Two constants of one value are two nodes until cse, so `c` cannot simply be repeated.
inline constexpr rule shl_lshr{
    "shl-lshr",
    where(lshr(shl(x, constant(c)), constant(d)),
          guard<"the amounts are equal">([](auto m) { return m.data(c) == m.data(d); })),
    [](auto m) {
      const word kept = lshr_op{}.evaluate(wrap(m.type(x), -1), m.data(c));
      return m.make(band_op{}, x, number(m, kept.bits));
    }};
inline constexpr rule shifted_out{
    "shifted-out",
    where(one_of(shl(x, constant(c)), lshr(x, constant(c))),
          guard<"no bit stays">([](auto m) { return m.data(c).bits >= bits_in(m.type(x)); })),
    just<0>};
inline constexpr rule pick_same{
    "pick-same", one_of(pick(any, x, x), pick(is<1>, x, any), pick(is<0>, any, x)), x};
inline constexpr rule pick_not{"pick-not", pick(bnot(z), x, y), pick(z, y, x)};
inline constexpr rule pick_equal{"pick-equal", pick(compare<test::eq>(x, y), x, y), y};
inline constexpr rule cmp_self{"cmp-self", cmp[outer](x, x),
                               [](auto m) { return number(m, m[outer].evaluate({}, {}).bits); }};
inline constexpr rule cmp_not{"cmp-not", bnot(only_use(cmp[inner](x, y))),
                              [](auto m) { return m.make(cmp_op{negated(m[inner].is)}, x, y); }};
inline constexpr rule cmp_constant_last{
    "cmp-constant-last", cmp[outer](constant(c), where(x, varies)),
    [](auto m) { return m.make(cmp_op{mirrored(m[outer].is)}, x, c); }};
inline constexpr rule cmp_difference{
    "cmp-difference",
    where(cmp[outer](one_of(sub(x, y), bxor(x, y)), is<0>),
          guard<"it tests equality">([](auto m) { return m[outer].is <= test::ne; })),
    cmp[outer](x, y)};
inline constexpr rule cast_cast{"cast-cast", cast[outer](cast[inner](x)),
                                [](auto m) -> replacement {
                                  if (m[outer].to > m[inner].to)
                                    return decline;
                                  if (m[outer].to == m.type(x))
                                    return m[x];
                                  return m.make(cast_op{m[outer].to, m[inner].is_signed}, x);
                                }};
inline constexpr rule needless_mask{
    "needless-mask",
    where(band(x, constant(c)), guard<"the bits that it clears are known zeros">([](auto m) {
            return (known_zeros(m.graph(), m[x]) | m.data(c).bits) == mask_of(m.type(x));
          })),
    x};
inline constexpr rule ashr_of_positive{
    "ashr-of-positive", where(ashr(x, y), guard<"the sign is a known zero">([](auto m) {
                                return (known_zeros(m.graph(), m[x]) & sign_of(m.type(x))) != 0;
                              })),
    lshr(x, y)};

// Reassociation, once for all five operators: (x ∘ c) ∘ d → x ∘ (c ∘ d), (x ∘ c) ∘ y → (x ∘ y) ∘ c.
inline constexpr auto any_associative = any_op<associative>[outer];
inline constexpr rule constant_last{"constant-last", any_associative(constant(c), where(x, varies)),
                                    any_associative(x, c)};
inline constexpr rule join_constants{
    "join-constants", any_associative(any_associative(where(x, varies), constant(c)), constant(d)),
    any_associative(x, any_associative(c, d))};
inline constexpr rule lift_constant{
    "lift-constant",
    any_associative(only_use(any_associative(where(x, varies), constant(c))), where(y, varies)),
    any_associative(any_associative(x, y), c)};

inline constexpr rule known_branch{
    "known-branch", branch[outer](constant(c), many(xs)), [](auto m) {
      const if_op& was = m[outer];
      const value call = m.make(call_op{m.data(c).bits != 0 ? was.yes : was.no, was.results}, xs);
      return m.graph().results(call);
    }};
inline constexpr rule dead_load{"dead-load", where(load(any), guard<"nothing reads it">([](auto m) {
                                                     return m.graph().use_count(m.root()) == 0;
                                                   })),
                                [](auto) { return erased; }};

#define MID_PEEPHOLES                                                                              \
  zero_is_neutral, one_is_neutral, and_all, or_self, zero_wins, ones_win, self_cancels,            \
      or_complement, neg_neg, add_neg, sub_neg, add_sub, xor_xor, absorb, or_minus_and, de_morgan, \
      factor, sub_constant, mul_to_shl, shl_shl, shl_lshr, shifted_out, pick_same, pick_not,       \
      pick_equal, cmp_self, cmp_not, cmp_constant_last, cmp_difference, cast_cast, needless_mask,  \
      constant_last, join_constants, lift_constant

// check_rule cannot make the last three fire, so the seeded programs test those.
struct combine : rewrite_pass<"combine", MID_PEEPHOLES, ashr_of_positive, known_branch, dead_load> {
  static constexpr std::string_view summary = "Integer peepholes";
};

// ---- Passes that rules cannot express.

// A pattern cannot see the effect before a load, so this walks the schedule.
struct forward_stores : pass<"forward-stores"> {
  static bool run(function& g) {
    bool changed = false;
    std::map<value, value> holds; // From an address to what is there.
    for (const node_id n : g.schedule()) {
      const values in = g.operands(n);
      if (g.is<load_op>(n)) {
        const auto [known, is_new] = holds.emplace(in[0], g.results(n)[0]);
        if (!is_new)
          changed |= replace(g, n, values{known->second});
      } else if (g.is<store_op>(n)) {
        std::erase_if(holds, [&](const auto& entry) {
          const auto a = literal(g, entry.first), b = literal(g, in[0]);
          return !a || !b || *a == *b;
        });
        holds[in[0]] = in[1];
      } else if (!g.is_input_or_output(n) && !g.op(n).signature().pure) {
        holds.clear();
      }
    }
    return changed;
  }
};

// Two roots: a query finds one, and a walk over the users finds the other.
struct fuse_divrem : pass<"fuse-divrem"> {
  static bool run(function& g) {
    bool changed = false;
    for (const auto m : matches(g, sdiv(x, y)))
      for (const node_id user : g.users(m[x])) {
        const auto other = match_at(g, value{user, 0}, srem(z, w));
        if (!other || (*other)[z] != m[x] || (*other)[w] != m[y])
          continue;
        {
          edit<lang> change(g, m.root());
          change.commit(values{g.add(divrem_op{}, m[x], m[y])});
        }
        // A draft's handle may not outlive the commit, so the new node is looked up again.
        for (const node_id fused : g.users(m[x]))
          if (g.is<divrem_op>(fused) && g.operands(fused) == values{m[x], m[y]}) {
            changed |= replace(g, user, values{g.results(fused)[1]});
            break; // `users` lists a node once for each use.
          }
        break;
      }
    return changed;
  }
};

// Copies a whole function into `to`, and gives its results.
inline values splice(function& to, const function& from, const values& arguments) {
  std::map<value, value> copy_of;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    copy_of[from.inputs()[i]] = arguments[i];
  const auto copies = [&](values all) {
    for (value& v : all)
      v = v ? copy_of.at(v) : none;
    return all;
  };
  for (const node_id n : from.schedule())
    if (!from.is_input_or_output(n)) {
      const value made = to.add(from.op(n), copies(from.operands(n)));
      for (const value v : from.results(n))
        copy_of[v] = {made.node, v.index};
    }
  return copies(from.outputs());
}

// A rule cannot see the module, so inlining is a pass.
struct inline_calls : pass<"inline-calls"> {
  struct options {
    std::size_t most_nodes = 200;
  };
  static bool run(program& p, context<lang>& how) {
    bool changed = false;
    for (auto& [name, g] : p.functions)
      for (const node_id n : g.schedule())
        if (const call_op* call = g.get_if<call_op>(n)) {
          const function& callee = p.function(call->callee.name);
          if (&callee == &g || callee.schedule().size() > how.options.get<options>().most_nodes)
            continue;
          edit<lang> change(g, n);
          change.commit(splice(g, callee, g.operands(n)));
          changed = true;
        }
    return changed;
  }
};

// Nothing drops the functions that are no longer named.
struct drop_functions : pass<"drop-functions"> {
  static bool run(program& p) {
    std::set<std::string> live{"forward"};
    for (std::vector<std::string> todo{"forward"}; !todo.empty();) {
      const function& g = p.function(todo.back());
      todo.pop_back();
      for (const node_id n : g.schedule())
        for (const std::string& callee : g.op(n).callees())
          if (live.insert(callee).second)
            todo.push_back(callee);
    }
    return std::erase_if(p.functions, [&](const auto& f) { return !live.contains(f.first); }) != 0;
  }
};

// Hoisting one node widens the loop and its body, so both graphs are rebuilt.
struct hoist_invariants : pass<"hoist-invariants"> {
  static std::optional<node_id> find(const function& body) {
    const values in = body.inputs(), out = body.outputs();
    const auto passes_through = [&](value v) {
      const auto i = std::size_t(std::ranges::find(in, v) - in.begin());
      return i < in.size() && out[i] == v;
    };
    for (const node_id n : body.schedule()) {
      const values used = body.operands(n);
      if (body.op(n).has<speculatable>() && std::ranges::any_of(used, passes_through) &&
          std::ranges::all_of(used, [&](value v) { return passes_through(v) || literal(body, v); }))
        return n;
    }
    return {};
  }

  static bool hoist_one(program& p, function& g) {
    for (const node_id loop : g.schedule()) {
      if (!g.is<while_op>(loop))
        continue;
      const std::string name = g.get_if<while_op>(loop)->body.name;
      const function& body = p.function(name);
      const std::optional<node_id> moved = find(body);
      if (!moved)
        continue;
      function wider = convert(body, [&](conversion<lang>& step, node_id n) {
        if (n == *moved)
          step.map(n,
                   step.to.input(message("hoisted", body.inputs().size()), body.type_of({n, 0})));
        else
          step.copy(n);
      });
      wider.output(message("hoisted", body.inputs().size()), wider.inputs().back());
      std::string fresh = name; // Another loop may share the old body.
      while (p.functions.contains(fresh))
        fresh += "_";
      p.functions.emplace(fresh, std::move(wider));

      edit<lang> change(g, loop);
      values start = g.operands(loop), before;
      const values in = body.inputs();
      for (const value v : body.operands(*moved))
        before.push_back(literal(body, v)
                             ? g.add(body.op(v))
                             : start[std::size_t(std::ranges::find(in, v) - in.begin())]);
      start.push_back(g.add(body.op(*moved), before));
      values results = g.results(g.add(while_op{{fresh}}, start));
      results.pop_back();
      change.commit(results);
      return true;
    }
    return false;
  }

  static bool run(program& p) {
    bool changed = false;
    for (bool again = true; again; changed |= again) {
      again = std::ranges::any_of(p.functions, [&](auto& f) { return hoist_one(p, f.second); });
      drop_functions::run(p);
    }
    return changed;
  }
};

using tidy = fixpoint<fold_constants, cse, combine, dce, forward_stores>;
using mid_end =
    pipeline<fixpoint<tidy, inline_calls, drop_functions, hoist_invariants>, fuse_divrem, dce>;

// ---- A backend: three-address text.

struct selected : property<"mid.selected"> {};

inline constexpr rule make_lea{
    "make-lea",
    where(add(x, only_use(shl(y, constant(c)))),
          guard<"the scale is 2, 4 or 8">([](auto m) { return m.data(c).bits - 1 < 3; })),
    [](auto m) { return m.make(lea_op{m.data(c).bits}, x, y); }};
inline constexpr rule fill_lea{"fill-lea", add(only_use(lea[inner](x, y, absent)), z),
                               lea[inner](x, y, z)};

struct select_instructions : rewrite_pass<"select-instructions", make_lea, fill_lea> {
  using gives = list<selected>;
  static void postcondition(const function& g) {
    require_legal(g, [](const function& in, node_id n) { return !in.is<opaque_op<lang>>(n); });
  }
};

struct assembler {
  using domain = lang;
  using needs = list<selected>;
  void emit(const program& p, const byte_sink& out) const {
    for (const auto& [name, g] : p.functions) {
      std::string text = name + ":\n";
      for (const node_id n : g.schedule()) {
        text += message("  ", g.op(n).name());
        for (const value v : g.results(n))
          text += message(" r", index_of(v), ".", v.index);
        for (const value v : g.operands(n))
          text += v ? message(" <r", index_of(v), ".", v.index) : "";
        if (const auto* k = g.get_if<int_op>(n))
          text += message(" #", k->evaluate());
        if (const auto* how = g.get_if<cmp_op>(n))
          text += message(" ", names_of(how->is)[std::size_t(how->is)]);
        if (const auto* to = g.get_if<cast_op>(n))
          text += message(to->is_signed ? " s" : " u", bits_in(to->to));
        if (const auto* address = g.get_if<lea_op>(n))
          text += message(" *", 1U << address->scale);
        for (const std::string& callee : g.op(n).callees())
          text += " @" + callee;
        text += "\n";
      }
      out(bytes_of(text));
    }
  }
};
using back_end = pipeline<mid_end, select_instructions, dce>;

// ---- The host compiler's own IR: structured SSA, whose blocks read outer values freely.

namespace host {
struct block;
struct instruction {
  std::string op;
  std::vector<int> results, operands;
  i64 number = 0; // A literal, a test, or a cast's signedness.
  std::vector<block> blocks;
};
struct block {
  std::vector<int> parameters;
  std::vector<instruction> code;
  std::vector<int> yields;
};
struct unit {
  widths types; // Of each register.
  block main;
  int fresh(width t) { return types.push_back(t), int(types.size()) - 1; }
};
} // namespace host

class importer {
public:
  explicit importer(const host::unit& source) : u_(source) { lift("forward", u_.main, {}, false); }
  program result;

private:
  static void free_in(const host::block& b, std::set<int>& free) {
    for (const host::instruction& i : b.code) {
      free.insert(i.operands.begin(), i.operands.end());
      for (const host::block& nested : i.blocks)
        free_in(nested, free);
    }
    free.insert(b.yields.begin(), b.yields.end());
    std::erase_if(free, [&](int r) { return std::ranges::count(b.parameters, r) != 0; });
    for (const host::instruction& i : b.code)
      std::erase_if(free, [&](int r) { return std::ranges::count(i.results, r) != 0; });
  }

  operation<lang> operation_for(const host::instruction& i, const std::set<int>& free) {
    static const std::vector<operation<lang>> plain{
        add_op{},  mul_op{},  band_op{}, bor_op{},    bxor_op{}, sub_op{},  shl_op{},  lshr_op{},
        ashr_op{}, sdiv_op{}, srem_op{}, divrem_op{}, pick_op{}, load_op{}, store_op{}};
    widths types;
    for (const int r : i.results)
      types.push_back(u_.types[std::size_t(r)]);
    const auto nested = [&](std::size_t k) {
      return lift(message("block", blocks_++), i.blocks[k], free, i.op == "while");
    };
    if (i.op == "int")
      return int_op{types[0], wrap(types[0], i.number).bits};
    if (i.op == "cmp")
      return cmp_op{test(i.number)};
    if (i.op == "cast")
      return cast_op{types[0], i.number != 0};
    if (i.op == "call")
      return call_op{nested(0), types};
    if (i.op == "if")
      return if_op{nested(0), nested(1), types};
    if (i.op == "while")
      return while_op{nested(0)};
    return *std::ranges::find(plain, i.op, &operation<lang>::name);
  }

  function_ref lift(const std::string& name, const host::block& b, const std::set<int>& free,
                    bool carries) {
    function g;
    std::map<int, value> at;
    std::vector<int> inputs = b.parameters, outputs = b.yields;
    inputs.insert(inputs.end(), free.begin(), free.end());
    if (carries)
      outputs.insert(outputs.end(), free.begin(), free.end());
    for (const int r : inputs)
      at[r] = g.input(message("r", r), u_.types[std::size_t(r)]);
    for (const host::instruction& i : b.code) {
      std::set<int> read;
      for (const host::block& nested : i.blocks)
        free_in(nested, read);
      values operands;
      for (const int r : i.operands)
        operands.push_back(at.at(r));
      for (const int r : read)
        operands.push_back(at.at(r));
      const values made = g.results(g.add(operation_for(i, read), operands));
      for (std::size_t k = 0; k < i.results.size(); ++k)
        at[i.results[k]] = made[k];
    }
    for (std::size_t k = 0; k < outputs.size(); ++k)
      g.output(message("out", k), at.at(outputs[k]));
    result.functions[name] = std::move(g);
    return {name};
  }

  const host::unit& u_;
  int blocks_ = 0;
};

inline host::block export_block(const program& p, const std::string& name, host::unit& u,
                                const std::vector<int>* bound = nullptr) {
  const function& g = p.function(name);
  host::block b;
  std::map<value, int> at;
  for (const value v : g.inputs()) {
    const int r = bound ? (*bound)[at.size()] : b.parameters.emplace_back(u.fresh(g.type_of(v)));
    at[v] = r;
  }
  for (const node_id n : g.schedule()) {
    if (g.is_input_or_output(n))
      continue;
    host::instruction i{std::string(g.op(n).name()), {}, {}, 0, {}};
    for (const value v : g.operands(n))
      i.operands.push_back(at.at(v));
    for (const value v : g.results(n))
      i.results.push_back(at[v] = u.fresh(g.type_of(v)));
    if (const auto* k = g.get_if<int_op>(n))
      i.number = k->bits;
    if (const auto* k = g.get_if<cmp_op>(n))
      i.number = i64(k->is);
    if (const auto* k = g.get_if<cast_op>(n))
      i.number = k->is_signed;
    if (const auto* k = g.get_if<if_op>(n)) {
      const std::vector<int> read(i.operands.begin() + 1, i.operands.end());
      i.operands.resize(1);
      i.blocks = {export_block(p, k->yes.name, u, &read), export_block(p, k->no.name, u, &read)};
    } else {
      for (const std::string& callee : g.op(n).callees())
        i.blocks.push_back(export_block(p, callee, u));
    }
    b.code.push_back(std::move(i));
  }
  for (const value v : g.outputs())
    b.yields.push_back(at.at(v));
  return b;
}

// ---- Seeded host programs, with branches, counted loops, calls and memory.

class generator {
public:
  explicit generator(unsigned seed) : random_(seed) {
    for (const width t : {width::i32, width::i32, width::i8})
      unit.main.parameters.push_back(unit.fresh(t));
    fill(unit.main, unit.main.parameters, 2, 24);
  }
  host::unit unit;

private:
  std::size_t below(std::size_t n) { return random_() % n; }
  int put(host::block& b, std::string op, width t, std::vector<int> in, i64 n = 0) {
    b.code.push_back({std::move(op), {unit.fresh(t)}, std::move(in), n, {}});
    return b.code.back().results[0];
  }

  // Leaves two i32 values in the block's yields.
  void fill(host::block& b, std::vector<int> seen, int depth, std::size_t length) {
    const auto number = [&](width t, i64 n) { return put(b, "int", t, {}, n); };
    const auto some = [&](width t) {
      for (int tries = 0; tries < 6 && below(8) != 0; ++tries) {
        const int r = seen[seen.size() - 1 -
                           below(below(2) ? seen.size() : std::min<std::size_t>(3, seen.size()))];
        if (unit.types[std::size_t(r)] == t)
          return r;
      }
      return number(t, lang::sample(t, random_).bits);
    };
    const auto address = [&] { return below(3) ? number(width::i32, i64(below(3))) : seen[0]; };
    static const char* const names[] = {"add", "mul", "band", "bor", "bxor",
                                        "sub", "shl", "lshr", "ashr"};
    for (std::size_t k = 0; k < length; ++k) {
      const width t = below(4) ? width::i32 : width::i8;
      const std::size_t kind = below(depth > 0 ? 20 : 17);
      if (kind < 9) {
        seen.push_back(put(b, names[kind], t, {some(t), some(t)}));
      } else if (kind == 9) {
        const int top = some(t), bottom = put(b, "bor", t, {some(t), number(t, 1)});
        seen.push_back(put(b, "sdiv", t, {top, bottom}));
        seen.push_back(put(b, "srem", t, {top, bottom}));
      } else if (kind == 10) {
        seen.push_back(put(b, "cmp", width::i1, {some(t), some(t)}, i64(below(10))));
      } else if (kind == 11) {
        seen.push_back(put(b, "pick", t, {some(width::i1), some(t), some(t)}));
      } else if (kind == 12) {
        seen.push_back(put(b, "cast", t, {some(width(below(3)))}, i64(below(2))));
      } else if (kind < 15) {
        seen.push_back(put(b, "load", width::i32, {address()}));
      } else if (kind < 17) {
        std::vector<int> in{address(), some(width::i32)};
        b.code.push_back({"store", {}, std::move(in), 0, {}});
      } else {
        host::instruction i{kind == 17 ? "if" : kind == 18 ? "call" : "while", {}, {}, 0, {}};
        widths gives{width::i32, width::i32};
        i.blocks.resize(kind == 17 ? 2 : 1);
        if (kind == 17)
          i.operands = {some(width::i1)};
        if (kind == 19) {
          i.operands = {some(width::i1), number(width::i8, 3), some(width::i32), some(width::i32)};
          gives = {width::i1, width::i8, width::i32, width::i32};
          for (const width carried : gives)
            i.blocks[0].parameters.push_back(unit.fresh(carried));
        }
        for (host::block& nested : i.blocks) {
          std::vector<int> inside = seen;
          inside.insert(inside.end(), nested.parameters.begin(), nested.parameters.end());
          fill(nested, inside, depth - 1, 8);
        }
        if (kind == 19) {
          host::block& body = i.blocks[0];
          const int left =
              put(body, "sub", width::i8, {body.parameters[1], put(body, "int", width::i8, {}, 1)});
          const int more = put(body, "cmp", width::i1, {left, put(body, "int", width::i8, {}, 0)},
                               i64(test::sgt));
          body.yields.insert(body.yields.begin(), {more, left});
        }
        for (const width given : gives)
          seen.push_back(i.results.emplace_back(unit.fresh(given)));
        b.code.push_back(std::move(i));
      }
    }
    b.yields = {some(width::i32), some(width::i32)};
  }

  std::mt19937_64 random_;
};

// What is wrong with `after`, or nothing.
inline std::string difference(const program& before, const program& after) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 4; ++round) {
    words in;
    for (const value v : before.function().inputs())
      in.push_back(lang::sample(before.function().type_of(v), random));
    lang::state a, b;
    if (evaluate(before, "forward", in, a) != evaluate(after, "forward", in, b) || a != b)
      return message("round ", round, " ends differently");
  }
  return {};
}

// ---- The checks. None depends on the wording of a message.

inline int checks = 0;
inline void expect(bool holds, std::string_view what) {
  if (++checks; !holds)
    fail(what);
}
inline void expect_empty(const std::string& complaint, std::string_view what) {
  expect(complaint.empty(), message(what, ": ", complaint));
}
bool is_refused(auto attempt) {
  try {
    attempt();
  } catch (const error&) {
    return true;
  }
  return false;
}
template <class Op> std::size_t count(const function& g) {
  return std::size_t(std::ranges::count_if(g.schedule(), [&](node_id n) { return g.is<Op>(n); }));
}

// Adds a*b to a sum n times, where n is at least 1; then some memory, a division and a mask.
inline constexpr std::string_view sample_text = R"(graft 1
function twice {
  %v = input : i32
  %two = int() {type=i32, bits=2}
  %r = mul(%two, %v)
  output %r
}
function step {
  %go = input : i1
  %n = input : i8
  %sum = input : i32
  %a = input : i32
  %b = input : i32
  %one = int() {type=i8, bits=1}
  %zero = int() {type=i8, bits=0}
  %left = sub(%n, %one)
  %more = cmp(%zero, %left) {is=slt}
  %product = mul(%a, %b) at "step" "sample.c:3"
  %next = add(%sum, %product)
  output %more
  output %left
  output %next
  output %a
  output %b
}
function forward {
  %a = input : i32
  %b = input : i32
  %n = input : i8
  %true = int() {type=i1, bits=1}
  %one = int() {type=i32, bits=1}
  %byte = int() {type=i32, bits=255}
  %0, %1, %sum, %3, %4 = while(%true, %n, %one, %a, %b) {body=@step}
  store(%a, %sum)
  %again = load(%a)
  %odd = bor(%b, %one)
  %q = sdiv(%again, %odd)
  %r = srem(%again, %odd)
  %doubled = if(%true, %r) {yes=@twice, no=@twice, results=[i32]}
  %wide = cast(%n) {to=i32}
  %masked = band(%byte, %wide)
  %partial = add(%q, %doubled)
  %all = add(%partial, %masked)
  output result = %all
}
)";

template <const auto&... Rules> void check_rules(const rule_check<lang>& how) {
  (expect_empty(check_rule<Rules>(how), Rules.name), ...);
}

// -x < 0 → x > 0, which is wrong for the least integer alone.
inline constexpr rule planted{"planted", compare<test::slt>(neg(x), as(z, is<0>)),
                              [](auto m) { return m.make(cmp_op{test::sgt}, x, z); }};
struct plant : rewrite_pass<"plant", planted> {};

inline void check_the_rules() {
  rule_check<lang> how{.types = {width::i1, width::i8},
                       .operations = {add_op{}, mul_op{}, band_op{}, bor_op{}, bxor_op{},
                                      cmp_op{test::eq}, cmp_op{test::slt}},
                       .graphs = 300};
  for (const width t : how.types)
    for (const u32 n : {0U, 1U, mask_of(t)})
      how.operations.push_back(int_op{t, n});
  check_rules<MID_PEEPHOLES, make_lea, fill_lea>(how);

  how = {.types = {width::i32}, .operations = {int_op{width::i32, 0}, cmp_op{test::slt}}};
  expect(check_rule<planted>(how).find("cmp") != std::string::npos, "the planted rule is shown");
}

struct tally : observer<lang> {
  std::map<std::string, int, std::less<>> fired;
  int open = 0;
  void before_pass(pass_names, const program&) override { ++open; }
  void after_pass(pass_names, const program&, bool) override { --open; }
  void before_rewrite(const rewrite_event<lang>& e) override { ++fired[std::string(e.rule)]; }
};

inline void check_the_sample() {
  const program original = read(sample_text);
  verify(original);
  program p = original;
  std::string trace;
  tally heard;
  tracer<lang> tracing([&](std::string_view text) { trace += text; });
  statistics<lang> counting;
  explainer<lang> explaining("factor");
  context<lang> how;
  how.verify = true;
  how.observers = {&heard, &tracing, &counting, &explaining};
  expect(run<mid_end>(p, how), "the sample changes");
  expect_empty(difference(original, p), "the sample");

  const function& g = p.function();
  expect(p.functions.size() == 2 && count<call_op>(g) + count<if_op>(g) == 0, "inlining");
  expect(count<load_op>(g) == 0 && count<store_op>(g) == 1, "forwarding");
  expect(count<divrem_op>(g) == 1 && count<sdiv_op>(g) + count<srem_op>(g) == 0, "divrem");
  expect(count<band_op>(g) == 0 && heard.fired["needless-mask"] == 1, "known bits");
  for (const auto& [name, f] : p.functions)
    expect(count<mul_op>(f) == (name == "forward" ? 1 : 0), "hoisting");
  expect(heard.open == 0 && trace.find("divrem") != std::string::npos, "observers");
  expect(counting.report().find("combine") != std::string::npos, "statistics");
  expect(explaining.report().find("factor") != std::string::npos, "the explainer");
  expect(to_dot(g).find("divrem") != std::string::npos, "DOT");
  expect(to_text(read(to_text(p))) == to_text(p), "the text form");

  const function& step = original.function("step");
  for (const auto m : matches(step, mul(x, y)))
    expect(step.where(m.root()).find("sample.c:3") != std::string::npos, "origins");

  // Pipelines edited as types, by options, and by name.
  p = original;
  run<mid_end::without<inline_calls>::replace<fuse_divrem, cse>>(p);
  expect(count<call_op>(p.function()) == 1 && count<sdiv_op>(p.function()) == 1, "edits");
  p = original;
  context<lang> sparing;
  sparing.options.set(inline_calls::options{.most_nodes = 1});
  sparing.skip = {"forward-stores"};
  run<mid_end>(p, sparing);
  expect(count<call_op>(p.function()) == 1 && count<load_op>(p.function()) == 1, "options");
  const auto table = pass_table<lang>::of<mid_end>();
  context<lang> plain;
  expect(table.run(p, std::vector<std::string>{"forward-stores"}, plain), "passes by name");
  expect(is_refused([&] { table.run(p, std::vector<std::string>{"absent"}, plain); }), "no pass");

  std::string assembly;
  const compiler<back_end, assembler> whole;
  whole.compile(original, [&](std::span<const std::byte> piece) {
    assembly.append(reinterpret_cast<const char*>(piece.data()), piece.size());
  });
  expect(assembly.find("m.lea") != std::string::npos, "the backend");
  expect(whole.lower(original).has<selected>(), "properties");
  expect(compiler<assume<selected>, assembler>{}.lower(original).has<selected>(), "assume");
}

inline void check_faults() {
  const program p = read("%x = input : i8\n%zero = int() {type=i8, bits=0}\n"
                         "%y = add(%x, %zero)\n%n = sub(%zero, %y)\n"
                         "%r = cmp(%n, %zero) {is=slt}\noutput %r\n");
  const std::optional<faulty_step> fault = bisect(
      p, [](program& q, context<lang>& how) { run<tidy::after<combine, plant>>(q, how); },
      [&](const program& q) -> std::optional<std::string> {
        const words least{wrap(width::i8, -128)};
        if (evaluate(q.function(), least) != evaluate(p.function(), least))
          return "it differs at -128";
        return {};
      });
  expect(fault && fault->rule == "planted" && fault->pass == "plant", "bisect");

  const program foreign = read("%x = input : i8\n%y = other.thing(%x) : i8\noutput %y\n");
  expect(is_refused([&] { refuse_opaque(foreign); }), "an opaque operator");
  expect(is_refused([&] { compiler<back_end, assembler>{}.lower(foreign); }), "postconditions");
  expect(is_refused([] { read("%x = input : i8\n%y = input : i1\n%z = add(%x, %y)\n"); }), "types");
}

inline void check_boost_graph() {
  function g;
  const value a = g.input("a", width::i8), top = g.add(mul_op{}, a, a);
  const value left = g.add(add_op{}, top, top), right = g.add(bxor_op{}, top, top);
  const value join = g.add(divrem_op{}, left, right);
  g.output("r", g.add(cast_op{width::i32, true}, g.results(join)[1]));
  expect(g.use_count(top) == 4 && g.users(top).size() == 4, "uses");
  expect(bool(match_at(g, g.outputs()[0], cast(result<1>(divrem(any, any_op<>(x, x)))))),
         "result<1>");

  const auto view = g.view();
  std::vector<std::size_t> order, above(g.size(), g.size());
  boost::topological_sort(view, std::back_inserter(order));
  expect(order.size() == g.size() && order[0] == index_of(a), "topological_sort");
  boost::lengauer_tarjan_dominator_tree(
      view, index_of(join),
      boost::make_iterator_property_map(above.begin(), get(boost::vertex_index, view)));
  expect(above[index_of(top)] == index_of(join), "dominators");
  std::ostringstream drawing;
  boost::write_graphviz(drawing, view);
  expect(drawing.str().find("->") != std::string::npos, "write_graphviz");
}

inline void check_seeded_programs(unsigned how_many) {
  for (unsigned seed = 0; seed < how_many; ++seed) {
    const program p = importer(generator(seed).unit).result;
    program q = p;
    run<mid_end>(q);
    host::unit back;
    back.main = export_block(q, "forward", back);
    for (const program& made :
         {q, importer(back).result, read(to_text(q)), compiler<back_end, assembler>{}.lower(q)})
      expect_empty(difference(p, made), message("seed ", seed));
  }
}

} // namespace mid

int main(int count, char** words) try {
  mid::check_the_rules();
  mid::check_the_sample();
  mid::check_faults();
  mid::check_boost_graph();
  mid::check_seeded_programs(count > 1 ? unsigned(std::stoul(words[1])) : 20);
  std::printf("engine: %d checks passed\n", mid::checks);
} catch (const graft::error& e) {
  std::printf("engine: FAILED: %s\n", e.what());
  return 1;
}
