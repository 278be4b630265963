"""samples/transformer.cpp compiles from its source, with seeded weights."""

import random
import re

import pytest
from commands import ROOT, build, join_ids, run, split_lines, translate

SAMPLE = ROOT / "samples" / "transformer.cpp"
VOCABULARY = 100
MAX_LENGTH = 12
OPTIONS = {"d_model": 48, "d_ff": 80, "heads": 3, "layers": 2, "vocab_size": VOCABULARY}
SOURCES = [join_ids(random.Random(n).choices(range(3, VOCABULARY), k=n)) for n in range(1, 40, 2)]


def build_sample(folder, seed):
    settings = [word for name, value in OPTIONS.items() for word in ("--set", f"{name}={value}")]
    return build(SAMPLE, folder / "paper", "--seed", seed, "--target", "native", *settings)


def decode(translator, *flags):
    return translate(translator, "--max-length", MAX_LENGTH, *flags, lines=SOURCES)


def scored(translator, *flags):
    """An untrained model mostly repeats its start token, so its text alone says little."""
    return decode(translator, "--json", "--n-best", 4, *flags)


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return build_sample(tmp_path_factory.mktemp("sample"), seed=1)


def test_reads_and_writes_token_ids(paper):
    for line in decode(paper):
        ids = [int(word) for word in line.split(" ")]
        assert 1 <= len(ids) <= MAX_LENGTH
        assert all(0 <= token < VOCABULARY for token in ids)


def test_batch_size_and_threads_change_nothing(paper):
    alone = scored(paper, "--batch-size", 1, "--threads", 1)
    assert scored(paper, "--batch-size", 6, "--threads", 3) == alone


def test_the_seed_decides_the_weights(paper, tmp_path):
    assert scored(build_sample(tmp_path, seed=1)) == scored(paper)
    assert scored(build_sample(tmp_path, seed=2)) != scored(paper)


@pytest.mark.parametrize("word", [str(VOCABULARY), "-1", "seven"])
def test_a_line_with_a_bad_id_is_reported_and_the_others_translated(paper, word):
    result = run(paper, "--max-length", MAX_LENGTH, lines=[SOURCES[0], f"5 {word}", SOURCES[1]])
    first, second, *_ = decode(paper)
    assert result.returncode == 1
    assert split_lines(result.stdout) == [first, "", second]
    assert re.search(r"(line |:)2\b", result.stderr)
    assert word in result.stderr


def test_needs_weights_or_a_seed(assert_refused):
    assert_refused(SAMPLE, mentions=["--weights", "--seed"])


def test_a_misspelt_option_is_refused(assert_refused):
    assert_refused(SAMPLE, "--seed", 1, "--set", "d_modle=64", mentions=["d_modle"])
