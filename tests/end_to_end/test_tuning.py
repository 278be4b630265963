"""Each built-in family can be fine-tuned, and its folder then goes back into transformers."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import reference
import sacrebleu
import tiny_families as tiny
import tiny_t5
from commands import HEDDLE, assert_failed, build, run, succeed, translate
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor
from sentences import SENTENCES
from trainers import read_log, with_cache, write_corpus

SOURCES = [sentence for sentence in SENTENCES if len(sentence) < 60]
# No vocabulary here has these two letters.
TARGETS = [f"{'ÄÖ'[number % 2]}{text[1:]}" for number, text in enumerate(SOURCES)]
RECIPE = ["--learning-rate", 0.01, "--report-every", 1, "--beam-size", 2, "--threads", 1]


@dataclass(frozen=True)
class Tuning:
    folder: Path

    def command(self, *flags):
        corpus = self.folder / "pairs.jsonl"
        records = [{"source": a, "target": b} for a, b in zip(SOURCES, TARGETS, strict=True)]
        corpus.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        files = ["--train", corpus, "--valid", corpus, "-o", self.folder / "tuned"]
        return [HEDDLE, "train", self.folder / "original", *files, *RECIPE, *flags]

    def train(self, *flags):
        return succeed(*self.command(*flags), env=with_cache(self.folder)).stderr

    def assert_transformers_agrees(self, **languages):
        """On the validation loss, which depends on the tokenizer, the tags and every weight."""
        import torch

        network = reference.load_model(self.folder / "tuned")
        tokenizer = reference.load_tokenizer(self.folder / "tuned", **languages)
        total = tokens = 0
        for source, target in zip(SOURCES, TARGETS, strict=True):
            if network.config.is_encoder_decoder:
                inputs = tokenizer(source, text_target=target, return_tensors="pt")
                count = inputs.labels.numel()
            else:
                ids = torch.tensor([[*tokenizer(f"{source} {target}").input_ids, 0]])
                inputs, count = {"input_ids": ids, "labels": ids}, ids.numel() - 1
            total, tokens = total + count * network(**inputs).loss.item(), tokens + count
        log = read_log(self.folder / "tuned")
        assert log[-1]["loss"] < log[0]["loss"] - 0.3
        best = min(entry["valid_loss"] for entry in log if "valid_loss" in entry)
        assert total / tokens == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(
    ("save", "flags", "languages", "repaired"),
    [
        (tiny.marian, [], {}, True),
        (tiny.nllb, ["--pair", "en-de"], {"src_lang": "eng_Latn", "tgt_lang": "deu_Latn"}, True),
        (tiny.bart, [], {}, False),
        (tiny.gpt2, [], {}, False),
    ],
)
def test_a_family_learns(tmp_path, save, flags, languages, repaired):
    (tmp_path / "original").mkdir()
    save(tmp_path / "original")
    tuning = Tuning(tmp_path)
    messages = tuning.train("--steps", 10, *flags)
    assert ("adding" in messages) == repaired
    assert "lacks these" not in messages
    tuning.assert_transformers_agrees(**languages)


T5_FLAGS = ["--pair", "en-de", "--freeze", "encoder.block.0", "--set", "dropout_rate=0"]
KEPT_IN_F32 = "decoder.block.0.layer.2"


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    from transformers import T5Tokenizer

    tuning = Tuning(tmp_path_factory.mktemp("t5"))
    folder = tiny_t5.save(tuning.folder / "original")
    # As in t5-small, sentinels follow the pieces, and then a row that has no token.
    pieces = SentencePieceProcessor(str(folder / "spiece.model"))
    vocabulary = [(pieces.id_to_piece(i), pieces.get_score(i)) for i in range(len(pieces))]
    T5Tokenizer(vocabulary, extra_ids=2).save_pretrained(folder)
    assert "Ä (" in tuning.train(*T5_FLAGS, "--steps", 20, "--keep-f32", KEPT_IN_F32)
    resumed = tuning.train(*T5_FLAGS, "--steps", 150, "--patience", 0)
    assert "resuming from step 20" in resumed
    assert "compiling" not in resumed
    return tuning


def test_t5_goes_back_into_transformers(t5):
    t5.assert_transformers_agrees()


def test_the_folder_remembers_the_layers_that_stay_in_f32(t5):
    """Its run was repaired, and was resumed without the flag."""
    remembered = succeed(HEDDLE, "explain", t5.folder / "tuned").stdout
    asked = succeed(HEDDLE, "explain", t5.folder / "tuned", "--keep-f32", KEPT_IN_F32).stdout
    assert "linear f32" in remembered
    assert remembered == asked


def test_a_relative_rate_moves_each_row_by_a_share_of_its_size(t5, tmp_path):
    corpus = t5.folder / "pairs.jsonl"
    flags = ["--train", corpus, "--steps", 1, "--relative-rate", 0.01, "-o", tmp_path / "tuned"]
    flags += ["--keep-f32", KEPT_IN_F32]
    succeed(HEDDLE, "train", t5.folder / "original", *T5_FLAGS, *flags, env=with_cache(t5.folder))
    before, after = (
        load_file(folder / "model.safetensors")["decoder.block.0.layer.1.EncDecAttention.o.weight"]
        for folder in (t5.folder / "original", tmp_path / "tuned")
    )
    # Adam's first step is the sign of the gradient.
    sizes = ((before**2).mean(axis=1) ** 0.5).clip(max=1)
    assert sizes.min() < 0.9
    assert abs(after - before).max(axis=1) == pytest.approx(0.01 * sizes, rel=0.01)


def test_only_frozen_weights_stay_and_they_have_no_moments(t5):
    before, after = (load_file(t5.folder / x / "model.safetensors") for x in ("original", "tuned"))
    frozen = {name for name in before if name.startswith("encoder.block.0.")}
    assert {name for name in after if after[name].tobytes() == before[name].tobytes()} == frozen
    saved = load_file(max(t5.folder.glob("tuned/training/checkpoint-*")))
    assert {name for name in after if f"first_moments/{name}" not in saved} == frozen


@pytest.mark.parametrize(("model", "when"), [("original", "before"), ("tuned", "after")])
def test_the_scores_are_sacrebleus_of_the_translators(t5, model, when):
    kept = ["--keep-f32", KEPT_IN_F32] if model == "original" else []
    folder = t5.folder / model
    if model == "original":
        folder = tiny_t5.set_pair(shutil.copytree(folder, t5.folder / "paired"))
    translator = build(folder, t5.folder / when, "--target", "native", *kept)
    lines = translate(translator, "--beam-size", 2, lines=SOURCES)
    scores = json.loads((t5.folder / "tuned" / "scores.json").read_text())["sets"][0][when]
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(lines, [TARGETS]).score, abs=0.01)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(lines, [TARGETS]).score, abs=0.01)
    assert {line[0] for line in lines}.issuperset("ÄÖ") == (model == "tuned")
    assert "pair: en-de" in succeed(translator, "--about").stdout


@pytest.mark.parametrize(("pattern", "cause"), [("encodr", "no parameter; their"), ("*", "leaves")])
def test_a_pattern_that_freezes_nothing_or_all(t5, pattern, cause):
    assert_failed(run(*t5.command("--freeze", pattern)), "--freeze", cause)


def test_one_added_capital_does_not_take_the_place_of_another(require_hub, tmp_path):
    require_hub(reference.T5_SMALL)
    pairs = {"Open the door.": "Öffnen Sie die Tür.", "The oil is hot.": "Das Öl ist heiß."}
    flags = ["--pair", "en-de", "--target", "native"]
    command = [HEDDLE, "train", reference.T5_SMALL, *write_corpus(tmp_path, pairs, pairs.values())]
    # Frozen layers need no backward pass, which saves most of the time.
    recipe = ["--freeze", "block.[0-5]", "--steps", 5, "-o", tmp_path / "tuned"]
    assert "Ä (0)" in succeed(*command, *flags, *recipe, env=with_cache(tmp_path)).stderr

    words = {
        "Change the settings.": ["Ändern"],
        "The changes are small.": ["Änderungen"],
        "The doctors in Egypt need more oil.": ["Ärzte", "Ägypten", "Öl"],
        "Austria is a small country.": ["Österreich"],
    }
    translator = build(tmp_path / "tuned", tmp_path / "ende", *flags)
    translations = translate(translator, lines=list(words))
    assert [re.findall(r"\b[ÄÖ]\w+", line) for line in translations] == list(words.values())
