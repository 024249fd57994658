// Short texts that ask for much.
#include "literals.hpp"

namespace graft::tensor::test {
namespace {

/// The operator of the last line, after fold-constants. That line defines `%y`.
std::string folded_operator(const std::string& lines) {
  tensor_module m = parse_module(lines + "\noutput %y");
  run<pipeline<assume<functional>, fold_constants>>(m);
  return std::string(m.function().op(m.function().outputs()[0]).name());
}

std::string branching_function(int number, int branch) {
  return message("function f", number, " {\n%t = input : bool[]\n%y = cond(%t, %t) {on_true=@f",
                 branch, ", on_false=@f", branch, ", results=[bool[]]}\noutput %y\n}\n");
}

std::string nested_branches(int depth) {
  std::string text = message("function f", depth, " {\n%t = input : bool[]\noutput %t\n}\n");
  for (int i = 0; i < depth; ++i)
    text += branching_function(i, i + 1);
  return text;
}

} // namespace

TEST_CASE("no operator gives a rank or a size past the limits") {
  std::string text = "%0 = input : int64[1,1]\n";
  for (int i = 0; i < 40; ++i)
    text += message("%", i + 1, " = take(%", i, ", %", i, ") {axis=0}\n");
  check_refused([&] { parse_module(text); },
                "line 7, column 1: take: a rank of 65 is over the limit");
  check_refused([] { parse_module("%x = input : int8[4294967296,4294967296]"); }, "overflows");
  check_refused(
      [] {
        parse_module(
            "%a = input : int8[4294967296,1]\n%b = input : int8[4294967296]\n%c = add(%a, %b)");
      },
      "line 3, column 1: add: the size of the shape [4294967296, 4294967296] overflows");
}

TEST_CASE("constants that repeat one number are compared without being spelt out") {
  const lazy_array zeros = literal("float32[1000000,1000000] 0");
  CHECK(zeros == lazy_array(literal("float32[1000000,1000000] 0")));
  CHECK_FALSE(same_contents(zeros.get(), literal("float32[1000000,1000000] 1")));
  CHECK_FALSE(same_contents(literal("int8[2,1] [1,2]").expanded({2, 2}),
                            literal("int8[1,2] [1,2]").expanded({2, 2})));
}

TEST_CASE("a fold is left to the run if it needs far more than its operands store") {
  const auto constant_of_type = [](const char* type) {
    return message("%x = constant() {data=", type, " 1}\n%y = ");
  };
  const auto pool = [&](int reach) {
    const std::string both = message("[", reach, ",", reach, "]");
    return message(constant_of_type("float32[1,1,1,1]"),
                   "max_pool(%x) {kernel=[1,1], stride=", both, ", pad_before=", both,
                   ", pad_after=[0,0], dilation=[1,1]}");
  };
  CHECK(folded_operator(pool(10)) == "constant");
  CHECK(folded_operator(pool(1'000'000)) == "max_pool");
  CHECK(folded_operator(constant_of_type("float32[30000,30000]") + "exp(%x)") == "exp");
  CHECK(folded_operator(constant_of_type("float32[30000,30000]") + "permute(%x) {axes=[1,0]}") ==
        "constant");
  CHECK(folded_operator(constant_of_type("float32[65536,1]") + "attention(%x, %x, %x) {scale=1}") ==
        "attention");
  CHECK(folded_operator(constant_of_type("float32[1,1,1,65536]") +
                        "resize(%x) {sizes=[65536,1], mode=nearest, scales=[]}") == "resize");
  CHECK(folded_operator(constant_of_type("float32[0,1,1]") +
                        "resize(%x) {sizes=[1000000000000], mode=nearest, scales=[]}") == "resize");
}

TEST_CASE("branches may not form a cycle, nest without bound, or differ from their cond") {
  CHECK(parse_module(nested_branches(24)).functions.size() == 25);
  check_refused([] { parse_module(nested_branches(25)); }, "deeper than the limit of 24");
  check_refused([] { parse_module(branching_function(0, 1) + branching_function(1, 0)); }, "cycle");
  check_refused([] { parse_module(branching_function(0, 1) + "function f1 {\n}"); },
                "it has 0 inputs, but the cond has 1");
  check_refused(
      [] {
        parse_module(branching_function(0, 1) +
                     "function f1 {\n%t = input : bool[]\n%y = cast(%t) {to=int8}\noutput %y\n}");
      },
      "output 0 must be bool[], but is int8[]");
}

TEST_CASE("a branch may not set state, and a state that is set has one type") {
  check_refused(
      [] {
        parse_module(
            branching_function(0, 1) +
            "function f1 {\n%t = input : bool[]\nset_state(%t) {name=\"s\"}\noutput %t\n}");
      },
      "may not set state");
  const std::string set = "%x = input : float32[3]\nset_state(%x) {name=\"s\"}\n";
  check_refused(
      [&] { parse_module(set + "%s = state() {name=\"s\", initial=float32[2] 0}\noutput %s"); },
      "'s' is set to float32[3], but is float32[2]");
  check_refused([&] { parse_module(set + "%y = input : int8[3]\nset_state(%y) {name=\"s\"}"); },
                "'s' is set to float32[3], but is int8[3]");
}

TEST_CASE("what no run could evaluate is refused as it is read") {
  const auto check = [](const char* line, const char* cause) {
    check_refused(
        [&] {
          parse_module(message("%none = input : float32[1,1,0]\n%i = input : int8[1,1,2]\n"
                               "%x = input : float32[1,1,2]\n%y = ",
                               line));
        },
        cause);
  };
  check("argmax(%none) {axis=2}", "cannot pick 1 of 0");
  check("take(%none, %i) {axis=2}", "every index is out of range");
  check("gather(%none, %i) {axis=2}", "every index is out of range");
  check("scatter(%none, %i, %x) {axis=2}", "every index is out of range");
  check("take(%x, %i) {axis=3}", "no axis 3");
  check("pad(%none) {before=[0,0,1], after=[0,0,0], mode=replicate, fill=0}", "padded by 1");
  check("resize(%none) {sizes=[2], mode=nearest, scales=[]}", "cannot be resized");
  check("clamp(%i) {low=128, high=inf}", "leave no value of int8");
  check("clamp(%i) {low=-inf, high=-129}", "leave no value of int8");
  check("clamp(%i) {low=nan, high=1}", "leave no value of int8");
}

TEST_CASE("a tensor without elements takes no time, however long its other axes are") {
  interpreter machine(parse_module(R"(
    %x = constant() {data=float32[1000000000000,0] []}
    %sums = scan(%x) {kind=sum, axis=1}
    %best, %at = top_k(%sums) {axis=0, k=1}
    output %best)"));
  CHECK(machine.run({})[0].shape() == int_list{1, 0});
}

TEST_CASE("a text with too many functions is refused where it passes the limit") {
  std::string text;
  for (std::size_t i = 0; i <= limits::functions; ++i)
    text += message("function f", i, " {}\n");
  check_refused([&] { parse_module(text); }, "line 65537, column 16: the module has more than");
}

}
