"""The samples that no fixed engine runs learn, and decode through their derived caches."""

import json

import pytest
from commands import HEDDLE, ROOT, build, succeed, translate
from trainers import read_lines, with_cache

SAMPLES = ROOT / "samples"
SMALL = {"d_model": 64, "d_ff": 64, "heads": 4, "layers": 1, "dropout": 0}
RECIPE = [
    *("--vocab-size", 80, "--batch-tokens", 400, "--learning-rate", 0.006),
    *("--warmup", 50, "--cooldown", 200, "--hold-out", 0),
]


def settings(options):
    return [word for name, value in options.items() for word in ("--set", f"{name}={value}")]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbers")
    succeed("awk", "-f", SAMPLES / "numbers" / "generate.awk", cwd=folder)
    return folder


@pytest.mark.parametrize(
    ("sample", "options", "steps"),
    [("rotary", {}, 250), ("alibi", {"window": 6}, 400), ("ssru", {"decoder_layers": 1}, 400)],
)
def test_learns_to_spell_numbers(sample, options, steps, corpus, tmp_path):
    files = ["--train", corpus / "train.digits", corpus / "train.de", "-o", tmp_path / "model"]
    flags = [*settings(SMALL | options), *RECIPE, "--steps", steps, *files]
    succeed(HEDDLE, "train", SAMPLES / f"{sample}.cpp", *flags, env=with_cache(tmp_path))

    translator = build(tmp_path / "model", tmp_path / "numbers", "--target", "native")
    spelt = translate(translator, lines=read_lines(corpus / "test.digits"))
    right = sum(a == b for a, b in zip(spelt, read_lines(corpus / "test.de"), strict=True))
    # By chance none is right. samples/numbers/run.sh trains for long enough to get them all.
    assert right >= 50


def test_a_recurrent_state_follows_its_beam(tmp_path):
    """Each hypothesis has the score that the whole-sequence model gives it."""
    options = settings(SMALL | {"layers": 0, "vocab_size": 200})
    translator = build(
        SAMPLES / "ssru.cpp", tmp_path / "ssru", "--seed", 1, "--target", "native", *options
    )
    sources, length = ["5 6 7", "90 3", "41 8 8 150"], 8
    search = ["--json", "--n-best", 8, "--length-penalty", 0, "--max-length", length]
    found = [
        (source, hypothesis)
        for source, line in zip(sources, translate(translator, *search, lines=sources), strict=True)
        for hypothesis in json.loads(line)["n_best"]
    ]
    assert len({hypothesis["text"] for _, hypothesis in found}) >= 8

    (tmp_path / "targets").write_text("".join(f"{h['text']}\n" for _, h in found))
    scoring = ["--json", "--score", tmp_path / "targets"]
    rated = translate(translator, *scoring, lines=[source for source, _ in found])
    # Search bans the end token at first, which raises all of a source's scores alike.
    gaps = {}
    for (source, hypothesis), line in zip(found, rated, strict=True):
        gap = hypothesis["score"] - sum(json.loads(line)["token_log_probabilities"][:length])
        assert gap == pytest.approx(gaps.setdefault(source, gap), abs=1e-4)
