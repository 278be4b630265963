"""What --target wasm32 refuses before it compiles. These tests need no cross build."""

import shutil

import pytest
from commands import BINARIES, HEDDLE, assert_failed, run
from installation import SAMPLES
from reference import T5_SMALL

TARGET = ("--target", "wasm32", "--emit", "library")


@pytest.mark.parametrize(
    ("flags", "mention"),
    [
        ([], "use --emit library"),
        (["--emit", "static-library"], "use --emit library"),
        (["--emit", "trainer"], "a trainer runs only on x86-64"),
        (["--emit", "library"], "-o must end in .mjs"),
    ],
)
def test_refuses_what_it_cannot_make(assert_refused, flags, mention):
    assert_refused(T5_SMALL, "--target", "wasm32", *flags, mentions=[mention])


def test_has_no_gpu(tmp_path):
    result = run(HEDDLE, "build", T5_SMALL, *TARGET, "--device", "cuda", "-o", tmp_path / "a.mjs")
    assert_failed(result, "only --device cpu")


@pytest.mark.parametrize("name", ["ende.mjs", "ende.d.mts", "ende.wasm"])
def test_replaces_no_file_of_the_user(name, tmp_path):
    (tmp_path / name).write_text("mine")
    result = run(HEDDLE, "build", T5_SMALL, *TARGET, "-o", tmp_path / "ende.mjs")
    assert_failed(result, name, "heddle did not write it")
    assert (tmp_path / name).read_text() == "mine"


@pytest.fixture
def heddle_without_runtime(tmp_path):
    resources = tmp_path / "lib/heddle"
    resources.mkdir(parents=True)
    for path in (BINARIES.parent / "lib/heddle").iterdir():
        if path.name != "wasm32":
            (resources / path.name).symlink_to(path)
    (tmp_path / "bin").mkdir()
    return shutil.copy(HEDDLE, tmp_path / "bin")


def test_says_how_to_get_the_runtime(heddle_without_runtime, tmp_path):
    result = run(heddle_without_runtime, "build", T5_SMALL, *TARGET, "-o", tmp_path / "ende.mjs")
    assert_failed(result, "scripts/setup wasm && scripts/build --wasm")


def test_refuses_a_model_that_is_too_large(heddle_without_runtime, tmp_path):
    (tmp_path / "lib/heddle/wasm32").mkdir()
    large = [SAMPLES / "transformer.cpp", "--seed", 1, "--set", "d_model=8192"]
    result = run(heddle_without_runtime, "build", *large, *TARGET, "-o", tmp_path / "large.mjs")
    assert_failed(result, "--target wasm32 holds", "--precision")
    assert "compiling kernels" not in result.stderr
