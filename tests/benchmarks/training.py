"""Times training beside PyTorch: Transformer-Tiny on Multi30k, 4,096 target tokens a step.

Only the steps after the first two are timed. PyTorch gets length-sorted batches, fused Adam and an
allocator that keeps its memory. With torch.compile it first takes every step once, untimed, so that
no compiling is timed. Runs alternate, and each engine's fastest counts.
"""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import measure
import results

DEFINITION = Path(__file__).resolve().parents[2] / "samples" / "transformer.cpp"
OPTIONS = ["d_model=128", "d_ff=256", "heads=4", "layers=4", "dropout=0.3"]
VOCABULARY = 10000
BATCH_TOKENS = 4096
UNTIMED_STEPS = 2
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "8000000000"}
ROWS = {
    "eager": "PyTorch, f32",
    "compiled": "torch.compile, f32",
    "f32": "heddle, f32",
    "int16": "heddle, int16",
    "threads": "the same, two threads",
}
BASELINE = "baseline, int16"


@dataclass(frozen=True)
class Speed:
    tokens_per_second: float
    peak_bytes: int
    giga_operations_per_token: float


@dataclass(frozen=True)
class Engines:
    trainer: Path
    peer: str
    model: Path | str
    flags: measure.Command
    variables: dict[str, str]


def build_trainer(
    heddle: Path, corpus: list[Path], target: str, precision: str, folder: Path
) -> tuple[Path, Path]:
    """Returns the trainer that `heddle train` runs, and a model folder for the peer.

    The trainer is later run by itself, or the compiler's memory would count as its own.
    """
    measure.report_progress("Learning a vocabulary and compiling the trainer")
    settings = [f"--set={option}" for option in OPTIONS]
    model: measure.Command = [DEFINITION, *settings, "--vocab-size", VOCABULARY, "--target", target]
    run: measure.Command = ["--train", *corpus, "--steps", 1, "-o", folder / "model"]
    command: measure.Command = [heddle, "train", *model, "--training-precision", precision, *run]
    measure.execute(command, variables={"XDG_CACHE_HOME": str(folder)})
    [trainer] = (folder / "heddle" / "trainers").iterdir()
    return trainer, folder / "model"


def speed_of(log: str, process: measure.Process) -> Speed:
    reports = [json.loads(line) for line in measure.split_lines(log)]
    reports = [report for report in reports if report["step"] >= UNTIMED_STEPS]
    tokens = seconds = 0
    for before, after in pairwise(reports):
        count = after["target_tokens"] - before["target_tokens"]
        tokens += count
        # heddle's `seconds` include its last checkpoint, and the peer saves none.
        rate = after.get("tokens_per_second")
        seconds += count / rate if rate else after["seconds"] - before["seconds"]
    work, _ = measure.work_of(process.stderr)
    return Speed(tokens / seconds, process.peak_bytes, work / reports[-1]["target_tokens"])


def run_heddle(engines: Engines, threads: int) -> Speed:
    with tempfile.TemporaryDirectory() as output:
        flags: measure.Command = [
            "--threads",
            threads,
            "--report-every",
            1,
            "--profile",
            "-o",
            output,
        ]
        flags = [*flags, "--hold-out", 0]
        process = measure.execute([engines.trainer, *engines.flags, *flags], [], engines.variables)
        return speed_of(Path(output, "log.jsonl").read_text(), process)


def run_peer(engines: Engines, *flags: str) -> Speed:
    script = Path(__file__).with_name(engines.peer)
    variables = engines.variables | KEEP_MEMORY | {"OMP_NUM_THREADS": "1"}
    process = measure.execute(
        [sys.executable, script, engines.model, *engines.flags, *flags], [], variables
    )
    return speed_of(process.stdout, process)


def race(runners: dict[str, Callable[[], Speed]], rounds: int) -> dict[str, Speed]:
    runs: dict[str, list[Speed]] = {name: [] for name in runners}
    for index in range(rounds):
        measure.report_progress(f"Round {index + 1} of {rounds}")
        for name, runner in runners.items():
            runs[name].append(runner())
            measure.report_progress(f"  {name}: {runs[name][-1].tokens_per_second:.0f} tokens/s")
    return {name: max(runs[name], key=lambda run: run.tokens_per_second) for name in runners}


def print_table(speeds: dict[str, Speed]) -> None:
    print(f"\n{'':<22}{'target tokens/s':>16}{'over the above':>16}{'peak MB':>9}")
    last = None
    for name, speed in speeds.items():
        ratio = f"{speed.tokens_per_second / last.tokens_per_second:.2f}x" if last else ""
        print(
            f"{name:<22}{speed.tokens_per_second:>16.0f}{ratio:>16}{speed.peak_bytes / 1e6:>9.0f}"
        )
        last = speed


