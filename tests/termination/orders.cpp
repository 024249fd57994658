// Rules that end, and need each kind of order to show it.
#include "words.hpp"

namespace ending::orders {

inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};
inline constexpr rule lower_sub{"lower-sub", sub(x, y), add(x, neg(y))};
inline constexpr rule raise_sub{"raise-sub", add(x, neg(y)), sub(x, y)};
inline constexpr rule sub_neg{"sub-neg", sub(x, neg(y)), add(x, y)};
inline constexpr rule neg_sub{"neg-sub", neg(sub(x, y)), sub(y, x)};
inline constexpr rule push_neg{"push-neg", neg(add(x, y)), add(neg(x), neg(y))};
inline constexpr rule pull_neg{"pull-neg", mul(neg(x), y), neg(mul(x, y))};
inline constexpr rule distribute{"distribute", mul(x, add(y, z)), add(mul(x, y), mul(x, z))};
inline constexpr rule lean_right{"lean-right", sub(sub(x, y), z), sub(x, sub(y, z))};
inline constexpr rule lean_left{"lean-left", sub(x, sub(y, z)), sub(sub(x, y), z)};
inline constexpr rule double_it{"double", mul(x, lit<2>), add(x, x)};
inline constexpr rule factor{"factor", add(only_use(mul(x, y)), only_use(mul(x, z))),
                             mul(x, add(y, z))};

inline word total(word a, word b) { return a + b; }
inline constexpr rule join_constants{"join-constants", add(add(x, constant(c)), constant(d)),
                                     add(x, computed<total>(c, d))};

TEST_CASE("counts and weights show that simplifying and lowering end") {
  static_assert(terminates<rewrite_pass<"none">>);
  CHECK(end<cancel_negations, drop_shift, fuse, add_zero, join_constants, factor>);
  CHECK(end<lower_sub, cancel_negations, add_zero>);
  CHECK(end<raise_sub, sub_neg, neg_sub, cancel_negations>);
}

inline constexpr rule trade{"trade", neg(neg(neg(x))), shift.with<"by", 1>(shift.with<"by", 1>(x))};
inline constexpr rule trade_back{"trade-back", shift(shift(shift(shift(shift(x))))),
                                 neg(neg(neg(neg(neg(neg(neg(x)))))))};
inline constexpr rule cheat{"cheat", shift(shift(shift(shift(shift(x))))),
                            neg(neg(neg(neg(neg(neg(neg(neg(x))))))))};

TEST_CASE("weights are found in a narrow range, and not beyond it") {
  // A neg weighs between 2/3 and 5/7 of a shift.
  CHECK(end<trade, trade_back>);
  CHECK(looping(verdict_on<trade, cheat>) == "trade cheat");
}

TEST_CASE("a path order shows that distributing, pushing and re-associating end") {
  CHECK(end<distribute>);
  CHECK(end<lean_right>);
  CHECK(end<lean_left>);
  CHECK(end<push_neg, cancel_negations>);
  CHECK(end<distribute, pull_neg, push_neg, cancel_negations, add_zero, lower_sub, double_it>);
  CHECK(end<distribute, pull_neg, push_neg, raise_sub, sub_neg, neg_sub, join_constants>);
}

TEST_CASE("a count of nodes lets a capture be used twice") {
  CHECK(end<double_it, factor>);
  static constexpr rule square{"square", neg(x), mul(x, x)};
  CHECK(end<square, factor>);
}

inline constexpr auto by_one = shift.with<"by", 1>;
inline constexpr auto by_two = shift.with<"by", 2>;
inline constexpr rule split_shift{"split-shift", by_two(x), by_one(by_one(x))};
inline shift_op halved(shift_op whole) { return {whole.by / 2}; }
inline constexpr rule halve_shift{"halve-shift", by_two[outer](x), computed<halved>(outer)(x)};
inline constexpr rule sink_shift{"sink-shift", shift[outer](add(x, y)),
                                 add(shift[outer](x), shift[outer](y))};

TEST_CASE("given attributes tell operators apart, and computed ones may be anything") {
  CHECK(end<split_shift>);
  CHECK(end<split_shift, sink_shift>);
  CHECK(looping(verdict_on<halve_shift>) == "halve-shift");
}

inline constexpr rule flatten{"flatten", sum(many(xs), sum(many(z)), many(ys)),
                              sum(many(xs), many(z), many(ys))};
inline constexpr rule drop_zero{"drop-zero", sum(many(xs), lit<0>, many(ys)), sum(xs, ys)};
inline constexpr rule all_alike{"all-alike", sum(neg(y), many(xs, neg(y))), y};
inline constexpr rule unfuse{"unfuse", fused(x, y, z), add(mul(x, y), z)};
inline constexpr rule cancel_inside{"cancel-inside", fused(neg(x), neg(y), maybe(z)),
                                    fused(x, y, maybe(z))};
inline constexpr rule strip{"strip", any_op<arithmetic>[outer](neg(neg(x)), y),
                            any_op<>[outer](x, y)};
inline constexpr rule absorb{"absorb", add(as(z, add(x, any)), one_of(x, neg(x))), z};

