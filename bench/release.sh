# shellcheck shell=bash disable=SC2154
# Sourced after .ci/packages.sh. Builds the graftc of release 0.1.0, and sets $release to it.
release=$cache/graft/release-0.1.0/build-release/graftc
if [[ ! -x $release ]]; then
  need_packages "${build_packages[@]}" git
  mkdir -p "${release%/*/*}"
  git archive 13253f8 | tar -x -C "${release%/*/*}"
  (cd "${release%/*/*}" && build_preset release --target graftc)
fi
