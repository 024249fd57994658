// Each step of the reducer, and what it promises.
#include "faults.hpp"

#include <fstream>
#include <sstream>

namespace faults::steps {

program sample() {
  std::ostringstream text;
  text << std::ifstream("examples/midend/sample.graft").rdbuf();
  return read_program(text.str());
}

const words sample_inputs{wrap(width::i32, 5), wrap(width::i32, 7), wrap(width::i8, 3)};

template <class Pattern> reduced reduced_to(const program& m, Pattern wanted) {
  return reduce_module(m, [&](const program& tried) {
    CHECK_NOTHROW(verify(tried));
    return holds(tried, wanted);
  });
}

std::string operators_in(const program& m) {
  std::string names;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      names += g.is_input_or_output(n) ? "" : message(names.empty() ? "" : " ", g.op(n).name());
  return names;
}

TEST_CASE("any one operator of a program with calls, a loop and memory can be left alone") {
  CHECK(operators_in(reduced_to(sample(), cmp(any, any)).module) == "cmp");
  CHECK(operators_in(reduced_to(sample(), store(any, any)).module) == "store");
  CHECK(operators_in(reduced_to(sample(), after(load(x), store(x, any))).module) == "store load");
  CHECK(operators_in(reduced_to(sample(), mul(any, lit<2>)).module) == "int mul");
  CHECK(reduced_to(sample(), resize(any)).module.functions.size() == 1);
}

TEST_CASE("a loop that must stay loses its body and what it carries") {
  const reduced found = reduced_to(sample(), op<while_op>{}(any, many(xs)));
  INFO(to_text(found.module));
  CHECK(node_count(found.module) <= 2);
  CHECK(found.module.function("step").inputs().size() <= 1);
}

TEST_CASE("a test that runs the module is given no loop that never ends") {
  const auto runs_a_loop = [](const program& m, const words& inputs) {
    integers::state memory;
    evaluate(m, "forward", inputs, memory);
    return holds(m, op<while_op>{}(any, many(xs))) && holds(m, mul(any, any));
  };
  CHECK(node_count(reduce_module(sample(), sample_inputs, runs_a_loop).module) <= 4);
  const auto runs_on_samples = [](const program& m) {
    std::mt19937_64 random(5);
    words inputs;
    for (const value v : m.function().inputs())
      inputs.push_back(integers::sample(m.function().type_of(v), random));
    integers::state memory;
    evaluate(m, "forward", inputs, memory);
    return holds(m, op<while_op>{}(any, many(xs)));
  };
  CHECK(node_count(reduce_module(sample(), runs_on_samples).module) <= 2);
}

TEST_CASE("a fault in a late round of a loop is left without the loop") {
  const program m = read_program(R"(
    function step {
      %n = input : i32
      %sum = input : i32
      %one = int() {type=i32, bits=1}
      %two = int() {type=i32, bits=2}
      %end = int() {type=i32, bits=4294967294}
      %left = sub(%n, %one)
      %more = cmp(%left, %end) {is=ne}
      %half = sdiv(%n, %two)
      %next = add(%sum, %half)
      output %more
      output %left
      output %next
    }
    function forward {
      %n = input : i32
      %true = int() {type=i1, bits=1}
      %last, %sum = while(%true, %n, %n) {body=@step}
      output %sum
    })");
  const reduced found = reduce_module(m, {wrap(width::i32, 99)}, changes_results<halve_by_shift>);
  CHECK(operators_in(found.module) == "int sdiv");
  CHECK(found.inputs == words{wrap(width::i32, -1)});
}

TEST_CASE("a fault that spans a call is left without the call") {
  const program m = read_program(R"(
    function take {
      %at = input : i32
      %held = load(%at)
      output %held
    }
    function forward {
      %a = input : i32
      %b = input : i32
      store(%a, %b)
      %again = call(%a) {callee=@take, results=[i32]}
      output %again
    })");
  static constexpr rule drop_store{"drop-store", store(any, any), erased};
  const auto changes_outputs = [](const program& tried, const words& inputs) {
    program changed = tried;
    run<rewrite_pass<"planted", drop_store>>(changed);
    integers::state before, after;
    return evaluate(tried, "forward", inputs, before) !=
           evaluate(changed, "forward", inputs, after);
  };
  const reduced found =
      reduce_module(m, {wrap(width::i32, 4), wrap(width::i32, 9)}, changes_outputs);
  CHECK(operators_in(found.module) == "store load");
}

const char* const divisions = R"(
  %a = input : i32
  %b = input : i32
  %c = add(%a, %b)
  %q, %r = divrem(%c, %b)
  %d = mul(%q, %a)
  %e = sub(%d, %r)
  output %e)";

TEST_CASE("a second result and a dead node can be what is left") {
  program m = read_program(divisions);
  m.function().add(shl_op{}, m.function().outputs()[0], m.function().inputs()[0]);
  CHECK(operators_in(reduced_to(m, sub(any, result<1>(divrem(any, any)))).module) == "divrem sub");
  const reduced found = reduce_module(m, [](const program& tried) {
    for (std::size_t n = 0; n < tried.function().size(); ++n)
      if (tried.function().is<shl_op>(node_id(n)))
        return true;
    return false;
  });
  CHECK(operators_in(found.module) == "shl");
  CHECK(node_count_with_ports(found.module) == 3);
}

