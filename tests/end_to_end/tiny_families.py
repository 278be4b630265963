"""Has transformers write a folder of each family, real in everything but size."""

import io
import json
import random

import numpy as np
import sentencepiece
from safetensors.numpy import load_file, save_file
from sentences import SENTENCES

POSITIONS = 150
# No kernel's tile divides these, and no two that could be mixed up are equal.
SIZES = {
    "d_model": 36,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 3,
    "decoder_attention_heads": 3,
    "encoder_ffn_dim": 52,
    "decoder_ffn_dim": 52,
    "max_position_embeddings": POSITIONS,
}
# Another language, for the side that needs other pieces.
BACKWARDS = [sentence[::-1] for sentence in SENTENCES]


def train_pieces(path, sentences, size, **settings):
    """Writes a SentencePiece model, and returns its ordinary pieces."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=model,
        vocab_size=size,
        character_coverage=1,
        num_threads=1,
        minloglevel=2,
        **settings,
    )
    path.write_bytes(model.getvalue())
    return sentencepiece.SentencePieceProcessor(str(path)).id_to_piece([*range(3, size)])


def write_ids(path, first, pieces, last=()):
    """The pieces get other ids than SentencePiece gives them."""
    shuffled = random.Random(1).sample(sorted(set(pieces)), len(set(pieces)))
    names = [*first, *shuffled, *last]
    path.write_text(json.dumps({name: number for number, name in enumerate(names)}))
    return len(names)


def save_model(folder, architecture, config, **generation):
    import torch

    torch.manual_seed(1)
    model = architecture(config)
    # Biases and norms start as constants, which would hide one being read in another's place. Small
    # matrices would make every input give the same text.
    for name, tensor in model.state_dict().items():
        if "embed_positions" in name and config.model_type == "marian":
            continue
        is_gain = tensor.ndim == 1 and name.endswith("weight")
        tensor.normal_(mean=1 if is_gain else 0, std=0.3 if tensor.ndim == 2 else 0.1)
    if config.model_type == "marian" and not config.scale_embedding:
        # Or else the sinusoids would drown the source's tokens.
        model.get_encoder().embed_tokens.weight.data *= config.d_model**0.5
    model.generation_config.update(**generation)
    model.save_pretrained(folder)
    return folder


def marian(folder, separate=False, tags=()):
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    source = train_pieces(folder / "source.spm", SENTENCES, 140)
    target = train_pieces(folder / "target.spm", BACKWARDS, 120)
    # The last piece has no id, and "€" has one though it is no piece.
    source = [*source[:-1], "€", *tags]
    controls = ["</s>", "<unk>", "<pad>"] if separate else ["</s>", "<unk>"]
    if separate:
        rows = write_ids(folder / "vocab.json", controls, source)
        target_rows = write_ids(folder / "target_vocab.json", controls, target)
    else:
        rows = target_rows = write_ids(folder / "vocab.json", controls, source + target, ["<pad>"])
    files = ["source.spm", "target.spm", "vocab.json", "target_vocab.json"][: 3 + separate]
    tokenizer = MarianTokenizer(
        *(str(folder / name) for name in files),
        source_lang="en",
        target_lang="mul" if tags else "de",
        separate_vocabs=separate,
    )
    tokenizer.save_pretrained(folder)
    pad = tokenizer.pad_token_id
    config = MarianConfig(
        vocab_size=rows,
        decoder_vocab_size=target_rows,
        share_encoder_decoder_embeddings=not separate,
        activation_function="swish",
        scale_embedding=not separate,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        **SIZES,
    )
    return save_model(folder, MarianMTModel, config, bad_words_ids=[[pad], [1]])


def add_untrained_head(folder):
    """Marian's converter once replaced the embedding, and saved the head as it was initialised."""
    tensors = load_file(folder / "model.safetensors")
    shape = tensors["model.shared.weight"].shape
    tensors["lm_head.weight"] = np.random.default_rng(1).normal(0, 0.02, shape).astype("f4")
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})


def save_m2m100(folder, vocabulary):
    from transformers import M2M100Config, M2M100ForConditionalGeneration

    config = M2M100Config(vocab_size=vocabulary, **SIZES)
    return save_model(folder, M2M100ForConditionalGeneration, config, bad_words_ids=[[1], [3]])


def m2m100(folder):
    from transformers import M2M100Tokenizer

    model = folder / "sentencepiece.bpe.model"
    pieces = train_pieces(model, SENTENCES, 400, model_type="bpe")
    size = write_ids(folder / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>"], pieces)
    M2M100Tokenizer(str(folder / "vocab.json"), str(model)).save_pretrained(folder)
    return save_m2m100(folder, size + 100)


def precompiled_charsmap(path):
    """Field 2 of field 3 of a SentencePiece model."""

    def field(message, wanted):
        stream = io.BytesIO(message)
        while True:
            number, size, shift = stream.read(1)[0] >> 3, 0, 0
            while (byte := stream.read(1)[0]) > 127:
                size, shift = size | (byte & 127) << shift, shift + 7
            contents = stream.read(size | byte << shift)
            if number == wanted:
                return contents

    return field(field(path.read_bytes(), 3), 2)


def nllb(folder, **settings):
    from transformers import NllbTokenizer

    model = folder / "sentencepiece.bpe.model"
    pieces = train_pieces(model, SENTENCES, 400, model_type="bpe")
    ids = {name: number for number, name in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
    splits = [(piece[:cut], piece[cut:]) for piece in pieces for cut in range(1, len(piece))]
    tokenizer = NllbTokenizer(
        ids,
        [pair for pair in splits if set(pair) <= ids.keys()],
        _spm_precompiled_charsmap=precompiled_charsmap(model),
        extra_special_tokens=["deu_Latn", "eng_Latn", "fra_Latn", "zho_Hans", "zho_Hant"],
        **settings,
    )
    tokenizer.save_pretrained(folder)
    return save_m2m100(folder, len(tokenizer))


def train_byte_pairs(folder, controls):
    """Writes vocab.json and merges.txt, and returns how many tokens they have."""
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(SENTENCES, 500, 1, show_progress=False, special_tokens=controls)
    tokenizer.save_model(str(folder))
    return tokenizer.get_vocab_size()


def bart(folder):
    from transformers import BartConfig, BartForConditionalGeneration

    size = train_byte_pairs(folder, ["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    config = BartConfig(vocab_size=size, **SIZES)
    rules = {"forced_bos_token_id": 0, "no_repeat_ngram_size": 2}
    return save_model(folder, BartForConditionalGeneration, config, **rules)


def gpt2(folder):
    from transformers import GPT2Config, GPT2LMHeadModel

    size = train_byte_pairs(folder, ["<|endoftext|>"])
    sizes = {"n_embd": 36, "n_layer": 2, "n_head": 3, "n_positions": POSITIONS}
    config = GPT2Config(vocab_size=size, bos_token_id=0, eos_token_id=0, **sizes)
    return save_model(folder, GPT2LMHeadModel, config)


def convert_to_pytorch(folder, network, zipped, shards=1):
    """Replaces model.safetensors with the state of `network`, as transformers 4 saved it."""
    import torch

    (folder / "model.safetensors").unlink()
    state = network.state_dict()
    if shards == 1:
        torch.save(state, folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped)
        return
    homes = {name: f"pytorch_model-{i % shards}.bin" for i, name in enumerate(state)}
    for home in set(homes.values()):
        part = {name: state[name] for name in state if homes[name] == home}
        torch.save(part, folder / home, _use_new_zipfile_serialization=zipped)
    index = {"metadata": {}, "weight_map": homes}
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps(index))
