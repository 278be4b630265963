"""Trains a tiny tokenizer of each kind that language models use, with the real one's pipeline.

Each function of `KINDS` writes a tokenizer.json and a tokenizer_config.json into a folder, and
returns the `tokenizers.Tokenizer`. Its `get_vocab_size()` is the least vocabulary of a model.
"""

import json

from sentences import SENTENCES
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, processors, trainers
from tokenizers import normalizers as normal
from tokenizers import pre_tokenizers as pre

# A wrong split shows only if some merge reaches across it, so these teach merges of digits,
# contractions, punctuation, spaces and other scripts.
CORPUS = SENTENCES + 3 * [
    "In 2014, 1234567 people paid $100.50 (12%) for 2014's 1000 books... Really?!",
    "I'm sure they'll say it's John's; WE'RE sure IT'S not, and you'd've known.",
    "a  b   c    d\t\te \n\nf.\n\n  g:\r\n\r\n  1  2",
    "Größe, Äpfel und Öl für das café: «très» bien, e\u0301 e\u0301.",
    "日本語のテキストとカタカナ、中文文本。Привет, мир! 한국어 ²³ ½ 😀😀 नमस्ते",
]
SIZE = 900
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]

LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
QWEN_WORDS = LLAMA3_WORDS.replace("{1,3}", "")
HUNYUAN_WORDS = [
    r"\p{N}{1,3}",
    "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
    r"| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
]


def learn_merges(pre_tokenizer, first, alphabet=()):
    """A vocabulary that begins with the tokens `first`, and its merges, which ignore words."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizer
    trainer = trainers.BpeTrainer(
        vocab_size=SIZE,
        special_tokens=list(first),
        initial_alphabet=list(alphabet),
        max_token_length=8,
        show_progress=False,
    )
    tokenizer.train_from_iterator(CORPUS, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    return model["vocab"], [tuple(merge) for merge in model["merges"]]


def byte_level(splits, first=(), use_regex=False, whole_words=(), lacking=""):
    """Byte-level BPE. Only `ignore_merges` reaches the `whole_words`, so they turn that on."""
    alphabet = sorted(set(pre.ByteLevel.alphabet()) - set(lacking))
    vocabulary, merges = learn_merges(pre.ByteLevel(False, use_regex=False), first, alphabet)
    for word in whole_words:
        vocabulary.setdefault(word, len(vocabulary))
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, ignore_merges=bool(whole_words)))
    tokenizer.pre_tokenizer = pre.Sequence([*splits, pre.ByteLevel(False, use_regex=use_regex)])
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(list(first))
    return tokenizer


def byte_fallback(first, strips_space):
    """BPE over characters as SentencePiece learns it, with <unk> among the control tokens."""
    vocabulary, merges = learn_merges(pre.Metaspace(split=False), [*first, *BYTES])
    tokenizer = Tokenizer(
        models.BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    )
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence(steps + strips_space * [decoders.Strip(" ", left=1)])
    tokenizer.add_special_tokens(list(first))
    return tokenizer


def isolate(pattern):
    return pre.Split(Regex(pattern), "isolated")


def begin_with(tokenizer, token):
    special = [(token, tokenizer.token_to_id(token))]
    return processors.TemplateProcessing(f"{token} $A", special_tokens=special)


def save(folder, tokenizer, tokenizer_class="PreTrainedTokenizerFast", **settings):
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"tokenizer_class": tokenizer_class, **settings}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return tokenizer


def smollm2(folder):
    """Like the real one, it has no token for the bytes 0x04 and 0xF1."""
    controls = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    digits = pre.Digits(individual_digits=True)
    tokenizer = byte_level([digits], controls, use_regex=True, lacking="Ąñ")
    return save(folder, tokenizer, bos_token="<|im_start|>", eos_token="<|im_end|>")


def llama3(folder):
    tokenizer = byte_level([isolate(LLAMA3_WORDS)], whole_words=["Ġgovernment", "Ġsaid", "ĠObama"])
    names = ["begin_of_text", "end_of_text", "start_header_id", "end_header_id", "eot_id"]
    tokenizer.add_special_tokens([f"<|{name}|>" for name in names])
    start = begin_with(tokenizer, "<|begin_of_text|>")
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(), start])
    return save(folder, tokenizer, bos_token="<|begin_of_text|>", eos_token="<|eot_id|>")


def qwen(folder):
    tokenizer = byte_level([isolate(QWEN_WORDS)])
    tokenizer.normalizer = normal.NFC()
    tokenizer.add_special_tokens(["<|endoftext|>", "<|im_start|>", "<|im_end|>"])
    tokenizer.add_tokens([AddedToken(tag, normalized=False) for tag in ("<think>", "</think>")])
    tokenizer.post_processor = processors.ByteLevel()
    return save(folder, tokenizer, "Qwen2Tokenizer", eos_token="<|im_end|>")


def hunyuan(folder):
    names = ["begin▁of▁sentence", "place▁holder▁no▁2", "place▁holder▁no▁3", "User", "Assistant"]
    controls = [f"<\uff5chy_{name}\uff5c>" for name in names]
    tokenizer = byte_level([isolate(pattern) for pattern in HUNYUAN_WORDS])
    tokenizer.normalizer = normal.Sequence([])
    tokenizer.add_special_tokens(controls)
    return save(folder, tokenizer, bos_token=controls[0], eos_token=controls[1])


def llama2(folder):
    """The normaliser puts a space before every stretch of text, as in Llama 2 and EuroLLM."""
    tokenizer = byte_fallback(["<unk>", "<s>", "</s>"], strips_space=True)
    tokenizer.normalizer = normal.Sequence([normal.Prepend("▁"), normal.Replace(" ", "▁")])
    tokenizer.post_processor = begin_with(tokenizer, "<s>")
    return save(folder, tokenizer, "LlamaTokenizer", legacy=True, bos_token="<s>", eos_token="</s>")


def mistral(folder, prepend_scheme="first"):
    adds_space = prepend_scheme != "never"
    tokenizer = byte_fallback(["<unk>", "<s>", "</s>", "[INST]", "[/INST]"], adds_space)
    tokenizer.pre_tokenizer = pre.Metaspace(prepend_scheme=prepend_scheme, split=False)
    tokenizer.post_processor = begin_with(tokenizer, "<s>")
    settings = {"legacy": prepend_scheme == "always", "add_prefix_space": adds_space}
    return save(folder, tokenizer, "LlamaTokenizer", bos_token="<s>", eos_token="</s>", **settings)


def gemma(folder):
    """Runs of spaces and tags of HTML, even <s>, are added tokens that text can become."""
    controls = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>", "<start_of_turn>", "<end_of_turn>"]
    tokenizer = byte_fallback(controls, strips_space=False)
    tokenizer.normalizer = normal.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre.Split(" ", "merged_with_previous")
    added = [space * count for space in "\n\t▁" for count in range(2, 9)]
    added += ["<s>", "</s>", "<b>", "</b>", *(f"<unused{number}>" for number in range(30))]
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in added])
    tokenizer.post_processor = begin_with(tokenizer, "<bos>")
    return save(folder, tokenizer, "GemmaTokenizer", bos_token="<bos>", eos_token="<eos>")


KINDS = {kind.__name__: kind for kind in (smollm2, llama3, qwen, hunyuan, llama2, mistral, gemma)}
