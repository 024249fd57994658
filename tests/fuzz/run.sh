#!/usr/bin/env bash
# run.sh [SECONDS [PARSER...]]: fuzzes each parser, by default all of them for 10 minutes each.
# Corpora, logs and the inputs that failed are kept in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
need_packages "${build_packages[@]}" python3 clang-19 libclang-rt-19-dev

seconds=${1:-600}
parsers=("${@:2}")
python3 tests/fuzz/seeds.py build-fuzz/corpus
((${#parsers[@]})) || mapfile -t parsers < <(ls build-fuzz/corpus)

compile=(ccache clang++-19 -std=c++20 -O1 -gline-tables-only -Iinclude -c)
checks=("-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
"${compile[@]}" "${checks[@]}" tests/fuzz/parsers.cpp -o build-fuzz/parsers.o
"${compile[@]}" tests/fuzz/mutator.cpp -o build-fuzz/mutator.o
# The parsers come first, so that theirs are the copies of the inline functions that both have.
clang++-19 "${checks[@]}" build-fuzz/{parsers,mutator}.o -o build-fuzz/parsers

status=0
for parser in "${parsers[@]}"; do
  log=build-fuzz/$parser.log
  GRAFT_FUZZ=$parser build-fuzz/parsers "build-fuzz/corpus/$parser" -max_total_time="$seconds" \
    -max_len=65536 -timeout=30 -artifact_prefix="build-fuzz/$parser-" 2>"$log" || status=1
  echo "$parser: $(tail -n 1 "$log")"
done
exit $status