TEST_CASE("runs, optional operands, alternatives and unknown operators are understood") {
  CHECK(end<flatten, drop_zero, all_alike, cancel_inside, strip, absorb>);
  CHECK(end<flatten, drop_zero, all_alike, cancel_inside, strip, absorb, distribute, unfuse>);
}

inline constexpr rule swap_once = once(rule{"swap", sub(x, y), sub(y, x)});
inline constexpr rule commute_once = once(rule{"commute", add(x, y), add(y, x)});
inline constexpr rule wrap_once = once(rule{"wrap", as(z, mul(any, any)), neg(z)});

TEST_CASE("a rule that applies once ends, unless others keep making places for it") {
  CHECK(end<swap_once>);
  CHECK(end<wrap_once, swap_once, cancel_negations>);
  CHECK(end<commute_once, distribute>);
}

inline constexpr rule share{"share", together(add(x, y), sub(x, y)), divide(x, y)};
inline constexpr rule reuse{"reuse", together(as(z, add(x, y)), sub(x, y)),
                            together(z, add(z, mul(y, lit<-2>)))};
inline constexpr rule gather{"gather", every_user(x, mul(x, ys)), sum(x, ys)};
inline constexpr rule drop_write{"drop-write", written(lit<0>), erased};

TEST_CASE("rules with several roots, and rules that erase, end") {
  CHECK(end<share, add_zero>);
  CHECK(end<reuse, distribute>);
  CHECK(end<gather, drop_write, cancel_negations>);
}

struct lowering : rewrite_pass<"lowering", lower_sub> {};
struct raising : rewrite_pass<"raising", cancel_negations, raise_sub> {};
struct tidy : property<"tidy"> {};

TEST_CASE("passes in sequence are judged alone, and passes that repeat together") {
  static_assert(terminates<pipeline<lowering, raising, fixpoint<raising, cse, dce>, assume<tidy>>>);
  CHECK(looping(termination_of<fixpoint<lowering, cse, raising>>) == "lower-sub raise-sub");
  CHECK(termination_of<fixpoint<lowering, cse, raising>>.pass == "lowering");
  CHECK_FALSE(termination_of<pipeline<dce, fixpoint<pipeline<lowering, fixpoint<raising>>>>>);
}

struct sealed final : rewrite_pass<"sealed", add_zero> {};
struct by_hand : pass<"by-hand"> {
  static bool run(graph<bits>&) { return true; }
};
struct hiding : rewrite_pass<"hiding", add_zero> {
  template <class Domain> static auto run(graph<Domain>& g, const context<Domain>&) {
    return Domain::constant(g, 8, 0) != none;
  }
};
struct overloading : rewrite_pass<"overloading", add_zero> {
  using rewrite_pass::run;
  static bool run(graph<bits>&, context<bits>&) { return true; }
};
struct hiding_cse : cse {
  template <class Domain> static bool run(graph<Domain>&) { return true; }
};

TEST_CASE("a pass with a run of its own is never said to end") {
  CHECK(termination_of<sealed>);
  CHECK(to_string(termination_of<fixpoint<raising, by_hand>>) ==
        "the pass by-hand might not end, since it has a run of its own");
  CHECK(termination_of<hiding>.finding == termination_verdict::opaque_pass);
  CHECK(termination_of<overloading>.finding == termination_verdict::opaque_pass);
  CHECK(termination_of<hiding_cse>.finding == termination_verdict::opaque_pass);
}

inline value same(value v) { return v; }
inline word sneak(graph<bits>& g, value v) { return index_of(g.add(write_op{}, v)); }
inline word peek(const graph<bits>& g, value v) { return g.use_count(v); }
inline operation<bits> some_op() { return neg_op{}; }
inline constexpr rule by_value{"by-value", neg(x), computed<same>(x)};
inline constexpr rule by_graph{"by-graph", written(x), sub(x, computed<sneak>(x))};
inline constexpr rule by_const_graph{"by-const-graph", neg(x), computed<peek>(x)};
inline constexpr rule by_operation{"by-operation", neg(x), computed<some_op>()(x)};

TEST_CASE("code that may make any nodes is never said to end") {
  CHECK(to_string(verdict_on<add_zero, merge_shifts>) ==
        "the rule merge-shifts might not end, since its result is not a tree");
  CHECK(verdict_on<by_value>.finding == termination_verdict::opaque_rule);
  CHECK(verdict_on<by_graph>.finding == termination_verdict::opaque_rule);
  CHECK(verdict_on<by_operation>.finding == termination_verdict::opaque_rule);
  CHECK(termination_of<fold_constants>.finding == termination_verdict::opaque_rule);
  CHECK(end<by_const_graph>);
}

inline constexpr auto two = one_of(lit<0>, lit<1>);
inline constexpr rule bushy{"bushy", sum(two, two, two, two, two, two, two, two, two), lit<0>};
inline constexpr auto wide = sum(z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z);
inline constexpr rule huge{"huge", neg(as(z, sum(x, x, x, x, x, x, x, x, x, x, x, x, x, x))), wide};

TEST_CASE("a rule that is too large to go through is named") {
  CHECK(verdict_on<add_zero, bushy>.finding == termination_verdict::too_many_cases);
  CHECK(verdict_on<add_zero, huge>.finding == termination_verdict::too_many_cases);
  CHECK(verdict_on<add_zero, huge>.blames("huge"));
}

} // namespace ending::orders
