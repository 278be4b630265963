"""A build finds the weights that int8 would ruin, keeps them in f32, and says so."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import tiny_families
import tiny_t5
from commands import HEDDLE, succeed
from safetensors.numpy import load_file, save_file
from sentences import SENTENCES

Tensors = dict[str, np.ndarray]

CHANNELS = [3, 17, 29]
FEED_FORWARDS = ["encoder.block.1.layer.1", "decoder.block.0.layer.2"]
WIDENING = [f"{layer}.DenseReluDense.wi.weight" for layer in FEED_FORWARDS]


def altered(original: Path, folder: Path, change: Callable[[Tensors], None]) -> Path:
    shutil.copytree(original, folder, dirs_exist_ok=True)
    tensors = load_file(folder / "model.safetensors")
    change(tensors)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    return folder


def enlarge_channels(tensors: Tensors) -> None:
    """In f32 the weights undo what the norms do, so the model computes what it did."""
    for layer, weight in zip(FEED_FORWARDS, WIDENING, strict=True):
        tensors[f"{layer}.layer_norm.weight"][CHANNELS] *= 1000
        tensors[weight][:, CHANNELS] /= 1000


def offset_keys(tensors: Tensors) -> None:
    """The softmax ignores what all keys share, but a cache of 16 bits then holds little else."""
    for layer in range(2):
        for attention in ("self_attn", "encoder_attn"):
            tensors[f"model.decoder.layers.{layer}.{attention}.k_proj.bias"] += 3000


def amplify_noise(tensors: Tensors) -> None:
    """Two large hidden units differ by 0.3%, and only their difference is used, in f32."""
    layer = "model.decoder.layers.1"
    weight, bias = tensors[f"{layer}.fc1.weight"], tensors[f"{layer}.fc1.bias"]
    weight[0], weight[1] = 300 * weight[0], 300 * weight[0] + weight[1]
    bias[:2] = 3000
    tensors[f"{layer}.fc2.weight"][:, 0] = -tensors[f"{layer}.fc2.weight"][:, 1]


def blamed(messages: str) -> list[str]:
    found = re.search(r"keeping these weights in f32 makes that \S+: (.*)", messages)
    return found[1].split(", ") if found else []


@pytest.fixture(scope="module")
def healthy(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tiny_t5.save(tmp_path_factory.mktemp("healthy"))


@pytest.fixture(scope="module")
def ruined(healthy: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return altered(healthy, tmp_path_factory.mktemp("ruined"), enlarge_channels)


@pytest.fixture(scope="module")
def bart(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tiny_families.bart(tmp_path_factory.mktemp("bart"))


def test_a_healthy_model_stays_in_int8(healthy: Path) -> None:
    result = succeed(HEDDLE, "explain", healthy)
    assert "nats" not in result.stderr
    assert set(re.findall(r"linear (\w+)", result.stdout)) == {"int8"}


def test_a_build_keeps_just_the_weights_to_blame(ruined: Path, tmp_path: Path) -> None:
    flags = [ruined, "--target", "native"]
    found = succeed(HEDDLE, "build", *flags, "-o", tmp_path / "found")
    assert blamed(found.stderr) == WIDENING

    by_hand = [word for name in WIDENING for word in ("--keep-f32", name)]
    named = succeed(HEDDLE, "build", *flags, *by_hand, "-o", tmp_path / "named")
    assert "nats" not in named.stderr
    first, second = (
        succeed(tmp_path / name, "--raw", "--json", "--max-length", 8, lines=SENTENCES[:2]).stdout
        for name in ("found", "named")
    )
    assert first == second


def test_check_passes_what_a_build_would_ship(ruined: Path) -> None:
    result = succeed(HEDDLE, "check", ruined, "--only", "int8")
    assert blamed(result.stderr) == WIDENING
    found = re.search(r"(\S+) nats apart", result.stdout)
    assert found
    assert float(found[1]) < 0.01


def test_a_cached_translator_is_probed_once(ruined: Path, tmp_path: Path) -> None:
    command = [HEDDLE, "translate", ruined, "--target", "native", "--raw", "--max-length", 4]
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    first, second = (succeed(*command, lines=SENTENCES[:2], env=env) for _ in range(2))
    assert blamed(first.stderr) == WIDENING
    assert "int8" not in second.stderr
    assert second.stdout == first.stdout


def test_a_weight_whose_small_noise_is_amplified_is_found(bart: Path, tmp_path: Path) -> None:
    result = succeed(HEDDLE, "explain", altered(bart, tmp_path, amplify_noise))
    assert blamed(result.stderr) == [f"model.decoder.layers.1.fc{n}.weight" for n in (1, 2)]


def test_a_model_that_no_weight_mends_is_left_in_f32(bart: Path, tmp_path: Path) -> None:
    result = succeed(HEDDLE, "explain", altered(bart, tmp_path, offset_keys))
    assert "all of it stays in f32" in result.stderr
    assert result.stdout == succeed(HEDDLE, "explain", tmp_path, "--precision", "f32").stdout
