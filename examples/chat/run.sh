#!/usr/bin/env bash
# Exports a chat model, compiles it to 4 bits and chats. Installs and builds what that takes.
# Arguments go to chat.py; try --help.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

pushd "$root" >/dev/null
source .ci/packages.sh
need_packages "${build_packages[@]}" mesa-vulkan-drivers >&2
build_preset release --target graftc chat_vulkan >&2
need_requirements examples/chat/requirements.txt >&2
popd >/dev/null

exec "$venv/bin/python" -B "$root/examples/chat/chat.py" "$@"
