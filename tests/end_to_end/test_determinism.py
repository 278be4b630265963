"""A sentence's translation does not depend on its neighbours, the threads or the processor."""

import os
import random
from pathlib import Path

import pytest
from commands import build, run, translate
from reference import T5_SMALL
from sentences import SENTENCES


@pytest.fixture(scope="module", params=["int8-beam-4", "int8-greedy", "f32-beam-4", "f32-greedy"])
def command(request, f32_translator):
    int8 = request.param.startswith("int8")
    translator = request.getfixturevalue("ende") if int8 else f32_translator(T5_SMALL)
    return [translator, "--raw", "--beam-size", 1 if request.param.endswith("greedy") else 4]


@pytest.fixture(scope="module")
def one_at_a_time(command):
    translations = translate(*command, "--batch-size", 1, "--threads", 1, lines=SENTENCES)
    assert len(set(translations)) == len(SENTENCES)
    return dict(zip(SENTENCES, translations, strict=True))


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 2), (3, 1), (7, 3), (64, 1), (64, 2)])
def test_batch_size_and_threads_change_nothing(command, one_at_a_time, batch_size, threads):
    actual = translate(*command, "--batch-size", batch_size, "--threads", threads, lines=SENTENCES)
    assert actual == [one_at_a_time[line] for line in SENTENCES]


def test_line_order_changes_nothing(command, one_at_a_time):
    lines = SENTENCES * 2
    random.Random(1).shuffle(lines)
    actual = translate(*command, "--batch-size", 5, lines=lines)
    assert actual == [one_at_a_time[line] for line in lines]


@pytest.mark.parametrize("isa", ["avxvnni", "avx512vnni"])
def test_the_instruction_set_changes_nothing(ende, isa):
    def on(name):
        return os.environ | {"HEDDLE_ISA": name}

    if run(ende, "--about", env=on(isa)).returncode != 0:
        pytest.skip(f"this processor lacks {isa}")
    expected = translate(ende, "--json", lines=SENTENCES, env=on("avx2"))
    assert translate(ende, "--json", lines=SENTENCES, env=on(isa)) == expected


@pytest.mark.usefixtures("ende")
def test_cached_kernels_change_nothing(tmp_path, monkeypatch):
    """`ende` has filled the tests' cache, from which this build takes every kernel."""
    cache = Path(os.environ["HEDDLE_KERNEL_CACHE"])
    assert any(cache.iterdir())
    cached = build(T5_SMALL, tmp_path / "cached", "--pair", "en-de", "--target", "native")
    monkeypatch.delenv("HEDDLE_KERNEL_CACHE")
    fresh = build(T5_SMALL, tmp_path / "fresh", "--pair", "en-de", "--target", "native")
    assert translate(cached, "--json", lines=SENTENCES) == translate(
        fresh, "--json", lines=SENTENCES
    )
