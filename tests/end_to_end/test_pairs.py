"""One translator has several language pairs, and each gives what transformers does for it."""

import json
import re

import pytest
import reference
import tiny_families as tiny
import tiny_t5
from commands import build, run, succeed, translate
from sentences import SENTENCES

NEW_TOKENS = 8
LINES = SENTENCES[:6]
SEARCH = ["--raw", "--beam-size", 1, "--max-length", NEW_TOKENS]


def build_exact(folder, pairs):
    flags = ["--pair", pairs, "--precision", "f32", "--target", "native"]
    return build(folder, folder / "translator", *flags)


def assert_as_transformers(folder, command, opening="", first_token=None, **languages):
    network = reference.load_model(folder)
    tokenizer = reference.load_tokenizer(folder, **languages)
    batch = tokenizer([opening + line for line in LINES], padding=True, return_tensors="pt")
    forced = tokenizer.convert_tokens_to_ids(first_token) if first_token else None
    outputs = network.generate(
        **batch,
        num_beams=1,
        min_new_tokens=2 if forced else 1,
        max_new_tokens=NEW_TOKENS,
        forced_bos_token_id=forced,
    )
    texts = tokenizer.batch_decode(
        outputs[:, 2 if forced else 1 :],
        skip_special_tokens=True,
        clean_up_tokenization_spaces=False,
    )
    # transformers does not count M2M100's tags as special.
    texts = [re.sub("__[a-z]{2,3}__", "", text) for text in texts]
    actual = translate(*command, *SEARCH, lines=LINES)
    assert [text.strip() for text in actual] == [text.strip() for text in texts]
    return actual


def assert_refuses(translator, pair, mention):
    result = run(translator, "--pair", pair, lines=LINES)
    assert (result.returncode, result.stdout) == (2, "")
    assert mention in result.stderr


def test_all_of_a_t5s_prefixes(tmp_path):
    tiny_t5.save(tmp_path)
    prefixes = {"de": "the house: ", "fr": "water is: "}
    tasks = {f"translation_en_to_{to}": {"prefix": prefix} for to, prefix in prefixes.items()}
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"task_specific_params": tasks}))
    scores = [*SEARCH, "--json"]
    translator = build_exact(tmp_path, "en-fr")
    french, size_of_one = translate(translator, *scores, lines=LINES), translator.stat().st_size
    translator = build_exact(tmp_path, "all")
    assert translator.stat().st_size < size_of_one + 100_000
    assert translate(translator, "--pair", "en-fr", *scores, lines=LINES) == french
    assert translate(translator, *scores, lines=LINES) != french
    assert_refuses(translator, "en-it", "en-de, en-fr")


def test_a_list_of_marians_pairs(tmp_path):
    folder = tiny.marian(tmp_path, tags=[">>deu<<", ">>fra<<", ">>ita<<"])
    translator = build_exact(folder, "en-fr,en-de")
    french = assert_as_transformers(folder, [translator], ">>fra<< ")
    german = assert_as_transformers(folder, [translator, "--pair", "en-de"], ">>deu<< ")
    assert french != german
    assert "pairs: en-fr, en-de\n" in succeed(translator, "--about").stdout
    assert_refuses(translator, "en-it", "built with en-fr, en-de")


@pytest.mark.parametrize("tags_follow_the_source", [False, True])
def test_all_of_nllbs_pairs(tmp_path, tags_follow_the_source):
    folder = tiny.nllb(tmp_path, legacy_behaviour=tags_follow_the_source)
    translator = build_exact(folder, "all")
    for flags, source, target in [
        ([], "eng_Latn", "deu_Latn"),
        (["--pair", "fr-zho_Hant"], "fra_Latn", "zho_Hant"),
        (["--pair", "deu_Latn-en"], "deu_Latn", "eng_Latn"),
    ]:
        assert_as_transformers(folder, [translator, *flags], first_token=target, src_lang=source)
    assert_refuses(translator, "en-it", "any two of de, en, fr, zho_Hans, zho_Hant")
    assert_refuses(translator, "en-zh", "one of en-zho_Hans, en-zho_Hant")


def test_the_9900_pairs_of_m2m100_take_little_room(tmp_path):
    folder = tiny.m2m100(tmp_path)
    size_of_one = build_exact(folder, "zu-af").stat().st_size
    translator = build_exact(folder, "all")
    assert translator.stat().st_size < size_of_one + 100_000
    command = [translator, "--pair", "zu-af"]
    assert_as_transformers(folder, command, first_token="__af__", src_lang="zu")
