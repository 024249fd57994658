#!/usr/bin/env bash
# matrix.sh [CELL...]: builds and tests with other compilers, libraries and processors; by default
# in every cell. A cell is COMPILER:system, COMPILER:current or aarch64.
# The current libraries are the headers under $CURRENT_PREFIX, or else conda-forge's, by micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
need_packages "${build_packages[@]}" doctest-dev mesa-vulkan-drivers
(($#)) || set -- {g++-12,clang++-16,clang++-19}:{system,current} aarch64

current=${CURRENT_PREFIX:-$PWD/build-matrix/current}

need_current_libraries() {
  [[ -d $current/include/boost ]] && return
  if ! has_command micromamba; then
    echo "Set CURRENT_PREFIX to where current Boost and FlatBuffers are, or install micromamba" >&2
    return 1
  fi
  micromamba create --quiet --yes --no-deps --prefix "$current" --channel conda-forge \
    libboost-headers flatbuffers nlohmann_json doctest
}

# Unoptimised and without debug information, which builds fastest.
configure() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:2}" >/dev/null
}

test_here() {
  local compiler=$1 libraries=$2 folder=build-matrix/$1-$2 flags=()
  need_packages "${compiler/clang++/clang}"
  if [[ $libraries == current ]]; then
    need_current_libraries
    flags=(-isystem "$current/include")
  fi
  printf '%s\n' '#include <boost/version.hpp>' '#include <flatbuffers/base.h>' \
    'Boost BOOST_LIB_VERSION FlatBuffers FLATBUFFERS_VERSION_MAJOR FLATBUFFERS_VERSION_MINOR' |
    "$compiler" -std=c++20 "${flags[@]}" -E -P -x c++ - | tail -n 1
  configure "$folder" -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_CXX_FLAGS="${flags[*]}"
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  ctest --test-dir "$folder" --output-on-failure --no-tests=error --parallel "$(nproc)"
}

# Without Vulkan, whose libraries are not headers.
test_aarch64() {
  local folder=$PWD/build-matrix/aarch64 emulator='qemu-aarch64;-L;/usr/aarch64-linux-gnu'
  need_packages g++-aarch64-linux-gnu qemu-user
  configure "$folder" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" \
    -DCMAKE_PREFIX_PATH="/usr/lib/$(c++ -dumpmachine)/cmake" -DCMAKE_DISABLE_FIND_PACKAGE_Vulkan=ON
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target graftc graftc_planted test_pt2
  ctest --test-dir "$folder" --output-on-failure --no-tests=error -R '^(graftc|pt2)$'
}

for cell; do
  echo "== $cell"
  case $cell in
    aarch64) test_aarch64 ;;
    *:system | *:current) test_here "${cell%:*}" "${cell##*:}" ;;
    *) echo "$cell is not COMPILER:system, COMPILER:current or aarch64" >&2 && exit 2 ;;
  esac
done
