#!/usr/bin/env bash
# Decodes SmolLM2 on two versions of Mesa's CPU driver, beside llama.cpp and release 0.1.0.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_graftc mesa-vulkan-drivers
source bench/llm/peers.sh
source bench/release.sh

# conda-forge has llama.cpp's Vulkan backend ready built, and a newer Mesa.
programs=$cache/graft/llama-vulkan
if [[ ! -x $programs/bin/llama-bench ]]; then
  has_command micromamba || { echo "Please install micromamba." >&2 && exit 1; }
  micromamba create --yes --quiet --prefix "$programs" --channel conda-forge \
    llama.cpp=9222 mesa-lavapipe=26.2.3
fi

PYTHONPATH=examples/chat:bench/llm:$peer exec "$venv/bin/python" -B bench/decode/decode.py \
  --graftc "$GRAFTC" --release "$release" --programs "$programs" "$@"
