"""Times the fine-tuning of t5-small beside transformers, on the first 2,000 pairs of Multi30k.

Both engines take the same pairs in each step, with dropout, clipping and Adam, on one thread. Only
the steps after the first two are timed. PyTorch gets fused Adam and an allocator that keeps its
memory. Runs alternate, and each engine's fastest counts.
"""

import gzip
import tempfile
from importlib.metadata import version
from pathlib import Path

import measure
import training

PAIRS = 2000


def write_corpus(corpus: list[Path], folder: Path) -> list[Path]:
    paths = [folder / path.stem for path in corpus]
    for whole, part in zip(corpus, paths, strict=True):
        lines = gzip.decompress(whole.read_bytes()).splitlines(keepends=True)
        part.write_bytes(b"".join(lines[:PAIRS]))
    return paths


def main() -> None:
    parser = training.argument_parser(__doc__, steps=8, rounds=1)
    parser.add_argument("--batch-tokens", type=int, default=320, metavar="N", help="default: 320")
    parser.add_argument(
        "--trainer",
        type=Path,
        metavar="FILE",
        help="use this trainer, and build it if it is absent",
    )
    parser.add_argument("--alone", action="store_true", help="leave PyTorch out")
    arguments, corpus = training.parse(parser)

    with tempfile.TemporaryDirectory() as scratch:
        trainer = (arguments.trainer or Path(scratch, "trainer")).absolute()
        if not trainer.exists():
            measure.report_progress(f"Compiling the trainer of {measure.MODEL}")
            model = [measure.MODEL, "--pair", "en-de", "--target", training.target_of(arguments)]
            measure.execute([arguments.heddle, "build", *model, "--emit", "trainer", "-o", trainer])
        source, target = write_corpus(corpus, Path(scratch))
        flags: measure.Command = [
            *("--train", source, target, "--no-shuffle"),
            *("--steps", training.UNTIMED_STEPS + arguments.steps),
            *("--batch-tokens", arguments.batch_tokens),
        ]
        variables = measure.HOLD_TO_AVX2 if arguments.avx2 else {}
        engines = training.Engines(trainer, "tuning_peer.py", measure.MODEL, flags, variables)
        print(f"{measure.cpu_name()}{', held to AVX2' if arguments.avx2 else ''}")
        print(
            f"t5-small, {arguments.steps} steps; heddle in int16, PyTorch {version('torch')} in f32"
        )
        runners = {
            "PyTorch, one thread": lambda: training.run_peer(engines),
            "heddle, one thread": lambda: training.run_heddle(engines, threads=1),
        }
        if arguments.alone:
            del runners["PyTorch, one thread"]
        training.print_table(training.race(runners, arguments.rounds))


if __name__ == "__main__":
    main()
