# shellcheck shell=bash
# Sourced by the scripts that set themselves up: system packages and the compiler cache.

# The Debian packages that building graftc takes.
# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build ccache libboost-graph-dev libcli11-dev libflatbuffers-dev
                nlohmann-json3-dev libvulkan-dev glslang-dev glslang-tools spirv-tools)

cache=${XDG_CACHE_HOME:-$HOME/.cache}

has_command() { command -v "$1" >/dev/null; }

has_header() { echo "#include <$1>" | "${CXX:-c++}" -std=c++20 -E -x c++ - >/dev/null 2>&1; }

has_vulkan_manifest() {
  compgen -G "/usr/share/vulkan/$1" >/dev/null || compgen -G "/etc/vulkan/$1" >/dev/null
}

# Prints a Python for which onert has a wheel, and which can make a virtual environment.
suitable_python() {
  local name test='import ensurepip, sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))'
  for name in python3 python3.12 python3.11; do
    if "$name" -c "$test" 2>/dev/null; then
      command -v "$name"
      return
    fi
  done
  return 1
}

# Whether what a Debian package provides is here, wherever it came from.
is_provided() {
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    dpkg-dev) has_command dpkg-shlibdeps || ! has_command dpkg ;; # Only for making a .deb.
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    g++-mingw-w64-x86-64-posix) has_command x86_64-w64-mingw32-g++-posix ;;
    wine64) has_command wine64 || [[ -x /usr/lib/wine/wine64 ]] ;;
    libc++-19-dev) clang++-19 -stdlib=libc++ -E -x c++ - <<<'#include <version>' &>/dev/null ;;
    qemu-user) has_command qemu-aarch64 ;;
    time) type -P time >/dev/null ;; # Not the shell's keyword.
    xz-utils) has_command xz ;;
    ninja-build) has_command ninja ;;
    libboost-graph-dev) has_header boost/graph/graph_selectors.hpp ;;
    libcli11-dev) has_header CLI/Version.hpp ;;
    libflatbuffers-dev) has_header flatbuffers/base.h ;;
    nlohmann-json3-dev) has_header nlohmann/json_fwd.hpp ;;
    doctest-dev) has_header doctest/doctest.h ;;
    libvulkan-dev) has_header vulkan/vulkan.h ;;
    glslang-dev) has_header glslang/Public/ShaderLang.h ;;
    glslang-tools) has_command glslangValidator ;; # glslang-dev's CMake package fails without it.
    spirv-tools) has_header spirv-tools/libspirv.h ;;
    mesa-vulkan-drivers) has_vulkan_manifest 'icd.d/*.json' ;;
    vulkan-validationlayers) has_vulkan_manifest 'explicit_layer.d/*khronos_validation.json' ;;
    libclang-rt-19-dev) compgen -G "$(clang-19 -print-resource-dir 2>&1)/lib/*/*asan*" >/dev/null ;;
    python3*-venv) suitable_python >/dev/null ;;
    *) has_command "$1" ;;
  esac
}

# Installs those of the given packages that are missing. Without apt, or without the right to use
# it, names them and fails.
need_packages() {
  local package missing=() as_root=()
  for package; do
    is_provided "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if ! has_command apt-get || ! has_command "${as_root[0]:-env}"; then
    echo "Please install what Debian calls: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || echo "Going on with the old package lists" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# With relative paths in ccache's keys, a clone in another folder finds some of the same entries.
# Unity builds and precompiled headers still hold their folder's name.
use_ccache() {
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

# Builds a CMake preset in the current folder; further arguments go to `cmake --build`.
build_preset() {
  local preset=$1
  shift
  use_ccache
  cmake --preset "$preset" --log-level=WARNING >/dev/null &&
    cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# Builds graftc and sets $GRAFTC, unless that names one already. Arguments are further packages to
# install for the build.
# shellcheck disable=SC2120
need_graftc() {
  [[ -z ${GRAFTC:-} ]] || return 0
  need_packages "${build_packages[@]}" "$@"
  build_preset release --target graftc
  GRAFTC=build-release/graftc
}

venv=$cache/graft/venv

# Makes the virtual environment $venv, and installs a requirements file into it.
need_requirements() {
  if [[ ! -x $venv/bin/pip ]]; then
    need_packages python3-venv || return
    need_packages python3.11-venv || return # For a system whose own Python is too old or too new.
    "$(suitable_python)" -m venv --clear "$venv" || return
  fi
  # Compiling all of PyTorch's modules takes minutes, so only those that are imported are compiled.
  unset PYTHONDONTWRITEBYTECODE
  "$venv/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$1"
}
