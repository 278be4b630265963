"""Writes a Marian of OPUS-MT's size, with seeded weights, to the folder named.

It cuts text with t5-small's pieces, so both models are given sources of much the same length.
"""

import json
import shutil
import sys
from pathlib import Path

import measure
import torch
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from transformers import MarianConfig, MarianMTModel

VOCABULARY = 58101


def main() -> None:
    folder = Path(sys.argv[1])
    sides = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    config = MarianConfig.from_dict(
        {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sides.items()}
        | {
            "vocab_size": VOCABULARY,
            "d_model": 512,
            "max_position_embeddings": 512,
            "activation_function": "swish",
            "scale_embedding": True,
            "forced_eos_token_id": None,
        }
    )
    torch.manual_seed(1)
    model = MarianMTModel(config)
    # As OPUS-MT has it. CTranslate2's converter removes that token instead.
    model.generation_config.bad_words_ids = [[VOCABULARY - 1]]
    model.save_pretrained(folder)

    source = hf_hub_download(measure.MODEL, "spiece.model")
    for name in ("source.spm", "target.spm"):
        shutil.copyfile(source, folder / name)
    pieces = SentencePieceProcessor(model_file=source)
    names = ["</s>", "<unk>", *pieces.id_to_piece([*range(3, len(pieces))])]
    names += [f"▁filler{number}" for number in range(len(names), VOCABULARY - 1)]
    ids = {name: number for number, name in enumerate([*names, "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))


if __name__ == "__main__":
    main()