TEST_CASE("a test that insists on the signature gets operands and constants as stand-ins") {
  const words given{wrap(width::i32, 17), wrap(width::i32, 5)};
  const auto multiplies = [&](const program& m) {
    return evaluate(m.function(), given).size() == 1 && holds(m, mul(any, any));
  };
  const reduced found = reduce_module(read_program(divisions), multiplies);
  CHECK(operators_in(found.module) == "mul");
  CHECK(found.module.function().inputs().size() == 2);

  const auto is_closed = [](const program& m, const words& inputs) {
    return holds(m, mul(any, any)) && inputs.size() == 2 &&
           evaluate(m.function(), inputs) == words{wrap(width::i32, 66)} &&
           m.function().input_name(0) == "a" && m.function().input_name(1) == "b";
  };
  const reduced folded = reduce_module(read_program(divisions), given, is_closed);
  CHECK(holds(folded.module, mul(any, lit<4>)));
  CHECK(node_count(folded.module) == 4);
}

struct shapes_only {
  using type = int;
};

struct join_op {
  static constexpr op_signature signature{
      .name = "join", .operands = 1, .optional = 1, .variadic = true, .pure = true};
  int infer(int a, const int*, variadic<int>) const { return a + 1; }
};

TEST_CASE("a domain without data is reduced, and so are the operands of a wide node") {
  graph<shapes_only> g;
  values all;
  for (int i = 0; i < 300; ++i)
    all.push_back(g.add(join_op{}, g.input("", i)));
  g.output("", g.add(join_op{}, all));
  const auto joins_77 = [](const graph_module<shapes_only>& m) {
    const graph<shapes_only>& tried = m.function("main");
    for (const node_id n : tried.schedule())
      for (std::size_t i = 2; i < tried.operand_count(n); ++i)
        if (tried.type_of(tried.operand(n, i)) == 77)
          return true;
    return false;
  };
  graph_module<shapes_only> m;
  m.functions["main"] = g;
  const auto found = reduce_module(m, joins_77, {.entry = "main"});
  CHECK(found.module.function("main").size() == 4);
  CHECK(found.tests < 100);
}

TEST_CASE("the result is the same each time, and cannot be reduced again") {
  const auto fails = [](const program& m) { return holds(m, add(sdiv(any, any), any)); };
  const reduced found = reduce_module(sample(), fails);
  CHECK(to_text(reduce_module(sample(), fails).module) == to_text(found.module));
  CHECK(to_text(reduce_module(found.module, fails).module) == to_text(found.module));
}

TEST_CASE("a limit leaves a module that fails, and says that it may not be minimal") {
  std::size_t runs = 0;
  const auto fails = [&](const program& m) { return ++runs, holds(m, srem(any, any)); };
  const reduced found = reduce_module(sample(), fails, {.most_tests = 6});
  CHECK(runs == 6);
  CHECK(found.tests == 6);
  CHECK_FALSE(found.is_minimal);
  CHECK(holds(found.module, srem(any, any)));
  const reduced stopped = reduce_module(sample(), fails, {.should_stop = [] { return true; }});
  CHECK(to_text(stopped.module) == to_text(sample()));
  CHECK_FALSE(stopped.is_minimal);
}

TEST_CASE("what cannot be reduced is refused") {
  const auto always = [](const program&, const words&) { return true; };
  CHECK(refusal([] {
          reduce_module(sample(), [](const program&) { return false; });
        }).starts_with("the module does not fail its test"));
  CHECK(refusal([&] { reduce_module(sample(), words{}, always); }) ==
        "@forward takes 3 inputs, but the reducer was given 0");
  CHECK(refusal([&] {
          reduce_module(sample(), sample_inputs, always, {.entry = "main"});
        }).starts_with("the module has no function 'main'"));
  program broken = sample();
  broken.functions.erase("twice");
  CHECK(refusal([&] {
          reduce_module(broken, sample_inputs, always);
        }).starts_with("the module to reduce is broken"));
}

TEST_CASE("an error rules out a candidate, and another exception ends the reduction") {
  const auto needs_store = [](const program& m) {
    return holds(m, store(any, any)) ? holds(m, srem(any, any)) : (fail("no store"), true);
  };
  CHECK(node_count(reduce_module(sample(), needs_store).module) == 2);
  CHECK(refusal([&] { reduce_module(read_program(divisions), needs_store); }) == "no store");
  const auto throws = [](const program& m) {
    return holds(m, store(any, any)) ? true : throw std::logic_error("a bug in the test");
  };
  CHECK_THROWS_AS(reduce_module(sample(), throws), std::logic_error);
}

TEST_CASE("a run that fails is a fault like any other") {
  const auto divides_by_zero = [](const program& m, const words& inputs) {
    return refusal([&] { evaluate(m.function(), inputs); }).ends_with("division by zero");
  };
  const reduced found = reduce_module(read_program(divisions),
                                      {wrap(width::i32, 1), wrap(width::i32, 0)}, divides_by_zero);
  CHECK(operators_in(found.module) == "divrem");
  CHECK(found.inputs == words{wrap(width::i32, 0)});
}

} // namespace faults::steps
