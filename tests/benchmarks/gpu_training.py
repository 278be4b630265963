"""Times a trainer of samples/transformer.cpp beside eager PyTorch on one GPU, both in f32.

The trainer deals in token ids, and both engines learn to copy the lines of a text, from the same
weights. Each takes as many steps to warm up as are then timed. PyTorch gets fused Adam, and
length-sorted batches that are already padded and on the GPU.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from torch_transformer import Transformer
from training_peer import LEARNING_RATE, length_sorted_batches, stepper

SMOOTHING = 0.1
# Smaller ids are special, and Transformer-Tiny has no larger ones.
FIRST_ID, LAST_ID = 3, 9999
END_ID = 1
MAX_LENGTH = 255


@dataclass(frozen=True)
class Speed:
    tokens_per_second: float
    loss: float


def sentences_of(text: Path, tokenizer: Path) -> list[list[int]]:
    pieces = SentencePieceProcessor(model_file=str(tokenizer))
    return [
        [FIRST_ID + piece % (LAST_ID + 1 - FIRST_ID) for piece in sentence[:MAX_LENGTH]]
        for sentence in pieces.encode(text.read_bytes().decode().split("\n"))
        if sentence
    ]


def train(trainer: Path, corpus: Path, output: Path, **settings: float) -> Speed:
    """Returns the last report."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command = [str(trainer.resolve()), "--train", str(corpus), str(corpus), "-o", str(output)]
    command += ["--hold-out", "0"]
    result = subprocess.run(command + flags, capture_output=True, encoding="utf-8", check=False)
    if result.returncode != 0:
        sys.exit(f"The trainer ended with status {result.returncode}:\n{result.stderr[-2000:]}")
    report = json.loads((output / "log.jsonl").read_text().splitlines()[-1])
    return Speed(report["tokens_per_second"], report["loss"])


def train_peer(
    model: Transformer, sentences: list[list[int]], steps: int, batch_tokens: int
) -> Speed:
    pairs = [([*sentence, END_ID], [*sentence, END_ID]) for sentence in sentences]
    batches = cycle(
        (model.padded(batch), sum(len(target) for _, target in batch))
        for batch in length_sorted_batches(pairs, batch_tokens)
    )
    warm_up, timed = (list(islice(batches, steps)) for _ in range(2))
    take_step = stepper(model, lambda batch: model.padded_loss(batch, SMOOTHING))

    def total_loss(part: list[tuple[list[torch.Tensor], int]]) -> float:
        """Waits for the GPU only once."""
        return float(torch.stack([take_step(batch) * tokens for batch, tokens in part]).sum())

    total_loss(warm_up)
    start = time.perf_counter()
    loss, tokens = total_loss(timed), sum(count for _, count in timed)
    return Speed(tokens / (time.perf_counter() - start), loss / tokens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("trainer", "tokenizer", "text"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--batch-tokens", type=int, default=4096, metavar="N", help="default: 4096")
    arguments = parser.parse_args()
    steps, batch_tokens = arguments.steps, arguments.batch_tokens
    sentences = sentences_of(arguments.text, arguments.tokenizer)
    device = "cuda" if torch.cuda.is_available() else "cpu"

    with tempfile.TemporaryDirectory() as scratch:
        corpus, first, run = (Path(scratch, name) for name in ("corpus", "first", "run"))
        corpus.write_text("".join(f"{' '.join(map(str, ids))}\n" for ids in sentences))
        recipe = {"batch_tokens": batch_tokens, "label_smoothing": SMOOTHING, "warmup": 0}
        train(arguments.trainer, corpus, first, steps=1, learning_rate=0, **recipe)
        recipe |= {"steps": 2 * steps, "report_every": steps, "learning_rate": LEARNING_RATE}
        ours = train(arguments.trainer, corpus, run, **recipe)
        theirs = train_peer(Transformer(first, device), sentences, steps, batch_tokens)

    where = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    title = f"Training, {steps} steps of {batch_tokens} target tokens"
    print(f"\n{title:<56}{'tokens/s':>10}{'loss':>8}")
    for name, speed in (("heddle", ours), (f"PyTorch {torch.__version__} on {where}", theirs)):
        print(f"  {name:<54}{speed.tokens_per_second:>10.0f}{speed.loss:>8.3f}")
    print(f"  {ours.tokens_per_second / theirs.tokens_per_second:.2f}x\n")


if __name__ == "__main__":
    main()
