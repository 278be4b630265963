"""--vocabulary-from leaves a model the output tokens that a sample needs."""

import json

import numpy as np
import pytest
import reference
import tiny_families
from commands import HEDDLE, ROOT, assert_failed, run, succeed, translate
from reference import T5_SMALL
from sentences import SENTENCES
from wheels import open_translator

SAMPLE = (
    "Das Wetter ist heute schön.\nFalsches Üben von Xylophonmusik quält jeden größeren Zwerg.\n"
)
TINY = [ROOT / "samples" / "transformer.cpp", "--seed", 1, "--target", "native"]
TINY += [f"--set={option}" for option in ("layers=1", "d_model=32", "d_ff=32", "vocab_size=50")]


@pytest.fixture(scope="module")
def trimmed(english_to_german, tmp_path_factory):
    sample = tmp_path_factory.mktemp("sample") / "sample.de"
    sample.write_text(SAMPLE)
    return english_to_german(T5_SMALL, "--target", "native", "--vocabulary-from", sample)


def test_names_figures_spans_and_capitals_need_no_sample(trimmed):
    lines = ["The weather is beautiful today.", "Glasgow is 1,250 km from {town}.", "Oil is good."]
    weather, distance, oil = translate(trimmed, lines=lines)
    assert weather == "Das Wetter ist heute schön."
    assert all(part in distance for part in ("Glasgow", "250", "{town}"))
    assert oil.startswith("Öl ist")
    assert " of 32128\n" in succeed(trimmed, "--about").stdout


def test_a_dropped_token_is_an_error_to_score(trimmed, tmp_path):
    (tmp_path / "given").write_text("Das Wetter ist schön.\nDas Wetter ist vielleicht schön.\n")
    result = run(trimmed, "--json", "--score", tmp_path / "given", lines=["It is fine."] * 2)
    kept, dropped = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1
    assert kept["log_probability"] < 0
    assert dropped["log_probability"] is None
    assert "'vielleicht'" in result.stderr
    assert "--vocabulary-from" in result.stderr


def test_the_kept_logits_are_those_of_transformers(tmp_path):
    """BART has a tied table, a bias for each token, and tokens for bytes."""
    import torch

    (folder := tmp_path / "model").mkdir()
    network = reference.load_model(tiny_families.bart(folder))
    (tmp_path / "sample").write_text(SENTENCES[0])
    library = open_translator(tmp_path, folder, "--vocabulary-from", tmp_path / "sample")
    source, target = library.tokenize(SENTENCES[1]), library.tokenize(SENTENCES[2], "target")
    inputs = torch.tensor([[network.config.decoder_start_token_id, *target]])
    expected = network(torch.tensor([source]), decoder_input_ids=inputs).logits[0].numpy()

    actual = np.array(library.logits(source, target))
    kept = actual[0] > -np.inf
    assert not kept[target].all(), "the model should read some tokens that it cannot write"
    assert kept[library.tokenize(SENTENCES[0], "target")].all()
    assert kept[library.tokenize("日本語 🙂", "target")].all()
    np.testing.assert_allclose(actual[:, kept], expected[:, kept], rtol=0, atol=1e-3)


def test_the_cache_follows_the_samples_tokens(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    flags = ["--vocabulary-from", tmp_path / "sample", "--min-length", 4, "--ban-ids", 0]
    for token in ("17", "33"):
        (tmp_path / "sample").write_text(token)
        [line] = translate(HEDDLE, "translate", *TINY, *flags, lines=["5 6 7"])
        assert set(line.split()) == {token}


@pytest.mark.parametrize(
    ("contents", "mention"),
    [(None, "No such file"), (b" \n", "no text"), (b"5\n\xe4", "line 2"), (b"5 50", "id 50")],
)
def test_a_bad_sample_is_refused(tmp_path, contents, mention):
    sample = tmp_path / "sample"
    if contents:
        sample.write_bytes(contents)
    result = run(HEDDLE, "build", *TINY, "--vocabulary-from", sample, "-o", tmp_path / "out")
    assert_failed(result, sample, mention)
