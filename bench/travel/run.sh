#!/usr/bin/env bash
# Makes a folder that judges and times the Vulkan backend on a machine with a GPU and no network.
set -euo pipefail
folder=$(realpath -m "${1:?usage: bench/run.sh travel FOLDER}")
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_graftc
need_packages xz-utils
source bench/vulkan/peer.sh

PYTHONPATH=tests/conformance:bench/vulkan:$peer exec "$venv/bin/python" -B bench/travel/pack.py \
  --graftc "$GRAFTC" "$folder"