def argument_parser(description: str | None, steps: int, rounds: int) -> argparse.ArgumentParser:
    parser = measure.argument_parser(description, holds="multi30k/train.{en,de}.gz")
    parser.add_argument("--avx2", action="store_true", help="hold all engines to AVX2")
    parser.add_argument(
        "--steps", type=int, default=steps, metavar="N", help=f"timed; default: {steps}"
    )
    parser.add_argument(
        "--rounds", type=int, default=rounds, metavar="N", help=f"default: {rounds}"
    )
    return parser


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[Path]]:
    """Also returns Multi30k's two files."""
    arguments = parser.parse_args()
    if min(arguments.steps, arguments.rounds) < 1:
        parser.error("--steps and --rounds must be at least 1")
    corpus = [arguments.data / "multi30k" / f"train.{language}.gz" for language in ("en", "de")]
    if not all(path.is_file() for path in corpus):
        sys.exit(
            f"There is no {corpus[0]} or no {corpus[1]}; samples/multi30k.sh says where to look"
        )
    return arguments, corpus


def target_of(arguments: argparse.Namespace) -> str:
    return "portable" if arguments.avx2 else "native"


def compare(arguments: argparse.Namespace, corpus: list[Path]) -> dict[str, Speed]:
    flags: measure.Command = [
        *("--train", corpus[0], corpus[1], "--steps", UNTIMED_STEPS + arguments.steps),
        *("--batch-tokens", BATCH_TOKENS, "--label-smoothing", "0.1"),
    ]
    with tempfile.TemporaryDirectory() as scratch:

        @cache
        def engines(heddle: Path, precision: str) -> Engines:
            target, folder = target_of(arguments), Path(tempfile.mkdtemp(dir=scratch))
            trainer, model = build_trainer(heddle, corpus, target, precision, folder)
            variables = measure.HOLD_TO_AVX2 if arguments.avx2 else {}
            return Engines(trainer, "training_peer.py", model, flags, variables)

        runners: dict[str, Callable[[], Speed]] = {}
        for row in (row for row in ROWS if row in (arguments.row or ROWS)):
            built = engines(arguments.heddle, "f32" if row == "f32" else "int16")
            if row in ("eager", "compiled"):
                mode = ["--compile"] if row == "compiled" else []
                runners[ROWS[row]] = partial(run_peer, built, *mode)
            else:
                runners[ROWS[row]] = partial(run_heddle, built, 2 if row == "threads" else 1)
        if arguments.baseline:
            runners = {
                BASELINE: partial(run_heddle, engines(arguments.baseline, "int16"), 1)
            } | runners
        print(f"{measure.cpu_name()}{', held to AVX2' if arguments.avx2 else ''}")
        print(f"Transformer-Tiny, {arguments.steps} steps; PyTorch {version('torch')}")
        return race(runners, arguments.rounds)


def report(
    arguments: argparse.Namespace, speeds: dict[str, Speed], precision: str, ceiling: float
) -> None:
    """Compares heddle in that precision with each rival that ran. PyTorch's ratio is recorded."""
    ours = speeds[ROWS[precision]]
    ratios = {
        rival: ours.tokens_per_second / speeds[rival].tokens_per_second
        for rival in (BASELINE, ROWS["eager"], ROWS["compiled"])
        if rival in speeds
    }
    for rival, ratio in ratios.items():
        print(f"  {ROWS[precision]} over {rival}: {ratio:.2f}x")
    rate = ours.tokens_per_second * ours.giga_operations_per_token
    speed = ratios.get(ROWS["eager"], math.nan)
    title = f"Training in {precision}"
    results.record(arguments, results.Result(title, "PyTorch", speed, rate, ceiling, "GOP/s"))


def main() -> None:
    parser = argument_parser(__doc__, steps=20, rounds=3)
    parser.add_argument("--row", action="append", choices=ROWS, help="repeatable; default: all")
    measure.add_baseline(parser)
    results.add_flag(parser)
    arguments, corpus = parse(parser)
    if arguments.record and "eager" not in (arguments.row or ROWS):
        parser.error("--record needs the row eager")
    ceilings = results.ceilings(arguments.heddle, measure.HOLD_TO_AVX2 if arguments.avx2 else {})
    speeds = compare(arguments, corpus)
    print_table(speeds)
    for precision in ("f32", "int16"):
        if ROWS[precision] in speeds:
            report(arguments, speeds, precision, ceilings[precision])


if __name__ == "__main__":
    main()
