#!/usr/bin/env bash
# Usage: samples/numbers/run.sh FOLDER [DEFINITION [FLAG...]]
#
# Teaches a small Transformer to spell numbers in German, from nothing: writes a corpus, trains,
# compiles the result into the one file FOLDER/numbers, and tries that on numbers it has not seen.
#   DEFINITION   another sample in place of samples/transformer.cpp; the flags go to heddle train
#   $HEDDLE      the path of the compiler; by default this clone's, or else the one on the PATH
set -euo pipefail

if (($# == 0)) || [[ $1 == -* || ${2-} == -* ]]; then
  sed -n '2,/^set /s/^# \?//p' "$0" >&2
  exit 2
fi
here=$(dirname "$(realpath "$0")")
heddle=$(realpath "${HEDDLE:-$(PATH=$here/../../build/bin:$PATH command -v heddle)}")
definition=$(realpath "${2:-$here/../transformer.cpp}")
unseen=(742 2017 31415 999999)

mkdir -p "$1"
cd "$1"
awk -v unseen="${unseen[*]}" -f "$here/generate.awk"

"$heddle" train "$definition" \
  --set d_model=64 --set d_ff=128 --set heads=4 --set layers=2 --set dropout=0 \
  --train train.digits train.de --hold-out 0 --vocab-size 80 --batch-tokens 1000 \
  --steps 700 --warmup 100 --cooldown 400 --learning-rate 0.003 -o numbers.model "${@:3}"
"$heddle" build numbers.model --target native -o numbers

printf '%s\n' "${unseen[@]}" | ./numbers | paste <(printf '%s\n' "${unseen[@]}") -
./numbers -i test.digits | paste - test.de |
  awk -F '\t' '$1 == $2 { right++ } END { print right + 0 " of " NR " unseen numbers are right" }'
