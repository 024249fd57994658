#!/usr/bin/env bash
# Runs `conan create` on the recipe, without a remote: the requirements are the system's libraries.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
need_packages "${build_packages[@]}"
venv=$cache/graft/conan # Apart from PyTorch's, whose packages it would change.
need_requirements tests/vendoring/conan/requirements.txt

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CONAN_HOME=$scratch/home
log=$scratch/log

conan() { "$venv/bin/conan" "$@" >"$log" 2>&1; }

# Shows Conan's output only if it fails.
must() { "$@" || { cat "$log" && false; }; }

# Conan's names for Debian 12's libraries.
headers=(boost/1.74.0 flatbuffers/2.0.8 nlohmann_json/3.11.2)
binaries=(vulkan-loader/1.3.239.0 glslang/1.3.239.0)

# The libraries that Conan is to leave to the system.
take_from_system() { printf '%s\n' '[platform_requires]' "$@" >"$scratch/system"; }

create() {
  rm -rf "$scratch/test"
  conan create .cmake/conan --no-remote --profile default --profile "$scratch/system" \
    --settings compiler.cppstd=20 --settings build_type=Debug \
    --conf tools.cmake.cmaketoolchain:generator=Ninja --conf 'tools.build:cxxflags=["-g0"]' \
    --conf tools.cmake.cmake_layout:test_folder="$scratch/test" "$@"
}

# Creates the package with the given options, and checks how many of its test programs ran.
create_and_test() {
  local programs=$1 options=("${@:2}")
  must create "${options[@]/#/--options=graft/*:}"
  must grep --quiet "0 tests failed out of $programs" "$log"
}

is_refused() {
  if create "${@:2}"; then
    echo "It was not refused" >&2
    return 1
  fi
  must grep --quiet "$1" "$log"
}

must conan profile detect

echo "The engine needs Boost alone"
take_from_system boost/1.74.0
create_and_test 1

echo "A missing requirement, an older C++ and an empty package are refused"
is_refused "nlohmann_json.*not resolved" --options 'graft/*:with_pt2=True'
is_refused "lower than the required" --settings compiler.cppstd=17
is_refused "at least one" --options 'graft/*:with_engine=False'

echo "The C interface needs neither Boost nor glslang"
take_from_system flatbuffers/2.0.8 vulkan-loader/1.3.239.0
create_and_test 1 with_engine=False with_vulkan_runtime=True

echo "All components, with three requirements as Conan packages"
for library in "${headers[@]}"; do
  must conan create tests/vendoring/conan/stand_in.py --no-remote --name "${library%/*}" \
    --version "${library#*/}"
done
take_from_system "${binaries[@]}"
create_and_test 2 with_{pt2,circle,vulkan}=True
for variable in Boost_DIR nlohmann_json_DIR GRAFT_FLATBUFFERS_INCLUDE_DIR; do
  must grep --quiet --recursive --include=CMakeCache.txt "^$variable:PATH=$scratch/" "$scratch/test"
done
