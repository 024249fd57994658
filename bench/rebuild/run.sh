#!/usr/bin/env bash
# Times how long a program with a pass of its own takes to compile and link again at -O0, on the
# headers alone and on graft::compiled.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
need_packages "${build_packages[@]}"

build='build-bench-rebuild'
mkdir -p $build
sed 's|#include "graft.hpp"|#include <graft/circle.hpp>\n#include <graft/pt2.hpp>|' \
  tests/released/tensor.cpp >$build/program.cpp
cmake -S bench/rebuild -B $build -G Ninja --log-level=WARNING >/dev/null

milliseconds_for() {
  local start=${EPOCHREALTIME/[.,]/}
  cmake --build $build --target "$1" >&2
  echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

echo "The first build on graft::compiled: $(milliseconds_for compiled) ms"
for _ in 1 2 3; do
  touch $build/program.cpp
  alone=$(milliseconds_for header_only)
  compiled=$(milliseconds_for compiled)
  awk "BEGIN { printf \"Header-only $alone ms, compiled $compiled ms, ratio %.1f\n\", $alone / $compiled }"
done

for program in header_only compiled; do
  $build/$program examples/digits/digits.pt2 $build/$program.circle
done
cmp $build/{header_only,compiled}.circle
