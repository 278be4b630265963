"""The tokenizers of language models give the tokens and the text of the `tokenizers` library."""

import functools
import itertools
import json
import os
import random
import time
import unicodedata
from pathlib import Path

import pytest
import tiny_families
import tiny_tokenizers as tiny
from commands import BINARIES, assert_failed, run, split_lines, translate
from sentencepiece import SentencePieceProcessor
from sentences import SENTENCES
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models
from tokenizers import normalizers as normal
from tokenizers import pre_tokenizers as pre

TOKENIZE = BINARIES / "heddle-tokenize"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
# A model's vocabulary is often rounded up beyond its tokenizer's.
SPARE_ROWS = 7

# What the steps treat specially: spaces of all kinds, contractions, numbers, marks that compose or
# change places, parts of Hangul, SentencePiece's own spellings, and bytes that a vocabulary lacks.
AWKWARD = [
    *"     \t\n\r\v\f\x04\x1c\x85\xa0\xad\u180e\u200b\u200d\u2028\u3000\ufeff\ufffd",
    *["  ", "\r\n", "'s", "'S", "'\u017f", "'ll", "'RE", "1", "2014", "²", "½", "\u0663", "\u2167"],
    *"\u0301\u0308\u0323\u0344\u212b\ufb01\u1100\u1161\u11a7\u11a8\uac00\u0958_.,!-",
    *["▁", "▁▁", "<0x41>", "😀", "👩\u200d👧", "\U00040000", "\U000e0041", "\U0010ffff"],
]


@functools.cache
def settled_characters():
    """Characters that are old enough for all libraries to agree on, by their category."""
    categories = {}
    for character in map(chr, range(1, 0x20100)):
        if (category := unicodedata.ucd_3_2_0.category(character)) not in ("Cn", "Cs"):
            categories.setdefault(category, []).append(character)
    return list(categories.values())


def random_texts(tokenizer, count=1500):
    """Seeded mixtures of any characters, awkward ones, known words and the added tokens."""
    generator = random.Random(1)
    words = " ".join(tiny.CORPUS).split(" ")
    added = [token.content for token in tokenizer.get_added_tokens_decoder().values()] or [""]

    def fragment():
        characters = generator.choice(settled_characters())
        [source] = generator.choices([characters, AWKWARD, words, added], [3, 5, 3, 1])
        return generator.choice(source)

    return ["".join(fragment() for _ in range(generator.randrange(14))) for _ in range(count)]


def ask(folder, rows, requests):
    """The tokens of each request that is a text, and the text of each that is a list of tokens."""
    answers = translate(TOKENIZE, folder, rows, lines=[json.dumps(each) for each in requests])
    return [json.loads(answer) for answer in answers]


def assert_same(folder, tokenizer, texts):
    """Compares the tokens of `texts`, their decoding, and that of tokens in no sensible order."""
    rows = tokenizer.get_vocab_size() + SPARE_ROWS
    tokenizer.encode_special_tokens = True  # The library then cuts their names up like any text.
    encoded = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    generator = random.Random(2)
    sequences = encoded + [generator.choices(range(rows), k=6) for _ in range(300)]
    # heddle never writes NUL.
    decoded = [text.replace("\0", "\ufffd") for text in tokenizer.decode_batch(sequences)]
    requests = texts + sequences
    answers = ask(folder, rows, requests)
    for request, answer, expected in zip(requests, answers, encoded + decoded, strict=True):
        assert answer == expected, ascii(request)


@pytest.fixture(scope="module")
def news():
    """Both sides of newstest2014."""
    folder = Path(os.environ.get("HEDDLE_DATA", ""), "newstest2014")
    if not folder.is_dir():
        pytest.skip("HEDDLE_DATA is not set to a folder that holds newstest2014")
    sides = [(folder / f"newstest2014.{side}").read_bytes().decode() for side in ("en", "de")]
    return split_lines("".join(sides))


