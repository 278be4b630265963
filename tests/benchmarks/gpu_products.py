"""Profiles a translator and a trainer on one GPU, and times their large products in cuBLAS.

cuBLAS is called through PyTorch: in int8 for the translator and in bf16 for the trainer, on the
mean rows of heddle's calls, back to back and without an epilogue. A profile waits for each kernel,
so heddle's time includes a launch and a wait, and its speed is given as a range. The upper end
takes off the time of the cheapest kernel's call.
"""

import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import gpu
import gpu_training
import measure
import torch

# Seconds, their share, calls, GOP/s, GB/s, and the work, such as "linear 512 -> 2048".
LINE = re.compile(r"^ *([\d.]+) +([\d.]+)% (.{9}) (.{9}) (.{7})  (.+?)(?:  .*)?$", re.MULTILINE)
PRODUCT = re.compile(r"(linear|outer) (\d+) (?:->|x) (\d+)")
LEAST_SHARE = 2.0


@dataclass
class Work:
    seconds: float = 0
    share: float = 0
    calls: int = 0
    operations: float = 0


def read_profile(text: str) -> dict[str, Work]:
    """Kernels that do the same work are taken together, and the slowest comes first."""
    works: dict[str, Work] = defaultdict(Work)
    for seconds, share, calls, rate, _, name in LINE.findall(text):
        work = works[name]
        work.seconds += float(seconds)
        work.share += float(share)
        work.calls += int(calls.strip() or 0)
        work.operations += float(rate.strip() or 0) * 1e9 * float(seconds)
    del works["in all"]
    if sum(work.share for work in works.values()) < 90:
        sys.exit(f"Some lines of this profile were not understood:\n{text}")
    return dict(sorted(works.items(), key=lambda item: -item[1].seconds))


def aligned(size: int) -> int:
    """cuBLAS has its fast kernels for such sizes, and PyTorch wants more than 16 rows in int8."""
    return max(32, -(-size // 16) * 16)


def peer_product(name: str, rows: int, dtype: torch.dtype) -> Callable[[], object]:
    """Operands lie as they do in a PyTorch model."""
    kind, *sizes = PRODUCT.findall(name)[0]
    first, second = (aligned(int(size)) for size in sizes)

    def random(*shape: int) -> torch.Tensor:
        return torch.randint(-100, 100, shape, device=gpu.DEVICE).to(dtype)

    if kind == "linear":
        left, right = random(aligned(rows), first), random(second, first).T
    else:
        left, right = random(aligned(rows), first).T, random(aligned(rows), second)
    multiply = torch._int_mm if dtype == torch.int8 else torch.mm
    return lambda: multiply(left, right)


def seconds_of(product: Callable[[], object], calls: int = 20) -> float:
    """On a GPU the calls are replayed from a graph, as Python would take longer than they do."""

    def repeat() -> None:
        for _ in range(calls):
            product()

    repeat()
    if gpu.DEVICE == "cuda":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            repeat()
        graph.replay()
    wait = torch.get_device_module(gpu.DEVICE).synchronize
    wait()
    start = time.perf_counter()
    graph.replay() if gpu.DEVICE == "cuda" else repeat()
    wait()
    return (time.perf_counter() - start) / calls


def report(title: str, profile: str, dtype: torch.dtype) -> None:
    works = read_profile(profile)
    # A profile has only three decimals.
    floor = min(
        (x.seconds / x.calls for x in works.values() if x.calls and x.seconds >= 0.005), default=0
    )
    columns = ("share", "us a call", "rows", "TOP/s", "cuBLAS, us", "speed")
    print(f"\n{title:<32}", *(f"{column:>10}" for column in columns))
    for name, work in works.items():
        if work.share < LEAST_SHARE:
            break
        each = work.seconds / max(work.calls, 1)
        cells = [f"{work.share:.1f}%", f"{each * 1e6:.1f}" if work.calls else ""]
        if product := PRODUCT.fullmatch(name):
            rows = round(work.operations / work.calls / (2 * int(product[2]) * int(product[3])))
            theirs = seconds_of(peer_product(name, rows, dtype))
            rate = work.operations / work.seconds / 1e12
            cells += [str(rows), f"{rate:.3g}", f"{theirs * 1e6:.1f}"]
            cells.append(f"{theirs / each:.0%} to {theirs / max(each - floor, theirs / 10):.0%}")
        print(f"  {name:<30}", *(f"{cell:>10}" for cell in cells))
    print(f"  The cheapest kernel's call takes {floor * 1e6:.0f} us.")


def main() -> None:
    arguments = gpu.argument_parser(__doc__, "int8", "trainer").parse_args()
    case = gpu.BRIEF if arguments.brief else gpu.CASES[0]
    lines = measure.split_lines(arguments.text.read_bytes().decode())[:: case.line_step]
    # On one thread there is one lane, and so no other kernel runs beside the one that is timed.
    command = [arguments.int8.resolve(), *case.flags(1024), "--threads=1", "--profile"]
    # The first run of each program leaves its kernels in the driver's cache.
    measure.execute(command, lines)
    translation = measure.execute(command, lines if arguments.brief else lines * 4)
    print(f"\nProfiles on {gpu.device_name()}")
    report("Translating, int8", translation.stderr, torch.int8)

    [(batch_tokens, steps)] = (gpu_training.BRIEF_STEPS if arguments.brief else {8192: 40}).items()
    with tempfile.TemporaryDirectory() as scratch:
        task = gpu_training.Task(
            arguments.trainer, arguments.tokenizer, arguments.text, Path(scratch), arguments.brief
        )
        task.train(1, batch_tokens)
        training = task.train(steps, batch_tokens, "--profile")
    report("Training", training.stderr, torch.bfloat16)


if __name__ == "__main__":
    main()
