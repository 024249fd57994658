#!/usr/bin/env bash
# Times equality saturation beside egglog. The last line is "nodes N speed R memory R": the nodes of
# the math benchmark after 11 rounds, and egglog's time and memory over ours.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages g++ libboost-graph-dev
venv=$cache/graft/egglog
need_requirements bench/saturate/requirements.txt

build='build-bench-saturate'
mkdir -p $build
"${CXX:-c++}" -std=c++20 -O2 -DNDEBUG -Wall -Wextra -Werror -Iinclude bench/saturate/main.cpp \
  -o $build/saturate_bench
"$venv/bin/python" bench/saturate/side_by_side.py $build/saturate_bench
