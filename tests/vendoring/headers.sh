#!/usr/bin/env bash
# headers.sh [HEADER...]: compiles each header alone with $CXX, by default all of them.
set -euo pipefail
cd "$(dirname "$0")/../.."
(($#)) || mapfile -t all < <(find include -name '*.hpp' | sort)

compiles_alone() {
  echo "#include <${1#include/}>" |
    "${CXX:-c++}" -std=c++20 -Wall -Wextra -Werror -fsyntax-only -Iinclude -x c++ - ||
    { echo "$1 does not compile alone" >&2 && false; }
}
export -f compiles_alone
# shellcheck disable=SC2016
printf '%s\n' "$@" "${all[@]}" | xargs -P "${JOBS:-$(nproc)}" -n 1 bash -c 'compiles_alone "$0"'
