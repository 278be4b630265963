"""Trains a model folder's Transformer in PyTorch on one thread, and prints a log like heddle's."""

import argparse
import gzip
import json
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch_transformer import Pair, Transformer

LEARNING_RATE = 1e-4


def encode(path: Path, pieces: SentencePieceProcessor) -> list[list[int]]:
    lines = gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")
    return list(pieces.encode(lines, add_eos=True, num_threads=1))


def batches_of(pairs: list[Pair], batch_tokens: int) -> list[list[Pair]]:
    """In order, each with up to `batch_tokens` target tokens."""
    batches: list[list[Pair]] = [[]]
    tokens = 0
    for pair in pairs:
        if tokens + len(pair[1]) > batch_tokens:
            batches.append([])
            tokens = 0
        batches[-1].append(pair)
        tokens += len(pair[1])
    return batches


def length_sorted_batches(pairs: list[Pair], batch_tokens: int) -> list[list[Pair]]:
    """With as little padding as can be."""
    batches = batches_of(sorted(pairs, key=lambda pair: (len(pair[1]), len(pair[0]))), batch_tokens)
    random.Random(1).shuffle(batches)
    return batches


def stepper(
    model: torch.nn.Module, loss_of: Callable[[list[Tensor]], Tensor]
) -> Callable[[list[Tensor]], Tensor]:
    """Returns a function that takes a step on a padded batch, and returns its loss."""
    adam = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, betas=(0.9, 0.98), fused=True)

    def step(batch: list[Tensor]) -> Tensor:
        adam.zero_grad()
        loss = loss_of(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
        adam.step()
        return loss.detach()

    return step


def train(take_step: Callable[[list[Pair]], Tensor], batches: list[list[Pair]], steps: int) -> None:
    tokens, start = 0, time.perf_counter()
    for step in range(1, steps + 1):
        batch = batches[(step - 1) % len(batches)]
        take_step(batch)
        tokens += sum(len(target) for _, target in batch)
        seconds = time.perf_counter() - start
        print(json.dumps({"step": step, "target_tokens": tokens, "seconds": seconds}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--train", type=Path, nargs=2, required=True, help="gzipped")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--batch-tokens", type=int, required=True)
    parser.add_argument("--label-smoothing", type=float, required=True)
    parser.add_argument("--compile", action="store_true", help="with torch.compile")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    pieces = SentencePieceProcessor(model_file=str(arguments.model / "spiece.model"))
    sources, targets = (encode(path, pieces) for path in arguments.train)
    batches = length_sorted_batches(
        list(zip(sources, targets, strict=True)), arguments.batch_tokens
    )
    model = Transformer(arguments.model)
    loss_of = partial(model.padded_loss, label_smoothing=arguments.label_smoothing)
    if arguments.compile:
        # With `fullgraph`, whatever cannot be compiled is an error, and does not run eagerly.
        step = stepper(model, torch.compile(loss_of, fullgraph=True, dynamic=True))
        for batch in batches[: arguments.steps]:
            step(model.padded(batch))
        torch.compiler.set_stance("fail_on_recompile")
    else:
        step = stepper(model, loss_of)
    train(lambda batch: step(model.padded(batch)), batches, arguments.steps)


if __name__ == "__main__":
    main()
