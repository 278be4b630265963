"""What a GPU must compute. A check returns what it measured, or raises CheckError."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# For each precision, the share of lines that must have the CPU's text. A last bit can decide a tie,
# and with quantised weights it can move an activation to the next of its 255 steps. On OpenCL
# about a ninth of the lines then differ.
PRECISIONS = {"f32": 0.98, "int8": 0.75, "int4": 0.75}
STEPS = 10
LOSS_TOLERANCE = 1e-3
TIMED_OUT = 124
SANITIZERS = ("memcheck", "racecheck")

Check = Callable[[], str]
Word = str | int | Path

# The time on the monotonic clock at which every command is stopped, if there is one.
deadline: float | None = None


class CheckError(Exception):
    pass


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Expected:
    """What the CPU gave."""

    translations: dict[str, list[str]]
    losses: list[float]


def require(condition: bool, outcome: str) -> str:
    if not condition:
        raise CheckError(outcome)
    return outcome


def run(
    *command: Word, status: int = 0, variables: Mapping[str, str] | None = None, shows: bool = False
) -> subprocess.CompletedProcess[str]:
    """`timeout` also stops what the command has started, which would disturb a later timing."""
    seconds = 0 if deadline is None else deadline - time.monotonic()
    if seconds < 0:
        raise OutOfTimeError
    result = subprocess.run(
        [str(word) for word in ("timeout", "--kill-after=2", seconds, *command)],
        stdin=subprocess.DEVNULL,
        stdout=None if shows else subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(variables or {})},
        check=False,
    )
    if result.returncode == TIMED_OUT:
        raise OutOfTimeError
    output = ((result.stdout or "")[-400:] + result.stderr[-600:]).strip()
    require(result.returncode == status, f"status {result.returncode}\n{output}")
    return result


def succeed(*command: Word, shows: bool = False) -> str:
    run(*command, shows=shows)
    return ""


def translate(programs: Path, translator: Path, *flags: Word) -> list[str]:
    return run(translator, "-i", programs / "sentences", *flags).stdout.splitlines()


def losses_of(programs: Path, trainer: Path) -> list[float]:
    corpus: list[Word] = ["--train", programs / "sources", programs / "targets", "--hold-out=0"]
    recipe = ["--batch-tokens=100", "--learning-rate=0.001", "--warmup=2", "--report-every=1"]
    with tempfile.TemporaryDirectory() as scratch:
        run(trainer, *corpus, *recipe, f"--steps={STEPS}", "-o", scratch)
        log = Path(scratch, "log.jsonl").read_text()
    return [json.loads(line)["loss"] for line in log.splitlines()]


def sanitizer(tool: str) -> list[Word]:
    return ["compute-sanitizer", "--tool", tool, "--error-exitcode", 1]


@contextmanager
def scarce_memory() -> Iterator[dict[str, str]]:
    """Leaves a device a gibibyte. It yields the variable by which PoCL does that."""
    import torch

    held = []
    if torch.cuda.is_available():
        free, _ = torch.cuda.mem_get_info()
        held.append(torch.empty(free - (1 << 30), dtype=torch.uint8, device="cuda"))
    try:
        yield {"POCL_MEMORY_LIMIT": "1"}
    finally:
        held.clear()
        torch.cuda.empty_cache()


class Device:
    """The programs for one kind of device, which lie in a folder of that name."""

    def __init__(self, programs: Path, name: str) -> None:
        self.programs, self.name, self.folder = programs, name, programs / name
        self.expected = Expected(**json.loads((programs / "expected.json").read_text()))

    def checks(self) -> dict[str, Check]:
        """These may run at the same time. The slowest come first."""
        checks: dict[str, Check] = {"trainer": self.check_trainer}
        checks |= {f"translator {each}": partial(self.check_text, each) for each in PRECISIONS}
        checks["library"] = self.check_library
        checks |= self.kernel_checks("kernels") | self.kernel_checks("families")
        return {f"{self.name} {name}": check for name, check in checks.items()}

    def sanitizer_checks(self) -> dict[str, Check]:
        return {
            f"{self.name} {tool} {name}": check
            for tool in SANITIZERS
            for name, check in self.kernel_checks("kernels", *sanitizer(tool)).items()
        }

    def kernel_checks(self, folder: str, *wrapper: Word) -> dict[str, Check]:
        command = [*wrapper, self.programs / "heddle-run-checks", self.folder / folder]
        return {
            f"{folder} {case.stem}": partial(succeed, *command, case.stem)
            for case in sorted((self.folder / folder).glob("*.cbor"))
        }

    def probe(self, *wrapper: Word) -> str:
        """Opens the device, without which no other check is worth making."""
        stats = run(*wrapper, self.folder / "ende-f32", "--stats").stderr
        return stats[stats.index("device: ") :].splitlines()[0]

    def check_text(self, precision: str) -> str:
        """With trained weights, it gives the CPU's text, and the same scores in any batch."""
        translator = self.folder / f"ende-{precision}"
        scored = translate(self.programs, translator, "--json")
        for size in (1, 7):
            others = translate(self.programs, translator, "--json", f"--batch-size={size}")
            require(others == scored, f"batches of {size} give other translations or scores")
        ours = [json.loads(line)["text"] for line in scored]
        same = sum(a == b for a, b in zip(ours, self.expected.translations[precision], strict=True))
        outcome = f"the CPU's text on {same} of {len(ours)} lines"
        return require(same >= PRECISIONS[precision] * len(ours), outcome)

    def check_library(self) -> str:
        text = (self.programs / "sentences").read_text(encoding="utf-8").removesuffix("\n")
        ours = run(self.folder / "translate", text).stdout.splitlines()
        theirs = translate(self.programs, self.folder / "ende-int8")
        require(ours == theirs, "its text is not the translator's")
        return ""

    def check_trainer(self) -> str:
        losses = losses_of(self.programs, self.folder / "trainer")
        errors = [abs(a - b) for a, b in zip(losses, self.expected.losses, strict=True)]
        outcome = f"the losses of {STEPS} steps are within {max(errors):.1e} of the CPU's"
        return require(all(error <= LOSS_TOLERANCE for error in errors), outcome)


def check_scarce_memory(trainer: Path) -> str:
    """A run of over a gibibyte says that it lacks memory, and can be resumed. It runs alone."""
    with tempfile.TemporaryDirectory() as scratch:
        corpus, folder = Path(scratch, "corpus"), Path(scratch, "run")
        corpus.write_text("4 5 6\n")
        command: list[Word] = [trainer, "--train", corpus, corpus, "--hold-out=0", "-o", folder]
        run(*command, "--steps=1")
        with scarce_memory() as variables:
            refusal = run(*command, "--steps=2", status=1, variables=variables).stderr
        require("too little memory" in refusal, refusal)
        resumed = run(*command, "--steps=2").stderr
        require("resuming" in resumed, resumed)
        return refusal.splitlines()[-1]
