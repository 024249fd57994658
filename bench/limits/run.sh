#!/usr/bin/env bash
# Gives graftc a small file past each limit, under a cap on memory and time. Try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages python3
if [[ -z ${GRAFTC:-} ]]; then
  need_packages "${build_packages[@]}"
  build_preset release --target graftc
fi
exec python3 bench/limits/limits.py --graftc "${GRAFTC:-build-release/graftc}" "$@"
