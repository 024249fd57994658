# shellcheck shell=bash disable=SC2154
# Sourced after .ci/packages.sh. Installs llama.cpp's Python binding in the folder $peer.
need_requirements examples/chat/requirements.txt

# pip builds llama.cpp for this processor, in a folder beside the tests' environment.
peer=$venv-llama
if [[ ! -d $peer/llama_cpp ]]; then
  "$venv/bin/pip" install --quiet --no-deps --no-binary llama-cpp-python --target "$peer" \
    --requirement bench/llm/requirements.txt
fi
