"""What transformers computes, in float32. It is imported late, as that takes many seconds."""

import hashlib
import json
import os
from importlib.metadata import version
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

T5_SMALL = "google-t5/t5-small"
FLAN_T5_SMALL = "google/flan-t5-small"
PREFIX = "translate English to German: "
START_TOKEN = 0
BATCH_SIZE = 25


def load_model(model, **settings):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

    # Other suites run meanwhile, and PyTorch's threads spin while they wait for each other.
    torch.set_num_threads(1)
    has_source = AutoConfig.from_pretrained(model).is_encoder_decoder
    kind = AutoModelForSeq2SeqLM if has_source else AutoModelForCausalLM
    return kind.from_pretrained(model, dtype=torch.float32, **settings).requires_grad_(False)


def load_tokenizer(model, **settings):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(model, **settings)


def logits(model, pairs):
    """[all target tokens, vocabulary], for (source, target) ids. Each pair runs alone, unpadded."""
    import torch

    network = load_model(model)
    outputs = [
        network(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([target]))
        for source, target in pairs
    ]
    return np.concatenate([output.logits[0].numpy() for output in outputs])


def greedy_ids(model, lines, max_length):
    network, tokenizer = load_model(model), load_tokenizer(model)
    by_length = sorted(set(lines), key=lambda line: (len(line), line))
    ids = {}
    for first in range(0, len(by_length), BATCH_SIZE):
        batch = by_length[first : first + BATCH_SIZE]
        inputs = tokenizer([PREFIX + line for line in batch], padding=True, return_tensors="pt")
        # heddle follows CTranslate2 in banning the end token at the first step.
        outputs = network.generate(
            **inputs, num_beams=1, do_sample=False, min_new_tokens=1, max_new_tokens=max_length
        )
        ids.update(zip(batch, outputs.tolist(), strict=True))
    return [ids[line] for line in lines]


def cached(key, compute):
    """Keeps a result in $HEDDLE_DEPS until `key`, this file or a library's version changes."""
    if "HEDDLE_DEPS" not in os.environ:
        return compute()
    versions = [version(name) for name in ("tokenizers", "torch", "transformers")]
    digest = hashlib.sha256(json.dumps([key, versions, Path(__file__).read_text()]).encode())
    path = Path(os.environ["HEDDLE_DEPS"], "references", f"{digest.hexdigest()}.json")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(compute()))
        partial.rename(path)
    return json.loads(path.read_text())


def greedy_translations(model, lines, max_length):
    """transformers' tokens, turned into text by SentencePiece.

    transformers' own decoding drops unknown tokens and, for t5-small, the space before some
    punctuation. Neither is the model's doing, and `--raw` does neither.
    """
    vocabulary = Path(hf_hub_download(model, "spiece.model"))
    commit = vocabulary.parent.name
    key = [model, commit, lines, max_length]
    outputs = cached(key, lambda: greedy_ids(model, lines, max_length))
    pieces = SentencePieceProcessor(model_file=str(vocabulary))
    # The ids beyond SentencePiece's are sentinels and padding of the embedding, which have no text.
    return [pieces.decode([token for token in ids if token < len(pieces)]) for ids in outputs]
