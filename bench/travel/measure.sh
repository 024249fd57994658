#!/usr/bin/env bash
# Judges graft's Vulkan backend on this machine's best device, and times it beside ncnn. It needs a
# Vulkan driver, and Python 3.11 to 3.13 with NumPy, which PyTorch brings.
#
# measure.sh [--device N] [--every N] prints a report; try --help.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
python=${PYTHON:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -W ignore -m tarfile --extract "$here/contents.tar.xz" "$scratch"
cd "$scratch"
# The machine's own Vulkan loader knows where its drivers are, so ours is only a spare.
"$python" -c 'import ctypes; ctypes.CDLL("libvulkan.so.1")' 2>/dev/null ||
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$scratch/loader
"$python" -B python/replay.py "$@"
