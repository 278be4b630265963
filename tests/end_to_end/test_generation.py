"""Generation settings give transformers' tokens, and a model without a source continues prompts."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import reference
import tiny_families
import tiny_t5
from commands import assert_failed, build, join_ids, run, succeed, translate
from sentencepiece import SentencePieceProcessor
from sentences import SENTENCES

LINES = SENTENCES[:4]
SETTINGS = {
    "forced_bos_token_id": 17,
    "forced_eos_token_id": 1,
    "min_length": 7,
    "max_length": 25,
    "no_repeat_ngram_size": 2,
    "repetition_penalty": 1.3,
}
NO_SETTINGS = ["--first-token", "none", "--last-token", "none", "--min-length", 1]
NO_SETTINGS += ["--no-repeat-ngram", 0, "--repetition-penalty", 1, "--no-model-bans"]
PROMPTED = """\
#include <heddle/heddle.h>
using namespace heddle;

Tensor define(Model &model) {
  Tensor table = parameter("embedding", {50, 16}, {.deviation = 1});
  Tensor places = parameter("positions", {24, 16}, {.deviation = 1});
  Tensor y = embed(table, model.target()) + embed(places, positions(model.target()));
  for (Scope layer : {"first", "second"})
    y = y + attention(linear(layer, y, 16), y, y, {.heads = 2, .mask = Mask::Causal});
  return linear("output", y, 50);
}
HEDDLE_MODEL(define)
"""


class ModelWithSettings:
    """A tiny T5 with generation settings, in transformers and compiled."""

    def __init__(self, folder):
        self.folder = tiny_t5.save(folder / "model", num_decoder_layers=2)
        self.pieces = SentencePieceProcessor(model_file=str(self.folder / "spiece.model"))
        self.network = reference.load_model(self.folder)
        self.network.set_attn_implementation("eager")
        # Bans that would never apply would test nothing.
        tokens = self.generate(LINES[0], **SETTINGS)
        self.settings = {
            **SETTINGS,
            "bad_words_ids": [tokens[1:3], [1]],
            "suppress_tokens": [tokens[4]],
        }
        path = self.folder / "generation_config.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **self.settings}))
        flags = ["--precision", "f32", "--target", "native"]
        self.translator = build(self.folder, folder / "translator", *flags, "--attention-maps")

    def source(self, line):
        import torch

        return torch.tensor([[*self.pieces.encode(line), 1]])

    def generate(self, line, **settings):
        return self.network.generate(self.source(line), **settings)[0, 1:].tolist()

    def expected(self, **settings):
        outputs = [self.generate(line, **settings) for line in LINES]
        return [self.pieces.decode([t for t in ids if t < len(self.pieces)]) for ids in outputs]

    def greedy(self, *flags):
        return translate(self.translator, "--raw", "-b", 1, *flags, lines=LINES)


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return ModelWithSettings(tmp_path_factory.mktemp("generation"))


def test_the_settings_of_a_folder(subject):
    assert subject.greedy() == subject.expected(**subject.settings)


def test_flags_replace_the_settings(subject):
    plain = subject.expected(max_new_tokens=12, min_new_tokens=1)
    assert subject.greedy(*NO_SETTINGS, "--max-length", 12) == plain
    first = subject.generate(LINES[0], max_new_tokens=2)
    for flags, settings in [
        (["--no-repeat-ngram", 3], {"no_repeat_ngram_size": 3}),
        (["--repetition-penalty", 4], {"repetition_penalty": 4.0}),
        (["--first-token", 30], {"forced_bos_token_id": 30}),
        (["--last-token", 31], {"forced_eos_token_id": 31}),
        (["--ban-ids", join_ids(first)], {"bad_words_ids": [first]}),
    ]:
        others = NO_SETTINGS.copy()
        if flags[0] in others:
            del others[others.index(flags[0]) : others.index(flags[0]) + 2]
        expected = subject.expected(max_new_tokens=12, min_new_tokens=1, **settings)
        assert expected != plain, flags
        assert subject.greedy(*others, *flags, "--max-length", 12) == expected, flags


def test_a_marian_folder_runs_as_its_makers_ran_it(tmp_path):
    """Its beam search is that of transformers, though its file also holds an untrained head."""
    (folder := tmp_path / "model").mkdir()
    tiny_families.marian(folder)
    network, tokenizer = reference.load_model(folder), reference.load_tokenizer(folder)
    settings = {"num_beams": 3, "length_penalty": 0.6, "early_stopping": False}
    settings |= {"renormalize_logits": True, "min_length": 3, "max_length": 12}
    settings |= {"suppress_tokens": list(range(5, 10))}
    path = folder / "generation_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    tiny_families.add_untrained_head(folder)
    translator = build(folder, tmp_path / "translator", "--precision", "f32", "--target", "native")

    flagged = settings | {"num_beams": 2, "length_penalty": 2.0}
    for flags, meaning in [([], settings), (["-b", 2, "--length-penalty", 2], flagged)]:
        search = ["--raw", "--beam-margin", "inf", *flags]
        records = translate(translator, "--json", *search, lines=SENTENCES)
        for line, record in zip(SENTENCES, map(json.loads, records), strict=True):
            expected = network.generate(
                **tokenizer(line, return_tensors="pt"),
                **meaning,
                return_dict_in_generate=True,
                output_scores=True,
            )
            text = tokenizer.decode(expected.sequences[0], skip_special_tokens=True)
            assert record["text"] == text
            assert record["score"] == pytest.approx(expected.sequences_scores.item(), abs=1e-3)


def test_a_target_prefix(subject):
    import torch

    prefix = torch.tensor([[0, *subject.pieces.encode("The train")]])
    actual = subject.greedy(*NO_SETTINGS, "--max-length", 15, "--target-prefix", "The train")
    assert actual == subject.expected(decoder_input_ids=prefix, max_length=16)


def test_sampling_follows_the_seed_alone(subject):
    def sample(*flags):
        return translate(subject.translator, "--raw", "--temperature", 3, *flags, lines=LINES * 2)

    first = sample("--seed", 7, "--batch-size", 1, "--threads", 1)
    assert sample("--seed", 7) == first
    assert sample("--seed", 8) != first
    assert first[: len(LINES)] != first[len(LINES) :]
    assert sample("--top-k", 1) == sample("--top-p", 0.001) == subject.greedy() * 2


@pytest.mark.parametrize(
    "setting",
    [{"forced_bos_token_id": 131}, {"bad_words_ids": [4]}, {"no_repeat_ngram_size": "3"}],
    ids=lambda setting: next(iter(setting)),
)
def test_a_setting_that_does_not_fit(subject, setting, assert_refused, tmp_path):
    folder = shutil.copytree(subject.folder, tmp_path / "model")
    (folder / "generation_config.json").write_text(json.dumps(setting))
    mentions = ["generation_config.json", *setting]
    assert_refused(folder, mentions=mentions)


def test_a_flag_that_does_not_fit(subject):
    assert_failed(run(subject.translator, "--ban-ids", "4 131"), "banned", 131)
    assert_failed(run(subject.translator, "--first-token", 131), "first token", 131)
    assert run(subject.translator, "--sample", "-b", 2).returncode == 2


@pytest.mark.parametrize(("layer", "late"), [(0, False), (1, True)])
def test_a_heat_map_shows_the_attention_of_transformers(subject, layer, late, tmp_path):
    import torch

    picture = tmp_path / "map.svg"
    flags = ["--attention-svg", picture, "--attention-layer", layer, *["--attention-late"] * late]
    translate(subject.translator, "--raw", "-b", 1, *flags, lines=LINES[:1])
    target = torch.tensor([[0, *subject.generate(LINES[0], **subject.settings)[:-1]]])
    output = subject.network(
        subject.source(LINES[0]), decoder_input_ids=target, output_attentions=True
    )
    steps = output.cross_attentions[layer][0].mean(0).numpy()
    expected = steps[1:] if late else steps[:-1]

    # The last column is that of the end token.
    _, *squares, frame = ElementTree.parse(picture).findall("{*}rect")
    actual = np.zeros_like(expected)
    for square in squares:
        row, column = (
            (int(square.get(axis)) - int(frame.get(axis))) // int(square.get("width"))
            for axis in "yx"
        )
        actual[row, column] = float(square.get("fill-opacity"))
    np.testing.assert_allclose(actual, expected, atol=0.006)


def test_attention_maps_leave_the_translation_alone(subject):
    lines = [f"{LINES[0]} {LINES[1]}", "", LINES[2]]
    plain = [json.loads(line) for line in translate(subject.translator, "--json", lines=lines)]
    records = translate(subject.translator, "--alignments", lines=lines)
    aligned = [json.loads(line) for line in records]
    assert [record.pop("alignments") for record in aligned][1] == []
    assert aligned == plain
    refused = run(subject.translator, "--alignments", "--attention-layer", 2)
    assert_failed(refused, "no layer 2", "0 to 1")


def test_a_model_without_a_source(tmp_path):
    (tmp_path / "prompted.cpp").write_text(PROMPTED)
    flags = ["--seed", 1, "--target", "native"]
    program = build(tmp_path / "prompted.cpp", tmp_path / "program", *flags)

    # A prompt that is read at once leads where it did when it was written token by token.
    (whole,) = translate(program, "-b", 1, "--min-length", 30, lines=["7"])
    tokens = whole.split()
    assert len(tokens) == 23
    assert len(set(tokens)) > 2
    prompts = [join_ids([7, *tokens[:n]]) for n in range(1, 23)]
    rests = translate(program, "-b", 1, "--min-length", 30, lines=prompts)
    assert rests == [join_ids(tokens[n:]) for n in range(1, 23)]
    assert "the model allows no more" in succeed(program, lines=[prompts[-1]]).stderr

    result = run(program, lines=[join_ids([7] * 24), "7"])
    assert result.returncode == 1
    assert "25 tokens, and the model has positions for at most 24" in result.stderr
    assert [bool(line) for line in result.stdout.splitlines()] == [False, True]
