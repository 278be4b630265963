#!/usr/bin/env python3
"""Checks heddle's programs on this machine's GPU, and then times them beside their peers.

It goes on after a failure, and ends with status 1 if there was one. It needs no network. The
timings need torch, transformers, sentencepiece and sacrebleu, and use CTranslate2 if it is there.
"""

import argparse
import os
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import checks

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Stage:
    checks: dict[str, checks.Check]
    # The share of the whole time that may have passed when it ends.
    until: float
    at_once: int = 1


def benchmark(script: str, *arguments: checks.Word) -> str:
    """Its tables are shown as they come, so that one that is stopped still leaves some."""
    checks.run(sys.executable, "-u", HERE / script, *arguments, shows=True)
    return ""


def stages_of(programs: Path, is_brief: bool) -> Iterator[Stage]:
    cores = len(os.sched_getaffinity(0))
    devices = [checks.Device(programs, x) for x in ("cuda", "opencl") if (programs / x).exists()]
    first, *others = devices
    yield Stage(first.checks(), 0.25, cores)
    yield Stage({f"{first.name} scarce memory": first.check_scarce_memory}, 0.3)

    timed = programs / "timed"
    texts: list[checks.Word] = [timed / "spiece.model", programs / "news"]
    texts += ["--brief"] if is_brief else []
    int8, f32, trainer = (timed / name for name in ("t5-int8", "t5-f32", "trainer"))
    yield Stage({"timing translation": partial(benchmark, "gpu.py", int8, f32, *texts)}, 0.55)
    yield Stage({"timing training": partial(benchmark, "gpu_training.py", trainer, *texts)}, 0.7)
    yield Stage(
        {"timing products": partial(benchmark, "gpu_products.py", int8, trainer, *texts)}, 0.8
    )

    # These come last, as they are the likeliest to be slow.
    for device in others:
        yield Stage(device.checks(), 0.9, cores)
    if first.name == "cuda":
        yield Stage(first.sanitizer_checks(), 1, cores)


def attempt(name: str, check: checks.Check) -> bool:
    start = time.monotonic()
    try:
        passed, outcome = True, check()
    except checks.CheckError as error:
        passed, outcome = False, str(error)
    except Exception as error:
        passed, outcome = False, repr(error)
    words = f"{'ok' if passed else 'FAILED':<7}{time.monotonic() - start:4.0f} s  {name}"
    sys.stdout.write(f"{words}: {outcome}\n" if outcome else f"{words}\n")
    sys.stdout.flush()
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "only", nargs="*", metavar="TEXT", help="run only what has this in its name"
    )
    parser.add_argument("--seconds", type=int, default=570, help="for all; 0 is no limit (570)")
    parser.add_argument("--brief", action="store_true", help="time next to nothing, as on a CPU")
    arguments = parser.parse_args()
    start = time.monotonic()
    # PoCL would spend minutes vectorising kernels that run for seconds.
    os.environ |= {"HF_HUB_OFFLINE": "1", "POCL_WORK_GROUP_METHOD": "loops"}

    results: dict[str, bool] = {}
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(HERE / "programs.tar.xz", "r:xz") as archive:
            archive.extractall(scratch)
        for stage in stages_of(Path(scratch), arguments.brief):
            # What is left out gives its time to the rest.
            share = 1 if arguments.only else stage.until
            checks.deadline = start + share * arguments.seconds if arguments.seconds else None
            names = [x for x in stage.checks if any(text in x for text in arguments.only or [""])]
            with ThreadPoolExecutor(stage.at_once) as pool:
                outcomes = pool.map(attempt, names, [stage.checks[name] for name in names])
                results |= zip(names, outcomes, strict=True)

    failed = [name for name, passed in results.items() if not passed]
    seconds = time.monotonic() - start
    print(f"\n{len(results) - len(failed)} passed and {len(failed)} failed, in {seconds:.0f} s")
    print(*failed, sep="\n", end="\n" if failed else "")
    return 0 if results and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
