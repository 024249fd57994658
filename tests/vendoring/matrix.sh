#!/usr/bin/env bash
# matrix.sh [CELL...]: builds and tests with other compilers, libraries and systems; by default
# in every cell. A cell is COMPILER:system, COMPILER:current, libc++, windows or aarch64. The last
# three must also write the same bytes as the native graftc, which is $GRAFTC or is built.
# The current libraries are the headers under $CURRENT_PREFIX, or else conda-forge's, by micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
need_packages "${build_packages[@]}" doctest-dev mesa-vulkan-drivers
(($#)) || set -- {g++-12,clang++-16,clang++-19}:{system,current} libc++ windows aarch64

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

# cross_configure FOLDER SYSTEM PROCESSOR COMPILER EMULATOR [OPTION...]: with Debian's header-only
# packages, and so without Vulkan.
cross_configure() {
  configure "$1" -DCMAKE_SYSTEM_NAME="$2" -DCMAKE_SYSTEM_PROCESSOR="$3" -DCMAKE_CXX_COMPILER="$4" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$5" -DCMAKE_DISABLE_FIND_PACKAGE_Vulkan=ON \
    -DCMAKE_PREFIX_PATH="/usr;/usr/lib/$(c++ -dumpmachine)/cmake" "${@:6}"
}

build() { cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}"; }

run_tests() { ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"; }

# Builds and runs the tests of graftc's commands, and the named suites.
test_suites() {
  local folder=$1 suites=("${@:2}")
  build "$folder" --target graftc graftc_planted "${suites[@]/#/test_}"
  run_tests "$folder" -R "^(graftc$(printf '|%s' "${suites[@]}"))\$"
}

# expect_same_bytes ENDINGS COMMAND...
expect_same_bytes() {
  need_graftc
  tests/vendoring/same_bytes.sh "$1" "$GRAFTC" "${@:2}"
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
  build "$folder"
  run_tests "$folder"
}

portable_suites=(engine midend saturation termination reduction tensor passes circle pt2)

# Debian's glslang needs libstdc++. graft calls only its C interface, so both libraries can share a
# program. The vulkan suite calls SPIRV-Tools' C++ interface, and is left out.
# Boost before 1.81 must be told that libc++ has dropped std::unary_function.
test_libc++() {
  local folder=build-matrix/libc++
  need_packages clang-19 libc++-19-dev z3
  configure "$folder" -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS='-stdlib=libc++ -DBOOST_NO_CXX98_FUNCTION_BASE' \
    -DCMAKE_CXX_STANDARD_LIBRARIES=-l:libstdc++.so.6
  test_suites "$folder" "${portable_suites[@]}" proofs
  expect_same_bytes 'graft circle tflite gvk' "$folder/graftc"
}

# Optimised, since unoptimised objects come near the assembler's limit on the names of sections.
test_windows() (
  local folder=$PWD/build-matrix/windows
  need_packages g++-mingw-w64-x86-64-posix wine wine64
  mkdir -p "$folder/include"
  ln -sf /usr/include/{boost,CLI,doctest,flatbuffers,nlohmann} "$folder/include"
  export WINEPREFIX=$folder/wine WINEDEBUG=-all LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  wineserver --persistent # Otherwise each command would start it, which takes a second.
  trap 'wineserver --kill' EXIT
  wineboot --init &>"$folder/wineboot.log"
  cross_configure "$folder" Windows AMD64 x86_64-w64-mingw32-g++-posix wine \
    -DCMAKE_CXX_FLAGS="-O1 -isystem $folder/include" -DCMAKE_EXE_LINKER_FLAGS=-static \
    -DCMAKE_PROJECT_INCLUDE="$PWD/tests/vendoring/mingw.cmake"
  test_suites "$folder" "${portable_suites[@]}"
  expect_same_bytes 'graft circle tflite' wine "$folder/graftc.exe"
)

test_aarch64() {
  local folder=$PWD/build-matrix/aarch64 emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  need_packages g++-aarch64-linux-gnu qemu-user
  cross_configure "$folder" Linux aarch64 aarch64-linux-gnu-g++ "$(IFS=';' && echo "${emulator[*]}")"
  test_suites "$folder" pt2
  expect_same_bytes 'graft circle tflite' "${emulator[@]}" "$folder/graftc"
}

for cell; do
  echo "== $cell"
  case $cell in
    libc++ | windows | aarch64) "test_$cell" ;;
    *:system | *:current) test_here "${cell%:*}" "${cell##*:}" ;;
    *) echo "$cell is not COMPILER:system, COMPILER:current, libc++, windows or aarch64" >&2 && exit 2 ;;
  esac
done
