"""Runs llama.cpp on one thread, with flash attention, through llama-cpp-python's plain bindings.

It is given token ids, so its files need no tokenizer. Each command is a process of its own, so that
its memory can be measured.
"""

import argparse
import ctypes
import json
import sys
import time
from pathlib import Path
from typing import Any

import gguf
import llama_cpp as llama
import numpy as np

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "hunyuan_v1_dense": gguf.MODEL_ARCH.HUNYUAN_DENSE}
FORMATS = {"Q8_0": llama.LLAMA_FTYPE_MOSTLY_Q8_0, "Q4_0": llama.LLAMA_FTYPE_MOSTLY_Q4_0}


def describe(writer: Any, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_width = config.get("head_dim", config["hidden_size"] // heads)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(head_width)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("none")


def convert(folder: Path, output: Path) -> None:
    """Writes OUTPUT/Q8_0.gguf and OUTPUT/Q4_0.gguf, as llama.cpp's own quantiser makes them."""
    import torch
    from safetensors import safe_open

    config = json.loads((folder / "config.json").read_text())
    architecture = ARCHITECTURES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    whole = output / "BF16.gguf"
    writer = gguf.GGUFWriter(whole, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    describe(writer, config)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    tensors: Any = safe_open(folder / "model.safetensors", "pt")
    for name in tensors.offset_keys():
        tensor, own_name = tensors.get_tensor(name), names.get_name(name, [".weight"])
        # Its Llama turns neighbouring columns together, and not one from each half of a head.
        if architecture == gguf.MODEL_ARCH.LLAMA and (count := heads.get(name.split(".")[-2])):
            tensor = tensor.unflatten(0, (count, 2, -1)).transpose(1, 2).flatten(0, 2)
        if tensor.ndim == 1:
            writer.add_tensor(own_name, tensor.float().numpy())
        else:
            raw = tensor.bfloat16().view(torch.uint8).numpy()
            writer.add_tensor(own_name, raw, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    for name, kind in FORMATS.items():
        settings = llama.llama_model_quantize_default_params()
        settings.ftype = kind
        target = output / f"{name}.gguf"
        if llama.llama_model_quantize(bytes(whole), bytes(target), ctypes.byref(settings)):
            sys.exit(f"llama.cpp cannot write {target}")
    whole.unlink()


class Context:
    """A model with a cache for `sequences` of up to `length` tokens."""

    def __init__(self, path: Path, sequences: int, length: int) -> None:
        model = llama.llama_model_load_from_file(bytes(path), llama.llama_model_default_params())
        self.vocabulary = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))
        settings = llama.llama_context_default_params()
        settings.n_seq_max = sequences
        settings.n_ctx = settings.n_batch = sequences * length
        settings.n_threads = settings.n_threads_batch = 1
        settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_ENABLED
        self.handle = llama.llama_init_from_model(model, settings)
        self.batch = llama.llama_batch_init(sequences * length, 0, 1)

    def clear(self) -> None:
        llama.llama_memory_clear(llama.llama_get_memory(self.handle), False)

    def decode(self, sequences: list[list[int]], first: int, outputs: int = 1) -> Any:
        """Appends tokens from the position `first`, and gives the logits after the last few."""
        batch, row = self.batch, 0
        for sequence, tokens in enumerate(sequences):
            for index, token in enumerate(tokens):
                batch.token[row], batch.pos[row] = token, first + index
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
                batch.logits[row] = index >= len(tokens) - outputs
                row += 1
        batch.n_tokens = row
        if llama.llama_decode(self.handle, batch):
            sys.exit("llama.cpp cannot decode the batch")
        shape = (outputs * len(sequences), self.vocabulary)
        return np.ctypeslib.as_array(llama.llama_get_logits(self.handle), shape)


def generate(path: Path, prompts: list[list[int]], batch_size: int, new_tokens: int) -> float:
    """The seconds of a greedy search, after a call that has brought the weights into memory."""
    length = len(prompts[0])
    context = Context(path, batch_size, length + new_tokens)
    context.decode([prompts[0][:1]], 0)
    start = time.perf_counter()
    for first in range(0, len(prompts), batch_size):
        context.clear()
        logits = context.decode(prompts[first : first + batch_size], 0)
        for position in range(length, length + new_tokens - 1):
            logits = context.decode(logits.argmax(axis=1)[:, None].tolist(), position)
    return time.perf_counter() - start


def save_logits(path: Path, passages: list[list[int]], output: Path) -> None:
    context = Context(path, 1, max(map(len, passages)))
    logits = []
    for tokens in passages:
        context.clear()
        logits.append(context.decode([tokens], 0, outputs=len(tokens)).copy())
    np.save(output, np.concatenate(logits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["convert", "generate", "logits"])
    parser.add_argument("model", type=Path, help="a checkpoint to convert, or else a GGUF file")
    parser.add_argument("--output", type=Path)
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--new-tokens", type=int)
    arguments = parser.parse_args()
    llama.llama_backend_init()
    if arguments.command == "convert":
        convert(arguments.model, arguments.output)
        return
    sequences = [json.loads(line) for line in sys.stdin]
    if arguments.command == "logits":
        save_logits(arguments.model, sequences, arguments.output)
    else:
        print(generate(arguments.model, sequences, arguments.batch_size, arguments.new_tokens))


if __name__ == "__main__":
    main()
