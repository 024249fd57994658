#!/usr/bin/env bash
# Builds the wheel, and installs the package from it and from a git URL, each time in a fresh virtual
# environment outside the checkout. Each must start with only NumPy, and then run a ResNet right.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_packages "${build_packages[@]}" git mesa-vulkan-drivers
need_requirements tests/python/requirements.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
source=$work/source

fail() { echo "$*" >&2 && exit 1; }

# A repository of the working tree, so that changes are tested before they are committed.
mkdir "$source"
git ls-files -z --cached --others --exclude-standard |
  tar --create --null --ignore-failed-read --files-from=- | tar --extract --directory="$source"
cd "$work"
git -C "$source" init --quiet
git -C "$source" add --all
git -C "$source" -c user.name=test -c user.email=test@localhost commit --quiet --message=Snapshot

# pip clones into a folder with a random name. ccache serves that build only if all paths are
# relative, which those in a precompiled header are not.
use_ccache
export TMPDIR=$work SKBUILD_BUILD_DIR=build CMAKE_ARGS=-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} PIP_DISABLE_PIP_VERSION_CHECK=1

build_wheel() { "$venv/bin/pip" wheel --quiet --no-deps "$source/examples/python" "$@"; }

echo "== A missing library stops the build"
if build_wheel --config-settings={build-dir=lacking,cmake.define.CMAKE_DISABLE_FIND_PACKAGE_Vulkan=ON} \
  >log 2>&1 || ! grep --quiet libvulkan-dev log; then
  fail "$(cat log)"
fi

echo "== The wheel"
build_wheel
wheel=$(echo "$work"/graftc-*-py3-none-linux_*.whl)
bytes=$(stat --format=%s "$wheel")
echo "${wheel##*/}: $bytes bytes"
((bytes < 15000000)) || fail "The wheel must be under 15 MB"

try_install() (
  local requirement=$2 package file
  echo "== From $requirement"
  "$venv/bin/python" -m venv "$1"
  cd "$1"
  PATH=$PWD/bin:$PATH
  pip install --quiet "$requirement"
  package=$(echo "$PWD"/lib/*/site-packages/graftc)
  for file in py.typed third_party/{Apache-2.0,glslang-dev,libvulkan1}.txt; do
    [[ -f $package/$file ]] || fail "The package lacks $file"
  done
  for file in graftc libgraft_vulkan.so; do
    [[ $(ldd "$package/_native/$file") == *"libvulkan.so.1 => $package/"* ]] ||
      fail "$file needs the system's Vulkan loader"
  done
  VK_ICD_FILENAMES=none.json VK_DRIVER_FILES=none.json \
    python "$source/tests/python/installed.py" alone "$source/examples/digits"

  # PyTorch and the runtimes take gigabytes, so they are borrowed and not installed again.
  echo "$venv"/lib/*/site-packages >"$package/../borrowed.pth"
  python "$source/tests/python/installed.py" resnet
)

try_install from-wheel "$wheel"
try_install from-git "git+file://$source#subdirectory=examples/python"
echo "The package works from the wheel and from a git URL"
