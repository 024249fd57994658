#!/usr/bin/env bash
# on.sh DRIVER PROGRAM [ARGUMENT...] runs a program on something that stands in for a GPU.
# README.md lists the drivers. The first use of one unpacks it into the cache.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/gpu/drivers.sh
source "$here/drivers.sh"
driver=$1
shift

# on_mesa ARCHITECTURE ICD [SHIM]. This Mesa needs the C library that it was unpacked with. A shim
# answers in the place of the kernel's driver, so shaders are compiled, but nothing is computed.
on_mesa() {
  local root=$drivers/mesa-$1 libraries start
  need_driver "mesa-$1"
  libraries=$(echo "$root"/usr/lib/*-linux-gnu)
  start=("$libraries"/ld-linux-*.so.[0-9] --library-path "$libraries")
  [[ $1 == amd64 ]] || start=(qemu-aarch64 "${start[@]}")
  [[ -z ${3:-} ]] || start+=(--preload "$libraries/lib$3_noop_drm_shim.so")
  export VK_ICD_FILENAMES=$root/usr/share/vulkan/icd.d/$2_icd.json NODEVICE_SELECT=1
  exec "${start[@]}" "${command[@]}"
}

command=("$@")
case $driver in
  gpu-division)
    LD_PRELOAD=$(realpath -e "$(dirname "$1")/tests/libgpu_division.so")
    export LD_PRELOAD
    ;;
  gpu-assisted) export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT ;;
  swiftshader)
    need_driver swiftshader
    export VK_ICD_FILENAMES=$drivers/swiftshader/usr/lib/chromium/vk_swiftshader_icd.json
    ;;
  new-mesa) on_mesa amd64 lvp ;;
  adreno) FD_GPU_ID=740 on_mesa amd64 freedreno freedreno ;;
  amd) AMDGPU_GPU_ID=navi21 on_mesa amd64 radeon amdgpu ;;
  nvidia) NOUVEAU_CHIPSET=172 on_mesa amd64 nouveau nouveau ;;
  apple) on_mesa amd64 asahi asahi ;;
  mali) PAN_GPU_ID=a867 PAN_I_WANT_A_BROKEN_VULKAN_DRIVER=1 on_mesa arm64 panfrost panfrost ;;
  *)
    echo "There is no driver called $driver; tests/gpu/README.md lists them." >&2
    exit 2
    ;;
esac
exec "$@"
