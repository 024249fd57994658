// Runs each workload on both engines in turn, checks that they agree, and prints medians.
#include "workloads.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <malloc.h>

namespace bench {
namespace {

double cpu_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

struct samples {
  std::vector<double> build, run, bytes;
};

digest measure(engine& subject, const program& steps, job what, samples& into) {
  const double bytes = heap_bytes();
  const double start = cpu_milliseconds();
  subject.build(steps);
  into.build.push_back(cpu_milliseconds() - start);
  into.bytes.push_back((heap_bytes() - bytes) / static_cast<double>(steps.size()));
  const double built = cpu_milliseconds();
  subject.run(what);
  into.run.push_back(cpu_milliseconds() - built);
  const digest result = subject.result();
  subject.clear();
  malloc_trim(0); // Or the next engine would inherit this one's free lists.
  return result;
}

struct row {
  const char* name;
  program steps;
  job what;
  samples ours = {};
  samples theirs = {};

  double time() const { return median(ours.run); }
  double ratio() const { return median(theirs.run) / time(); }
};

void print(const char* name, const std::vector<double>& ours, const std::vector<double>& theirs) {
  std::printf("%-42s %9.2f %9.2f %7.2f\n", name, median(ours), median(theirs),
              median(theirs) / median(ours));
}

int run() {
  constexpr std::size_t nodes = 300'000;
  constexpr int rounds = 9;
  std::vector<row> rows{
      {"chain", chain(nodes), job::rules},
      {"chain, 100 more rules on other roots", chain(nodes), job::with_other_roots},
      {"chain, 100 failing rules on the same root", chain(nodes), job::with_same_root},
      {"chain, 30,000 nodes", chain(nodes / 10), job::rules},
      {"chain, 3,000 nodes", chain(nodes / 100), job::rules},
      {"chain, an analysis in a guard", chain(nodes), job::with_analysis},
      {"chain, an analysis, 30,000 nodes", chain(nodes / 10), job::with_analysis},
      {"two roots", siblings(nodes), job::two_roots},
      {"cse", twins(nodes), job::cse},
      {"a much-used value", much_used(nodes), job::rules},
      {"transformer-like", transformer(nodes), job::rules}};
  const auto ours = make_graft();
  const auto theirs = make_mlir();
  for (int round = 0; round < rounds; ++round)
    for (row& next : rows) {
      const digest our_result = measure(*ours, next.steps, next.what, next.ours);
      if (our_result != measure(*theirs, next.steps, next.what, next.theirs) ||
          our_result.nodes >= next.steps.size()) {
        std::fprintf(stderr, "%s: the engines do not reach one smaller graph\n", next.name);
        return EXIT_FAILURE;
      }
    }

  std::printf("\n%-42s %9s %9s %7s\n", "CPU ms at 300,000 nodes, median of 9", "graft", "MLIR",
              "ratio");
  for (const row& next : rows)
    print(next.name, next.ours.run, next.theirs.run);
  const row& plain = rows[0];
  const row& many_rules = rows[2];
  print("building the chain", plain.ours.build, plain.theirs.build);
  print("bytes a node, chain", plain.ours.bytes, plain.theirs.bytes);
  print("bytes a node, transformer-like", rows.back().ours.bytes, rows.back().theirs.bytes);
  std::printf("\n100 failing rules take %.2f times our own chain\n",
              many_rules.time() / plain.time());
  std::printf("ten times the nodes take %.1f and %.1f times as long\n",
              rows[3].time() / rows[4].time(), plain.time() / rows[3].time());
  std::printf("an analysis takes %.2f times our own chain, and %.1f times a tenth of its nodes\n",
              rows[5].time() / plain.time(), rows[5].time() / rows[6].time());
  std::printf("chain %.2f many_rules %.2f\n", plain.ratio(), many_rules.ratio());
  return EXIT_SUCCESS;
}

} // namespace
} // namespace bench

int main() { return bench::run(); }
