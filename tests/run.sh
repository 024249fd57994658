#!/usr/bin/env bash
# Builds graft, runs the unit tests, then judges graftc against PyTorch with each line of
# tests/conformance/runs.txt, and tests the Python package. Installs what that takes.
# Ends with "N passed, N failed".
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/packages.sh

need_packages "${build_packages[@]}" doctest-dev git mesa-vulkan-drivers vulkan-validationlayers z3
build_preset release

reports=build-release/reports
rm -rf "$reports"
mkdir "$reports"
passed=0
failed=0

# Adds a step's counts. A step that fails without naming a failed test counts as one.
tally() {
  local status=$1 good=$2 bad=$3
  passed=$((passed + good))
  failed=$((failed + (status != 0 && bad == 0 ? 1 : bad)))
}

occurrences() { grep -c -- "$1" "$2" || true; }

status=0
report=$PWD/$reports/ctest.xml
touch "$report"
ctest --preset release --parallel "$(nproc)" --output-junit "$report" || status=$?
tally $status "$(occurrences 'status="run"' "$report")" "$(occurrences 'status="fail"' "$report")"

need_requirements tests/conformance/requirements-models.txt
number=0
while read -r -a arguments; do
  echo "${arguments[*]}"
  status=0
  report=$reports/${arguments[0]%.py}-$((++number)).json
  touch "$report"
  "$venv/bin/python" "tests/conformance/${arguments[0]}" "${arguments[@]:1}" \
    --graftc build-release/graftc --json "$report" </dev/null || status=$?
  tally $status "$(occurrences '"acceptable": true' "$report")" \
    "$(occurrences '"acceptable": false' "$report")"
done < <(grep -v -E '^\s*(#|$)' tests/conformance/runs.txt)

check() {
  local status=0
  "$venv/bin/python" "tests/conformance/$1" "${@:2}" || status=$?
  tally $status $((status == 0)) 0
}

check listed_operators.py "$reports"/judge-*.json
for profile in onert litert full; do
  check judge_kernels.py $profile --graftc build-release/graftc
done
check judge_options.py --graftc build-release/graftc
check ../examples/judge_chat.py
check backend_table.py --check --graftc build-release/graftc

status=0
report=$PWD/$reports/pytest.xml
touch "$report"
tests/python/run.sh --junitxml "$report" </dev/null || status=$?
elements() { grep -o -E "<($1)[ >]" "$report" | wc -l || true; }
tally $status $(($(elements testcase) - $(elements 'failure|error|skipped'))) "$(elements 'failure|error')"

echo "$passed passed, $failed failed"
((failed == 0))
