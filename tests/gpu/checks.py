"""What a GPU must compute. A check returns what it measured, or raises CheckError."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# For each precision, the share of lines that must have the CPU's text. A last bit can decide a tie,
# and with quantised weights it can move an activation to the next of its 255 steps. That alone
# changes about a ninth of the lines on OpenCL; a wrong kernel changes nearly all.
PRECISIONS = {"f32": 0.98, "int8": 0.75, "int4": 0.75}
STEPS = 10
LOSS_TOLERANCE = 1e-3
TIMED_OUT = 124
# For each tool of compute-sanitizer, the folders of checks that it is given.
SANITIZERS = {"memcheck": ("kernels", "families"), "racecheck": ("kernels",)}

Check = Callable[[], str]
Word = str | int | Path

# The time on the monotonic clock at which every command is stopped, if there is one.
deadline: float | None = None


class CheckError(Exception):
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
    require(seconds >= 0, "there was no time left to start it")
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
    require(result.returncode != TIMED_OUT, "it was stopped, as the time had run out")
    output = ((result.stdout or "")[-1000:] + result.stderr[-2000:]).strip()
    require(result.returncode == status, f"status {result.returncode}\n{output}")
    return result


def translate(programs: Path, translator: Path, *flags: Word) -> list[str]:
    return run(translator, "-i", programs / "sentences", *flags).stdout.splitlines()


def training_command(programs: Path, trainer: Path, output: Path, steps: int) -> list[Word]:
    corpus: list[Word] = ["--train", programs / "sources", programs / "targets", "--hold-out=0"]
    recipe = ["--batch-tokens=100", "--learning-rate=0.001", "--warmup=2", "--report-every=1"]
    return [trainer, *corpus, *recipe, f"--steps={steps}", "-o", output]


def read_losses(folder: Path) -> list[float]:
    return [json.loads(line)["loss"] for line in (folder / "log.jsonl").read_text().splitlines()]


def losses_of(programs: Path, trainer: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        run(*training_command(programs, trainer, Path(scratch), STEPS))
        return read_losses(Path(scratch))


@contextmanager
def scarce_memory() -> Iterator[dict[str, str]]:
    """Leaves a device about a gigabyte. It yields the variable by which PoCL does that."""
    import torch

    held = []
    if torch.cuda.is_available():
        free, _ = torch.cuda.mem_get_info()
        held.append(torch.empty(free - (3 << 29), dtype=torch.uint8, device="cuda"))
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
        checks |= self.kernel_checks(("kernels", "families"))
        return {f"{self.name} {name}": check for name, check in checks.items()}

    def sanitizer_checks(self) -> dict[str, Check]:
        return {
            f"{self.name} {tool} {name}": check
            for tool, folders in SANITIZERS.items()
            for name, check in self.kernel_checks(folders, tool).items()
        }

    def kernel_checks(self, folders: tuple[str, ...], tool: str | None = None) -> dict[str, Check]:
        return {
            f"{folder} {case.stem}": partial(self.check_kernels, case, tool)
            for folder in folders
            for case in sorted((self.folder / folder).glob("*.cbor"))
        }

    def check_kernels(self, case: Path, tool: str | None) -> str:
        command: list[Word] = [self.programs / "heddle-run-checks", case.parent, case.stem]
        if tool:
            require(bool(shutil.which("compute-sanitizer")), "compute-sanitizer is not on the PATH")
            command = ["compute-sanitizer", "--tool", tool, "--error-exitcode", 1, *command]
        run(*command)
        return ""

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
        return self.compare_losses(losses_of(self.programs, self.folder / "trainer"))

    def compare_losses(self, losses: list[float]) -> str:
        errors = [abs(a - b) for a, b in zip(losses, self.expected.losses, strict=True)]
        outcome = f"the losses of {STEPS} steps are within {max(errors):.1e} of the CPU's"
        return require(all(error <= LOSS_TOLERANCE for error in errors), outcome)

    def check_scarce_memory(self) -> str:
        """A run that is refused memory says so, and can go on afterwards. This must run alone."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            command = partial(training_command, self.programs, self.folder / "trainer", folder)
            run(*command(STEPS // 2))
            with scarce_memory() as variables:
                refusal = run(
                    *command(STEPS), "--chunk-tokens=32768", status=1, variables=variables
                )
            require("too little memory" in refusal.stderr, refusal.stderr)
            resumed = run(*command(STEPS))
            require("resuming" in resumed.stderr, resumed.stderr)
            return self.compare_losses(read_losses(folder))
