#!/usr/bin/env bash
# Compiles generated models of few and of many layers. Arguments go to scaling.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages python3
need_graftc
exec python3 bench/scaling/scaling.py --graftc "$GRAFTC" "$@"
