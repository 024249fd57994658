#!/usr/bin/env bash
# Runs one benchmark: bench/run.sh NAME [ARGUMENT...]. Each installs its own peer.
set -euo pipefail
here=$(dirname "$0")

if [[ ! -f $here/${1:-}/run.sh || -z ${1:-} ]]; then
  names=$(cd "$here" && dirname -- */run.sh | paste -s -d '|')
  echo "usage: bench/run.sh $names [ARGUMENT...]" >&2
  exit 2
fi
exec bash "$here/$1/run.sh" "${@:2}"
