"""What does not fit in a folder of another family than T5 is refused by name."""

import contextlib
import functools
import json
import pickle
import shutil
import zipfile

import pytest
import tiny_families as tiny
from commands import HEDDLE, run

WEIGHTS = "pytorch_model.bin"


@pytest.fixture(scope="module")
def copy_of(tmp_path_factory):
    original = functools.cache(lambda save: save(tmp_path_factory.mktemp("sound")))
    return lambda save: shutil.copytree(original(save), tmp_path_factory.mktemp("copy") / "model")


@contextlib.contextmanager
def editing(path):
    value = json.loads(path.read_text())
    yield value
    path.write_text(json.dumps(value))


def tagged_marian(folder):
    return tiny.marian(folder, tags=[">>deu<<", ">>fra<<"])


@pytest.mark.parametrize(
    ("save", "pair", "mentions"),
    [
        (tiny.marian, "de-en", ["no pair 'de-en'", "it has en-de"]),
        (tiny.marian, "en-xx", ["no pair 'en-xx'", "it has en-de"]),
        (tagged_marian, "en-it", ["no language 'it'", "deu, fra"]),
        (tagged_marian, "", ["needs --pair", "deu, fra"]),
        (tiny.m2m100, "en-xx", ["no language 'xx'", "af, am, ar", "zu"]),
        (tiny.m2m100, "en", ["a pair is two languages"]),
        (tiny.m2m100, "", ["needs --pair", "af, am, ar"]),
        (tiny.nllb, "eng_Latn-deu_Cyrl", ["no language 'deu_cyrl'", "deu_Latn, eng_Latn"]),
        (tiny.nllb, "en-zh", ["several tags for 'zh'", "zho_Hans, zho_Hant"]),
    ],
)
def test_a_language_that_the_model_lacks(copy_of, assert_refused, save, pair, mentions):
    assert_refused(copy_of(save), *(["--pair", pair] if pair else []), mentions=mentions)


@pytest.mark.parametrize(
    ("change", "mentions"),
    [
        ({"extra": 9999}, ["does not fit the weights", "'extra' being 9999"]),
        ({"extra": 5}, ["gives both", "'extra'", "the id 5"]),
        ({"extra": "five"}, ["the id of 'extra'"]),
        ({"</s>": 9999, "extra": 0}, ["does not fit the weights", "eos_token_id is 0"]),
        ({"<pad>": 9999}, ["does not fit the weights", "<pad> is 9999"]),
    ],
)
def test_a_vocabulary_that_does_not_fit(copy_of, assert_refused, change, mentions):
    folder = copy_of(tiny.marian)
    with editing(folder / "vocab.json") as ids:
        ids.update(change)
    assert_refused(folder, mentions=["vocab.json", *mentions])


def test_pieces_from_another_model(copy_of, assert_refused):
    folder = copy_of(tiny.marian)
    tiny.train_pieces(folder / "target.spm", [line.upper() for line in tiny.SENTENCES], 170)
    assert_refused(folder, mentions=["target.spm does not fit", "vocab.json"])


def test_merges_that_are_cut_short(copy_of, assert_refused):
    merges = copy_of(tiny.bart) / "merges.txt"
    merges.write_text("\n".join(merges.read_text().splitlines()[:100]))
    assert_refused(merges.parent, mentions=["merges.txt is cut short", "99 merges"])


def test_tags_beyond_the_weights(copy_of, assert_refused):
    folder = copy_of(tiny.m2m100)
    with editing(folder / "config.json") as config:
        config["vocab_size"] -= 50
    assert_refused(folder, "--pair", "en-zu", mentions=["does not fit the weights", "tag"])


@pytest.mark.parametrize(
    ("save", "name"),
    [
        (tiny.marian, "source.spm"),
        (tiny.marian, "target.spm"),
        (tiny.marian, "vocab.json"),
        (tiny.m2m100, "sentencepiece.bpe.model"),
        (tiny.nllb, "tokenizer.json"),
        (tiny.bart, "merges.txt"),
    ],
)
def test_a_garbled_or_missing_tokenizer_file(copy_of, assert_refused, save, name):
    folder = copy_of(save)
    (folder / name).write_text("{oops")
    assert_refused(folder, mentions=[name])
    (folder / name).unlink()
    assert_refused(folder, mentions=[name])


@pytest.mark.parametrize(
    ("change", "mention"),
    [
        ({"normalizer": {"type": "Lowercase"}}, "Lowercase"),
        ({"pre_tokenizer": {"type": "Whitespace"}}, "Whitespace"),
        ({"model": {"type": "WordPiece"}}, "WordPiece"),
        ({"model": 7}, "is not a tokenizer"),
    ],
)
def test_a_tokenizer_of_another_kind(copy_of, assert_refused, change, mention):
    folder = copy_of(tiny.nllb)
    with editing(folder / "tokenizer.json") as tokenizer:
        tokenizer.update(change)
    assert_refused(folder, "--pair", "en-de", mentions=["tokenizer.json", mention])


@pytest.mark.parametrize(
    ("save", "config", "note"),
    [
        (tiny.marian, {}, "'lm_head.weight' differs from 'model.shared.weight'"),
        (tiny.marian, {"heddle_format": 1}, "each is used as it is stored"),
        (tiny.bart, {}, "each is used as it is stored"),
    ],
)
def test_tied_tensors_that_differ_get_a_note(copy_of, tmp_path, save, config, note):
    folder = copy_of(save)
    tiny.add_untrained_head(folder)
    with editing(folder / "config.json") as stored:
        stored.update(config)
    # The note comes before any kernel is compiled, and this stops the build there.
    result = run(HEDDLE, "build", folder, "--keep-ir", "/dev/null/ir", "-o", tmp_path / "out")
    assert note in result.stderr


class Intruder:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.fixture
def weightless(copy_of):
    folder = copy_of(tiny.marian)
    (folder / "model.safetensors").unlink()
    return folder


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
@pytest.mark.parametrize("protocol", [2, 4])
def test_a_pickle_with_another_global(weightless, assert_refused, tmp_path, zipped, protocol):
    import torch

    state = {"weight": torch.ones(2), "extra": Intruder(tmp_path / "ran")}
    torch.save(state, weightless / WEIGHTS, pickle, protocol, zipped)
    assert_refused(weightless, mentions=[WEIGHTS, "global", "io.open", "runs no code"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
def test_a_truncated_pytorch_file(weightless, assert_refused, zipped):
    import torch

    torch.save({"weight": torch.ones(99)}, weightless / WEIGHTS, pickle, 2, zipped)
    (weightless / WEIGHTS).write_bytes((weightless / WEIGHTS).read_bytes()[:-30])
    assert_refused(weightless, mentions=[WEIGHTS, "truncated"])


def test_a_trainers_checkpoint(weightless, assert_refused):
    import torch

    torch.save({"model": {"weight": torch.ones(2)}, "loss": 1.5}, weightless / WEIGHTS)
    assert_refused(weightless, mentions=[WEIGHTS, '"model" is not a tensor'])


def test_a_compressed_archive(weightless, assert_refused):
    with zipfile.ZipFile(weightless / WEIGHTS, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({}))
    assert_refused(weightless, mentions=[WEIGHTS, "compressed"])
