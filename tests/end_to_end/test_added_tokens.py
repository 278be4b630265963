"""Tokens that were added to a vocabulary, and those around a text, are those of transformers."""

import json

import pytest
import reference
import tiny_families as tiny
import tiny_t5
from sentencepiece import SentencePieceProcessor
from wheels import open_translator

TEXTS = [
    "The heddle lifts a thread.",
    "heddles, a heddle bar and aheddle",
    "heddle",
    "heddleheddle  heddle bar",
    "an Äxe, the loom, a loom or looms and a broadloom",
    "an A\u0308xe and a \uff48eddle",
    "a [left] b [right] c",
]


def add_tokens(folder):
    from transformers import AddedToken

    tokenizer, network = reference.load_tokenizer(folder), reference.load_model(folder)
    tokenizer.add_tokens(["heddle", "heddle bar", "Äx", AddedToken("loom", single_word=True)])
    tokenizer.add_tokens([AddedToken("[left]", lstrip=True, normalized=False)])
    tokenizer.add_tokens([AddedToken("[right]", rstrip=True)])
    tokenizer.add_special_tokens({"extra_special_tokens": ["[secret]"]}, False)
    network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    tokenizer.save_pretrained(folder)
    network.save_pretrained(folder)


def gpt2_with_post_processor(folder):
    """transformers turns the argument into a post_processor in tokenizer.json."""
    reference.load_tokenizer(tiny.gpt2(folder), add_bos_token=True).save_pretrained(folder)


def t5(folder):
    from transformers import T5Tokenizer

    model = tiny_t5.save(folder) / "spiece.model"
    pieces = SentencePieceProcessor(str(model))
    vocabulary = [(pieces.id_to_piece(i), pieces.get_score(i)) for i in range(len(pieces))]
    characters = tiny.precompiled_charsmap(model)
    tokenizer = T5Tokenizer(vocabulary, _spm_precompiled_charsmap=characters, extra_ids=0)
    tokenizer.save_pretrained(folder)


def t5_without_sentencepiece(folder):
    t5(folder)
    (folder / "spiece.model").unlink()


CASES = {
    "marian": (tiny.marian, []),
    "t5": (t5, []),
    "t5-json": (t5_without_sentencepiece, []),
    "nllb": (tiny.nllb, ["--pair", "en-de"]),
    "gpt2": (gpt2_with_post_processor, []),
}


@pytest.mark.parametrize("name", CASES)
def test_added_tokens_are_read_and_written(name, tmp_path):
    save, flags = CASES[name]
    (folder := tmp_path / "model").mkdir()
    save(folder)
    add_tokens(folder)
    tokenizer, library = reference.load_tokenizer(folder), open_translator(tmp_path, folder, *flags)

    for text in TEXTS:
        ids = tokenizer(text).input_ids
        assert library.tokenize(text) == ids, text
    ids = tokenizer(TEXTS[0]).input_ids
    assert tokenizer.convert_tokens_to_ids("heddle") in ids
    assert library.detokenize(ids) == tokenizer.decode(ids, skip_special_tokens=True)
    assert tokenizer.convert_tokens_to_ids("[secret]") not in library.tokenize("a [secret] b")


def test_add_bos_token_begins_a_prompt(tmp_path):
    (folder := tmp_path / "model").mkdir()
    tiny.gpt2(folder)
    (folder / "tokenizer_config.json").write_text(json.dumps({"add_bos_token": True}))
    tokenizer = reference.load_tokenizer(folder)
    ids = open_translator(tmp_path, folder).tokenize(TEXTS[0])
    assert ids == tokenizer(TEXTS[0]).input_ids
    assert ids[0] == tokenizer.bos_token_id
