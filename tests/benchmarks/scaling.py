"""Shows how t5-small's translator scales with threads, neighbours and input, and how it starts.

Each line compares two runs of heddle, which alternate; the fastest of each counts.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import measure
from measure import Run

SINGLE = ["--beam-size", "1", "--batch-size", "1"]
BATCHED = ["--beam-size", "1"]


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    children = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for child in children:
            child.kill()
            child.wait()


class Bench:
    def __init__(self, translator: Path, lines: list[str], rounds: int) -> None:
        self.translator, self.lines, self.rounds = translator, lines, rounds
        self.cores = len(os.sched_getaffinity(0))

    def runner(self, flags: list[str], threads: int, lines: list[str]) -> Callable[[], Run]:
        command: measure.Command = [self.translator, "--threads", threads, *flags]
        return partial(measure.run_translator, command, lines)

    def race(self, *runners: Callable[[], Run]) -> list[Run]:
        runs = [[runner() for runner in runners] for _ in range(self.rounds)]
        return [min(own, key=lambda run: run.seconds) for own in zip(*runs, strict=True)]

    def compare(self, title: str, flags: list[str], lines: int, threads: tuple[int, int]) -> None:
        base, other = self.race(*(self.runner(flags, n, self.lines[:lines]) for n in threads))
        if base.translations != other.translations:
            sys.exit(f"{title}: the translations differ")
        print(
            f"{title}, {threads[1]} threads over {threads[0]}: {base.seconds / other.seconds:.2f}x "
            f"({other.seconds:.2f} s, {base.seconds:.2f} s)",
            flush=True,
        )

    def threads(self) -> None:
        self.compare("greedy, batched", BATCHED, 300, (1, 2))
        self.compare("one sentence at a time", SINGLE, 20, (1, 2))
        self.compare("one sentence at a time", SINGLE, 20, (self.cores, 8 * self.cores))

    def neighbour(self) -> None:
        with busy_processes(1):
            right = (self.cores - 1, self.cores)
            self.compare("beside a busy process, batched", BATCHED, 100, right)
            self.compare("beside a busy process, one at a time", SINGLE, 40, right)

    def start(self) -> None:
        """Also how much CPU time the translator uses while it waits for more."""
        waits, idle = [], 0.0
        for _ in range(5):
            begin = time.perf_counter()
            with subprocess.Popen(
                [self.translator], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            ) as child:
                assert child.stdin
                assert child.stdout
                print(self.lines[0], file=child.stdin, flush=True)
                child.stdout.readline()
                waits.append(time.perf_counter() - begin)
                time.sleep(0.1)
                before = cpu_seconds(child.pid)
                time.sleep(0.5)
                idle += cpu_seconds(child.pid) - before
        print(f"from the start to {self.lines[0]!r} translated: {sorted(waits)[2]:.3f} s (median)")
        print(f"CPU time in 2.5 idle seconds: {idle:.6f} s", flush=True)

    def input(self) -> None:
        lines = self.lines[:100]
        once, tenfold = self.race(*(self.runner([], 1, lines * n) for n in (1, 10)))
        print(
            f"beam 4, 1,000 lines over 100: {tenfold.seconds / once.seconds:.2f}x the time, "
            f"{tenfold.peak_bytes / 1e6:.0f} MB against {once.peak_bytes / 1e6:.0f} MB",
            flush=True,
        )

    def length(self) -> None:
        """If a sentence costs what its arithmetic predicts, attention keeps its rate."""
        words = " ".join(self.lines).split()
        for count, copies in ((25, 14), (370, 1)):
            command: measure.Command = [self.translator, "--raw", "--threads", 1, *SINGLE]
            lines = [" ".join(words[:count])] * copies
            report = measure.execute([*command, "--stats", "--profile"], lines).stderr
            [tokens] = re.findall(r"^source tokens: (\d+)$", report, re.MULTILINE)
            rows = re.findall(r"^ *([\d.]+) +([\d.]+)% +\d+ +([\d.]+) .* attention ", report, re.M)
            seconds, share = (sum(float(row[i]) for row in rows) for i in (0, 1))
            rate = sum(float(row[0]) * float(row[2]) for row in rows) / seconds
            print(
                f"a sentence of {int(tokens) // copies} tokens: attention takes {share:.0f}% of "
                f"the time, at {rate:.1f} GOP/s"
            )


def cpu_seconds(process: int) -> float:
    threads = Path(f"/proc/{process}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def main() -> None:
    cases = ["threads", "neighbour", "start", "input", "length"]
    parser = measure.argument_parser(__doc__)
    parser.add_argument("--case", action="append", choices=cases, help="repeatable; default: all")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="default: 3")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or len(os.sched_getaffinity(0)) < 2:
        parser.error("it needs at least one round and two cores")

    lines = measure.read_newstest(arguments.data, "en")[::10][:300]
    with tempfile.TemporaryDirectory() as scratch:
        translator = measure.build_translator(arguments.heddle, "int8", Path(scratch))
        print(measure.cpu_name())
        bench = Bench(translator, lines, arguments.rounds)
        for case in arguments.case or cases:
            getattr(bench, case)()


if __name__ == "__main__":
    main()
