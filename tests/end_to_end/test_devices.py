"""Programs for GPUs. OpenCL really runs, on PoCL where there is no GPU."""

import ctypes
import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from commands import HEDDLE, ROOT, assert_failed, build, run, succeed, translate
from installation import SAMPLES, compile_c
from reference import T5_SMALL
from sentences import SENTENCES
from trainers import cached_trainer, read_log, with_cache, write_corpus

# PoCL would spend minutes vectorising kernels that run for seconds.
POCL = {"POCL_WORK_GROUP_METHOD": "loops"}
QUICK_POCL = {**os.environ, **POCL}
EVERY_GRADIENT = ROOT / "tests/compiler/schedules/Inputs/every-gradient.cpp"
RECIPE = ["--batch-tokens", 100, "--learning-rate", 0.01, "--warmup", 2, "--report-every", 1]


def test_opencl_gives_the_text_of_the_cpu(english_to_german, f32_translator, newstest):
    lines = [line for line in newstest if len(line) < 50][:20]
    assert len(lines) == 20
    opencl = english_to_german(T5_SMALL, "--precision", "f32", "--device", "opencl")
    result = succeed(opencl, "--raw", "--beam-size", 1, "--stats", lines=lines, env=QUICK_POCL)
    expected = translate(f32_translator(T5_SMALL), "--raw", "--beam-size", 1, lines=lines)
    assert result.stdout.splitlines() == expected

    # A score and an id for each token: the logits stay on the device.
    stats = dict(re.findall(r"^(.+): (\d+)$", result.stderr, re.MULTILINE))
    assert int(stats["bytes downloaded"]) == 8 * (int(stats["output tokens"]) + len(lines))

    # A profile leaves out the step at the start, in which the driver compiles the kernels.
    flags = ["--raw", "--beam-size", 1, "--max-length", 2, "--profile"]
    profile = succeed(opencl, *flags, lines=lines[:1], env=QUICK_POCL).stderr
    assert re.findall(r"% +(\d+) .*  candidates \d", profile) == ["2"]


@dataclass(frozen=True)
class Run:
    folder: Path
    flags: list
    log: list

    def train(self, output, *flags, **variables):
        # PoCL keeps its compiled kernels in the same cache as heddle.
        environment = with_cache(self.folder) | POCL | variables
        return run(cached_trainer(self.folder), *self.flags, "-o", output, *flags, env=environment)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Ten steps with dropout and a validation, on each device."""
    _, *files = write_corpus(tmp_path_factory.mktemp("corpus"), SENTENCES, SENTENCES[::-1])
    _, *held_out = write_corpus(tmp_path_factory.mktemp("held_out"), SENTENCES[:2], SENTENCES[:2])
    flags = ["--train", *files, "--valid", *held_out, *RECIPE]

    def train(device):
        folder = tmp_path_factory.mktemp(device)
        model = [
            EVERY_GRADIENT,
            "--vocab-size",
            100,
            "--device",
            device,
            "--training-precision=f32",
        ]
        environment = with_cache(folder) | POCL
        succeed(
            HEDDLE, "train", *model, *flags, "--steps", 10, "-o", folder / "run", env=environment
        )
        return Run(folder, flags, read_log(folder / "run"))

    return {device: train(device) for device in ("cpu", "opencl")}


def losses(log):
    return [entry["loss"] for entry in log] + [log[-1]["valid_loss"]]


def test_opencl_trains_as_the_cpu_does(runs):
    expected = losses(runs["cpu"].log)
    assert len(expected) == 11
    assert expected[9] < expected[0] - 0.3
    assert losses(runs["opencl"].log) == pytest.approx(expected, abs=1e-3)


def test_a_run_moves_between_devices(runs, tmp_path):
    for device, steps in [("cpu", 3), ("opencl", 7), ("cpu", 10)]:
        result = runs[device].train(tmp_path, "--steps", steps)
        assert result.returncode == 0, result.stderr
        assert ("resuming" in result.stderr) == (steps > 3)
    assert losses(read_log(tmp_path)) == pytest.approx(losses(runs["cpu"].log), abs=1e-3)


def test_a_trainer_with_too_little_memory_says_what_takes_it(tmp_path):
    # A block of these logits and their gradient is more than PoCL then allows in one buffer.
    flags = ["--emit", "trainer", "--device", "opencl", "--set", "vocab_size=20000"]
    # With a single block of keys, Halide simplifies attention's loops in other ways.
    flags += ["--set", "max_positions=40"]
    trainer = build(EVERY_GRADIENT, tmp_path / "trainer", *flags)
    flags = [*write_corpus(tmp_path, ["4 5"], ["6"]), "--steps", 1, "-o", tmp_path / "run"]
    result = run(trainer, *flags, env=QUICK_POCL | {"POCL_MEMORY_LIMIT": "1"})
    if re.search("running opencl code on (?!pthread|cpu)", result.stderr):
        pytest.skip("only PoCL's memory can be limited")
    assert_failed(result, "too little memory", "optimiser take", "--chunk-tokens, which is 3072")


def test_a_trainer_without_a_device_says_so_and_writes_nothing(runs, tmp_path):
    result = runs["opencl"].train(tmp_path / "run", OCL_ICD_VENDORS=str(tmp_path))
    assert_failed(result, "no OpenCL device", "--device cpu")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def no_cuda():
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return
    pytest.skip("this machine has NVIDIA's driver")


@pytest.mark.parametrize(
    ("kind", "name"),
    [("translator", "ende"), ("library", "libende.so"), ("static-library", "libende.a")],
)
def test_cuda_without_a_driver_says_so(kind, name, no_cuda, tmp_path):
    flags = ["--emit", kind, "--seed", 1, "--precision", "f32", "--device", "cuda"]
    program = build(EVERY_GRADIENT.with_name("product.cpp"), tmp_path / name, *flags)
    if kind != "translator":
        program = compile_c(SAMPLES / "c/translate.c", tmp_path / "translate", [program])
    assert_failed(run(program, lines=["4 5"]), "no CUDA driver", "--device cpu")
