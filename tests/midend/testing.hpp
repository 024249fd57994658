// Short ways to write, rewrite and judge programs of the mid-end's language.
#pragma once
#include "midend/judge.hpp"
#include "midend/optimiser.hpp"
#include "random_program.hpp"

#include <graft/debugging.hpp>

#include <doctest/doctest.h>
#include <regex>

namespace midend {

/// Semicolons stand for line ends, and `#7` for a constant. The inputs `%a`, `%b` and `%c` of 32
/// bits come first.
inline program read(std::string body) {
  static const std::regex number("#(\\d+)");
  std::string constants;
  for (std::smatch found; std::regex_search(body, found, number);) {
    const std::string name = message("%k", constants.size());
    constants += message(name, " = int() {type=i32, bits=", found.str(1), "}\n");
    body.replace(found.position(), found.length(), name);
  }
  std::ranges::replace(body, ';', '\n');
  return read_program("%a = input : i32\n%b = input : i32\n%c = input : i32\n" + constants + body);
}

/// A value as a nested expression.
inline std::string expression(const function& g, value v) {
  if (const auto* input = g.get_if<input_op<integers>>(v))
    return input->name;
  if (const auto* number = g.get_if<int_op>(v))
    return message(number->evaluate().as_signed());
  std::string text(g.op(v).name());
  g.op(v).for_each<test>([&](test is) { text += "." + attribute_text(is); });
  for (const char* separator = "("; const value operand : g.operands(v))
    text += std::exchange(separator, ", ") + expression(g, operand);
  return text + (g.result_count(v) > 1 ? message(").", v.index) : ")");
}

/// The effects in their order, and then the outputs.
inline std::string show(const function& g) {
  verify(g);
  std::string effects;
  for (const node_id n : g.schedule())
    if (!g.is_pure(n) && !g.is_input_or_output(n))
      effects += expression(g, {n, 0}) + "; ";
  for (const char* separator = "=> "; const value v : g.outputs())
    effects += std::exchange(separator, ", ") + expression(g, v);
  return effects;
}

/// Also checks that the result does the same.
template <const auto&... Rules> std::string rewritten(const std::string& body) {
  const program before = read(body);
  program after = before;
  rewrite<Rules...>(after.function());
  CHECK(difference(before, after).value_or("") == "");
  return show(after.function());
}

template <const auto&... Rules> struct pass_of : rewrite_pass<"test", Rules...> {};

template <const auto& Rule> std::string explained(const std::string& body) {
  program p = read(body);
  explainer<integers> why{std::string(Rule.name)};
  context<integers> settings;
  settings.observers = {&why};
  run<pass_of<Rule>>(p, settings);
  return why.report();
}

inline bool holds(const std::string& text, std::string_view part) {
  INFO(text);
  CHECK(text.find(part) != std::string::npos);
  return text.find(part) != std::string::npos;
}

inline std::string refusal(const std::function<void()>& action) {
  return detail::failure_of(action).value_or("nothing was refused");
}

/// Checks that `transform` keeps what seeded programs do. Returns how often it returned true.
inline int count_on_programs(unsigned count, const std::function<bool(program&)>& transform) {
  int hits = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    INFO("seed ", seed);
    const program before = random_program(seed).made;
    program after = before;
    hits += transform(after) ? 1 : 0;
    verify(after);
    REQUIRE(difference(before, after).value_or("") == "");
  }
  return hits;
}

/// Runs the passes on seeded programs, and returns how often each rule fired.
template <class Passes>
std::map<std::string, int> check_on_programs(unsigned count, context<integers> settings = {}) {
  struct counter : observer<integers> {
    std::map<std::string, int> fired;
    void before_rewrite(const rewrite_event<integers>& e) override { ++fired[std::string(e.rule)]; }
  } heard;
  settings.verify = true;
  context<integers> quiet = settings;
  settings.observers.push_back(&heard);
  count_on_programs(count, [&](program& p) {
    program unobserved = p; // The driver then takes its shortcuts.
    const bool changed = run<Passes>(p, settings);
    run<Passes>(unobserved, quiet);
    REQUIRE(to_text(unobserved) == to_text(p));
    REQUIRE(to_text(read_program(to_text(p))) == to_text(p));
    return changed;
  });
  return heard.fired;
}

} // namespace midend
