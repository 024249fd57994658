#!/usr/bin/env bash
# Tests the Python package, and runs the Python in the docs. Arguments go to pytest, so
# `tests/python/run.sh -k state.md` runs one page. The package gets the binaries of build-release/,
# or those that $GRAFTC and $GRAFT_VULKAN name; wheel.sh tests the ones that pip builds.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages mesa-vulkan-drivers
if [[ -z ${GRAFTC:-} || -z ${GRAFT_VULKAN:-} ]]; then
  need_packages "${build_packages[@]}"
  build_preset release --target graftc graft_vulkan_c
fi
need_requirements tests/python/requirements.txt

site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
"$venv/bin/pip" install --quiet --disable-pip-version-check --root-user-action=ignore --no-deps \
  --config-settings wheel.cmake=false --target "$site" ./examples/python
mkdir "$site/graftc/_native"
cp "${GRAFTC:-build-release/graftc}" "$site/graftc/_native/graftc"
cp "${GRAFT_VULKAN:-build-release/libgraft_vulkan.so}" "$site/graftc/_native/libgraft_vulkan.so"

PYTHONPATH=$site PATH=$site/bin:$venv/bin:$PATH "$venv/bin/pytest" tests/python "$@"
