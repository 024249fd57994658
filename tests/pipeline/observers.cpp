#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace observer_tests {

inline constexpr rule shy{"shy", sub(x, y), [](auto) { return decline; }};

/// Wrong where the shifts differ.
inline constexpr rule planted{"planted", add(shift[inner](x), shift(y)), shift[inner](add(x, y))};

struct shifts : rewrite_pass<"shifts", merge_shifts, drop_shift> {};
struct fusion : rewrite_pass<"fusion", fuse, shy> {};
struct factoring : rewrite_pass<"factoring", cancel_negations, planted> {};

struct swap_outputs : pass<"swap-outputs"> {
  static bool run(graph<bits>& g) {
    g = convert(g, [](conversion<bits>& c, node_id n) {
      if (c.from.is<output_op>(n))
        c.to.output("", c.to.inputs()[0]);
      else
        c.copy(n);
    });
    return true;
  }
};

template <class Pipeline> void observe(observer<bits>& listener, const std::string& body) {
  graph_module<bits> m(read(body));
  context<bits> c;
  c.observers = {&listener};
  run<Pipeline>(m, c);
}

TEST_CASE("explain shows the nearest misses first, and the part that failed") {
  explainer<bits> why("fuse");
  observe<fusion>(why, R"(%1 = add(%a, %b); %p = mul(%1, %b) at "shared"; %2 = add(%c, %p);)"
                       "%3 = mul(%2, %p); %4 = add(%3, %a); output %4");
  CHECK(why.report() == R"(fuse (fusion): add(only_use(mul(x, y)), z)
fired 1 time, and missed at 2 nodes:
  %5 = add(%2, %4) : 8
    only_use(mul(x, y)) does not match: it has other uses
    on %4 = mul(%3, %1) : 8 at "shared"
  %3 = add(%0, %1) : 8
    mul(x, y) does not match: it is another operator
    on %0 = input "a" : 8
)");
}

TEST_CASE("explain names a guard, an action that declines, and a rule that did not run") {
  const auto explained = [](const char* name) {
    explainer<bits> why(name);
    observe<fixpoint<shifts, fusion>>(why, "%1 = shift(%a) {by=1}; %2 = sub(%1, %b); output %2");
    return why.report();
  };
  CHECK(explained("drop-shift").ends_with("the guard \"it shifts by 0\" does not hold\n"));
  CHECK(explained("shy").ends_with("the action declines\n"));
  CHECK(explained("fuse").ends_with("fired 0 times; no node has the operator at its root\n"));
  CHECK(explained("shifts") == explained("drop-shift") + explained("merge-shifts"));
  CHECK(explained("fsue") == "no rule or rule pass called fsue ran\n");
}

TEST_CASE("a trace shows only what changed, and keeps the numbers of values") {
  std::string text;
  tracer<bits> trace([&](std::string_view more) { text += more; });
  observe<pipeline<shifts, dce, fusion, cse>>(
      trace,
      "%1 = neg(%a); %2 = shift(%1) {by=0}; %3 = mul(%2, %b); %4 = neg(%a); %5 = add(%3, %4);"
      "%6 = neg(%5); %7 = sub(%6, %c); output %7");
  CHECK(text == R"(== shifts: drop-shift
- %4 = shift(%3) {by=0} : 8
- %5 = mul(%4, %1) : 8
+ %5 = mul(%3, %1) : 8
== fusion: fuse
- %5 = mul(%3, %1) : 8
- %7 = add(%5, %6) : 8
- %8 = neg(%7) : 8
+ %10 = fused(%3, %1, %6) : 8
+ %8 = neg(%10) : 8
== cse
- %6 = neg(%0) : 8
- %10 = fused(%3, %1, %6) : 8
+ %10 = fused(%3, %1, %3) : 8
)");
}

TEST_CASE("statistics count what the decision tree lets through") {
  statistics<bits> counts;
  observe<fixpoint<shifts>>(
      counts, "%1 = shift(%a) {by=1}; %2 = shift(%1) {by=1}; %3 = neg(%2); output %3");
  REQUIRE(counts.passes().size() == 1);
  CHECK(counts.passes()[0].tried == 2);
  CHECK(counts.passes()[0].changed == 1);
  REQUIRE(counts.rules().size() == 2);
  CHECK(counts.rules()[1].name == "merge-shifts (shifts)");
  CHECK(counts.rules()[1].tried == 1);
  CHECK(counts.report().find("        1        1  merge-shifts (shifts)\n") != std::string::npos);
}

template <class Pipeline> std::optional<faulty_step> fault_in(const std::string& body) {
  const graph_module<bits> original(read(body));
  const std::vector<word> inputs{3, 5, 7};
  const word expected = evaluate(original.function(), inputs)[0];
  return bisect(
      original, [](auto& m, auto& c) { run<Pipeline>(m, c); },
      [&](const graph_module<bits>& m) {
        return detail::difference<bits>(expected, evaluate(m.function(), inputs)[0]);
      });
}

TEST_CASE("bisect finds the one wrong rewrite among right ones of the same rule") {
  const auto block = [](const char* name, const char* from, int by) {
    return message("%", name, "1 = shift(%", from, ") {by=1}; %", name, "2 = shift(%b) {by=", by,
                   "}; %", name, "3 = add(%", name, "1, %", name, "2) at \"", name, "\"; %", name,
                   "4 = neg(%", name, "3); %", name, "5 = neg(%", name, "4); %", name, " = sub(%",
                   name, "5, %c);");
  };
  const std::string start = block("p", "a", 1) + block("q", "p", 1);
  using all = pipeline<shifts, factoring, cse, fusion>;
  CHECK(!fault_in<all>(start + "output %q"));
  const auto fault = fault_in<all>(start + block("r", "q", 2) + block("s", "r", 1) + "output %s");
  REQUIRE(fault);
  CHECK(to_string(*fault) ==
        R"(the rule planted (factoring), on add at r, changes the results: 93, not 113
  %1 = input "b" : 8
  %14 = sub(%11, %2) : 8
- %16 = shift(%1) {by=2} : 8
- %15 = shift(%14) {by=1} : 8
- %17 = add(%15, %16) : 8 at "r"
+ %30 = add(%14, %1) : 8 at "r"
+ %31 = shift(%30) {by=1} : 8 at "r"
%17 is now %31
)");
}

TEST_CASE("bisect names a pass that is not made of rules") {
  const auto fault =
      fault_in<pipeline<shifts, swap_outputs>>("%1 = shift(%b) {by=0}; %2 = neg(%1); output %2");
  REQUIRE(fault);
  CHECK(to_string(*fault) == R"(the pass swap-outputs changes the results: 3, not 251
- %3 = neg(%1) : 8
- output %3
+ output %0
)");
}

} // namespace observer_tests
