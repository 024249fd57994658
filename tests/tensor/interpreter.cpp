#include "literals.hpp"

namespace graft::tensor::test {

TEST_CASE("inputs are checked against types, ranges and guards on each run") {
  interpreter machine(parse_module(R"(
    let n = 1..6
    attribute guards = "n[1..6] % 2 == 0"
    %x = input : float32[n,2]
    %y = input : float32[n + 1]
    %count = sym_size() {size=3*n}
    output %count)"));
  const auto run_on = [&](const char* x, const char* y) {
    return machine.run({literal(x), literal(y)});
  };
  CHECK(mismatch(run_on("float32[4,2] 0", "float32[5] 0")[0], "int64[] 12") == "");
  CHECK(mismatch(run_on("float32[2,2] 0", "float32[3] 0")[0], "int64[] 6") == "");
  check_refused([&] { run_on("float32[8,2] 0", "float32[9] 0"); }, "with n in the range 1..6");
  check_refused([&] { run_on("float32[3,2] 0", "float32[4] 0"); }, "break the guard n % 2 == 0");
  check_refused([&] { run_on("float32[2,2] 0", "float32[4] 0"); },
                "input 1 (y) has size 4, but the model expects 3");
  check_refused([&] { run_on("int32[2,2] 0", "float32[3] 0"); },
                "input 0 (x) is int32[2,2], but the model expects float32[n,2]");
  check_refused([&] { machine.run({}); },
                "takes 2 inputs (x: float32[n,2], y: float32[n + 1]), but got 0");
}

TEST_CASE("a typo in a guard gets its line and column") {
  CHECK_THROWS_WITH_AS(parse_module("%x = input : float32[n[1..6]]\n"
                                    "attribute guards = \"n[1..6] > 1; n[1..6] % == 0\"\n"
                                    "output %x\n"),
                       doctest::Contains("line 2, column 44"), graft::error);
}

TEST_CASE("guards survive their text, once each") {
  const size_expr n = size_expr::symbol("n", {1, 9});
  tensor_graph g;
  for (const size_condition& guard : {n < 5, n < 5, n < 10, size_condition::any({n < 2, n > 3})})
    add_guard(g, guard);
  REQUIRE(guards_of(g).size() == 2);
  CHECK(to_string(guards_of(g)[1]) == "n < 2 or 3 < n");
}

TEST_CASE("state lasts from run to run, but not through a run that fails") {
  interpreter machine(parse_module(R"(
    %x = input : int64[]
    %total = state() {name="total", initial=int64[] 10}
    %sum = add(%total, %x)
    set_state(%sum) {name="total"}
    %grows = less(%total, %sum)
    assertion(%grows) {text="x > 0"}
    output %total)"));
  const auto step = [&](const char* x) {
    return machine.run({literal(x)})[0].item<std::int64_t>();
  };
  CHECK(step("int64[] 1") == 10);
  check_refused([&] { step("int64[] -5"); }, "check failed: x > 0");
  CHECK(step("int64[] 2") == 11);
  CHECK(step("int64[] 2") == 13);
  machine.reset_state();
  CHECK(step("int64[] 2") == 10);
}

TEST_CASE("a write through a view shows in later loads, and nowhere else") {
  const array x = literal("int64[2,2] [1,2,3,4]");
  const std::vector<array> results = interpreter(parse_module(R"(
    %x = input : int64[2,2]
    %v = variable(%x)
    %before = load(%v)
    %swapped = permute(%v) {axes=[1,0]}
    %column = slice(%swapped) {axis=0, start=1, length=1, step=1}
    %flat = reshape(%column) {shape=[2]}
    %new = constant() {data=int64[2] [8,9]}
    store(%flat, %new)
    %after = load(%v)
    output %before
    output %after)"))
                                         .run({x});
  CHECK(mismatch(x, "int64[2,2] [1,2,3,4]") == "");
  CHECK(mismatch(results[0], "int64[2,2] [1,2,3,4]") == "");
  CHECK(mismatch(results[1], "int64[2,2] [1,8,3,9]") == "");
}

TEST_CASE("for_loop stacks its rows, and while_loop goes on until its test fails") {
  const tensor_module m = parse_module(R"(
    function forward {
      %x = input : int32[3]
      %zero = constant() {data=int32[] 0}
      %total, %rows = for_loop(%zero, %x) {body=@step, carried=1, sequences=1, rows=[int32[]]}
      output %total
      output %rows
    }
    function step {
      %total = input : int32[]
      %x = input : int32[]
      %grown = while_loop(%x) {test=@is_small, body=@double, carried=1}
      %next = add(%total, %grown)
      output %next
      output %grown
    }
    function is_small {
      %x = input : int32[]
      %limit = constant() {data=int32[] 10}
      %goes_on = less(%x, %limit)
      output %goes_on
    }
    function double {
      %x = input : int32[]
      %y = add(%x, %x)
      output %y
    })");
  const auto results = interpreter(m).run({array::of({3}, std::vector<std::int32_t>{1, 7, 11})});
  CHECK(results[0].item<std::int64_t>() == 41);
  CHECK(results[1].to_vector<std::int32_t>() == std::vector<std::int32_t>{16, 14, 11});
}

TEST_CASE("cond runs one branch, with the caller's sizes") {
  interpreter machine(parse_module(R"(graft 1
    let n = 1..
    function forward {
      %test = input : bool[]
      %x = input : int64[n]
      %y = cond(%test, %x) {on_true=@count, on_false=@negate, results=[int64[n]]}
      output %y
    }
    function count {
      %x = input : int64[n]
      %y = iota() {length=n}
      output %y
    }
    function negate {
      %x = input : int64[n]
      %y = neg(%x)
      output %y
    })"));
  CHECK(mismatch(machine.run({literal("bool[] true"), literal("int64[3] 5")})[0],
                 "int64[3] [0,1,2]") == "");
  CHECK(mismatch(machine.run({literal("bool[] false"), literal("int64[2] 5")})[0], "int64[2] -5") ==
        "");
}

TEST_CASE("a graph is built as a formula") {
  tensor_graph g;
  const size_expr batch = size_expr::symbol("batch", {1, 64});
  const expr x(g, g.input("x", {dtype::float32, {batch, 3}}));
  const expr centred = x - x.reduce(reduction::mean, {1}, true);
  g.output("y", (centred > 0).choose(centred * 2, -1).flatten(0, 1));

  interpreter machine{tensor_module(g)};
  const std::vector<array> results = machine.run({array::of<float>({1, 3}, {1, 2, 6})});
  CHECK(mismatch(results[0], "float32[3] [-1,-1,6]") == "");
  CHECK(to_string(g.type_of(g.outputs()[0])) == "float32[3*batch]");
}

TEST_CASE("a builder method that would do nothing adds no node") {
  tensor_graph g;
  const expr x(g, g.input("x", {dtype::float32, {2, 1}}));
  x.cast(dtype::float32)
      .reshape({2, 1})
      .expand({2, 1})
      .transpose(1, 1)
      .slice(0, 0, 2)
      .flip(1)
      .pad(0, 0, 0);
  CHECK(g.size() == 1);
}

}
