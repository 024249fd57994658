// The engine in a host that builds with -fno-exceptions, -fno-rtti and -Wshadow.
#include "midend/optimiser.hpp"

#include <graft/debugging.hpp>

#include <cstdio>
#include <functional>
#include <sys/wait.h>
#include <unistd.h>

namespace {

std::string_view expected_failure;
int faults = 0;

void expect(bool holds, std::string_view what) {
  if (!holds)
    faults += std::printf("wrong: %.*s\n", static_cast<int>(what.size()), what.data()) > 0;
}

/// The handler does not return, so each failure has a process of its own.
void expect_failure(std::string_view text, const std::function<void()>& action) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    expected_failure = text;
    action();
    std::_Exit(1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  expect(status == 0, text);
}

} // namespace

void graft::on_failure(const error& cause) {
  const bool is_expected = cause.what() == expected_failure;
  expect(is_expected, cause.what());
  std::fflush(stdout);
  std::_Exit(is_expected ? 0 : 1);
}

namespace midend {

inline constexpr rule mix_widths{"mix-widths", sdiv(x, any), add(x, typed<width::i1>(lit<0>))};
inline constexpr rule planted{"planted", sdiv(x, lit<7>), x};
struct mixing : rewrite_pass<"mixing", mix_widths> {};
struct planting : rewrite_pass<"planting", planted> {};

inline program dividing(std::string_view top, int divisor) {
  return read_program(message("%a = ", top, "\n%b = int() {type=i8, bits=", divisor,
                              "}\n%q = sdiv(%a, %b) at \"main.c\"\noutput %q\n"));
}

inline void check_strict_host() {
  constexpr std::string_view fourteen = "int() {type=i8, bits=14}";
  program p = dividing(fourteen, 7);
  run<optimiser>(p);
  expect(to_text(p).find("bits=2}") != std::string::npos, "a division is folded");
  p = dividing(fourteen, 0);
  expect(!run<optimiser>(p), "folding declines a division by zero");

  p = dividing("input : i8", 7);
  const auto plant = [](program& q, context<integers>& how) {
    run<pipeline<planting, dce>>(q, how);
  };
  const auto judge = [](const program& q) -> std::optional<std::string> {
    if (evaluate(q.function(), {wrap(width::i8, 14)})[0].bits != 2)
      return "it is not 2";
    return {};
  };
  expect(bisect(p, plant, judge)->rule == "planted", "bisect");

  expect_failure(
      "rule mix-widths, on sdiv at main.c: add at main.c: the operands have 8 and 1 bits",
      [&] { run<mixing>(p); });
  expect_failure("sdiv at main.c: division by zero",
                 [&] { evaluate(dividing(fourteen, 0).function(), {}); });
  expect_failure("line 1, column 10: %b is not defined above",
                 [] { read_program("%a = add(%b)"); });
  expect_failure("line 2, column 1: add: it takes 2 operands, not 1",
                 [] { read_program("%b = input : i8\n%a = add(%b)"); });
}

} // namespace midend

int main() {
  midend::check_strict_host();
  return faults;
}
