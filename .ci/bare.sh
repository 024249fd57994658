#!/usr/bin/env bash
# Runs the README's two commands in a minimal Debian 12, which has only what they install themselves.
# It needs root. Of this machine it takes the way to the package servers, and the caches that cannot
# stand in for a package: ccache checks every header, and the others hold downloads and exports.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/packages.sh

if [[ ${1:-} != --unshared ]]; then
  need_packages git debootstrap
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
  unshare --mount "$PWD/.ci/bare.sh" --unshared "$root" # The mounts end with that process.
  exit
fi
root=$2

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | sed -n 1p)
debootstrap --variant=minbase bookworm "$root" ${mirror:+"$mirror"} >/dev/null
for setting in /etc/{hosts,resolv.conf,pip.conf} /etc/apt/apt.conf.d/*proxy* \
  /usr/local/share/ca-certificates /etc/ssl/certs/ca-certificates.crt; do
  [[ ! -e $setting ]] || cp --recursive --dereference --parents "$setting" "$root"
done

share() { mkdir -p "$1" "$root$2" && mount --rbind "$1" "$root$2"; }
share /dev /dev
share /proc /proc
share /sys /sys
for folder in "$cache"/{ccache,pip,huggingface} "$cache"/graft-judge/torch-*; do
  [[ ! -d $folder ]] || share "$folder" "/root/.cache${folder#"$cache"}"
done

mkdir "$root/graft"
git ls-files -z --cached --others --exclude-standard | tar --create --null --files-from=- |
  tar --extract --directory="$root/graft"

mapfile -t network < <(env | grep -i -E '^(https?_proxy|no_proxy|pip_(cert|index_url)|hf_|ssl_cert_file|requests_ca)')
chroot "$root" env -i HOME=/root PATH=/usr/sbin:/usr/bin "${network[@]}" \
  bash -c 'cd /graft && examples/quickstart.sh && tests/run.sh'
