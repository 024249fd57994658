#!/usr/bin/env bash
# run.sh BUILD: takes graft into a small project outside the checkout, in each way that
# docs/vendoring.md offers, and tries the packages. BUILD is a build folder that holds graftc.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/vendoring/consumer "$scratch"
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

# A project that wants only the engine has none of the other libraries.
boost_alone=(-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON -DCMAKE_DISABLE_FIND_PACKAGE_Vulkan=ON
             -DGRAFT_FLATBUFFERS_INCLUDE_DIR=)

consume subdirectory "$checkout" "${boost_alone[@]}"
echo "As a subproject, graft builds and installs nothing"
[[ -z $(find build-subdirectory/graft -name '*.o') ]]
quietly cmake --install build-subdirectory --prefix unwanted
[[ ! -e unwanted ]]

mkdir repository
cp -r "$checkout"/{CMakeLists.txt,.cmake,include} repository
git -C repository init --quiet --initial-branch=main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=graft
consume fetch "$scratch/repository"

# The package is moved after it is made, so no path in it may be absolute.
quietly cpack --config "$build/CPackConfig.cmake" -B packages
mkdir archive
tar --extract --file packages/*.tar.gz --directory archive --strip-components=1
consume package "$scratch/archive" -DPARTS="tensor;pt2;circle"

echo "A component whose library is missing says so"
rm -r build-package
if configure package "$scratch/archive" -DPARTS=pt2 "${boost_alone[@]}" >log 2>&1; then exit 1; fi
grep --quiet 'pt2 lacks nlohmann_json' log

echo "By the packaged graftc"
quietly archive/bin/graftc compile "$checkout/examples/digits/digits.pt2" -o from-archive.circle
if compgen -G 'packages/*.deb' >/dev/null; then
  dpkg-deb --extract packages/*.deb debian
  quietly debian/usr/bin/graftc compile "$checkout/examples/digits/digits.pt2" -o from-debian.circle
  cmp from-archive.circle from-debian.circle
fi

echo "By the single header: the engine alone, then every part in two files of one program"
cp "${SINGLE_HEADER:-$checkout/single_include/graft.hpp}" consumer
compile=("${CXX:-c++}" -std=c++20 -Wall -Wextra -Werror -DUSE_SINGLE_HEADER -Iconsumer)
"${compile[@]}" consumer/{main,producer}.cpp -o engine
./engine
"${compile[@]}" -DGRAFT_WITH_{PT2,CIRCLE,VULKAN} consumer/{main,producer}.cpp -o whole
./whole

echo "No macro leaks"
macros() { sed --quiet --regexp-extended 's/^# *define +(\w+).*/\1/p' | sort --unique; }
"${compile[@]}" -DGRAFT_WITH_{PT2,CIRCLE,VULKAN} -E -dM consumer/main.cpp | macros >defined
# The header's own text also holds the macros of shaders, in strings.
if macros <consumer/graft.hpp | grep --line-regexp --fixed-strings --file=defined; then exit 1; fi
