"""Times heddle beside CTranslate2: t5-small, one thread, 300 lines of newstest2014.

heddle's time is its whole process. CTranslate2's is `translate_batch` alone, at the best of its
batch sizes and, on Intel, of its back ends. Runs alternate, and each engine's fastest counts.

heddle keeps all beams, as CTranslate2 does. In int8, beam 4 has a further row at heddle's default
margin, and with --vocabulary-from another that also has the smaller vocabulary.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path

import measure
import results
from measure import Run


@dataclass(frozen=True)
class Case:
    title: str
    beam_size: int
    batched: bool
    precision: str = "int8"


@dataclass(frozen=True)
class Engines:
    translator: Path
    peer_model: Path | None
    variables: dict[str, str]
    fixed_length: int | None = None
    peer_flags: measure.Command = ()
    baseline: Path | None = None
    inexact: dict[str, Path] = field(default_factory=dict)
    """Translators to run at their default margin, by the names of their rows."""

    def length_flags(self) -> measure.Command:
        if self.fixed_length is None:
            return ["--max-length", measure.MAX_LENGTH]
        return ["--min-length", self.fixed_length, "--max-length", self.fixed_length]


CASES = {
    "beam": Case("Beam 4, batched", beam_size=4, batched=True),
    "greedy": Case("Greedy, batched", beam_size=1, batched=True),
    "single": Case("Greedy, one sentence at a time", beam_size=1, batched=False),
    "f32": Case("f32, beam 4, batched", beam_size=4, batched=True, precision="f32"),
}
PEER_BATCH_SIZES = [16, 32, 64]
PEER, BASELINE = "CTranslate2", "baseline"


def convert_for_peer(
    folder: Path, model: str = measure.MODEL, pieces: str = "spiece.model", kind: str = "int8"
) -> Path:
    measure.report_progress(f"Converting {model} for CTranslate2")
    output = folder / "peer"
    converter: measure.Command = [sys.executable, "-m", "ctranslate2.converters.transformers"]
    flags = ["--model", model, "--quantization", kind, "--copy_files", pieces]
    measure.execute([*converter, *flags, "--output_dir", output])
    return output


def peer_back_ends() -> dict[str, dict[str, str]]:
    """Elsewhere than on Intel, MKL is several times slower than the default."""
    if "GenuineIntel" in measure.cpu_name():
        return {", MKL": {"CT2_USE_MKL": "1"}, ", oneDNN": {"CT2_USE_MKL": "0"}}
    return {"": {}}


def run_heddle(translator: measure.Command, engines: Engines, case: Case, lines: list[str]) -> Run:
    command: measure.Command = [*translator, "--threads", 1, "--beam-size", case.beam_size]
    batching = [] if case.batched else ["--batch-size", "1"]
    flags: measure.Command = ["--raw", "--profile", "--length-penalty", 1, *engines.length_flags()]
    return measure.run_translator([*command, *batching], lines, engines.variables, flags)


def run_peer(
    engines: Engines, case: Case, lines: list[str], batch_size: int, back_end: dict[str, str]
) -> Run:
    assert engines.peer_model
    command: measure.Command = [
        *(sys.executable, Path(__file__).with_name("peer.py"), engines.peer_model),
        *("--beam-size", case.beam_size, "--batch-size", batch_size),
        *engines.length_flags(),
        *engines.peer_flags,
    ]
    process = measure.execute(command, lines, engines.variables | back_end)
    return Run(**json.loads(process.stdout), peak_bytes=process.peak_bytes)


def runners_for(engines: Engines, case: Case, lines: list[str]) -> dict[str, Callable[[], Run]]:
    translators = {"heddle": measure.keeping_all_beams(engines.translator)}
    if case.beam_size > 1:
        translators |= {name: [translator] for name, translator in engines.inexact.items()}
    if engines.baseline:
        translators[BASELINE] = measure.keeping_all_beams(engines.baseline)
    runners: dict[str, Callable[[], Run]] = {
        name: partial(run_heddle, translator, engines, case, lines)
        for name, translator in translators.items()
    }
    if engines.peer_model:
        for batch_size in PEER_BATCH_SIZES if case.batched else [1]:
            for suffix, back_end in peer_back_ends().items():
                name = f"{PEER}, batch {batch_size}{suffix}"
                runners[name] = partial(run_peer, engines, case, lines, batch_size, back_end)
    return runners


def race(engines: Engines, case: Case, lines: list[str], rounds: int) -> list[tuple[str, Run]]:
    """Returns the name and fastest run of each engine: heddle first, and the peer last."""
    runners = runners_for(engines, case, lines)
    runs: list[tuple[str, Run]] = []
    for index in range(rounds):
        measure.report_progress(f"{case.title}: round {index + 1} of {rounds}")
        for name, runner in runners.items():
            runs.append((name, runner()))
            measure.report_progress(f"  {name}: {runs[-1][1].seconds:.2f} s")
    entrants: dict[str, list[tuple[str, Run]]] = {}
    for name, run in runs:
        entrants.setdefault(PEER if name.startswith(PEER) else name, []).append((name, run))
    return [min(own, key=lambda entry: entry[1].seconds) for own in entrants.values()]


def print_table(title: str, runs: list[tuple[str, Run]], references: list[str]) -> None:
    print(f"\n{title:<48}{'seconds':>9}{'tokens':>9}{'tokens/s':>10}{'BLEU':>8}{'peak MB':>9}")
    for name, run in runs:
        print(
            f"  {name:<46}{run.seconds:>9.2f}{run.tokens:>9}{run.tokens / run.seconds:>10.0f}"
            f"{measure.bleu(run, references):>8.2f}{run.peak_bytes / 1e6:>9.0f}"
        )
    rivals = {name.split(",")[0]: run for name, run in runs if name.startswith((BASELINE, PEER))}
    for rival, theirs in rivals.items():
        for name, ours in runs[: -len(rivals)]:
            by_time = theirs.seconds / ours.seconds
            by_rate = by_time * ours.tokens / theirs.tokens
            print(f"  {f'{name} over {rival}':<46}{by_time:>8.2f}x{by_rate:>18.2f}x", flush=True)


def prepare(arguments: argparse.Namespace, precision: str, folder: Path) -> Engines:
    kind = "float32" if precision == "f32" else precision
    folder.mkdir()
    translator = measure.build_translator(arguments.heddle, precision, folder)
    inexact = {"heddle, margin": translator} if precision == "int8" else {}
    if precision == "int8" and arguments.vocabulary_from:
        flags = ["--vocabulary-from", arguments.vocabulary_from]
        trimmed = measure.build_translator(arguments.heddle, precision, folder, "trimmed", flags)
        inexact["heddle, margin and vocabulary"] = trimmed
    baseline = arguments.baseline and measure.build_translator(
        arguments.baseline, precision, folder, BASELINE
    )
    return Engines(
        translator,
        None if arguments.no_peer else convert_for_peer(folder, kind=kind),
        measure.HOLD_TO_AVX2 if arguments.avx2 else {},
        peer_flags=["--compute-type", kind],
        baseline=baseline,
        inexact=inexact,
    )


def result_of(
    case: Case, runs: list[tuple[str, Run]], ceilings: dict[str, float]
) -> results.Result:
    """A single row is bound by memory, and a batch by arithmetic."""
    (_, ours), (rival, theirs) = runs[0], runs[-1]
    work, ceiling, unit = (
        (ours.giga_operations, ceilings[case.precision], "GOP/s")
        if case.batched
        else (ours.gigabytes, ceilings["memory"], "GB/s")
    )
    speed = theirs.seconds / ours.seconds
    return results.Result(
        case.title, rival.split(",")[0], speed, work / ours.seconds, ceiling, unit
    )


def main() -> None:
    parser = measure.argument_parser(__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable; default: all")
    parser.add_argument("--avx2", action="store_true", help="hold all engines to AVX2")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--no-peer", action="store_true", help="leave CTranslate2 out")
    parser.add_argument(
        "--vocabulary-from", type=Path, metavar="FILE", help="German text that is not the test set"
    )
    measure.add_baseline(parser)
    results.add_flag(parser)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.no_peer and arguments.record:
        parser.error("--record needs the peer")

    lines, references = (
        measure.read_newstest(arguments.data, language)[::10][:300] for language in ("en", "de")
    )
    ceilings = results.ceilings(arguments.heddle, measure.HOLD_TO_AVX2 if arguments.avx2 else {})
    cases = [CASES[name] for name in arguments.case or CASES]
    with tempfile.TemporaryDirectory() as scratch:
        engines = {
            precision: prepare(arguments, precision, Path(scratch, precision))
            for precision in {case.precision for case in cases}
        }
        print(f"{measure.cpu_name()}, one thread{', held to AVX2' if arguments.avx2 else ''}")
        print(f"{measure.MODEL}, {len(lines)} lines; CTranslate2 {version('ctranslate2')}")
        for case in cases:
            runs = race(engines[case.precision], case, lines, arguments.rounds)
            print_table(case.title, runs, references)
            results.record(arguments, result_of(case, runs, ceilings))


if __name__ == "__main__":
    main()
