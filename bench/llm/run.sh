#!/usr/bin/env bash
# Runs SmolLM2 beside llama.cpp and release 0.1.0. Arguments go to llm.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages "${build_packages[@]}" git mesa-vulkan-drivers time
build_preset release --target graftc chat_vulkan
need_requirements examples/chat/requirements.txt

# pip builds llama.cpp for this processor, in a folder beside the tests' environment.
peer=$venv-llama
if [[ ! -d $peer/llama_cpp ]]; then
  "$venv/bin/pip" install --quiet --no-deps --no-binary llama-cpp-python --target "$peer" \
    --requirement bench/llm/requirements.txt
fi

release=$cache/graft/release-0.1.0
if [[ ! -x $release/build-release/graftc ]]; then
  mkdir -p "$release"
  git archive 13253f8 | tar -x -C "$release"
  (cd "$release" && build_preset release --target graftc)
fi

PYTHONPATH=examples/chat:$peer exec "$venv/bin/python" -B bench/llm/llm.py \
  --release "$release/build-release/graftc" "$@"
