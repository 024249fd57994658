#!/usr/bin/env bash
# Times graftc's Vulkan files beside ncnn. Arguments go to side_by_side.py; try --help.
# With --beside-release first, release 0.1.0 runs too.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_graftc mesa-vulkan-drivers
source bench/vulkan/peer.sh
if [[ ${1:-} == --beside-release ]]; then
  source bench/release.sh
  set -- --release "$release" "${@:2}"
fi

PYTHONPATH=tests/conformance:$peer exec "$venv/bin/python" bench/vulkan/side_by_side.py \
  --graftc "$GRAFTC" "$@"
