"""A run can be stopped in any way and continued. All these tests share one compiled trainer."""

import json
import random
import re
import resource
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from commands import HEDDLE, ROOT, TIMEOUT_SECONDS, assert_failed, run, succeed
from sentencepiece import SentencePieceProcessor
from sentences import SENTENCES
from trainers import (
    TRANSFORMER,
    cached_trainer,
    checkpoints,
    read_log,
    read_weights,
    with_cache,
    write_corpus,
)

OPTIONS = {"d_model": 24, "d_ff": 40, "heads": 2, "layers": 1, "dropout": 0.2}
MODEL = [TRANSFORMER, *(f"--set={name}={value}" for name, value in OPTIONS.items())]
# More than so small a corpus has.
VOCABULARY = ["--vocab-size", 5000]
SHOUTED = [sentence.upper() for sentence in SENTENCES]
RECIPE = ["--batch-tokens", 50, "--chunk-tokens", 25, "--warmup", 5, "--report-every", 1]


@dataclass(frozen=True)
class Setting:
    cache: Path
    corpus: list
    # The folder of 40 steps in one go, and what `heddle train` said.
    unbroken: Path
    messages: str

    def command(self, output, steps, *flags):
        trainer = cached_trainer(self.cache)
        return [trainer, *self.corpus, *RECIPE, "--steps", steps, "-o", output, *flags]

    def train(self, output, steps, *flags):
        return succeed(*self.command(output, steps, *flags)).stderr

    def heddle_train(self, output, *flags):
        command = [HEDDLE, "train", *RECIPE, *MODEL, *self.corpus, "-o", output, *flags]
        return run(*command, env=with_cache(self.cache))

    def start(self, output, *flags):
        """Returns a trainer that has taken a step, and would not soon end by itself."""
        command = [str(word) for word in self.command(output, 10**6, *flags)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert any(line.startswith("step ") for line in process.stderr)
        return process

    def assert_continues_unbroken(self, output, scratch):
        steps = read_log(output)[-1]["step"] + 3
        assert "resuming" in self.train(output, steps)
        self.train(scratch, steps)
        assert read_weights(output) == read_weights(scratch)
        assert [entry["step"] for entry in read_log(output)] == list(range(1, steps + 1))


@pytest.fixture(scope="module")
def setting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    corpus = write_corpus(folder, SENTENCES, SHOUTED)
    command = [HEDDLE, "train", *MODEL, *VOCABULARY, *corpus, *RECIPE, "--steps", 40]
    result = succeed(*command, "-o", folder / "unbroken", env=with_cache(folder))
    return Setting(folder, corpus, folder / "unbroken", result.stderr)


def test_the_vocabulary_fits_the_corpus_and_the_model_fits_the_vocabulary(setting):
    pieces = SentencePieceProcessor(model_file=str(setting.unbroken / "spiece.model"))
    config = json.loads((setting.unbroken / "config.json").read_text())
    assert f"too small for 5000 pieces, so the vocabulary has {len(pieces)}" in setting.messages
    assert config.items() >= {**OPTIONS, "vocab_size": len(pieces), "model_type": "heddle"}.items()
    assert pieces.decode(pieces.encode(SENTENCES + SHOUTED)) == SENTENCES + SHOUTED


def test_17_steps_and_23_more_equal_40(setting, tmp_path):
    setting.train(tmp_path, 17, "--threads", 1)
    result = setting.heddle_train(tmp_path, *VOCABULARY, "--steps", 40, "--threads", 2)
    assert "resuming from step 17" in result.stderr
    assert not re.search("learning a vocabulary|compiling", result.stderr)
    assert read_weights(tmp_path) == read_weights(setting.unbroken)
    epochs = [entry["epoch"] for entry in read_log(tmp_path)]
    assert epochs[16] % 1 > 0
    assert int(epochs[16]) < int(epochs[39])


def test_validating_leaves_the_training_as_it_was(setting, tmp_path):
    setting.train(tmp_path, 40, "--valid", *setting.corpus[1:], "--validate-every", 20)
    log = read_log(tmp_path)
    assert [entry["loss"] for entry in log] == [e["loss"] for e in read_log(setting.unbroken)]
    assert log[39]["valid_loss"] < log[19]["valid_loss"]


def test_the_seed_decides_dropout(setting, tmp_path):
    for seed in (1, 2):
        setting.train(tmp_path / str(seed), 1, "--no-shuffle", "--seed", seed)
    assert read_log(tmp_path / "1")[0]["loss"] != read_log(tmp_path / "2")[0]["loss"]


def test_only_a_corpus_of_words_is_taken_for_prose(setting, tmp_path):
    assert "heddle_raw_text" not in json.loads((setting.unbroken / "config.json").read_text())
    factors = [(a, b) for a in range(2, 6) for b in range(2, 6)]
    sources = [f"{a}\N{MULTIPLICATION SIGN}{b}" for a, b in factors]
    corpus = write_corpus(tmp_path, sources, [a * b for a, b in factors])
    model = [ROOT / "tests/fixtures/format-1/capitals.cpp", "--target", "native"]
    flags = ["--steps", 1, "-o", tmp_path / "run"]
    succeed(HEDDLE, "train", *model, *corpus, *flags, env=with_cache(tmp_path))
    assert json.loads((tmp_path / "run" / "config.json").read_text())["heddle_raw_text"] is True


def test_a_run_keeps_its_vocabulary_size(setting):
    assert_failed(setting.heddle_train(setting.unbroken, "--vocab-size", 100), "--vocab-size 100")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_exits(setting, tmp_path, number):
    process = setting.start(tmp_path / "run")
    process.send_signal(number)
    messages = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == 0
    assert f"saved at step {read_log(tmp_path / 'run')[-1]['step']}: interrupted" in messages
    setting.assert_continues_unbroken(tmp_path / "run", tmp_path / "unbroken")


def test_being_killed_again_and_again_changes_nothing(setting, tmp_path):
    moments = random.Random(1)
    for _ in range(10):
        # Most of this trainer's time goes into saving, so that is where it is mostly hit.
        process = setting.start(tmp_path / "run", "--save-every", 1)
        time.sleep(moments.uniform(0, 0.05))
        process.kill()
        process.communicate()
    setting.assert_continues_unbroken(tmp_path / "run", tmp_path / "unbroken")


def test_a_halved_checkpoint_gives_way_to_the_one_before(setting, tmp_path):
    setting.train(tmp_path, 17, "--save-every", 10)
    newest = checkpoints(tmp_path)[-1]
    newest.write_bytes(newest.read_bytes()[: newest.stat().st_size // 2])
    messages = setting.train(tmp_path, 40)
    assert newest.name in messages
    assert "resuming from step 10" in messages
    assert read_weights(tmp_path) == read_weights(setting.unbroken)


def saved_files(folder):
    return read_weights(folder), {path: path.read_bytes() for path in folder.glob("training/*")}


def test_a_full_disk_loses_nothing(setting, tmp_path):
    setting.train(tmp_path, 17)
    before = saved_files(tmp_path)
    room = checkpoints(tmp_path)[-1].stat().st_size // 2
    result = run(
        *setting.command(tmp_path, 40),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert_failed(result, "checkpoint-")
    assert saved_files(tmp_path) == before
    setting.train(tmp_path, 40)
    assert read_weights(tmp_path) == read_weights(setting.unbroken)


def test_a_loss_that_is_not_finite_is_never_saved(setting, tmp_path):
    setting.train(tmp_path, 17)
    before = saved_files(tmp_path)
    result = run(*setting.command(tmp_path, 40, "--learning-rate", 1e30))
    assert_failed(result, "step 19", "not finite", "step 17")
    assert saved_files(tmp_path) == before


def test_empty_and_long_pairs_are_dropped_as_pairs(setting, tmp_path):
    sources = ["", *SENTENCES[:5], "Yes.", "Yes. " * 300, *SENTENCES[5:]]
    targets = ["YES.", *SHOUTED[:5], " ", "YES.", *SHOUTED[5:]]
    corpus = write_corpus(tmp_path, sources, targets)
    command = [cached_trainer(setting.cache), *corpus, *RECIPE, "--steps", 40]
    assert "2 empty and 1 too long" in succeed(*command, "-o", tmp_path / "run").stderr
    assert read_weights(tmp_path / "run") == read_weights(setting.unbroken)
