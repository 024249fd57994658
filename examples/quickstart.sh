#!/usr/bin/env bash
# quickstart.sh [MODEL.pt2]: installs what is missing, builds graftc, and compiles a model to Circle.
# With no argument it takes the digit classifier in examples/digits/, and also runs it on Vulkan.
set -euo pipefail
if (($# > 1)) || [[ $# == 1 && ! -f $1 ]]; then
  echo "usage: $0 [MODEL.pt2], where the model is a file that torch.export.save wrote" >&2
  exit 2
fi
model=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
source .ci/packages.sh

need_packages "${build_packages[@]}"
echo "Building graftc; the first time takes a few minutes."
build_preset release --target graftc

graftc=build-release/graftc
results=build-release/quickstart
mkdir -p $results

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

if [[ $model ]]; then
  output=$PWD/$results/$(basename "$model" .pt2).circle
  show $graftc compile "$model" -o "$output"
  echo "Wrote $output"
  exit
fi

# The numbers in a small .npy file, one a line. Its header takes 128 bytes.
numbers() { od --address-radix=n --skip-bytes=128 --format=f4 --width=4 --output-duplicates "$1"; }

show $graftc inspect examples/digits/digits.pt2
show $graftc compile examples/digits/digits.pt2 -o $results/digits.graft
show $graftc inspect $results/digits.graft
printf '\nThe passes have folded the batch norms into the convolutions and removed the dropout.\n'
show $graftc compile examples/digits/digits.pt2 -o $results/digits.circle
need_packages mesa-vulkan-drivers
show $graftc compile examples/digits/digits.pt2 -o $results/digits.gvk
show $graftc devices
show $graftc run $results/digits.gvk --input examples/digits/sample.npy --output-dir $results

printf '\nThe sample, which the network was not trained on:\n\n'
numbers examples/digits/sample.npy |
  awk '{ shade = substr(" .+#@", 1 + int($1 * 4), 1); printf "%s%s%s", shade, shade, NR % 8 ? "" : "\n" }'
numbers $results/output_0.npy |
  awk '$1 > best { best = $1; digit = NR - 1 }
       END { printf "\nThe network reads it as %d, with probability %.3f.\n", digit, best }'
echo "The Circle file is $results/digits.circle."
