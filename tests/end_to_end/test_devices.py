"""Translators for GPUs. OpenCL really runs, on PoCL where there is no GPU."""

import ctypes
import os
import re

import pytest
from commands import ROOT, assert_failed, build, run, succeed, translate
from reference import T5_SMALL

# PoCL would spend minutes vectorising kernels that run for seconds.
QUICK_POCL = {**os.environ, "POCL_WORK_GROUP_METHOD": "loops"}
TINY = ["--seed", 1, *("--set", "layers=1"), *("--set", "d_model=16"), *("--set", "d_ff=16")]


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


def test_cuda_without_a_driver_says_so(tmp_path):
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        sample = ROOT / "samples" / "transformer.cpp"
        translator = build(sample, tmp_path / "translator", *TINY, "--device", "cuda")
        assert_failed(run(translator, lines=["4 5"]), "no CUDA driver")
    else:
        pytest.skip("this machine has NVIDIA's driver")
