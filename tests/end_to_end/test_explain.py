"""heddle explain lists a model's kernels and their costs, and draws them."""

import re
import shutil
from xml.etree import ElementTree

from commands import HEDDLE, ROOT, assert_failed, run, succeed

SAMPLE = ROOT / "samples" / "transformer.cpp"
WIDTH, INNER, LAYERS, VOCABULARY = 64, 256, 5, 128
SETTINGS = [
    *("--set", f"d_model={WIDTH}", "--set", f"d_ff={INNER}"),
    *("--set", f"layers={LAYERS}", "--set", f"vocab_size={VOCABULARY}"),
]


def test_lists_and_draws_each_layer_once(tmp_path):
    definition = shutil.copy(SAMPLE, tmp_path / "<a&b>.cpp")
    flags = [*SETTINGS, "--keep-f32", "*.ffn.inner", "--svg", tmp_path / "graph.svg"]
    table = succeed(HEDDLE, "explain", definition, *flags).stdout

    attention, norm = 4 * (WIDTH + 1) * WIDTH, 2 * WIDTH
    feed_forward = 2 * WIDTH * INNER + INNER + WIDTH
    parameters = VOCABULARY * WIDTH + LAYERS * (3 * attention + 2 * feed_forward + 5 * norm)
    assert table.startswith(f"{parameters} parameters")
    assert table.count(f"{LAYERS} x |") == 2
    assert f"{LAYERS * 2 * WIDTH * 2} bytes of cache, for each target token" in table

    # With a bias and a ReLU: 2 * 64 * 256 + 2 * 256 operations, on 4 * (64 + 1) * 256 bytes.
    [line] = [n for n, text in enumerate(SAMPLE.read_text().split("\n"), 1) if "relu(" in text]
    [row] = [row for row in table.splitlines() if "decoder.*.ffn.inner.weight" in row]
    assert re.search(rf"linear f32.* 33\.3 k +66\.6 k +1\.28 k +<a&b>\.cpp:{line} ", row)

    texts = [element.text for element in ElementTree.parse(tmp_path / "graph.svg").iter()]
    assert texts.count(f"{LAYERS} \N{MULTIPLICATION SIGN}") == 2
    assert texts.count("decoder.*.ffn.inner.weight") == 1
    assert f"<a&b>.cpp:{line}" in texts


def test_the_picture_cannot_replace_the_definition(tmp_path):
    definition = shutil.copy(SAMPLE, tmp_path)
    assert_failed(run(HEDDLE, "explain", definition, "--svg", definition), "part of the model")
