"""A model of t5-small's shape whose weights can be made again anywhere, and which compresses well.

Each matrix is a sliding window over one short random sequence, and all layers have the same. In f32
a translator so packs into a few megabytes, and in int8 into little more than its embedding. The
machine that runs it makes the same weights for the peers.
"""

import re
import zlib

import numpy as np
import torch
from transformers import T5Config, T5ForConditionalGeneration

PREFIX = "translate English to German: "
# A prime above the vocabulary's size, so that no two rows of a matrix are the same.
PERIOD = 65537


def window(name: str, rows: int, columns: int) -> torch.Tensor:
    """A matrix whose rows have a norm of about 1. A layer's number in `name` does not count."""
    sequence = np.random.RandomState(1).standard_normal(PERIOD).astype(np.float32)
    start = zlib.crc32(re.sub(r"\.\d+", "", name, count=1).encode())
    row, column = np.ogrid[:rows, :columns]
    return torch.from_numpy(sequence[(start + row + 4099 * column) % PERIOD]) / columns**0.5


def make_model() -> T5ForConditionalGeneration:
    config = T5Config.from_dict(
        {
            "decoder_start_token_id": 0,
            "task_specific_params": {"translation_en_to_de": {"prefix": PREFIX}},
        }
    )
    model = T5ForConditionalGeneration(config)
    for name, parameter in model.named_parameters():
        if parameter.ndim == 1:
            continue
        # T5 does not scale its scores, so queries must be small. So must embeddings be, or the
        # likeliest next token would always be the last one.
        scale = 1 / 8 if name.endswith(".q.weight") else 1
        parameter.data.copy_(window(name, *parameter.shape) * scale)
    return model
