// Rules that are wrong in rare cases, each beside its mended form.
#include "machine_words.hpp"

#include <doctest/doctest.h>

namespace machine_words {
using namespace graft::captures;

inline constexpr capture<"c"> c;
inline constexpr capture<"d"> d;

/// With two seeds, so that a catch is unlikely to be luck.
template <const auto& Rule, class Domain>
void check_caught(rule_check<Domain> check, const std::string& symptom = "output ") {
  for (check.seed = 0; check.seed < 2; ++check.seed) {
    const std::string complaint = check_rule<Rule>(check);
    INFO(std::string(Rule.name), " with seed ", check.seed, ": ", complaint);
    CHECK(complaint.find(symptom) != std::string::npos);
  }
}

template <const auto& Rule, class Domain> void check_passes(const rule_check<Domain>& check) {
  CHECK(check_rule<Rule>(check) == "");
}

const rule_check<words> numbered{.types = {32}};
const rule_check<opaque_words> unnumbered{.types = {32}};

inline constexpr auto zero = [](auto m) { return m.make(literal_op{{m.type(m.root()), 0}}); };

// -x < -y → y < x, which is wrong for the least integer.
inline constexpr rule mirror{"mirror", less(negate(x), negate(y)), less(y, x)};
// -x < 0 → 0 < x, likewise.
inline constexpr rule mirror_zero{"mirror-zero", less(negate(x), lit<0>), less(lit<0>, x)};
// x < x + 1 → 1, which is wrong for the greatest.
inline constexpr rule successor{"successor", less(x, add(x, lit<1>)), lit<1>};
inline constexpr rule mirror_equal{"mirror-equal", equal(negate(x), negate(y)), equal(x, y)};

TEST_CASE("the checker tries the limits of a type, though its samples are uniform") {
  check_caught<mirror_zero>(numbered, "output 0 for the inputs -2147483648: 0, not 1");
  check_caught<mirror_zero>(rule_check<words>{.types = {19}}, "inputs -262144:");
  check_caught<successor>(numbered, "inputs 2147483647:");
  check_caught<mirror>(unnumbered);
  check_passes<mirror_equal>(numbered);
  check_passes<mirror_equal>(unnumbered);
}

inline constexpr rule never_77{"never-77", equal(x, lit<77>), lit<0>};
inline constexpr rule never_magic{"never-magic", equal(x, lit<0x5eed1234>), lit<0>};
inline constexpr rule never_constant{"never-constant", equal(x, constant(c)), zero};
inline constexpr rule never_equal{"never-equal", equal(x, y), zero};
inline constexpr rule never_shifted{"never-shifted", equal(add(x, lit<4321>), lit<987654>), lit<0>};
inline constexpr rule never_attribute{
    "never-attribute", where(has_value[outer](x), [](auto m) { return m[outer].wanted > 9999; }),
    zero};
// x < 123456 → x < 123455
inline constexpr rule off_by_one{"off-by-one", less(x, lit<123456>), less(x, lit<123455>)};

TEST_CASE("the checker draws inputs from the constants, their neighbours and each other") {
  check_caught<never_77>(numbered, "inputs 77:");
  check_caught<never_magic>(numbered);
  check_caught<never_shifted>(numbered, "inputs 983333:");
  check_caught<off_by_one>(numbered, "inputs 123455:");
  check_caught<never_attribute>(numbered);
  check_caught<never_constant>(unnumbered);
  check_caught<never_equal>(unnumbered);
}

/// c < x ∧ x < d → 0, if d is at most `Gap` above c. That is right for 1.
template <int Gap>
inline constexpr rule empty_range{"empty-range",
                                  where(both(less(constant(c), x), less(x, constant(d))),
                                        [](auto m) {
                                          return m.data(c).number() > 1000 &&
                                                 m.data(d).number() <= m.data(c).number() + Gap;
                                        }),
                                  zero};

/// x = c ∧ x = d → 0, if c is below d. It is wrong to allow them to be equal.
template <class Order>
inline constexpr rule two_values{
    "two-values",
    where(both(equal(x, constant(c)), equal(x, constant(d))),
          [](auto m) { return Order{}(m.data(c).number(), m.data(d).number()); }),
    zero};

TEST_CASE("the checker draws equal and neighbouring constants") {
  check_caught<two_values<std::less_equal<>>>(numbered);
  check_caught<two_values<std::less_equal<>>>(unnumbered);
  check_caught<empty_range<2>>(numbered);
  check_caught<empty_range<2>>(unnumbered);
  check_passes<two_values<std::less<>>>(numbered);
  check_passes<empty_range<1>>(numbered);
}

/// The bits that are certain to be 0. The faulty form takes `or` for `and`.
template <bool Faulty> struct known_zeros : forward_analysis<"known-zeros", std::int64_t> {
  static std::int64_t transfer(const graph<words>& g, value v, variadic<std::int64_t> of) {
    if (const auto* literal = g.get_if<literal_op>(v))
      return ~literal->is.number();
    if (g.is<and_op>(v) || (Faulty && g.is<or_op>(v)))
      return of[0] | of[1];
    return g.is<or_op>(v) ? of[0] & of[1] : 0;
  }
};

/// x ∧ c → x, if it clears only zeros. The bits `Overlooked` are not tested.
template <bool Faulty, std::int64_t Overlooked>
inline constexpr rule needless_mask{
    "needless-mask",
    where(both(x, constant(c)),
          [](auto m) {
            const std::int64_t zeros = fact_of<known_zeros<Faulty>>(m, x);
            return zeros != 0 && (zeros | m.data(c).number() | Overlooked) == -1;
          }),
    x};

/// The bits that matter. The faulty form forgets that carries go up.
template <bool Faulty> struct demanded : backward_analysis<"demanded", std::int64_t> {
  static std::int64_t transfer(const graph<words>& g, node_id user, std::size_t position,
                               variadic<std::int64_t> results) {
    if (g.is<and_op>(user))
      if (const auto* mask = g.get_if<literal_op>(g.operand(user, 1 - position)))
        return results[0] & mask->is.number();
    return Faulty && g.is<add_op>(user) ? results[0] : -1;
  }
  static std::int64_t join(std::int64_t a, std::int64_t b) { return a | b; }
};

template <bool Faulty>
inline constexpr rule needless_or{
    "needless-or",
    where(either(x, constant(c)),
          [](auto m) {
            const std::int64_t set = m.data(c).number();
            return set != 0 && (fact_of<demanded<Faulty>>(m, m.root()) & set) == 0;
          }),
    x};

TEST_CASE("the checker gives analyses expressions below the pattern, and users above it") {
  const rule_check<words> with_others{.types = {32}, .operations = {and_op{}, or_op{}, add_op{}}};
  check_caught<needless_mask<false, 1>>(numbered);
  check_caught<needless_mask<true, 0>>(with_others);
  check_caught<needless_or<true>>(with_others);
  check_passes<needless_mask<false, 0>>(with_others);
  check_passes<needless_or<false>>(with_others);
}

// It fails where the negation has another user.
inline constexpr rule assumes_one_use{"assumes-one-use", add(x, as(z, negate(y))), [](auto m) {
                                        return m.graph().use_count(m[z]) == 1 ? m.make(sub(x, y))
                                                                              : m.make(add(x, y));
                                      }};

TEST_CASE("the checker gives inner nodes other users") { check_caught<assumes_one_use>(numbered); }

inline constexpr rule same_loads{"same-loads", sub(load(x), load(x)), lit<0>};
inline constexpr rule same_reads{"same-reads", sub(read(x), read(x)), lit<0>};
inline constexpr rule any_reads{"any-reads", sub(read(x), read(y)), lit<0>};
inline constexpr rule swap_loads{"swap-loads", negate(sub(as(z, load(x)), as(w, load(y)))),
                                 sub(w, z)};
inline constexpr rule store_loaded{"store-loaded", store(x, load(x)), erased};
inline constexpr rule store_read{"store-read", store(x, read(x)), erased};
inline constexpr rule forward_any{"forward-any", after(read(x), store(z, y)), y};
inline constexpr rule forward{"forward", after(read(x), store(x, y)), y};

TEST_CASE("the checker puts writes between reads, and makes one up if it knows none") {
  const rule_check<words> with_store{.types = {32}, .operations = {store_op{}}};
  check_caught<same_loads>(with_store, "store(");
  check_caught<same_loads>(numbered, "unknown_write stands for any write that changes what load");
  check_caught<any_reads>(with_store, "store(");
  check_caught<any_reads>(numbered);
  check_caught<forward_any>(numbered);
  check_caught<store_loaded>(numbered, "the effects differ");
  check_passes<same_reads>(with_store);
  check_passes<same_reads>(numbered);
  check_passes<swap_loads>(numbered);
  check_passes<forward>(numbered);
}

TEST_CASE("the domain or the check says when two states are the same") {
  check_passes<store_read>(numbered);
  check_caught<store_read>(unnumbered, "the effects differ");
  check_passes<store_read>(
      rule_check<opaque_words>{.types = {32}, .same_state = words::same_state});
}

} // namespace machine_words

