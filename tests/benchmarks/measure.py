"""What the benchmarks share: their data, their model and measured runs of a translator."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sacrebleu

MODEL = "google-t5/t5-small"
# CTranslate2's default. Every engine is given it, so that none gains by stopping sooner.
MAX_LENGTH = 256
# Each library picks its own instructions, so a peer is held only if all of its libraries are.
HOLD_TO_AVX2 = {
    "HEDDLE_ISA": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}

Command = Sequence[str | int | Path]


@dataclass(frozen=True)
class Process:
    stdout: str
    stderr: str
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Run:
    translations: list[str]
    tokens: int
    seconds: float
    peak_bytes: int
    giga_operations: float = 0
    gigabytes: float = 0


def work_of(profile: str) -> tuple[float, float]:
    """The billions of operations and of bytes in what --profile printed, if it did."""
    found = re.search(r"([\d.]+) +100.0% +\d+ +([\d.]+) +([\d.]+)  in all$", profile, re.MULTILINE)
    seconds, operations, size = map(float, found.groups()) if found else (0.0, 0.0, 0.0)
    return seconds * operations, seconds * size


def add_heddle(parser: argparse.ArgumentParser) -> None:
    build = Path(os.environ.get("HEDDLE_BUILD", Path(__file__).resolve().parents[2] / "build"))
    parser.add_argument("--heddle", type=Path, default=build / "bin" / "heddle", metavar="FILE")


def add_baseline(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--baseline", type=Path, metavar="FILE", help="another build of heddle, to time beside it"
    )


def argument_parser(
    description: str | None, holds: str = "newstest2014/newstest2014.{en,de}"
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=f"holds {holds}")
    add_heddle(parser)
    return parser


def report_progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, splits at newlines alone."""
    return text.removesuffix("\n").split("\n")


def read_newstest(data: Path, language: str) -> list[str]:
    path = data / "newstest2014" / f"newstest2014.{language}"
    if not path.is_file():
        sys.exit(
            f"There is no {path}. For its text: sacrebleu -t wmt14/full -l en-de --echo src ref"
        )
    return split_lines(path.read_bytes().decode())


def cpu_name() -> str:
    """With the family and model, as a virtual machine's CPU often has only a brand's name."""
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", first, re.MULTILINE))
    numbers = f"{fields['vendor_id']} family {fields['cpu family']} model {fields['model']}"
    return f"{fields['model name']} ({numbers})"


def bleu(run: Run, references: list[str]) -> float:
    return float(sacrebleu.corpus_bleu(run.translations, [references]).score)


def execute(
    command: Command, lines: Sequence[str] = (), variables: Mapping[str, str] | None = None
) -> Process:
    """Runs a command to its end, and exits if it fails.

    Linux starts a child's peak memory at its parent's, so this process must stay small.
    """
    words = [str(word) for word in command]
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as stdin,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as stdout,
        tempfile.TemporaryFile("w+", encoding="utf-8") as stderr,
    ):
        stdin.writelines(f"{line}\n" for line in lines)
        stdin.seek(0)
        environment = {**os.environ, **(variables or {})}
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                words, stdin=stdin, stdout=stdout, stderr=stderr, env=environment
            )
        except OSError as error:
            sys.exit(f"Cannot run {words[0]}: {error.strerror}")
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode != 0:
            sys.exit(f"{' '.join(words)} ended with status {child.returncode}:\n{stderr.read()}")
        return Process(stdout.read(), stderr.read(), seconds, usage.ru_maxrss * 1024)


def build_translator(
    heddle: Path, precision: str, folder: Path, name: str = "ende", flags: Command = ()
) -> Path:
    output = folder / f"{name}-{precision}"
    report_progress(f"Compiling {MODEL} as {output.name}")
    model = [MODEL, "--pair", "en-de", "--precision", precision]
    execute([heddle, "build", *model, *flags, "-o", output])
    return output


@cache
def keeping_all_beams(translator: Path) -> Command:
    """A translator from before --beam-margin keeps them without being asked."""
    has_margin = "--beam-margin" in execute([translator, "--help"]).stdout
    return (translator, "--beam-margin", "inf") if has_margin else (translator,)


def run_translator(
    command: Command,
    lines: Sequence[str],
    variables: Mapping[str, str] | None = None,
    flags: Command = ("--raw", "--length-penalty", 1, "--max-length", MAX_LENGTH),
) -> Run:
    """The time is that of the whole process: loading, tokenizing and writing included."""
    process = execute([*command, *flags, "--stats"], lines, variables)
    [tokens] = re.findall(r"^output tokens: (\d+)$", process.stderr, re.MULTILINE)
    translations = split_lines(process.stdout)
    work = work_of(process.stderr)
    return Run(translations, int(tokens), process.seconds, process.peak_bytes, *work)
