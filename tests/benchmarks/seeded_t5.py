"""A model of t5-small's shape whose weights can be made again anywhere, and which compresses well.

Each matrix is a sliding window over one short random sequence. A translator built from it so packs
into a few megabytes, and the machine that runs it makes the same weights for transformers.

As a program: writes the model folder named, with t5-small's tokenizer.
"""

import shutil
import sys
import zlib
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import T5Config, T5ForConditionalGeneration

PREFIX = "translate English to German: "
# A prime above the vocabulary's size, so that no two rows of a matrix are the same.
PERIOD = 65537


def make_model() -> T5ForConditionalGeneration:
    config = T5Config.from_dict(
        {
            "decoder_start_token_id": 0,
            "task_specific_params": {"translation_en_to_de": {"prefix": PREFIX}},
        }
    )
    model = T5ForConditionalGeneration(config)
    sequence = np.random.RandomState(1).standard_normal(PERIOD).astype(np.float32)
    for name, parameter in model.named_parameters():
        if parameter.ndim == 1:
            continue
        rows, columns = np.ogrid[: parameter.shape[0], : parameter.shape[1]]
        window = sequence[(zlib.crc32(name.encode()) + rows + 4099 * columns) % PERIOD]
        # T5 does not scale its scores, so queries must be small. So must embeddings be, or the
        # likeliest next token would always be the last one.
        scale = 1 / 8 if name.endswith(".q.weight") else 1
        parameter.data.copy_(torch.from_numpy(window) * scale / parameter.shape[1] ** 0.5)
    return model


def main() -> None:
    folder = Path(sys.argv[1])
    make_model().save_pretrained(folder)
    shutil.copyfile(hf_hub_download("google-t5/t5-small", "spiece.model"), folder / "spiece.model")


if __name__ == "__main__":
    main()
