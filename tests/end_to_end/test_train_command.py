"""What `heddle train` refuses, it refuses before it compiles or writes anything."""

import gzip
import json
import os

import pytest
from commands import HEDDLE, ROOT, assert_failed, run, succeed
from sentences import SENTENCES
from trainers import TRANSFORMER, with_cache, write_corpus


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path, SENTENCES, SENTENCES)


@pytest.fixture
def refuse(tmp_path):
    def train(*flags, model=TRANSFORMER):
        before = set(tmp_path.rglob("*"))
        command = [HEDDLE, "train", model, *flags, "-o", tmp_path / "run"]
        result = run(*command, env=with_cache(tmp_path))
        assert set(tmp_path.rglob("*")) == before
        return result

    return train


def test_the_help_lists_the_flags_of_both_compiler_and_trainer():
    text = succeed(HEDDLE, "train", "--help").stdout
    assert all(flag in text for flag in ("--set", "--vocab-size", "--train", "--label-smoothing"))


@pytest.mark.parametrize(
    "flags", [("--stpes", 5), ("--steps", 0), ("--max-time", "soon"), ("--cooldown", 5)]
)
def test_a_wrong_flag(refuse, corpus, flags):
    result = refuse(*corpus, *flags)
    assert result.returncode == 2
    assert flags[0] in result.stderr


def test_a_processor_that_cannot_train(refuse, corpus):
    flags = ["--target", "aarch64-linux"]
    assert_failed(refuse(*corpus, *flags), " ".join(flags), "trainer")


@pytest.mark.parametrize(
    ("sources", "targets", "mentions"),
    [
        (SENTENCES, SENTENCES[:7], [f"{len(SENTENCES)} lines", "has 7"]),
        ([], [], ["0 lines"]),
        (["Yes.", ""], [" ", "Ja."], ["2 pairs", "0 with text"]),
    ],
)
def test_a_bad_corpus(refuse, tmp_path, sources, targets, mentions):
    assert_failed(refuse(*write_corpus(tmp_path, sources, targets)), "source.txt", *mentions)


def test_a_truncated_validation_set(refuse, corpus, tmp_path):
    _, source, target = corpus
    (tmp_path / "cut.gz").write_bytes(gzip.compress(target.read_bytes())[:-20])
    assert_failed(refuse(*corpus, "--valid", source, tmp_path / "cut.gz"), "cut.gz")


def test_a_corpus_that_can_be_read_only_once(refuse, corpus, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert_failed(refuse("--train", corpus[1], tmp_path / "fifo"), "fifo is a pipe")


def test_a_vocabulary_without_room_for_the_alphabet(refuse, corpus):
    assert_failed(refuse(*corpus, "--vocab-size", 20), "--vocab-size must be at least")


def test_an_earlier_model_is_not_overwritten(refuse, corpus, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "model.safetensors").write_bytes(b"precious")
    assert_failed(refuse(*corpus), "already holds a model")
    assert_failed(refuse(*corpus, model=tmp_path / "run"), "would overwrite it")


def test_a_resumed_run_keeps_its_pair(corpus, tmp_path):
    definition = ROOT / "tests" / "fixtures" / "format-1" / "capitals.cpp"
    command = [HEDDLE, "train", definition, *corpus, "--target", "native", "-o", tmp_path / "run"]
    succeed(*command, "--pair", "en-de", "--steps", 1, env=with_cache(tmp_path))
    succeed(*command, "--steps", 2, env=with_cache(tmp_path))
    assert json.loads((tmp_path / "run" / "config.json").read_text())["heddle_pair"] == "en-de"
