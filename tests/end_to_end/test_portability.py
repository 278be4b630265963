"""The default translator is one small file that runs on any x86-64 Linux."""

import shutil
import struct

import pytest
from commands import succeed, translate
from sentences import GREETING, GREETING_IN_GERMAN

PT_LOAD, PT_INTERP = 1, 3


def segment_types(elf):
    (table,) = struct.unpack_from("<Q", elf, 0x20)
    entry_size, count = struct.unpack_from("<HH", elf, 0x36)
    return {struct.unpack_from("<I", elf, table + i * entry_size)[0] for i in range(count)}


def test_is_at_most_75_megabytes(ende):
    assert ende.stat().st_size <= 75_000_000


def test_is_the_only_output(ende):
    assert list(ende.parent.iterdir()) == [ende]


def test_is_static(ende):
    segments = segment_types(ende.read_bytes())
    assert PT_LOAD in segments
    assert PT_INTERP not in segments


def test_runs_elsewhere_with_an_empty_environment(ende, tmp_path):
    shutil.copy(ende, tmp_path / "moved")
    assert translate("./moved", lines=[GREETING], cwd=tmp_path, env={}) == [GREETING_IN_GERMAN]


@pytest.mark.parametrize(("cpu", "isa"), [("Nehalem", "sse2"), ("Haswell", "avx2")])
def test_runs_on_an_older_cpu(ende, cpu, isa):
    if not shutil.which("qemu-x86_64"):
        pytest.skip("qemu-x86_64 is not installed; run scripts/setup checks")
    command = ["qemu-x86_64", "-cpu", cpu, ende]
    assert f"instruction set: {isa}" in succeed(*command, "--about").stdout.splitlines()
    assert translate(*command, lines=[GREETING]) == [GREETING_IN_GERMAN]
