#!/usr/bin/env bash
# Times graftc's Vulkan files beside ncnn. Arguments go to side_by_side.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_graftc mesa-vulkan-drivers
need_requirements tests/conformance/requirements-models.txt

# ncnn lies in a folder of its own, beside the tests' environment.
peer=$venv-ncnn
if [[ ! -d $peer/pnnx ]]; then
  "$venv/bin/pip" install --quiet --no-deps --target "$peer" --requirement bench/vulkan/requirements.txt
fi

PYTHONPATH=tests/conformance:$peer exec "$venv/bin/python" bench/vulkan/side_by_side.py \
  --graftc "$GRAFTC" "$@"
