// The mid-end as a whole.
#include "testing.hpp"

#include <shipped_rules.hpp>

namespace midend {

template <const auto&... Rules> void check_rules(const rule_check<integers>& settings) {
  for (const auto& [name, complaint] : {std::pair(Rules.name, check_rule<Rules>(settings))...}) {
    INFO(std::string(name));
    CHECK(complaint == "");
  }
}

/// A word that is stored back unchanged is as good as one that is never stored.
bool hold_same_words(integers::state a, integers::state b) {
  for (integers::state* memory : {&a, &b})
    std::erase_if(*memory, [](const auto& at) { return at.second == initial_word(at.first); });
  return a == b;
}

TEST_CASE("the mid-end's rules hold on graphs in their own shape") {
  const rule_check<integers> settings{.types = {width::i1, width::i8, width::i32},
                                      .operations = {add_op{}, mul_op{}, and_op{}, or_op{},
                                                     xor_op{}, shl_op{}, resize_op{width::i8},
                                                     load_op{}, store_op{}},
                                      .graphs = 150,
                                      .same_state = hold_same_words};
  check_rules<add_zero, mul_to_shl, self_cancels, mul_minus_one, mul_zero, shift_zero, neg_neg,
              add_neg, factor, shl_lshr, join_constants, equal_difference, below_one, select_equal,
              add_flags, cmp_not, resize_twice, needless_mask, needless_or, fuse_divrem,
              forward_store, store_back, same_loads>(settings);
}

rule_check<integers> on_seeded_programs(unsigned count) {
  rule_check<integers> check{.runs_per_firing = 4, .same_state = hold_same_words};
  for (unsigned seed = 0; seed < count; ++seed)
    check.examples.emplace_back(random_program(seed).made);
  return check;
}

TEST_CASE("no firing in a seeded program changes what it does") {
  const rule_check<integers> check = on_seeded_programs(10);
  for (const rule_report& report : audit_passes<optimiser>(check).rules)
    CHECK_MESSAGE(!report.failure, to_string(report));
  CHECK(check_rule<known_branch>(check) == "");
}

TEST_CASE("the engine's own rules pass the checker") {
  using passes = pipeline<fold_constants, hoist_invariants, drop_unused_arguments, inline_calls>;
  std::vector<rule_report> reports = audit_passes<passes>(on_seeded_programs(10)).rules;

  // The passes on calls run this one without observers, once a variant has the name of its
  // original.
  rule_check<integers> twins{
      .examples = {read("%r = call(%a) {callee=@variant, results=[i32]}; output %r;"
                        "function variant {; %v = input : i32; output %v; };"
                        "function original {; %v = input : i32; output %v; }")}};
  twins.options.set(detail::renamed_functions{{{"variant", "original"}}});
  reports.push_back(audit_rule<detail::rename_callees>(twins));
  shipped::check_rules_of("midend", reports);
}

TEST_CASE("the mid-end keeps what seeded programs do") {
  const auto fired = check_on_programs<optimiser>(120);
  for (const char* rule :
       {"mul-to-shl", "needless-mask", "needless-or", "forward-store", "known-branch",
        "fuse-divrem", "inline-call", "hoist-from-loop", "drop-arguments"}) {
    INFO(std::string(rule));
    CHECK(fired.contains(rule));
  }
}

inline constexpr rule restate{"restate", sub[outer](x, y), sub[outer](x, y)};
inline constexpr rule skip_resize{"skip-resize", cmp[outer](resize(x), y), cmp[outer](x, y)};
inline constexpr rule drop_resize{"drop-resize", resize(x), x};
inline constexpr rule either_way{"either-way", bit_or[outer](bit_or(x, y), y), bit_or[outer](y, x)};

TEST_CASE("results that need no new node are held to the same rules as others") {
  CHECK(rewritten<either_way, restate>("%1 = or(%a, %b); %2 = or(%b, %1); %3 = sub(%2, %1);"
                                       "output %3") == "=> sub(or(b, a), or(a, b))");
  check_on_programs<pass_of<either_way, restate, add_zero>>(40);
  const std::string narrow = "%n = resize(%a) {to=i8}; %r = cmp(%n, %n) {is=eq}; output %r";
  holds(refusal([&] { rewritten<skip_resize>(narrow); }), "the operands have 32 and 8 bits");
  holds(refusal([&] { rewritten<drop_resize>(narrow); }), "rule drop-resize");
}

TEST_CASE("a host's handle follows a node through rules, conversions and inlining") {
  program p = read("%r = call(%a) {callee=@f, results=[i32]}; output %r;"
                   "function f {; %v = input : i32; output %v; }");
  function f;
  const value v = f.input("v", width::i32);
  f.set_host_handle(42);
  f.set_origin({"f.c"});
  f.output("", f.add(mul_op{}, v, f.add(int_op{width::i32, 8})));
  p.function("f") = convert(f, [](conversion<integers>& step, node_id n) { step.copy(n); });
  run<optimiser>(p);
  const function& g = p.function();
  CHECK(show(g) == "=> shl(a, 3)");
  CHECK(g.host_handle_of(g.outputs()[0]) == 42);
  CHECK(g.origin_of(g.outputs()[0]).module_path == "f.c");
  CHECK(g.host_handle_of(g.inputs()[0]) == 0);
}

} // namespace midend
