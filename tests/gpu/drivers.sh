# shellcheck shell=bash
# Unpacks Vulkan drivers from Debian's packages into the cache. It installs nothing.

drivers=${XDG_CACHE_HOME:-$HOME/.cache}/graft/drivers

# apt_in FOLDER ARCHITECTURE ARGUMENT... is an apt with no packages, and its own lists and sources.
apt_in() {
  apt-get -qq -o Dir::State="$1/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$1/apt" \
    -o Dir::Etc::sourcelist="$1/apt/sources.list" -o Dir::Etc::sourceparts=/dev/null \
    -o APT::Architecture="$2" -o APT::Architectures="$2" -o APT::Sandbox::User="$(id -un)" \
    -o Debug::NoLocking=1 "${@:3}"
}

# use_suites FOLDER ARCHITECTURE SUITE... takes them from the mirror that the system uses.
use_suites() {
  local mirror suite keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  [[ -f $keyring ]] || { echo "These drivers are unpacked only on Debian." && return 1; }
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v -m 1 security)
  mkdir -p "$1"/apt/{lists,archives}/partial
  for suite in "${@:3}"; do
    echo "deb [signed-by=$keyring] $mirror $suite main"
  done >"$1/apt/sources.list"
  apt_in "$1" "$2" update
}

# Debian has SwiftShader only as a part of Chromium.
unpack_swiftshader() {
  local architecture
  architecture=$(dpkg --print-architecture)
  use_suites "$1" "$architecture" bookworm
  (cd "$1/apt" && apt_in "$1" "$architecture" download chromium-common)
  dpkg-deb --fsys-tarfile "$1"/apt/chromium-common_*.deb | tar -x -C "$1" --wildcards '*swiftshader*'
}

# unpack_mesa FOLDER ARCHITECTURE unpacks the newest that Debian has backported, with all it needs.
unpack_mesa() {
  local package
  use_suites "$1" "$2" trixie trixie-backports
  apt_in "$1" "$2" install --download-only --yes --no-install-recommends \
    --target-release trixie-backports mesa-vulkan-drivers mesa-drm-shim libvulkan1
  for package in "$1"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$1"
  done
}

# need_driver swiftshader, mesa-amd64 or mesa-arm64. Its folder appears only once it is whole.
need_driver() {
  local draft=$drivers/$1.draft
  [[ ! -d $drivers/$1 ]] || return 0
  mkdir -p "$drivers"
  (
    flock 9
    [[ ! -d $drivers/$1 ]] || exit 0
    echo "Unpacking $1 into $drivers"
    rm -rf "$draft"
    "unpack_${1%-*}" "$draft" "${1#*-}"
    rm -rf "$draft/apt"
    mv "$draft" "$drivers/$1"
  ) 9>"$drivers/lock" >&2
}
