// saturate_bench math|sum: prints the nodes after each round, the seconds that saturation took, the
// most megabytes that it held, and then the seconds that extraction took.
#include "workloads.hpp"

#include <chrono>
#include <iostream>
#include <sys/resource.h>

namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

int main(int count, char** arguments) {
  using namespace algebra;
  const bool is_math = count == 2 && std::string_view(arguments[1]) == "math";
  auto start = std::chrono::steady_clock::now();
  egraph<reals> forms(is_math ? math_terms() : sum_of(11), unlimited(is_math ? 11 : 100));
  const saturation_report report = is_math ? saturate_math(forms) : saturate_sum(forms);
  const double seconds = seconds_since(start);
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  for (const std::size_t nodes : report.nodes)
    std::cout << nodes << ' ';
  std::cout << '\n' << seconds << '\n' << static_cast<double>(used.ru_maxrss) / 1024 << '\n';

  start = std::chrono::steady_clock::now();
  forms.extract();
  std::cout << seconds_since(start) << '\n';
}
