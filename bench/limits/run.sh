#!/usr/bin/env bash
# Gives graftc a small file past each limit, under a cap on memory and time. Try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages python3
need_graftc
exec python3 bench/limits/limits.py --graftc "$GRAFTC" "$@"
