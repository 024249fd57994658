// midend PROGRAM.graft [RULE]: optimises a program, checks it by running it, and prints it.
#include "judge.hpp"
#include "optimiser.hpp"

#include <graft/debugging.hpp>
#include <graft/support/mapped_file.hpp>

#include <iostream>

using namespace midend;

int main(int count, char** arguments) try {
  if (count < 2 || count > 3)
    fail("usage: midend PROGRAM.graft [RULE TO EXPLAIN]");
  const mapped_file file(arguments[1]);
  const program original = read_program(text_of(file.bytes()));

  const auto transform = [](program& p, context<integers>& how) { run<optimiser>(p, how); };
  const auto judge = [&](const program& p) { return difference(original, p); };
  if (const std::optional<faulty_step> fault = bisect(original, transform, judge))
    fail(*fault);

  program optimised = original;
  explainer<integers> why(count == 3 ? arguments[2] : "");
  context<integers> how;
  how.observers = {&why};
  transform(optimised, how);
  std::cout << to_text(optimised, {.types = false}) << (count == 3 ? "\n" + why.report() : "");
} catch (const error& cause) {
  std::cerr << cause.what() << '\n';
  return 1;
}
