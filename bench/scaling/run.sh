#!/usr/bin/env bash
# Compiles models of few and of many layers, then runs operators on short and on long axes.
# A first argument of `layers` or `lengths` does only that, and takes further ones; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages python3
need_graftc

layers() {
  python3 bench/scaling/scaling.py --graftc "$GRAFTC" "$@"
}

lengths() {
  need_requirements tests/conformance/requirements.txt
  PYTHONPATH=tests/conformance "$venv/bin/python" bench/scaling/lengths.py --graftc "$GRAFTC" "$@"
}

case ${1:-} in
  "")
    layers
    lengths
    ;;
  layers) layers "${@:2}" ;;
  lengths) lengths "${@:2}" ;;
  *) layers "$@" ;;
esac
