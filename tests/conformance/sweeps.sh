#!/usr/bin/env bash
# sweeps.sh [opinfo] [random]: all of PyTorch's operator suite, and 1,000 random programs.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
source .ci/packages.sh
need_packages mesa-vulkan-drivers vulkan-validationlayers &&
  need_graftc && need_requirements tests/conformance/requirements.txt || exit

status=0
sweep() {
  echo "$*"
  "$venv/bin/python" "tests/conformance/$1" --graftc "$GRAFTC" "${@:2}" || status=1
}

(($#)) || set -- opinfo random
for name; do
  case $name in
    opinfo)
      sweep opinfo.py
      sweep opinfo.py --seed 1 --samples 1 --form core
      sweep opinfo.py --seed 2 --samples 1 --dtypes float16 int64 uint8 bool
      sweep opinfo.py --seed 3 --samples 1 --harder
      ;;
    random) sweep random_programs.py --count 1000 ;;
    *) echo "usage: $0 [opinfo] [random]" >&2 && exit 2 ;;
  esac
done
exit $status
