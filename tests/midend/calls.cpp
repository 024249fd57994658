// Verifying calls, and the passes on them.
#include "testing.hpp"

namespace midend {

inline constexpr std::string_view sum_function =
    ";function sum {; %p = input : i32; %q = input : i32; %s = add(%p, %q); output %s; }";

inline program calling(const std::string& body) { return read(message(body, sum_function)); }

/// A call from a library that knows nothing of `call_like`.
struct jump_op {
  static constexpr op_signature signature{.name = "jump", .variadic = true, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(jump_op, (function_ref, to));
  width infer(variadic<width>) const { return width::i32; }
};

TEST_CASE("a call is verified against its callee") {
  const auto fault = [](const char* body) { return refusal([&] { calling(body); }); };
  holds(fault("%r = call(%a) {callee=@sum, results=[i32]}; output %r"),
        "it has 1 argument, but @sum has 2");
  holds(fault("%n = resize(%a) {to=i8}; %r = call(%a, %n) {callee=@sum, results=[i32]}"),
        "its argument 1 has type i8, but that of @sum has i32");
  holds(fault("%r = call(%a, %b) {callee=@sum, results=[i8]}"), "its result 0 has type i8");
  holds(fault("%t = cmp(%a, %b) {is=eq}; %r, %s = while(%t, %a, %b) {body=@sum}"),
        "it has 2 results, but @sum has 0");
}

TEST_CASE("a call that is attached from outside is verified and inlined") {
  program p = calling("output %a");
  function& g = p.function();
  g.output("", g.add(jump_op{{"sum"}}, g.inputs()[1], g.inputs()[2]));
  context<integers> settings;
  attach<call_like, jump_op>(settings.options, [](const jump_op&) { return call_convention{}; });

  program loading = p;
  function& callee = loading.function("sum");
  callee.add(load_op{}, callee.inputs()[0]);
  verify(loading);
  holds(refusal([&] { verify(loading, settings.options); }), "it is pure, but @sum has load");

  run<pipeline<inline_calls, drop_unused_functions>>(p, settings);
  CHECK(show(g) == "=> a, add(b, c)");
  CHECK(p.functions.size() == 1);
}

TEST_CASE("inlining leaves recursive and large functions, and says so") {
  program p = calling("%r = call(%a, %b) {callee=@sum, results=[i32]};"
                      "%s = call(%r) {callee=@again, results=[i32]}; output %s;"
                      "function again {; %v = input : i32;"
                      "%w = call(%v) {callee=@again, results=[i32]}; output %w; }");
  explainer<integers> why("inline-calls");
  context<integers> settings;
  settings.observers = {&why};
  settings.options.set(inlining_limit{3});
  CHECK_FALSE(run<inline_calls>(p, settings));
  holds(why.report(), "\"the callee is within the inlining limit\" does not hold");
  holds(why.report(), "\"no callee is recursive\" does not hold");
  run<inline_calls>(p);
  CHECK(show(p.function()) == "call(add(a, b)); => call(add(a, b))");
}

TEST_CASE("entry points stay, and keep their signatures") {
  program p = read("%r = call(%a, %b) {callee=@first, results=[i32]}; output %r;"
                   "function first {; %p = input : i32; %q = input : i32; output %p; };"
                   "function spare {; %p = input : i32; output %p; }");
  program exported = p;
  run<pipeline<drop_unused_arguments, drop_unused_functions>>(p);
  CHECK(p.functions.size() == 2);
  CHECK(p.function("first").inputs().size() == 1);

  context<integers> settings;
  settings.options.set(entry_points{{"forward", "first", "spare"}});
  run<pipeline<drop_unused_arguments, drop_unused_functions>>(exported, settings);
  CHECK(exported.functions.size() == 4);
  CHECK(exported.function("first").inputs().size() == 2);
  settings.options.set(entry_points{{"main"}});
  holds(refusal([&] { run<drop_unused_functions>(p, settings); }), "lacks the entry point @main");
}

inline program looping(std::string_view inside) {
  return read(
      message("%t = cmp(%a, %b) {is=ult}; %n, %s, %x, %y = while(%t, #3, %a, %b, %c) {body=@step};"
              "output %s; output %y; function step {; %n = input : i32; %s = input : i32;"
              "%x = input : i32; %y = input : i32; %one = int() {type=i32, bits=1};",
              inside,
              "; %sum = add(%s, %v); %left = sub(%n, %one); %go = cmp(%left, %one) {is=sge};"
              "output %go; output %left; output %sum; output %x; output %y; }"));
}

TEST_CASE("what is invariant and cannot fail is hoisted out of a loop") {
  const auto hoisted = [](std::string_view inside) {
    const program before = looping(inside);
    program p = before;
    run<pipeline<hoist_invariants, drop_unused_arguments>>(p);
    CHECK(difference(before, p).value_or("") == "");
    CHECK(p.functions.size() == 2);
    const function& g = p.function();
    const std::string loop = expression(g, g.outputs()[0]);
    return loop.substr(loop.find("3, a") + 4);
  };
  CHECK(hoisted("%p = mul(%x, %y); %v = add(%p, %one)") == ", add(mul(b, c), 1)).1");
  CHECK(hoisted("%v = load(%x)") == ", load(b)).1");
  CHECK(hoisted("%v = load(%x); store(%y, %s)") == ", b, c).1");
  CHECK(hoisted("%v = sdiv(%x, %y)") == ", b, c).1");
  CHECK(hoisted("%v = mul(%x, %n)") == ", b).1");
}

inline constexpr rule needs_module{
    "needs-module", where(add(x, any), [](auto m) { return m.module().functions.size() > 1; }), x};

TEST_CASE("a rule sees its module") {
  program p = calling("%s = add(%a, %b); output %s");
  holds(refusal([&] { rewrite<needs_module>(p.function()); }), "run it as a pass");
  CHECK(run<pass_of<needs_module>>(p));
}

TEST_CASE("each pass on calls keeps what seeded programs do") {
  CHECK(check_on_programs<inline_calls>(40).contains("inline-call"));
  CHECK(check_on_programs<drop_unused_arguments>(40).contains("drop-arguments"));
  CHECK(check_on_programs<hoist_invariants>(40).contains("hoist-from-loop"));
}

TEST_CASE("bisecting names a hoist that a wrong trait allowed") {
  program p = looping("%v = sdiv(%x, %y)");
  function& g = p.function();
  replace(g, g.operand(g.outputs()[0], 0), g.add(int_op{width::i1, 0}));
  replace(g, g.operand(g.outputs()[0], 1), g.add(int_op{width::i32, 0}));
  context<integers> settings;
  attach<speculatable, sdiv_op>(settings.options);
  const auto transform = [](program& q, context<integers>& settings) {
    run<hoist_invariants>(q, settings);
  };
  const auto judge = [](const program& q) -> std::optional<std::string> {
    integers::state memory;
    evaluate(q, "forward", words(3), memory);
    return {};
  };
  const auto fault = bisect(p, transform, judge, settings);
  REQUIRE(fault);
  CHECK(fault->rule == "hoist-from-loop");
  holds(fault->symptom, "division by zero");
}

} // namespace midend
