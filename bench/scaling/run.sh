#!/usr/bin/env bash
# Compiles generated models of few and of many layers. Arguments go to scaling.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages python3
if [[ -z ${GRAFTC:-} ]]; then
  need_packages "${build_packages[@]}"
  build_preset release --target graftc
fi
exec python3 bench/scaling/scaling.py --graftc "${GRAFTC:-build-release/graftc}" "$@"
