"""Writes model folders that are real in everything but size."""

import io
import json

import sentencepiece
from sentences import SENTENCES

VOCABULARY = 131


def save_tokenizer(folder):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES),
        model_writer=model,
        vocab_size=VOCABULARY - 3,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    (folder / "spiece.model").write_bytes(model.getvalue())


def set_pair(folder):
    """Makes it a translator from English to German that needs no prefix, and so reads raw text."""
    path = folder / "config.json"
    tasks = {"translation_en_to_de": {"prefix": ""}}
    pair = {"task_specific_params": tasks, "heddle_pair": "en-de"}
    path.write_text(json.dumps(json.loads(path.read_text()) | pair))
    return folder


def save(folder, dtype="float32", max_shard_size="1GB", num_decoder_layers=1, **settings):
    """Saves a T5 with seeded weights and sizes that no kernel's tile divides."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    config = T5Config(
        vocab_size=VOCABULARY,
        d_model=40,
        d_kv=12,
        d_ff=72,
        num_heads=3,
        num_layers=2,
        num_decoder_layers=num_decoder_layers,
        decoder_start_token_id=0,
        **settings,
    )
    torch.manual_seed(1)
    model = T5ForConditionalGeneration(config)
    # Norms start as ones, which would hide one being read in another's place.
    for name, parameter in model.named_parameters():
        if "layer_norm" in name:
            torch.nn.init.uniform_(parameter, 0.5, 1.5)
    model.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size=max_shard_size)
    save_tokenizer(folder)
    return folder