@pytest.fixture(scope="module", params=[*tiny.KINDS, SMOLLM2])
def saved(request, tmp_path_factory, require_hub):
    """A folder, and the library's reading of its tokenizer."""
    if request.param in tiny.KINDS:
        folder = tmp_path_factory.mktemp("tokenizer")
        return folder, tiny.KINDS[request.param](folder)
    from huggingface_hub import hf_hub_download

    require_hub(request.param)
    hf_hub_download(request.param, "tokenizer_config.json")
    path = hf_hub_download(request.param, "tokenizer.json")
    return Path(path).parent, Tokenizer.from_file(path)


def test_news(saved, news):
    assert_same(*saved, news)


def test_random_unicode(saved):
    assert_same(*saved, random_texts(saved[1]))


@functools.cache
def model_that_merges_any_pair():
    """Its tokens show nearly every end of a word, which those of a trained one seldom do."""
    alphabet = sorted(pre.ByteLevel.alphabet())
    merges = list(itertools.product(alphabet, repeat=2))
    random.Random(3).shuffle(merges)
    names = alphabet + [left + right for left, right in merges]
    return models.BPE({name: number for number, name in enumerate(names)}, merges)


@pytest.mark.parametrize("save", [tiny.smollm2, tiny.llama3, tiny.qwen, tiny.hunyuan])
def test_words_end_at_the_same_places(save, tmp_path):
    original, tokenizer = save(tmp_path), Tokenizer(model_that_merges_any_pair())
    tokenizer.normalizer, tokenizer.pre_tokenizer = original.normalizer, original.pre_tokenizer
    tokenizer.decoder = original.decoder
    assert_same(tmp_path, tiny.save(tmp_path, tokenizer), random_texts(tokenizer))


def test_text_never_becomes_a_control_token(saved):
    folder, tokenizer = saved
    added = tokenizer.get_added_tokens_decoder()
    controls = {number: token.content for number, token in added.items() if token.special}
    frame, *answers = ask(folder, tokenizer.get_vocab_size(), ["", *controls.values()])
    for answer in answers:
        assert len(answer) > len(frame)
        assert not controls.keys() & answer[len(frame) :]


@pytest.mark.parametrize("kind", tiny.KINDS)
def test_transformers_agrees(kind, tmp_path):
    """Some of its classes build a pipeline of their own, in place of the file's."""
    from transformers import AutoTokenizer

    rows = tiny.KINDS[kind](tmp_path).get_vocab_size()
    expected = AutoTokenizer.from_pretrained(tmp_path)(tiny.CORPUS).input_ids
    assert ask(tmp_path, rows, tiny.CORPUS) == expected


@pytest.mark.parametrize(
    "save",
    [
        tiny.llama3,
        tiny.qwen,
        tiny.llama2,
        tiny.gemma,
        *(functools.partial(tiny.mistral, prepend_scheme=s) for s in ("first", "always", "never")),
    ],
)
def test_the_options_of_added_tokens(save, tmp_path):
    tokenizer = save(tmp_path)
    for normalized, (word, left, right, plain) in [
        (True, ("loom", "[left]", "[right]", "heddle bar")),
        (False, ("weft", "{left}", "{right}", "heddle")),
    ]:
        added = functools.partial(AddedToken, normalized=normalized)
        tokenizer.add_tokens([added(word, single_word=True), added(plain)])
        tokenizer.add_tokens([added(left, lstrip=True), added(right, rstrip=True)])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    assert_same(tmp_path, tokenizer, random_texts(tokenizer))


BEHAVIOURS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]
SPLITS = {
    **{name: pre.Split(Regex(r"[\se]"), name) for name in BEHAVIOURS},
    **{f"{name}, inverted": pre.Split(Regex(r"[\se]"), name, invert=True) for name in BEHAVIOURS},
    "literal": pre.Split(".", "isolated"),
    "empty matches": tiny.isolate(r"\d*"),
    "lines and scripts": tiny.isolate(r"^.|.$|\p{Han}+|[]\u0065]"),
    "runs of digits": pre.Digits(individual_digits=False),
}


