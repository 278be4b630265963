"""Times heddle beside transformers' `generate` on one GPU: t5-small's shape, f32, seeded weights.

Usage: gpu.py TRANSLATOR TOKENIZER TEXT

Every translation is 34 tokens long, t5-small's mean on newstest2014. That suits `generate`, whose
batches then never wait for one long sentence. It gets lines sorted by length, and its best batch
size. Neither engine's start-up counts; heddle's time includes tokenizing, and the peer's does not.
"""

import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import seeded_t5
import sentencepiece
import torch
import transformers

LENGTH = 34
ROUNDS = 3


@dataclass(frozen=True)
class Case:
    title: str
    beam_size: int
    line_step: int
    peer_batch_sizes: list[int]
    flags: list[str]


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    name: str
    translations: list[str]


CASES = [
    Case("Beam 4, batched", 4, 1, [256, 1024, 4096], []),
    Case("Beam 4, 32 sentences at a time", 4, 10, [32], ["--batch-size", "32"]),
    Case("Beam 4, one sentence at a time", 4, 200, [1], ["--batch-size", "1"]),
]


def run_heddle(translator: Path, case: Case, lines: list[str]) -> Run:
    flags = ["--beam-size", str(case.beam_size), "--max-length", str(LENGTH), "--stats"]
    result = subprocess.run(
        [translator.resolve(), "--raw", "--beam-margin", "inf", *flags, *case.flags],
        input="".join(f"{line}\n" for line in lines),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if result.returncode != 0:
        sys.exit(f"The translator ended with status {result.returncode}:\n{result.stderr[-2000:]}")
    stats = dict(re.findall(r"^([a-z -]+): (\S+)$", result.stderr, re.MULTILINE))
    name = f"heddle (start-up {stats['start-up seconds']} s)"
    return Run(float(stats["seconds"]), name, result.stdout.split("\n")[:-1])


class Peer:
    def __init__(self, tokenizer: Path) -> None:
        self.pieces = sentencepiece.SentencePieceProcessor(model_file=str(tokenizer))
        self.model = seeded_t5.make_model().requires_grad_(False)
        torch.nn.Module.to(self.model, "cuda").eval()

    def run(self, case: Case, lines: list[str], batch_size: int) -> Run:
        sources = [torch.tensor([*self.pieces.encode(seeded_t5.PREFIX + x), 1]) for x in lines]
        order = sorted(range(len(lines)), key=lambda index: len(sources[index]))
        batches = [
            torch.nn.utils.rnn.pad_sequence(
                [sources[index] for index in order[first : first + batch_size]], batch_first=True
            )
            for first in range(0, len(order), batch_size)
        ]
        start = time.perf_counter()
        outputs = [ids for batch in batches for ids in self.generate(case, batch.cuda())]
        seconds = time.perf_counter() - start

        known = range(2, self.pieces.get_piece_size())
        translations = [
            self.pieces.decode([token for token in ids if token in known])
            for _, ids in sorted(zip(order, outputs, strict=True))
        ]
        return Run(seconds, f"transformers, batch {batch_size}", translations)

    def generate(self, case: Case, batch: torch.Tensor) -> list[list[int]]:
        ids = self.model.generate(
            batch, attention_mask=batch != 0, num_beams=case.beam_size, max_new_tokens=LENGTH
        )
        return list(ids.tolist())


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    translator, tokenizer, text = map(Path, sys.argv[1:])
    every_line = text.read_bytes().decode().removesuffix("\n").split("\n")
    peer = Peer(tokenizer)
    peer.run(CASES[0], every_line[:64], 32)
    print(torch.cuda.get_device_name())
    print(f"transformers {transformers.__version__}, PyTorch {torch.__version__}")

    for case in CASES:
        lines = every_line[:: case.line_step]
        peer_runs = []
        for batch_size in case.peer_batch_sizes:
            try:
                peer_runs += [peer.run(case, lines, batch_size) for _ in range(ROUNDS - 1)]
            except torch.OutOfMemoryError:
                print(f"transformers has too little memory for batch {batch_size}")
        torch.cuda.empty_cache()
        theirs = min(peer_runs)
        ours = min(run_heddle(translator, case, lines) for _ in range(ROUNDS))

        print(f"\n{case.title + f', {len(lines)} lines':<48}{'seconds':>9}{'tokens/s':>10}")
        for run in (ours, theirs):
            print(f"  {run.name:<46}{run.seconds:>9.3f}{len(lines) * LENGTH / run.seconds:>10.0f}")
        same = sum(a == b for a, b in zip(ours.translations, theirs.translations, strict=True))
        print(f"  {theirs.seconds / ours.seconds:.2f}x; the same text on {same} lines", flush=True)


if __name__ == "__main__":
    main()
