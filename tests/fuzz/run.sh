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

flags=(-std=c++20 "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all -gline-tables-only)
ccache clang++-19 "${flags[@]}" -D_GLIBCXX_ASSERTIONS -Iinclude -c tests/fuzz/parsers.cpp -o build-fuzz/parsers.o
clang++-19 "${flags[@]}" build-fuzz/parsers.o -o build-fuzz/parsers

status=0
for parser in "${parsers[@]}"; do
  log=build-fuzz/$parser.log
  GRAFT_FUZZ=$parser build-fuzz/parsers "build-fuzz/corpus/$parser" -max_total_time="$seconds" \
    -timeout=30 -artifact_prefix="build-fuzz/$parser-" 2>"$log" || status=1
  echo "$parser: $(tail -n 1 "$log")"
done
exit $status
