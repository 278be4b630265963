"""Several ranks train as one process does. All these tests share one compiled trainer."""

import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from commands import BINARIES, TIMEOUT_SECONDS, build, run, succeed
from trainers import TRANSFORMER, read_log, write_corpus

pytestmark = [
    pytest.mark.skipif(
        not (BINARIES.parent / "lib" / "heddle" / "mpi-group.o").exists(),
        reason="heddle was built without MPI; see scripts/setup mpi",
    ),
    pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun on the PATH"),
]

MPIRUN = [
    *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    *("--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "mpi_yield_when_idle", "1"),
    *("--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"),
]
OPTIONS = ["d_model=24", "d_ff=40", "heads=2", "layers=1", "vocab_size=30", "dropout=0.2"]
# Several chunks for each rank, and validations of held-out pairs in between.
RECIPE = [
    *("--batch-tokens", 120, "--chunk-tokens", 25, "--warmup", 5, "--report-every", 1),
    *("--hold-out", 4, "--validate-every", 8, "--patience", 0, "--threads", 1, "--beam-size", 1),
]


@dataclass(frozen=True)
class Setting:
    command: list

    def losses(self, ranks, output, steps, *flags):
        launcher = [*MPIRUN, "-n", ranks] if ranks else []
        succeed(*launcher, *self.command, *flags, "--steps", steps, "-o", output)
        return [entry["loss"] for entry in read_log(output)]

    def start(self, output):
        """Returns a job of two ranks that has saved a step, and the process of its second rank."""
        command = [*MPIRUN, "-n", 2, *self.command, "--steps", 10**6, "--save-every", 2]
        job = subprocess.Popen(
            [str(word) for word in (*command, "-o", output)], stderr=subprocess.PIPE, text=True
        )
        assert any(line.startswith("step 5 ") for line in job.stderr)
        children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        [second] = (
            int(child)
            for child in children
            if b"OMPI_COMM_WORLD_RANK=1" in Path(f"/proc/{child}/environ").read_bytes()
        )
        return job, second


@pytest.fixture(scope="module")
def setting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    flags = ["--emit", "trainer", "--mpi", "--target", "native", "--freeze", "encoder.*.self"]
    trainer = build(TRANSFORMER, folder / "trainer", *flags, *(f"--set={x}" for x in OPTIONS))
    sources = [[3 + (pair * place) % 23 for place in range(1, 3 + pair % 7)] for pair in range(80)]
    sides = ([" ".join(map(str, ids[::order])) for ids in sources] for order in (1, -1))
    return Setting([trainer, *write_corpus(folder, *sides), *RECIPE])


def test_two_ranks_give_the_losses_of_one_process(setting, tmp_path):
    alone = setting.losses(None, tmp_path / "alone", 30)
    assert alone[-1] < alone[0] - 0.3
    assert setting.losses(2, tmp_path / "two", 30) == pytest.approx(alone, abs=1e-4)


def test_a_killed_rank_ends_the_job_and_three_ranks_resume_it(setting, tmp_path):
    job, second = setting.start(tmp_path / "run")
    os.kill(second, signal.SIGKILL)
    job.communicate(timeout=TIMEOUT_SECONDS)
    assert job.returncode != 0

    steps = read_log(tmp_path / "run")[-1]["step"] + 10
    alone = setting.losses(None, tmp_path / "alone", steps)
    assert setting.losses(3, tmp_path / "run", steps) == pytest.approx(alone, abs=1e-3)


def test_a_signal_to_any_rank_saves_and_exits(setting, tmp_path):
    job, second = setting.start(tmp_path)
    os.kill(second, signal.SIGUSR1)
    assert "interrupted" in job.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert job.returncode == 0


def test_an_error_in_one_rank_ends_all(setting, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"precious")
    result = run(*MPIRUN, "-n", 2, *setting.command, "-o", tmp_path)
    assert result.returncode == 1
    assert "already holds model.safetensors" in result.stderr
