#!/usr/bin/env bash
# Builds programs from the single header alone, and runs them. The two in this folder were written
# against release 0.1.0. They are never edited, since every later release must still take them.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
use_ccache

build="build-released"
mkdir -p $build
compile=("${CXX:-c++}" -std=c++20 -Wall -Wextra -Werror -Isingle_include)

# program NAME FLAGS SOURCE...
program() {
  local source flags objects=()
  read -r -a flags <<<"$2"
  for source in "${@:3}"; do
    objects+=("$build/$1-$(basename "$source" .cpp).o")
    ccache "${compile[@]}" "${flags[@]}" -c "$source" -o "${objects[-1]}"
  done
  "${compile[@]}" "${objects[@]}" -o "$build/$1"
}

program engine "" tests/released/engine.cpp
$build/engine
program tensor "" tests/released/tensor.cpp
$build/tensor examples/digits/digits.pt2 $build/digits.circle

echo "Every part, in two files of one program"
every_part=(-DUSE_SINGLE_HEADER -DGRAFT_WITH_{SATURATION,PROOFS,TERMINATION,REDUCTION,PT2,CIRCLE,VULKAN})
program whole "${every_part[*]}" tests/vendoring/consumer/{main,producer}.cpp
$build/whole

echo "After the macros of windows.h and Qt"
"${compile[@]}" "${every_part[@]}" -fsyntax-only tests/hosts/macros.cpp

echo "No macro leaks"
macros() { sed --quiet --regexp-extended 's/^# *define +(\w+).*/\1/p' | sort --unique; }
"${compile[@]}" "${every_part[@]}" -E -dM tests/vendoring/consumer/main.cpp | macros >$build/defined
# The header's own text also holds the macros of shaders, in strings.
if macros <single_include/graft.hpp | grep --line-regexp --fixed-strings --file=$build/defined; then
  exit 1
fi
