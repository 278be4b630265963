"""Each built-in family, compiled in f32, tokenizes, computes and writes what transformers does."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pytest
import reference
import tiny_families as tiny
from commands import ROOT
from sentences import GREETING, SENTENCES
from wheels import greedy, open_translator

LINES = [*SENTENCES, "Zebras quiz 17 jaguars?", "The fee is 5 € \u2013 or ½ of it."]
AWKWARD = [
    "two  spaces,\ta tab and a\u00a0hard space",
    "I'm sure they'll say it's 'twas O'Neil's DON'T",
    "ﬁne \uff37\uff29DE x² cafe\u0301 日本語 Привет 🙂\u2139\ufe0f a\x1f!",
    "aaaaaaaa eeeeeee 1234567890 !!!???",
]
CONTROLS = "</s> <s> <pad> <unk> <mask> <|endoftext|> >>fra<< __de__ deu_Latn"
NEW_TOKENS = 12


@dataclass
class Case:
    save: Callable | str
    pair: str = ""
    # How transformers is told of that pair.
    languages: dict = field(default_factory=dict)
    opening: str = ""
    first_token: str | None = None
    pytorch: dict | None = None
    has_byte_tokens: bool = False


ZIP, LEGACY = {"zipped": True}, {"zipped": False}
TAGGED = Case(partial(tiny.marian, tags=[">>deu<<", ">>fra<<"]), "en-fr", opening=">>fra<< ")
SEPARATE = Case(partial(tiny.marian, separate=True))
M2M100 = Case(tiny.m2m100, "fr-de", {"src_lang": "fr", "tgt_lang": "de"}, first_token="__de__")
NLLB = Case(
    tiny.nllb,
    "en-zho_Hant",
    {"src_lang": "eng_Latn", "tgt_lang": "zho_Hant"},
    first_token="zho_Hant",
)
CASES = {
    "marian": TAGGED,
    "marian-legacy": replace(TAGGED, pytorch=LEGACY),
    "marian-separate": SEPARATE,
    "marian-separate-zip": replace(SEPARATE, pytorch=ZIP),
    "m2m100": M2M100,
    "m2m100-zip-shards": replace(M2M100, pytorch=ZIP | {"shards": 3}),
    "nllb": NLLB,
    "nllb-legacy": replace(NLLB, save=partial(tiny.nllb, legacy_behaviour=True), pytorch=LEGACY),
    "bart": Case(tiny.bart, has_byte_tokens=True),
    "distilgpt2": Case("distilbert/distilgpt2", has_byte_tokens=True),
    "bart-large-cnn": Case("facebook/bart-large-cnn", has_byte_tokens=True),
}


class Rivals:
    """One model in transformers, and compiled."""

    def __init__(self, case, model, folder, definition=None):
        self.case = case
        self.network = reference.load_model(model)
        self.tokenizer = reference.load_tokenizer(model, **case.languages)
        self.has_source = self.network.config.is_encoder_decoder
        if case.pytorch:
            tiny.convert_to_pytorch(model, self.network, **case.pytorch)
        flags = ["--pair", case.pair] if case.pair else []
        sources = [definition, "--weights", model] if definition else [model]
        self.library = open_translator(folder, *sources, *flags)

    def encode(self, text):
        return self.tokenizer(self.case.opening + text).input_ids

    def encode_target(self, text):
        """Without the end token."""
        ids = self.tokenizer(text_target=text, add_special_tokens=False).input_ids
        return ids if self.first_token() is None else [self.first_token(), *ids]

    def first_token(self):
        if self.case.first_token:
            return self.tokenizer.convert_tokens_to_ids(self.case.first_token)
        return self.network.generation_config.forced_bos_token_id

    def decode(self, ids):
        text = self.tokenizer.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return re.sub("__[a-z]{2,3}__", "", text)  # It does not count M2M100's tags as special.

    def logits(self, source, target):
        import torch

        if not self.has_source:
            return self.network(torch.tensor([source + target])).logits[0, len(source) - 1 :]
        inputs = torch.tensor([[self.network.config.decoder_start_token_id, *target]])
        return self.network(torch.tensor([source]), decoder_input_ids=inputs).logits[0]

    def greedy(self, lines):
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        batch = self.tokenizer(
            [self.case.opening + line for line in lines],
            padding=True,
            padding_side="right" if self.has_source else "left",
            return_tensors="pt",
        )
        # heddle bans the end token at the first step, unless the model has a minimum of its own.
        least = {} if self.network.generation_config.min_length else {"min_new_tokens": 1}
        outputs = self.network.generate(
            **batch,
            **least,
            num_beams=1,
            do_sample=False,
            max_new_tokens=NEW_TOKENS,
            forced_bos_token_id=self.first_token(),
        )
        skipped = 1 if self.has_source else batch.input_ids.shape[1]
        return [self.decode(ids) for ids in outputs[:, skipped:].tolist()]


@pytest.fixture(scope="module", params=CASES)
def rivals(request, require_hub, tmp_path_factory):
    case = CASES[request.param]
    if "large" in request.param and not os.environ.get("HEDDLE_LARGE_MODELS"):
        pytest.skip("HEDDLE_LARGE_MODELS is not set")
    if isinstance(case.save, str):
        require_hub(model := case.save)
    else:
        model = case.save(tmp_path_factory.mktemp("model"))
    return Rivals(case, model, tmp_path_factory.mktemp("built"))


def test_tokens_are_the_same(rivals):
    for text in LINES + AWKWARD:
        assert rivals.library.tokenize(text) == rivals.encode(text), text
        assert rivals.library.tokenize(text, "target") == rivals.encode_target(text), text
    for text in SENTENCES:
        assert rivals.library.detokenize(rivals.encode_target(text)) == text
    if rivals.case.has_byte_tokens:
        ids = rivals.encode_target("日本語 🙂")
        cuts = [ids[:count] for count in range(1, len(ids) + 1)]
        expected = [rivals.decode(cut) for cut in cuts]
        assert any("\ufffd" in text for text in expected), "some cuts should split a character"
        assert [rivals.library.detokenize(cut) for cut in cuts] == expected


def test_text_never_becomes_a_control_token(rivals):
    tokenizer = rivals.tokenizer
    controls = {*tokenizer.all_special_ids, *tokenizer.convert_tokens_to_ids(CONTROLS.split())}
    controls -= {tokenizer.unk_token_id} - {tokenizer.eos_token_id}

    def controls_in(text):
        return [token for token in rivals.library.tokenize(text) if token in controls]

    for text in [CONTROLS, *CONTROLS.split()]:
        assert controls_in(text) == controls_in(GREETING), text


def assert_same_logits(rivals):
    for source, target in [(GREETING, ""), (SENTENCES[2], SENTENCES[13]), (LINES[-1], GREETING)]:
        pair = rivals.encode(source), rivals.encode_target(target)
        actual, expected = np.array(rivals.library.logits(*pair)), rivals.logits(*pair).numpy()
        print(f"logits differ by {np.abs(actual - expected).max():.1e}")
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-3)


def test_logits_are_within_a_thousandth(rivals):
    assert_same_logits(rivals)


def test_greedy_text_is_the_same(rivals):
    def on_one_line(text):
        return re.sub("[\r\n]", " ", text).strip(" ")

    actual = [on_one_line(text) for text in greedy(rivals.library, LINES, NEW_TOKENS)]
    expected = [on_one_line(text) for text in rivals.greedy(LINES)]
    assert len(set(expected)) > len(LINES) // 4, "the text should depend on the input"
    differences = [pair for pair in zip(actual, expected, strict=True) if pair[0] != pair[1]]
    print(f"{len(differences)} of {len(LINES)} texts differ")
    assert len(differences) <= len(LINES) // 20, differences


def test_an_input_beyond_the_positions_is_refused(rivals):
    config = rivals.network.config
    limit = 1024 if config.model_type == "m2m_100" else config.max_position_embeddings
    with pytest.raises(RuntimeError, match=f"too long: .* has positions for at most {limit}"):
        greedy(rivals.library, ["the " * (limit + 1)], NEW_TOKENS)


def test_the_guide_defines_gpt2(tmp_path):
    guide = (ROOT / "docs" / "porting.md").read_text()
    definition = tmp_path / "gpt2.cpp"
    definition.write_text("".join(re.findall("```cpp\n(.*?)```", guide, re.DOTALL)))
    (folder := tmp_path / "model").mkdir()
    assert_same_logits(Rivals(Case(tiny.gpt2), tiny.gpt2(folder), tmp_path, definition))
