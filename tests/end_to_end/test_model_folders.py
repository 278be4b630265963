"""Folders are read as transformers reads them, however their weights are stored."""

import numpy as np
import pytest
import reference
import tiny_t5
from commands import compiled_logits

PAIRS = [([5, 17, 130, 64, 1], [0, 9, 77]), ([1], [0]), ([*range(3, 40), 1], [0, *range(50, 70)])]


@pytest.mark.parametrize(
    ("storage", "evidence"),
    [
        ({"dtype": "float16"}, b'"F16"'),
        ({"dtype": "bfloat16", "feed_forward_proj": "gated-gelu"}, b'"BF16"'),
        ({"max_shard_size": "40KB"}, b"model-00002-of-"),
    ],
    ids=["f16", "bf16", "shards"],
)
def test_logits_match_transformers(storage, evidence, tmp_path):
    folder = tiny_t5.save(tmp_path / "model", **storage)
    assert any(evidence in path.read_bytes() for path in folder.glob("model.safetensors*"))
    actual = compiled_logits(folder, PAIRS, tmp_path)
    np.testing.assert_allclose(actual, reference.logits(folder, PAIRS), rtol=0, atol=1e-4)
