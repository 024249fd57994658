#!/usr/bin/env bash
# Runs SmolLM2 beside llama.cpp and release 0.1.0. Arguments go to llm.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages "${build_packages[@]}" mesa-vulkan-drivers time
build_preset release --target graftc chat_vulkan
source bench/llm/peers.sh
source bench/release.sh

PYTHONPATH=examples/chat:$peer exec "$venv/bin/python" -B bench/llm/llm.py \
  --release "$release" "$@"
