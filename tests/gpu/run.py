#!/usr/bin/env python3
"""Checks heddle's programs on this machine's GPU, and then times them beside their peers.

It goes on after a failure, and ends with status 1 unless all has run and passed. It needs no
network. The timings need torch, transformers, sentencepiece and sacrebleu, and use CTranslate2 if
it is there.
"""

import argparse
import os
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import checks
from checks import Check

HERE = Path(__file__).resolve().parent


# A stage's further failures are only named, so that they do not bury the timings.
FAILURES_IN_FULL = 3


@dataclass(frozen=True)
class Stage:
    title: str
    checks: dict[str, Check]
    # The share of the whole time that may have passed when it ends.
    until: float
    # If this fails, the checks are not run.
    probe: Check


def stages_of(programs: Path, is_brief: bool) -> Iterator[Stage]:
    devices = [checks.Device(programs, x) for x in ("cuda", "opencl") if (programs / x).exists()]
    first, *others = devices
    timed = programs / "timed"
    int8, f32, trainer = (timed / name for name in ("t5-int8", "t5-f32", "trainer"))

    def alone(name: str, check: Check, until: float) -> Stage:
        return Stage(name, {name: check}, until, first.probe)

    def timing(what: str, until: float, script: str, *programs_timed: Path) -> Stage:
        command: list[checks.Word] = [sys.executable, "-u", HERE / script, *programs_timed]
        command += [timed / "spiece.model", programs / "news", *(["--brief"] if is_brief else [])]
        return alone(f"timing {what}", partial(checks.succeed, *command, shows=True), until)

    yield Stage(first.name, first.checks(), 0.25, first.probe)
    yield alone("scarce memory", partial(checks.check_scarce_memory, trainer), 0.35)
    yield timing("translation", 0.55, "gpu.py", int8, f32)
    yield timing("training", 0.7, "gpu_training.py", trainer)
    yield timing("products", 0.8, "gpu_products.py", int8, trainer)
    if first.name == "cuda":
        probe = partial(first.probe, *checks.sanitizer("memcheck"))
        yield Stage("compute-sanitizer", first.sanitizer_checks(), 0.9, probe)
    for device in others:
        yield Stage(device.name, device.checks(), 1, device.probe)


def attempt(check: Check) -> tuple[str, str]:
    """Gives a verdict, and what the check said."""
    try:
        return "passed", check()
    except checks.OutOfTimeError:
        return "out of time", ""
    except checks.CheckError as error:
        return "FAILED", str(error)
    except Exception as error:
        return "FAILED", repr(error)


def run_checks(stage: Stage, names: list[str]) -> Counter[str]:
    """Counts the verdicts. A check that passes is printed only if it has measured something."""
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(attempt, [stage.checks[name] for name in names])
        for name, (verdict, words) in zip(names, results, strict=True):
            counts[verdict] += 1
            is_told = verdict == "passed" or counts[verdict] <= FAILURES_IN_FULL
            if words:
                print(f"  {verdict}: {name}{f': {words}' if is_told else ''}", flush=True)
    return counts


def run_stage(stage: Stage, names: list[str]) -> Counter[str]:
    start = time.monotonic()
    verdict, device = attempt(stage.probe)
    counts = run_checks(stage, names) if verdict == "passed" else Counter({"not run": len(names)})
    print(f"== {stage.title}: {describe(counts, start)}; {device or verdict}\n", flush=True)
    return counts


def describe(counts: Counter[str], start: float) -> str:
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    return f"{verdicts or 'nothing has such a name'}, in {time.monotonic() - start:.0f} s"


def set_environment(programs: Path) -> None:
    # PoCL would spend minutes vectorising kernels that run for seconds.
    os.environ |= {"HF_HUB_OFFLINE": "1", "POCL_WORK_GROUP_METHOD": "loops"}
    # A machine may have NVIDIA's OpenCL, but neither the loader nor the file that names it.
    folders = [os.environ.get("LD_LIBRARY_PATH"), str(programs / "loader")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    if (programs / "cuda").exists():
        os.environ.setdefault("OCL_ICD_VENDORS", "libnvidia-opencl.so.1")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "only", nargs="*", metavar="TEXT", help="run only what has this in its name"
    )
    parser.add_argument("--seconds", type=int, default=570, help="for all; 0 is no limit (570)")
    parser.add_argument("--brief", action="store_true", help="time next to nothing, as on a CPU")
    arguments = parser.parse_args()
    start, wanted = time.monotonic(), arguments.only or [""]

    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(HERE / "programs.tar.xz") as archive:
            archive.extractall(scratch)
        set_environment(Path(scratch))
        for stage in stages_of(Path(scratch), arguments.brief):
            # What is left out gives its time to the rest.
            share = 1 if arguments.only else stage.until
            checks.deadline = start + share * arguments.seconds if arguments.seconds else None
            if names := [name for name in stage.checks if any(text in name for text in wanted)]:
                counts += run_stage(stage, names)
    print(f"In all: {describe(counts, start)}")
    return 0 if set(counts) == {"passed"} else 1


if __name__ == "__main__":
    sys.exit(main())
