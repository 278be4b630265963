#!/usr/bin/env bash
# Usage: samples/multi30k.sh DATA FOLDER [FLAG...]
#
# Trains Transformer-Tiny (Wu et al., ACL 2021) on Multi30k, English to German, compiles it into
# FOLDER/ende and scores that on test2016. Stop it at any time: the same command resumes.
#   DATA      holds {train,val,test_2016_flickr}.{en,de}.gz, which are in data/task1/raw of
#             https://github.com/multi30k/dataset
#   FLAG      goes to `heddle train`, such as --threads 2
#   $HEDDLE   the compiler; by default this clone's, or else the one on the PATH
set -euo pipefail

if (($# < 2)) || [[ $1 == -* ]]; then
  sed -n '2,/^set /s/^# \?//p' "$0" >&2
  exit 2
fi
here=$(dirname "$(realpath "$0")")
heddle=${HEDDLE:-$(PATH=$here/../build/bin:$PATH command -v heddle)}
data=$1 folder=$2
shift 2

# Now, so that a missing file shows before the training and not after it.
mkdir -p "$folder"
gzip -dc "$data/test_2016_flickr.en.gz" >"$folder/test.en"
gzip -dc "$data/test_2016_flickr.de.gz" >"$folder/test.de"

"$heddle" train "$here/transformer.cpp" \
  --set d_model=128 --set d_ff=256 --set heads=4 --set layers=4 --set dropout=0.3 \
  --train "$data"/train.{en,de}.gz --valid "$data"/val.{en,de}.gz --vocab-size 10000 \
  --steps 8000 --learning-rate 0.003 --warmup 1000 --cooldown 3000 --patience 0 \
  -o "$folder/ende.model" "$@"
"$heddle" build "$folder/ende.model" -o "$folder/ende"
"$folder/ende" --beam-size 5 -i "$folder/test.en" -o "$folder/translated.de"

score=(sacrebleu --lowercase "$folder/test.de" -i "$folder/translated.de")
if command -v sacrebleu >/dev/null; then
  "${score[@]}"
else
  echo "For the BLEU score, install sacrebleu and run: ${score[*]}"
fi