@pytest.mark.parametrize("name", SPLITS)
def test_each_way_to_split(name, tmp_path):
    tokenizer = tiny.save(tmp_path, tiny.byte_level([SPLITS[name]]))
    assert_same(tmp_path, tokenizer, random_texts(tokenizer, 300))


@pytest.mark.parametrize(
    "normalizer", [normal.NFD(), normal.NFKC(), normal.Replace(Regex(r"\A +| +\z|\s{2,}"), "_")]
)
def test_each_normaliser_and_a_prefix_space(normalizer, tmp_path):
    tokenizer = tiny.byte_level([])
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre.ByteLevel(add_prefix_space=True)
    tiny.save(tmp_path, tokenizer, add_prefix_space=True)
    assert_same(tmp_path, tokenizer, random_texts(tokenizer, 500))


@pytest.mark.parametrize("fuses", [False, True])
def test_unknown_characters_without_byte_fallback(fuses, tmp_path):
    vocabulary, merges = tiny.learn_merges(pre.Metaspace(), ["<unk>"])
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=fuses))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normal.NFKC(), pre.Metaspace()
    tokenizer.decoder = decoders.Metaspace()
    tiny.save(tmp_path, tokenizer)
    texts = random_texts(tokenizer, 300)
    encoded = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    decoded = [text.replace("<unk>", "⁇") for text in tokenizer.decode_batch(encoded)]
    assert ask(tmp_path, len(vocabulary), texts + encoded) == encoded + decoded


def test_merges_written_as_strings(tmp_path):
    tokenizer = tiny.llama2(tmp_path)
    contents = json.loads(tokenizer.to_str())
    contents["model"]["merges"] = [" ".join(merge) for merge in contents["model"]["merges"]]
    (tmp_path / "tokenizer.json").write_text(json.dumps(contents))
    assert_same(tmp_path, tokenizer, tiny.CORPUS)


def test_usual_names_are_control_tokens_only_where_the_files_may_not_say(tmp_path):
    """BART's vocabulary has a <|endoftext|> that no file calls special, and Qwen's has a <s>."""
    for splits, expected in [([], ""), ([tiny.isolate(tiny.QWEN_WORDS)], "<s>")]:
        contents = json.loads(tiny.byte_level(splits, ["<s>", "</s>"], use_regex=True).to_str())
        del contents["added_tokens"][0]
        (tmp_path / "tokenizer.json").write_text(json.dumps(contents))
        assert ask(tmp_path, tiny.SIZE, [[0, 1]]) == [expected]


def test_qwen_without_tokenizer_json(tmp_path):
    tokenizer = tiny.qwen(tmp_path)
    (tmp_path / "tokenizer.json").unlink()
    tokenizer.model.save(str(tmp_path))
    added = tokenizer.get_added_tokens_decoder()
    config = {
        "tokenizer_class": "Qwen2Tokenizer",
        "added_tokens_decoder": {number: token.__getstate__() for number, token in added.items()},
    }
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert_same(tmp_path, tokenizer, random_texts(tokenizer, 500))


def train_with_bytes(path, **settings):
    tiny_families.train_pieces(path, SENTENCES, 420, byte_fallback=True, **settings)
    return SentencePieceProcessor(str(path))


def assert_same_as_sentencepiece(folder, pieces, opening=()):
    texts = random_texts(Tokenizer(models.BPE()))
    encoded = pieces.encode(texts)
    expected = [[*opening, *ids] for ids in encoded] + [pieces.decode(ids) for ids in encoded]
    assert ask(folder, len(pieces) + SPARE_ROWS, texts + encoded) == expected


