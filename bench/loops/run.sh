#!/usr/bin/env bash
# Times recurrent layers and a scan in LiteRT and onert, beside eager PyTorch.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_graftc
need_requirements tests/conformance/requirements.txt

PYTHONPATH=tests/conformance exec "$venv/bin/python" -B bench/loops/loops.py --graftc "$GRAFTC" "$@"
