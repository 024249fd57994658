#!/usr/bin/env bash
# same_bytes.sh ENDINGS NATIVE OTHER...: compiles every sample model to each of the endings, such as
# "circle tflite", with the graftc NATIVE and with the command OTHER. Both must write the same bytes,
# or refuse in the same words.
set -euo pipefail
read -ra endings <<<"$1"
native=$2
other=("${@:3}")
cd "$(dirname "$0")/../.."
mkdir -p build-matrix
scratch=$(mktemp -d build-matrix/same-bytes.XXXXXX)
trap 'rm -r "$scratch"' EXIT
faults=0

# Leaves in $scratch/$1 the status of a command, what it printed, and the file that it wrote.
record() {
  local folder=$scratch/$1 status=0
  mkdir "$scratch/out"
  "${@:2}" --quiet --output "$scratch/out/model.$ending" &>"$scratch/out/printed" || status=$?
  echo "$status" >"$scratch/out/status"
  rm -rf "$folder"
  mv "$scratch/out" "$folder"
}

compare() {
  record native "$native" compile "$@"
  record other "${other[@]}" compile "$@"
  if ! diff -r "$scratch/native" "$scratch/other" >"$scratch/difference"; then
    echo "They differ on .$ending for: $*"
    head -n 10 "$scratch/difference" | cut -c 1-200
    ((++faults))
  elif [[ -s $scratch/native/model.$ending ]]; then
    ((++files))
  else
    ((++refusals))
  fi
}

for ending in "${endings[@]}"; do
  files=0 refusals=0
  for archive in tests/archives/*/model.pt2 examples/digits/digits.pt2; do
    options=()
    [[ ! -f ${archive%/*}/args.txt ]] || read -ra options <<<"$(<"${archive%/*}/args.txt")"
    compare "$archive" "${options[@]}"
  done
  for weights in fp16 int8 int4; do
    compare examples/digits/digits.pt2 --weights "$weights"
    compare tests/archives/common_torch_2_16/model.pt2 --weights "$weights"
  done
  echo ".$ending: $files files and $refusals refusals are the same"
  ((files > refusals)) || { echo "Most models should have compiled" && ((++faults)); }
done
((faults == 0))
