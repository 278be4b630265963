"""Llama, Qwen, Gemma and their kin compute what transformers does, and the rest are refused."""

import shutil

import numpy as np
import pytest
import reference
import tiny_language_models as tiny
from commands import HEDDLE, succeed
from sentences import SENTENCES
from wheels import greedy, open_translator

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 12
PROMPTS = [SENTENCES[2], SENTENCES[13], " ".join(SENTENCES[:9])]


@pytest.mark.parametrize("family", [*tiny.FAMILIES, SMOLLM2])
def test_logits_and_greedy_text_are_those_of_transformers(family, require_hub, tmp_path):
    import torch

    if family == SMOLLM2:
        require_hub(model := family)
    else:
        (folder := tmp_path / "model").mkdir()
        model = tiny.FAMILIES[family](folder)
    # Only that implementation of attention caps its scores.
    network = reference.load_model(model, attn_implementation="eager")
    library = open_translator(tmp_path, model)
    has_source = network.config.is_encoder_decoder

    for prompt, text in zip(PROMPTS, greedy(library, PROMPTS, NEW_TOKENS), strict=True):
        ids = library.tokenize(prompt)
        # transformers needs another package to read a SentencePiece model such as mT5's.
        assert has_source or ids == reference.load_tokenizer(model)(prompt).input_ids
        assert len(ids) > tiny.WINDOW
        inputs = torch.tensor([ids])
        lengths = {"min_new_tokens": 1, "max_new_tokens": NEW_TOKENS}
        [whole] = network.generate(inputs, do_sample=False, **lengths)
        written = whole[1 if has_source else len(ids) :].tolist()
        assert text.split() == library.detokenize(written).split()

        if has_source:
            actual = library.logits(ids, written)
            expected = network(inputs, decoder_input_ids=whole[None]).logits[0]
        else:
            actual, expected = library.logits(ids[:1], ids[1:]), network(inputs).logits[0]
        print(f"{family}: logits differ by {np.abs(np.array(actual) - expected.numpy()).max():.1e}")
        np.testing.assert_allclose(actual, expected.numpy(), rtol=0, atol=1e-3)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tiny.mistral(tmp_path_factory.mktemp("sound"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def test_int4_says_what_it_costs_and_passes_its_checks(folder):
    result = succeed(HEDDLE, "check", folder, "--precision", "int4", "--only", "int4")
    assert "int4 puts this model about" in result.stderr
    assert result.stdout.startswith("ok      int4 against f32")


@pytest.mark.parametrize(
    ("change", "mentions"),
    [
        ({"model_type": "mixtral", "num_local_experts": 8}, ["mixture of experts"]),
        ({"model_type": "qwen3_moe", "num_experts": 128}, ["mixture of experts"]),
        ({"num_experts": [64, 64]}, ["mixture of experts"]),
        ({"rope_scaling": {"type": "longrope"}}, ["rotary scaling 'longrope'", "llama3"]),
        ({"rope_parameters": {"rope_type": "yarn"}}, ["rotary scaling 'yarn'"]),
        ({"rope_parameters": {"rope_theta": "big"}}, ["rope_parameters.rope_theta", "a number"]),
        ({"quantization_config": {"quant_method": "awq"}}, ["quantised already", "original"]),
        ({"quantization": {"bits": 4}}, ["quantised already"]),
        ({"layer_types": ["full_attention"]}, ["layer_types lists 1 layers", "there are 2"]),
        ({"layer_types": ["full_attention", "mamba"]}, ["layer_types has 'mamba'"]),
        ({"layer_types": [1, 2]}, ["layer_types", "a list of texts"]),
        ({"head_dim": 9}, ["even head_dim"]),
    ],
)
def test_a_config_is_refused_before_the_weights_are_read(folder, assert_refused, change, mentions):
    (folder / "model.safetensors").unlink()
    tiny.rewrite_config(folder, lambda config: config.update(change))
    assert_refused(folder, mentions=mentions)


def test_gguf_is_refused_by_name(tmp_path, assert_refused):
    (tmp_path / "model-Q4_0.gguf").write_bytes(b"GGUF")
    for model in (tmp_path, tmp_path / "model-Q4_0.gguf", "tencent/Hy-MT2-1.8B-GGUF"):
        assert_refused(model, mentions=["GGUF format", "original checkpoint"])


def test_a_trainer_has_no_int4(folder, assert_refused):
    assert_refused(folder, "--emit", "trainer", "--precision", "int4", mentions=["int8 or f32"])
