"""Writes a checkpoint of Hy-MT 1.8B's shape, with seeded weights, to the first folder named.

It takes its tokenizer from the second.
"""

import json
import shutil
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

LAYERS, WIDTH, HIDDEN, HEADS, KEY_HEADS, HEAD, VOCABULARY = 32, 2048, 6144, 16, 4, 128, 120818
LAYER = {
    "input_layernorm": [WIDTH],
    "self_attn.q_proj": [HEADS * HEAD, WIDTH],
    "self_attn.k_proj": [KEY_HEADS * HEAD, WIDTH],
    "self_attn.v_proj": [KEY_HEADS * HEAD, WIDTH],
    "self_attn.o_proj": [WIDTH, HEADS * HEAD],
    "self_attn.query_layernorm": [HEAD],
    "self_attn.key_layernorm": [HEAD],
    "post_attention_layernorm": [WIDTH],
    "mlp.gate_proj": [HIDDEN, WIDTH],
    "mlp.up_proj": [HIDDEN, WIDTH],
    "mlp.down_proj": [WIDTH, HIDDEN],
}


def main() -> None:
    folder, donor = map(Path, sys.argv[1:])
    folder.mkdir(exist_ok=True)
    config = {
        "model_type": "hunyuan_v1_dense",
        "vocab_size": VOCABULARY,
        "num_hidden_layers": LAYERS,
        "hidden_size": WIDTH,
        "intermediate_size": HIDDEN,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "head_dim": HEAD,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10000.0,
        "rope_scaling": {"type": "dynamic", "alpha": 1000.0},
        "max_position_embeddings": 262144,
        "tie_word_embeddings": True,
    }
    (folder / "config.json").write_text(json.dumps(config))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(donor / name, folder / name)

    shapes = {"embed_tokens": [VOCABULARY, WIDTH], "norm": [WIDTH]}
    shapes |= {f"layers.{i}.{name}": shape for i in range(LAYERS) for name, shape in LAYER.items()}
    torch.manual_seed(1)
    tensors = {
        f"model.{name}.weight": torch.empty(shape).normal_(float(len(shape) == 1), 0.02).bfloat16()
        for name, shape in shapes.items()
    }
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    main()