def test_mt5_in_either_file(tmp_path):
    pieces = train_with_bytes(tmp_path / "spiece.model")
    assert_same_as_sentencepiece(tmp_path, pieces)

    vocabulary = [(pieces.id_to_piece(i), pieces.get_score(i)) for i in range(len(pieces))]
    tokenizer = Tokenizer(models.Unigram(vocabulary, pieces.unk_id(), byte_fallback=True))
    characters = tiny_families.precompiled_charsmap(tmp_path / "spiece.model")
    tokenizer.normalizer, tokenizer.pre_tokenizer = normal.Precompiled(characters), pre.Metaspace()
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    tiny.save(tmp_path, tokenizer)
    (tmp_path / "spiece.model").unlink()
    assert_same_as_sentencepiece(tmp_path, pieces)


def test_tokenizer_model_counts_only_without_tokenizer_json(tmp_path):
    pieces = train_with_bytes(
        tmp_path / "tokenizer.model",
        model_type="bpe",
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        user_defined_symbols=["<turn>", "<b>"],
    )
    config = {"add_bos_token": True, "additional_special_tokens": ["<turn>"]}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert_same_as_sentencepiece(tmp_path, pieces, [pieces.bos_id()])
    # SentencePiece itself would read both of these symbols.
    [ids] = ask(tmp_path, len(pieces), ["<turn><b>"])
    assert pieces.piece_to_id("<turn>") not in ids
    assert pieces.piece_to_id("<b>") in ids
    assert pieces.decode(ids) == "<turn><b>"

    assert_same(tmp_path, tiny.mistral(tmp_path), tiny.CORPUS)


@pytest.mark.parametrize("kind", ["qwen", "hunyuan", "gemma"])
def test_long_runs_are_neither_slow_nor_cut_short(kind, tmp_path):
    """Quadratic work on any of these would take minutes."""
    rows = tiny.KINDS[kind](tmp_path).get_vocab_size()
    size = 200_000
    texts = [unit * size + "x" for unit in (" ", "\n", "e", "1", "!", "<")]
    texts.append("x" + "\u0315" * size + "\u0323" * size)
    start = time.monotonic()
    encoded = ask(tmp_path, rows, texts)
    assert time.monotonic() - start < 30
    assert [sorted(text) for text in ask(tmp_path, rows, encoded)] == [*map(sorted, texts)]


def split_by(pattern):
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}


@pytest.mark.parametrize(
    ("kind", "change", "mentions"),
    [
        ("qwen", {"normalizer": {"type": "Lowercase"}}, ["normalizer Lowercase"]),
        ("qwen", {"decoder": {"type": "WordPiece"}}, ["decoder WordPiece"]),
        ("gemma", {"decoder": None}, ["the decoder []"]),
        ("gemma", {"pre_tokenizer": {"type": "Punctuation"}}, ["pre_tokenizer Punctuation"]),
        ("gemma", {"pre_tokenizer": {"type": "Split"}}, ["is not a tokenizer", "behavior"]),
        ("gemma", {"pre_tokenizer": split_by("(a")}, ['pattern "(a"', "missing closing"]),
        ("gemma", {"pre_tokenizer": split_by(r"\w+")}, [r"it has '\w'"]),
        ("gemma", {"pre_tokenizer": split_by("[a-z&&b]")}, ["it has '&&'"]),
        ("gemma", {"pre_tokenizer": split_by(r"\d{1,3}+")}, ["it has '{1,3}+'"]),
        (
            "qwen",
            {"pre_tokenizer": {"type": "Sequence", "pretokenizers": 2 * [{"type": "ByteLevel"}]}},
            ["after ByteLevel"],
        ),
    ],
)
def test_a_component_that_heddle_cannot_follow(kind, change, mentions, tmp_path):
    contents = json.loads(tiny.KINDS[kind](tmp_path).to_str())
    (tmp_path / "tokenizer.json").write_text(json.dumps(contents | change))
    assert_failed(run(TOKENIZE, tmp_path, 2000), "tokenizer.json", *mentions)


def test_a_vocabulary_that_would_drop_visible_text(tmp_path):
    tiny.save(tmp_path, tiny.byte_level([], lacking="~"))
    assert_failed(run(TOKENIZE, tmp_path, 2000), "no token for the byte 126")
