"""The weights are written into the output after linking, and the file is none the worse for it."""

import os
import re
import signal
import subprocess
import time

import pytest
from commands import (
    HEDDLE,
    ROOT,
    assert_failed,
    build,
    glob_while_changing,
    run,
    succeed,
    translate,
)

DEFINITION = ROOT / "tests" / "fixtures" / "format-1" / "capitals.cpp"
SEEDED = ["--seed", 1, "--target", "native"]
# Its weights take about 50 MB, far more than its code.
LARGE = [*SEEDED, "--precision", "f32", "--set", "vocab_size=50000", "--set", "width=256"]
ISOLATED = ["unshare", "--map-root-user", "--mount"]


def with_small_disk(folder, script, *command):
    """Runs `script` with 20 MB mounted at `folder`, which it knows as $0."""
    if run(*ISOLATED, "mount", "-t", "tmpfs", "none", folder).returncode != 0:
        pytest.skip("this user cannot mount a small file system")
    mounted = f'mount -t tmpfs -o size=20m none "$0" && {script}'
    return run(*ISOLATED, "sh", "-c", mounted, folder, *command)


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    return build(DEFINITION, tmp_path_factory.mktemp("built") / "whole", *SEEDED)


def test_nothing_is_loaded_beyond_the_weights(translator):
    """Code reaches only 2 GB, so large weights would cut it off from whatever lay beyond them."""
    table = succeed("readelf", "--sections", "--wide", translator).stdout
    sections = re.findall(r"\] (\S+) +\w+ +([0-9a-f]{16}) ", table)
    name, _ = max(sections, key=lambda section: section[1])
    assert name.endswith("heddle_weights")


def test_glibc_finds_no_heap_in_the_weights(translator):
    """It would copy this variable to the rest of the page that `_end` is in."""
    symbols = succeed("nm", translator).stdout
    [end] = re.findall(r"^(\w+) \w _end$", symbols, re.MULTILINE)
    [weights] = re.findall(r"^(\w+) \w heddle_weights$", symbols, re.MULTILINE)
    assert int(end, 16) <= int(weights, 16)
    environment = {**os.environ, "GLIBC_TUNABLES": "glibc.malloc.arena_max=2"}
    translate(translator, "--max-length", 3, lines=["3 4"], env=environment)


def test_a_stripped_translator_translates_alike(translator, tmp_path):
    succeed("strip", translator, "-o", tmp_path / "stripped")
    options = {"lines": ["3 4 5", "9 8"]}
    expected = translate(translator, "--max-length", 8, "--json", **options)
    assert translate(tmp_path / "stripped", "--max-length", 8, "--json", **options) == expected


def test_the_weights_do_not_pass_through_the_temporary_folder(tmp_path):
    small, output = tmp_path / "small", tmp_path / "large"
    small.mkdir()
    command = [HEDDLE, "build", DEFINITION, *LARGE, "-o", output]
    result = with_small_disk(small, 'TMPDIR="$0" "$@"', *command)
    assert result.returncode == 0, result.stderr
    assert output.stat().st_size > 40e6
    translate(output, "--max-length", 3, lines=["49999 4"])


def test_a_full_disk_is_named_and_the_old_output_stays(tmp_path):
    output = tmp_path / "out"
    script = 'echo old > "$0/out"; "$@"; status=$?; { ls -A "$0"; cat "$0/out"; } >&2; exit $status'
    result = with_small_disk(tmp_path, script, HEDDLE, "build", DEFINITION, *LARGE, "-o", output)
    assert_failed(result, f"too little disk space in {tmp_path}", "are free\nout\nold\n")
    assert "compiling kernels" not in result.stderr


def test_a_build_that_is_interrupted_while_writing_weights_leaves_nothing(tmp_path):
    command = [HEDDLE, "build", DEFINITION, *LARGE, "-o", tmp_path / "out"]
    with subprocess.Popen([str(word) for word in command]) as process:
        while process.poll() is None and not glob_while_changing(tmp_path, "*/partial"):
            time.sleep(0.005)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())
