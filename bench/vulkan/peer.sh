# shellcheck shell=bash disable=SC2154
# Sourced after .ci/packages.sh. Installs ncnn in the folder $peer, beside the tests' environment.
need_requirements tests/conformance/requirements-models.txt
peer=$venv-ncnn
if [[ ! -d $peer/pnnx ]]; then
  "$venv/bin/pip" install --quiet --no-deps --target "$peer" --requirement bench/vulkan/requirements.txt
fi
