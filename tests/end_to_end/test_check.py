"""heddle check finds what is wrong with a definition, and says on which line."""

from pathlib import Path

import pytest
from commands import HEDDLE, assert_failed, run

FLAWED = Path(__file__).parent / "definitions" / "flawed.cpp"


def check(flaw, *flags):
    return run(HEDDLE, "check", FLAWED, "--set", f"flaw={flaw}", *flags)


def line_of(flaw):
    lines = FLAWED.read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, start=1) if line.endswith(f"// {flaw}")]
    return number


def test_a_sound_model_passes_every_check():
    result = check("none")
    assert result.returncode == 0, result.stdout + result.stderr
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok"] * 5


@pytest.mark.parametrize(
    ("flaw", "only", "fault"),
    [
        ("cancellation", "reference", "'-' is off by"),
        ("logarithm", "reference", "'log' gives what is not finite"),
        ("root", "gradients", "'sqrt' has a gradient that is not finite"),
        ("staircase", "gradients", "'*' has a gradient that predicts a change"),
        ("outlier", "int8", "'linear' adds"),
    ],
)
def test_names_the_op_and_its_line(flaw, only, fault):
    result = check(flaw, "--only", only)
    assert result.returncode == 1, result.stdout + result.stderr
    verdict, cause = result.stdout.splitlines()
    assert verdict.startswith("FAILED")
    assert cause.strip().startswith(f"{FLAWED}:{line_of(flaw)}: {fault}")
    assert flaw != "outlier" or cause.endswith("--keep-f32 uneven.weight")


@pytest.mark.parametrize("remedy", [("--keep-f32", "une*.weight"), ("--set", "keep=true")])
def test_a_layer_kept_in_f32_is_not_ruined(remedy):
    result = check("outlier", "--only", "int8", *remedy)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_name_that_keeps_nothing_is_refused():
    assert_failed(run(HEDDLE, "explain", FLAWED, "--keep-f32", "inn"), "cannot keep 'inn' in f32")


def test_text_is_read_before_anything_is_compiled(tmp_path):
    (tmp_path / "blank").write_text("\n \n")
    assert_failed(check("none", "--text", tmp_path / "blank"), "has no text")
    assert_failed(check("none", "--text", tmp_path / "absent"), "cannot read", "absent")
