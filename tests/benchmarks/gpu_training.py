"""Times a trainer of samples/transformer.cpp beside PyTorch, with bf16 autocast, on one GPU.

The trainer deals in token ids, and both engines learn to copy the lines of a text, from the same
weights. Each takes as many steps to warm up as are then timed, at each batch size. PyTorch gets
fused Adam, and length-sorted batches that are already padded and on the GPU, and it warms up on the
very ones that are timed.
"""

import json
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import gpu
import measure
import torch
from sentencepiece import SentencePieceProcessor
from torch_transformer import Transformer
from training_peer import LEARNING_RATE, length_sorted_batches, stepper

SMOOTHING = 0.1
END_ID = 1
MAX_LENGTH = 255
# For each number of target tokens in a step, how many steps are timed.
STEPS = {4096: 30, 10000: 12, 20000: 6}
BRIEF_STEPS = {48: 1}


@dataclass(frozen=True, order=True)
class Speed:
    tokens_per_second: float
    loss: float


class Task:
    """The text is repeated, so that an epoch's short last batch is rare."""

    def __init__(
        self, trainer: Path, tokenizer: Path, text: Path, folder: Path, brief: bool
    ) -> None:
        pieces = SentencePieceProcessor(model_file=str(tokenizer))
        sentences = pieces.encode(measure.split_lines(text.read_bytes().decode()))
        self.sentences = [ids[: 8 if brief else MAX_LENGTH] for ids in sentences if ids] * 5
        self.trainer, self.corpus, self.output = (
            trainer.resolve(),
            folder / "corpus",
            folder / "run",
        )
        self.corpus.write_text("".join(f"{' '.join(map(str, ids))}\n" for ids in self.sentences))

    def train(self, steps: int, batch_tokens: int, *flags: str) -> measure.Process:
        """Starts a new run in `output`."""
        shutil.rmtree(self.output, ignore_errors=True)
        recipe = [f"--steps={steps}", f"--batch-tokens={batch_tokens}", "--warmup=0", *flags]
        recipe += [f"--label-smoothing={SMOOTHING}", "--hold-out=0"]
        # By default, a large step would take several passes.
        recipe += [f"--chunk-tokens={batch_tokens * 3 // 2}"]
        corpus = [self.corpus, self.corpus]
        return measure.execute([self.trainer, *recipe, "--train", *corpus, "-o", self.output])

    def time_heddle(self, steps: int, batch_tokens: int) -> Speed:
        flags = [f"--report-every={steps}", f"--learning-rate={LEARNING_RATE}"]
        self.train(2 * steps, batch_tokens, *flags)
        report = json.loads((self.output / "log.jsonl").read_text().splitlines()[-1])
        return Speed(report["tokens_per_second"], report["loss"])

    def time_peer(self, model: Transformer, steps: int, batch_tokens: int) -> Speed:
        pairs = [([*sentence, END_ID], [*sentence, END_ID]) for sentence in self.sentences]
        batches = [
            (model.padded(batch), sum(len(target) for _, target in batch))
            for batch in length_sorted_batches(pairs, batch_tokens)[:steps]
        ]
        autocast = torch.autocast(gpu.DEVICE, torch.bfloat16)
        take_step = stepper(model, autocast(lambda batch: model.padded_loss(batch, SMOOTHING)))

        def total_loss() -> float:
            """Waits for the GPU only once."""
            return float(
                torch.stack([take_step(batch) * tokens for batch, tokens in batches]).sum()
            )

        total_loss()
        start = time.perf_counter()
        loss, tokens = total_loss(), sum(count for _, count in batches)
        return Speed(tokens / (time.perf_counter() - start), loss / tokens)


def main() -> None:
    arguments = gpu.argument_parser(__doc__, "trainer").parse_args()
    plan = BRIEF_STEPS if arguments.brief else STEPS
    print(f"\nTraining on {gpu.device_name()}")
    print(f"{'tokens in a step':>18}{'heddle, tokens/s':>18}{'loss':>8}{'PyTorch':>10}{'loss':>8}")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        task = Task(arguments.trainer, arguments.tokenizer, arguments.text, folder, arguments.brief)
        task.train(1, min(plan), "--learning-rate=0")
        first = task.output.rename(folder / "first")
        for batch_tokens, steps in plan.items():
            ours = task.time_heddle(steps, batch_tokens)
            theirs = task.time_peer(Transformer(first, gpu.DEVICE), steps, batch_tokens)
            torch.cuda.empty_cache()
            rows.append((ours, theirs))
            print(
                f"{batch_tokens:>18}{ours.tokens_per_second:>18.0f}{ours.loss:>8.3f}"
                f"{theirs.tokens_per_second:>10.0f}{theirs.loss:>8.3f}"
            )
    ours, theirs = map(max, zip(*rows, strict=True))
    print(f"  At its best, heddle has {ours.tokens_per_second / theirs.tokens_per_second:.2f}x")
    # Their batches and their dropout differ, so this finds only what is far wrong.
    if not all(abs(ours.loss / theirs.loss - 1) < 0.2 for ours, theirs in rows):
        sys.exit("heddle's loss is over a fifth from PyTorch's.")


if __name__ == "__main__":
    main()
