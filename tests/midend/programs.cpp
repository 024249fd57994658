// The mid-end as a whole.
#include "testing.hpp"

namespace midend {

template <const auto&... Rules> void check_rules(const rule_check<integers>& settings) {
  for (const auto& [name, complaint] : {std::pair(Rules.name, check_rule<Rules>(settings))...}) {
    INFO(std::string(name));
    CHECK(complaint == "");
  }
}

TEST_CASE("the mid-end's rules hold on graphs in their own shape") {
  const rule_check<integers> settings{
      .types = {width::i1, width::i8, width::i32},
      .operations = {add_op{}, mul_op{}, and_op{}, or_op{}, xor_op{}},
      .graphs = 150};
  check_rules<add_zero, mul_to_shl, self_cancels, mul_minus_one, mul_zero, shift_zero, neg_neg,
              add_neg, factor, shl_lshr, join_constants, equal_difference, below_one, select_equal,
              add_flags, cmp_not, resize_twice, needless_mask, fuse_divrem, forward_store,
              same_loads>(settings);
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
