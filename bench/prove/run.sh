#!/usr/bin/env bash
# Proves integer peepholes at 8 and 32 bits with z3, and refutes planted faults.
# The last line is "proved N planted P refuted R".
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages g++ libboost-graph-dev z3

build='build-bench-prove'
mkdir -p $build
SECONDS=0
"${CXX:-c++}" -std=c++20 -Og -Iinclude -Iexamples bench/prove/main.cpp -o $build/prove_bench
echo "built in $SECONDS s; $(z3 --version)"
$build/prove_bench "$@"
