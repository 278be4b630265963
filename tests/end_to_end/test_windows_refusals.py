"""What --target x86_64-windows refuses before it compiles. These need no cross build."""

import shutil

import pytest
from commands import BINARIES, HEDDLE, assert_failed, run
from installation import SAMPLES

TARGET = ("--target", "x86_64-windows")
TINY = (SAMPLES / "cmake/tiny.cpp", "--seed", 1)


@pytest.fixture
def lone_heddle(tmp_path):
    """A heddle that can read definitions, and has no runtime for any platform."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib/heddle").mkdir(parents=True)
    (tmp_path / "lib/heddle/include").symlink_to(BINARIES.parent / "lib/heddle/include")
    return shutil.copy(HEDDLE, tmp_path / "bin")


def test_says_how_to_get_the_runtime(lone_heddle, tmp_path):
    result = run(lone_heddle, "build", *TINY, *TARGET, "-o", tmp_path / "tiny")
    assert_failed(result, "scripts/setup windows && scripts/build --windows")


def test_a_model_of_two_gigabytes(lone_heddle, tmp_path):
    (tmp_path / "lib/heddle/x86_64-windows").mkdir()
    sizes = ["--set", "width=4096", "--set", "vocab_size=250000"]
    result = run(lone_heddle, "build", *TINY, *TARGET, *sizes, "-o", tmp_path / "tiny")
    assert_failed(result, "at least 2.0 GB", "holds 1.9 GB", "--precision")
    assert "compiling" not in result.stderr


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        (["--device", "cuda"], "only --device cpu"),
        (["--emit", "trainer"], "a trainer runs only on x86-64 Linux"),
        (["--emit", "static-library"], "use --emit translator or library"),
    ],
)
def test_what_windows_lacks(assert_refused, flags, remedy):
    assert_refused(*TINY, *TARGET, *flags, mentions=["x86_64-windows", remedy])


def test_it_cannot_be_served():
    assert_failed(
        run(HEDDLE, "serve", "google-t5/t5-small", *TARGET), "for another machine", "heddle build"
    )


@pytest.mark.parametrize("name", ["tiny.h", "tiny.lib"])
def test_a_dll_replaces_no_file_of_the_users(tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = run(HEDDLE, "build", *TINY, *TARGET, "--emit", "library", "-o", tmp_path / "tiny")
    assert_failed(result, name, "heddle did not write it")
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("command", ["translate", "check"])
def test_heddle_cannot_run_it(command):
    assert_failed(run(HEDDLE, command, *TINY, *TARGET), "for another machine")