namespace checked_floats {
using namespace graft;
using namespace graft::captures;

struct exact {
  using type = int;
  using data = double;
  static double sample(int, std::mt19937_64& random) {
    return static_cast<double>(random() >> 11) * 0x1p-50 - 4;
  }
};

struct rounded : exact {
  static std::optional<std::string> differs(double expected, double found) {
    return std::abs(expected - found) < 1e-9 ? std::nullopt : std::optional(message(found));
  }
};

template <fixed_string Name, class Function> struct binary_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};
  int infer(int a, int) const { return a; }
  double evaluate(double a, double b) const { return Function{}(a, b); }
};

inline constexpr op<binary_op<"add", std::plus<>>> add;
inline constexpr op<binary_op<"sub", std::minus<>>> sub;

// (x - x) + y → y, which is wrong unless x is finite.
inline constexpr rule cancel{"cancel", add(sub(x, x), y), y};
inline constexpr rule commute{"commute", add(sub(x, x), y), sub(y, sub(x, x))};
inline constexpr rule regroup{"regroup", add(add(x, y), z), add(x, add(y, z))};

TEST_CASE("floats are tried at their extremes, unless the domain has a tolerance") {
  CHECK(check_rule<cancel>(rule_check<exact>{.types = {64}}).find("nan") != std::string::npos);
  CHECK(check_rule<cancel>(rule_check<exact>{.types = {64}, .plain_inputs = true}) == "");
  CHECK(check_rule<commute>(rule_check<exact>{.types = {64}}) == "");
  CHECK(check_rule<regroup>(rule_check<rounded>{.types = {64}}) == "");
}

} // namespace checked_floats
