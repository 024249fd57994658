#!/usr/bin/env bash
# run.sh BUILD: takes graft into a small project outside the checkout, in each way that
# CMake offers, and tries the packages. BUILD is a build folder that holds graftc and
# libgraft_vulkan.so.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/vendoring/{consumer,c_consumer} "$scratch"
cp examples/c_interface/main.c "$scratch/c_consumer"
cd "$scratch"

# Shows a command's output only if it fails.
quietly() { "$@" >log 2>&1 || { cat log && false; }; }

configure() { cmake -S consumer -B "build-$1" -G Ninja -DWAY="$1" -DGRAFT="$2" "${@:3}"; }

consume() {
  echo "By $1"
  quietly configure "$@"
  quietly cmake --build "build-$1"
  "build-$1/consumer"
}

run_c_example() {
  quietly "$1" "$checkout/examples/c_interface/totals.gvk"
  grep --quiet 'after restoring: 18 180' log
}

consume_from_c() {
  echo "From C, by $1"
  quietly cmake -S c_consumer -B "build-c-$1" -G Ninja -DWAY="$1" -DGRAFT="$2"
  if grep --extended-regexp '^(Boost|glslang|nlohmann_json)_' "build-c-$1/CMakeCache.txt"; then
    exit 1
  fi
  quietly cmake --build "build-c-$1"
  run_c_example "build-c-$1/c_consumer"
}

# Any project that loads this package fails, as with Debian's glslang-dev without glslang-tools.
mkdir -p broken/cmake
echo "file(TOUCH $scratch/met-glslang)
      message(FATAL_ERROR broken)" >broken/cmake/glslang-config.cmake
broken=(-DCMAKE_PREFIX_PATH="$scratch/broken")

consume subdirectory "$checkout" "${broken[@]}"
echo "A broken package leaves out its part"
quietly configure subdirectory "$checkout"
[[ -e met-glslang && $(grep --count 'is left out' log) == 1 ]]
grep --quiet 'graft::vulkan is left out' log
rm met-glslang

echo "As a subproject, graft builds and installs nothing"
[[ -z $(find build-subdirectory/graft -name '*.o') ]]
quietly cmake --install build-subdirectory --prefix unwanted
[[ ! -e unwanted ]]

consume_from_c subdirectory "$checkout"

mkdir repository
cp -r "$checkout"/{CMakeLists.txt,.cmake,include} repository
git -C repository init --quiet --initial-branch=main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=graft
consume fetch "$scratch/repository" "${broken[@]}" -DGRAFT_COMPONENTS=engine
echo "A project that wants the engine looks for Boost alone"
if grep --extended-regexp '^(glslang|nlohmann_json|Vulkan|GRAFT_FLATBUFFERS)_' build-fetch/CMakeCache.txt; then
  exit 1
fi

consume_from_c fetch "$scratch/repository"

# The package is moved after it is made, so no path in it may be absolute.
quietly cpack --config "$build/CPackConfig.cmake" -B packages
mkdir archive
tar --extract --file packages/*.tar.gz --directory archive --strip-components=1
consume package "$scratch/archive" -DPARTS="tensor;pt2;circle;compiled" "${broken[@]}"
[[ ! -e met-glslang ]]

echo "The package holds the sources of graft::compiled, for the wanted parts alone"
quietly cmake --build build-package --target graft_compiled -- -n
[[ $(grep --only-matching '\w*\.cpp' log | sort | xargs) == "circle.cpp passes.cpp pt2.cpp tensor.cpp" ]]

echo "A component whose library is missing says so"
rm -r build-package
if configure package "$scratch/archive" -DPARTS=pt2 -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON >log 2>&1; then
  exit 1
fi
grep --quiet 'pt2 lacks nlohmann_json' log

consume_from_c package "$scratch/archive"

echo "From C, by the packaged library and no CMake"
library=$(dirname "$(find "$scratch/archive" -name libgraft_vulkan.so)")
quietly cc -std=c99 c_consumer/main.c -Iarchive/include -L"$library" -lgraft_vulkan -o plain
LD_LIBRARY_PATH=$library run_c_example ./plain

echo "By the packaged graftc"
quietly archive/bin/graftc compile "$checkout/examples/digits/digits.pt2" -o from-archive.circle
if compgen -G 'packages/*.deb' >/dev/null; then
  dpkg-deb --extract packages/*.deb debian
  quietly debian/usr/bin/graftc compile "$checkout/examples/digits/digits.pt2" -o from-debian.circle
  cmp from-archive.circle from-debian.circle
fi
