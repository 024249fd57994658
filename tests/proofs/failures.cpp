// What goes wrong with a solver or an encoding never ends in a proof.
#include "testing.hpp"

namespace proof_tests {

inline constexpr rule subtracts_zero{"r", sub(x, lit<0>), x};
inline constexpr rule spells_out_remainder{"r", srem(x, y), sub(x, mul(sdiv(x, y), y))};

inline std::string refusal_with(std::vector<std::string> command) {
  proof_settings<integers> settings = at_widths();
  settings.solver.command = std::move(command);
  return refusal_of([&] { prove_rule<subtracts_zero>(settings); });
}

TEST_CASE("a missing solver is an error that names the cure") {
  const std::string missing = refusal_with({"graft-has-no-such-solver"});
  CHECK(holds(missing, "'graft-has-no-such-solver' cannot be started: No such file"));
  CHECK(holds(missing, "apt install z3"));
  CHECK(holds(refusal_with({}), "the command is empty"));
  CHECK(holds(refusal_with({"true"}), "must answer SMT-LIB commands"));
  CHECK(holds(refusal_with({"cat"}), "must answer SMT-LIB commands"));
}

TEST_CASE("incomplete settings are refused") {
  proof_settings<integers> settings = at_widths({});
  const auto prove = [&] { prove_rule<subtracts_zero>(settings); };
  CHECK(holds(refusal_of(prove), "needs some types"));
  settings = {.types = {width::i8}};
  CHECK(holds(refusal_of(prove), "needs sort_of"));
  CHECK(holds(refusal_of([&] { check_encodings(settings); }), "there are none"));
  settings = at_widths();
  settings.solver.preamble = "(no-such-command)";
  CHECK(holds(refusal_of(prove), "accept the preamble"));
  CHECK(holds(refusal_of([] { prove_pass<cse>(at_widths()); }), "found no rule"));
}

TEST_CASE("a solver that reaches a limit or dies gives unknown") {
  proof_settings<integers> settings = at_widths({width::i32});
  settings.solver.resource_limit = 100'000;
  expect<spells_out_remainder>(verdict::unknown, {"resource limit", "srem("}, settings);

  settings.solver = {.resource_limit = 4'000'000'000, .time_limit = std::chrono::milliseconds(100)};
  expect<spells_out_remainder>(verdict::unknown, {"time limit of 100 ms"}, settings);

  // It passes the opening questions, and is gone by the first real one.
  settings.solver = {.command = {"sh", "-c", "read -r a; printf 'unsat\\nsat\\ngraft-done\\n'"}};
  expect<subtracts_zero>(verdict::unknown, {"the solver "}, settings);
}

template <class Method> proof_settings<integers> with_sub_as(Method encode) {
  proof_settings<integers> settings = at_widths();
  settings.operations = {sub_op{}};
  attach<encoding, sub_op>(settings.options, encode);
  return settings;
}

inline void expect_fault(const proof_settings<integers>& settings, std::string_view part) {
  const encoding_check checked = check_encodings(settings);
  INFO(to_string(checked));
  REQUIRE(checked.faults.size() == 1);
  CHECK_MESSAGE(holds(checked.faults[0], part), part);
}

inline void expect_both(const proof_settings<integers>& settings, std::string_view part) {
  expect<subtracts_zero>(verdict::unknown, {part}, settings);
  expect_fault(settings, part);
}

TEST_CASE("an encoding that is missing or ill-formed gives unknown, with the reason") {
  proof_settings<integers> bare = at_widths();
  bare.operations = {sub_op{}};
  bare.options = {};
  expect_both(bare, "the operator sub: it has no encoding");
  expect_both(with_sub_as(smt::formula<"(bvsubtract $0 $1)">), "the solver said (error");
  expect_both(with_sub_as(smt::formula<"(= $0 $1)">), "the solver said (error");
  expect_both(with_sub_as(smt::formula<"(bvsub $0 $1">), "without its partner");
  expect_both(with_sub_as(smt::formula<"$0 $1">), "is not one term");
  expect_both(with_sub_as([](sub_op, smt_node&) { return smt::terms{}; }), "gives 0 results");
  expect_both(with_sub_as([](sub_op, smt_node& n) { return n[2]; }), "has no operand 2");
  expect_both(with_sub_as([](sub_op, smt_node& n) { return n.load("$0"); }), "it is pure");
}

TEST_CASE("the preamble defines what encodings use") {
  proof_settings<integers> settings = with_sub_as(smt::formula<"(minus $0 $1)">);
  settings.types = {width::i8};
  settings.solver.preamble =
      "(define-fun minus ((a (_ BitVec 8)) (b (_ BitVec 8))) (_ BitVec 8) (bvsub a b))";
  expect<subtracts_zero>(verdict::proved, {}, settings);
}

TEST_CASE("a counterexample that does not replay blames the encoding, and not the rule") {
  const proof_settings<integers> backwards = with_sub_as(smt::formula<"(bvsub $1 $0)">);
  expect<subtracts_zero>(verdict::unknown, {"an encoding is wrong", "check_encodings"}, backwards);
  expect_fault(backwards,
               "sub: for $0 = #x01, $1 = #x00, the encoding gives #xff, but evaluate #x01");
}

TEST_CASE("check_encodings finds a fault at an edge, in what is undefined, and in the memory") {
  proof_settings<integers> settings = at_widths();
  settings.operations = {shl_op{}};
  attach<encoding, shl_op>(settings.options, [](shl_op, smt_node& n) {
    const width type = n.result_type();
    return message("(bvshl $0 (bvurem $1 ", n.literal(type, wrap(type, bits_in(type))), "))");
  });
  expect_fault(settings, "shl: for ");

  settings.operations = {sdiv_op{}};
  attach<encoding, sdiv_op>(settings.options, smt::formula<"(bvsdiv $0 $1)">);
  expect_fault(settings, "the encoding is defined, but evaluate fails");
  expect_fault(with_sub_as([](sub_op, smt_node& n) {
                 return n.undefined_if("(bvult $0 $1)"), "(bvsub $0 $1)";
               }),
               "the encoding is undefined");

  settings.operations = {store_op{}};
  attach<encoding, store_op>(settings.options, [](store_op, smt_node&) { return smt::terms{}; });
  expect_fault(settings, "the encoding leaves");
  settings.operations = {load_op{}};
  attach<encoding, load_op>(settings.options,
                            [](load_op, smt_node& n) { return n.load("(bvnot $0)"); });
  expect_fault(settings, "the encoding gives");
}

TEST_CASE("check_encodings finds a sort that is too narrow, and says what it cannot test") {
  proof_settings<integers> settings = at_widths({width::i32});
  settings.operations = {int_op{width::i32, 1}};
  settings.sort_of = [](width t) {
    return smt::bit_vector(16).as([t](std::int64_t bits) { return wrap(t, bits); }, &word::bits);
  };
  expect_fault(settings, "the type i32: ");

  settings = at_widths({width::i8});
  settings.operations = {load_op{}};
  expect_fault(settings, "it takes none of the types");
  settings.operations = {call_op{{"f"}, {}}};
  expect_fault(settings, "one of the graphs must hold it");
}

TEST_CASE("optional and variadic operands are tested too") {
  proof_settings<integers> settings = at_widths();
  settings.operations = {fused_op{}, total_op{}, raise_op{3}, raise_op{40}, peek_op{}};
  CHECK(check_encodings(settings).faults.empty());
  attach<encoding, fused_op>(settings.options, smt::formula<"(bvmul $0 $1)">);
  expect_fault(settings, "fused: for ");
}

} // namespace proof_tests
