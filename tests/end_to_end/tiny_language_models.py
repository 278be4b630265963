"""Has transformers write a language model of each family, real in everything but size."""

import json

import tiny_t5
import tiny_tokenizers
from safetensors.numpy import load_file, save_file
from tiny_families import save_model

# Shorter than the tests' prompts, and no multiple of a block of keys.
WINDOW = 5
# No kernel's tile divides these, and the heads together are not as wide as the model.
SIZES = {
    "hidden_size": 36,
    "intermediate_size": 52,
    "num_hidden_layers": 2,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "head_dim": 10,
    "rms_norm_eps": 1e-2,
}
LLAMA3_SCALING = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


def configure(folder, model_type, kind, **settings):
    """Writes a tokenizer of that kind, and returns a config with spare rows beyond its tokens."""
    from transformers import AutoConfig

    tokenizer = tiny_tokenizers.KINDS[kind](folder)
    names = json.loads((folder / "tokenizer_config.json").read_text())
    ids = {
        f"{name}_id": tokenizer.token_to_id(names[name]) if name in names else None
        for name in ("bos_token", "eos_token", "pad_token")
    }
    rows = tokenizer.get_vocab_size() + 3
    return AutoConfig.for_model(model_type, vocab_size=rows, **ids, **SIZES | settings)


def save(folder, model_type, kind, **settings):
    from transformers import AutoModelForCausalLM

    config = configure(folder, model_type, kind, **settings)
    return save_model(folder, AutoModelForCausalLM.from_config, config)


def rewrite_config(folder, rewrite):
    config = json.loads((folder / "config.json").read_text())
    rewrite(config)
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def llama(folder):
    biases = {"attention_bias": True, "mlp_bias": True}
    return save(folder, "llama", "llama3", rope_parameters=dict(LLAMA3_SCALING), **biases)


def mistral(folder):
    return save(folder, "mistral", "mistral", sliding_window=WINDOW)


def qwen2(folder):
    """Its window does not count, as it is not switched on."""
    save(folder, "qwen2", "qwen", tie_word_embeddings=True, max_window_layers=0)
    return rewrite_config(folder, lambda config: config.update(sliding_window=2, layer_types=None))


def qwen3(folder):
    window = {"use_sliding_window": True, "sliding_window": WINDOW, "max_window_layers": 1}
    return save(folder, "qwen3", "qwen", **window)


def hunyuan(folder):
    """Its rotary settings are written as transformers 4 wrote them, like the published ones."""

    def in_old_style(config):
        del config["rope_parameters"]
        scaling = {"type": "dynamic", "alpha": 20.0, "factor": 1.0}
        config.update(rope_theta=30.0, rope_scaling=scaling, num_experts=1)

    save(folder, "hunyuan_v1_dense", "hunyuan", tie_word_embeddings=True)
    return rewrite_config(folder, in_old_style)


GEMMA = {"sliding_window": WINDOW, "query_pre_attn_scalar": 7}


def gemma2(folder):
    caps = {"attn_logit_softcapping": 3.0, "final_logit_softcapping": None}
    return save(folder, "gemma2", "gemma", **GEMMA, **caps)


def gemma3_text(folder):
    """As for `hunyuan`, and without a list of its layers' types."""

    def in_old_style(config):
        del config["rope_parameters"], config["layer_types"]
        scaling = {"rope_type": "linear", "factor": 8.0}
        config.update(rope_theta=900.0, rope_local_base_freq=20.0, rope_scaling=scaling)
        config.update(sliding_window_pattern=2)

    save(folder, "gemma3_text", "gemma", **GEMMA, final_logit_softcapping=4.0)
    return rewrite_config(folder, in_old_style)


def gemma3(folder):
    from transformers import Gemma3Config, Gemma3ForConditionalGeneration

    rotary = {
        "full_attention": {"rope_type": "linear", "factor": 8.0, "rope_theta": 900.0},
        "sliding_attention": {"rope_type": "default", "rope_theta": 20.0},
    }
    layers = {"layer_types": ["full_attention", "sliding_attention"], "rope_parameters": rotary}
    text = configure(folder, "gemma3_text", "gemma", **GEMMA, **layers)
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    vision |= {"num_hidden_layers": 1, "image_size": 8, "patch_size": 4}
    config = Gemma3Config(text_config=text, vision_config=vision, mm_tokens_per_image=4)
    return save_model(folder, Gemma3ForConditionalGeneration, config)


def mt5(folder):
    """Like the published ones, it has an output layer of its own."""
    from transformers import MT5Config, MT5ForConditionalGeneration

    tiny_t5.save_tokenizer(folder)
    sizes = {"d_model": 36, "d_kv": 10, "d_ff": 52, "num_layers": 1, "num_heads": 3}
    save_model(
        folder, MT5ForConditionalGeneration, MT5Config(vocab_size=tiny_t5.VOCABULARY, **sizes)
    )
    tensors = load_file(folder / "model.safetensors")
    tensors["lm_head.weight"] = tensors["shared.weight"][::-1].copy()
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    return rewrite_config(folder, lambda config: config.update(tie_word_embeddings=False))


FAMILIES = {
    save.__name__: save
    for save in (llama, mistral, qwen2, qwen3, hunyuan, gemma2, gemma3_text, gemma3, mt5)
}
