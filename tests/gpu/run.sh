#!/usr/bin/env bash
# run.sh [judge] [spills] runs all that stands in for a GPU, or one half of it.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages "${build_packages[@]}" doctest-dev mesa-vulkan-drivers vulkan-validationlayers
build_preset release --target graftc gpu_division shader_statistics
need_requirements tests/conformance/requirements-models.txt
status=0

judge() {
  local driver profile
  for driver in gpu-division swiftshader new-mesa gpu-assisted; do
    for profile in portable native; do
      echo "== $profile on $driver"
      "$venv/bin/python" tests/conformance/judge.py --graftc build-release/graftc --target vulkan \
        --form plain --driver $driver --profile $profile || status=1
    done
  done
}

# Debian builds Mesa's driver for Mali only for Arm, so there the tool runs in an emulator.
spills() {
  local arm=build-release/tests/shader_statistics_arm64
  need_packages g++-aarch64-linux-gnu qemu-user
  source tests/gpu/drivers.sh
  need_driver mesa-arm64
  aarch64-linux-gnu-g++ -std=c++20 -O1 -Iinclude -Iexamples -idirafter /usr/include -o $arm \
    tests/gpu/shader_statistics.cpp examples/graftc/device_file.cpp -Wl,--allow-shlib-undefined \
    "$drivers/mesa-arm64/usr/lib/aarch64-linux-gnu/libvulkan.so.1"
  PYTHONPATH=tests/conformance "$venv/bin/python" tests/gpu/spills.py --build build-release || status=1
}

(($#)) || set -- judge spills
for half; do
  case $half in
    judge) judge ;;
    spills) spills ;;
    *) echo "usage: tests/gpu/run.sh [judge] [spills]" >&2 && exit 2 ;;
  esac
done
exit $status
