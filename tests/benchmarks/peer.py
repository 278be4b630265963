"""Translates standard input with CTranslate2 on one thread, and prints JSON.

This is a process of its own so that its memory can be measured, and because CTranslate2 reads its
choice of instruction set and back end once, from the environment.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from sentencepiece import SentencePieceProcessor

PREFIX = "translate English to German: "


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a converted model, with its SentencePiece model")
    parser.add_argument("--pieces", default="spiece.model", help="the name of that")
    parser.add_argument("--compute-type", default="int8")
    parser.add_argument("--prefix", default=PREFIX)
    parser.add_argument("--min-length", type=int, default=1)
    for flag in ("--beam-size", "--batch-size", "--max-length"):
        parser.add_argument(flag, type=int, required=True)
    arguments = parser.parse_args()

    # Its converters load these if they can, which would count against its memory.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    import ctranslate2

    pieces = SentencePieceProcessor(model_file=str(arguments.model / arguments.pieces))
    lines = [line.decode().removesuffix("\n") for line in sys.stdin.buffer]
    sources = [[*pieces.encode(arguments.prefix + line, out_type=str), "</s>"] for line in lines]
    translator = ctranslate2.Translator(
        str(arguments.model), compute_type=arguments.compute_type, inter_threads=1, intra_threads=1
    )

    start = time.perf_counter()
    results = translator.translate_batch(
        sources,
        max_batch_size=arguments.batch_size,
        beam_size=arguments.beam_size,
        length_penalty=1,
        min_decoding_length=arguments.min_length,
        max_decoding_length=arguments.max_length,
    )
    seconds = time.perf_counter() - start

    outputs = [result.hypotheses[0] for result in results]
    translations = [pieces.decode(pieces.piece_to_id(output)) for output in outputs]
    tokens = sum(map(len, outputs))
    json.dump({"translations": translations, "tokens": tokens, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
