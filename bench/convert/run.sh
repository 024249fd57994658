#!/usr/bin/env bash
# Times graftc beside cp, TICO's pt2-to-circle and litert-torch. Arguments go to convert.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh

need_graftc
need_requirements tests/conformance/requirements-models.txt

# TICO gets an environment of its own, which borrows the packages of the tests' one.
peer=$venv-tico
if [[ ! -x $peer/bin/pt2-to-circle ]]; then
  "$venv/bin/python" -m venv --clear "$peer"
  "$peer/bin/pip" install --quiet --no-deps --requirement bench/convert/requirements.txt
  packages='import sysconfig; print(sysconfig.get_path("purelib"))'
  "$venv/bin/python" -c "$packages" >"$("$peer/bin/python" -c "$packages")/borrowed.pth"
fi

litert_torch=$venv-litert-torch
[[ " $* " == *" --without-litert-torch "* || " $* " == *" --without-running "* ]] ||
  venv=$litert_torch need_requirements bench/convert/requirements-litert.txt

PYTHONPATH=tests/conformance exec "$venv/bin/python" bench/convert/convert.py \
  --graftc "$GRAFTC" --tico "$peer/bin/pt2-to-circle" --litert-torch "$litert_torch/bin/python" "$@"
