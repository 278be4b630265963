"""Published models, compiled in f32, compute what transformers does."""

import numpy as np
import pytest
import reference
from commands import compiled_logits, translate
from sentences import GREETING, GREETING_IN_GERMAN, SENTENCES

pytestmark = pytest.mark.parametrize("model", [reference.T5_SMALL, reference.FLAN_T5_SMALL])

MAX_LENGTH = 128


def test_greedy_text_is_the_same(model, newstest, f32_translator):
    lines = newstest[::15][:200]
    assert len(lines) == 200
    flags = ["--raw", "--beam-size", 1, "--max-length", MAX_LENGTH]
    actual = translate(f32_translator(model), *flags, lines=lines)
    expected = reference.greedy_translations(model, lines, MAX_LENGTH)

    # Where two tokens all but tie, the order of summation decides between them.
    differences = [pair for pair in zip(actual, expected, strict=True) if pair[0] != pair[1]]
    assert len(differences) <= len(lines) // 100, differences


def test_logits_are_within_a_thousandth(model, require_hub, tmp_path):
    require_hub(model)
    texts = [
        (GREETING, GREETING_IN_GERMAN),
        ("Yes.", ""),
        ("Where is the nearest station?", "Wo ist der nächste Bahnhof?"),
        # Long enough on both sides to reach the last bucket of relative positions.
        (" ".join(SENTENCES), " ".join(reversed(SENTENCES[:10]))),
    ]
    encode = reference.load_tokenizer(model).encode
    pairs = [
        (encode(reference.PREFIX + source), [reference.START_TOKEN, *encode(target)[:-1]])
        for source, target in texts
    ]
    assert min(map(len, pairs[-1])) > 128

    actual = compiled_logits(model, pairs, tmp_path)
    np.testing.assert_allclose(actual, reference.logits(model, pairs), rtol=0, atol=1e-3)
