#!/usr/bin/env bash
# Times the engine beside MLIR 19's greedy driver, and its build beside that of Boost alone.
# The last line is "chain R1 many_rules R2": MLIR's time over ours, at 300,000 nodes.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

llvm=${LLVM_PREFIX:-/usr/lib/llvm-19}
need_packages g++ cmake ninja-build libboost-graph-dev python3
[[ -d $llvm/include/mlir && -d $llvm/include/llvm ]] || need_packages libmlir-19-dev llvm-19-dev

build='build-bench-engine'
cmake -S bench/engine -B $build -G Ninja -DLLVM_PREFIX="$llvm" --log-level=WARNING >/dev/null
cmake --build $build >/dev/null
python3 bench/engine/build_time.py $build
$build/engine_bench
