"""heddle trains adapters that peft loads, and merges those that peft saves."""

import hashlib
import json
import os
import shutil
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import reference
import tiny_families as tiny
import tiny_language_models
import tiny_t5
import tiny_tokenizers
from commands import HEDDLE, ROOT, assert_failed, build, compiled_logits, run, succeed, translate
from safetensors.numpy import load_file, save_file
from sentences import SENTENCES
from trainers import checkpoints, read_log, with_cache

SOURCES = [sentence for sentence in SENTENCES if len(sentence) < 50][:8]
TARGETS = [" ".join(reversed(source.split())) for source in SOURCES]
PROMPT = "<bos><start_of_turn>user\nSay it backwards: {text}<end_of_turn>\n<start_of_turn>model\n"
STEPS = 40


def save_gemma(folder):
    """Its window is shorter than a prompt, and its length limit cuts a batch into groups."""
    from transformers import Gemma2Config, Gemma2ForCausalLM

    folder.mkdir()
    tokenizer = tiny_tokenizers.gemma(folder)
    config = Gemma2Config(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=36,
        intermediate_size=52,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=10,
        query_pre_attn_scalar=10,
        sliding_window=13,
        max_position_embeddings=tiny.POSITIONS,
    )
    return tiny.save_model(folder, Gemma2ForCausalLM, config)


def train_command(folder, *flags, base="base"):
    corpus = folder / "pairs.tsv"
    corpus.write_text("".join(f"{a}\t{b}\n" for a, b in zip(SOURCES, TARGETS, strict=True)))
    files = ["--train", corpus, "--valid", corpus, "-o", folder / "adapter"]
    return [HEDDLE, "train", folder / base, *files, "--precision", "f32", "--threads", 1, *flags]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run that was stopped after one step, and then resumed without its flags."""
    folder = tmp_path_factory.mktemp("lora")
    save_gemma(folder / "base")
    first = ["--lora", 5, "--pair", "en-de", "--prompt", PROMPT, "--learning-rate", 0.003]
    first += ["--batch-tokens", 2000, "--average", 2, "--validate-every", STEPS // 2]
    succeed(*train_command(folder, *first, "--steps", 1), env=with_cache(folder))
    shutil.copytree(folder / "adapter", folder / "first-step")
    resumed = succeed(*train_command(folder, "--steps", STEPS), env=with_cache(folder)).stderr
    assert "resuming from step 1," in resumed
    return folder


def load_with_peft(base, adapter, **settings):
    from peft import PeftModel

    network = reference.load_model(base)
    network.set_attn_implementation("eager")
    return PeftModel.from_pretrained(network, adapter, **settings)


def examples_of(folder):
    """The prompt's and the answer's tokens of each pair."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    pairs = zip(SOURCES, TARGETS, strict=True)
    texts = [(PROMPT.format(text=source), f"{target}<end_of_turn>") for source, target in pairs]
    return [[tokenizer.encode(x, add_special_tokens=False).ids for x in pair] for pair in texts]


def answer_loss(network, examples):
    import torch

    total = 0
    for prompt, answer in examples:
        labels = torch.tensor([[-100] * len(prompt) + answer])
        total += len(answer) * network(torch.tensor([prompt + answer]), labels=labels).loss
    return total / sum(len(answer) for _, answer in examples)


def test_peft_has_the_same_loss_on_the_answers(trained):
    examples, log = examples_of(trained / "base"), read_log(trained / "adapter")
    assert log[0]["target_tokens"] == sum(len(answer) for _, answer in examples)
    assert "valid_average_loss" in log[-1]
    best = min(log[-1]["valid_loss"], log[-1]["valid_average_loss"])
    assert best < log[0]["loss"] - 0.5
    loss = answer_loss(load_with_peft(trained / "base", trained / "adapter"), examples)
    assert loss.item() == pytest.approx(best, abs=1e-3)


def test_the_gradients_pass_through_the_shared_prefix(trained):
    """The first step leaves A alone, and a tenth of the clipped gradient in Adam's first moment."""
    import torch

    network = load_with_peft(trained / "base", trained / "first-step", is_trainable=True)
    ups = {name: x for name, x in network.named_parameters() if "lora_B" in name}
    for up in ups.values():
        up.data.zero_()
    answer_loss(network, examples_of(trained / "base")).backward()
    torch.nn.utils.clip_grad_norm_(ups.values(), 1)
    saved = load_file(checkpoints(trained / "first-step")[-1])
    assert len(ups) == 14
    for name, up in ups.items():
        gradient = 10 * saved[f"first_moments/{name.replace('.default', '')}"]
        assert np.linalg.norm(gradient - up.grad.numpy()) < 0.01 * up.grad.norm(), name


def test_transformers_is_told_of_the_token_that_ends_a_reply(trained):
    [_, answer] = examples_of(trained / "base")[0]
    generation = json.loads((trained / "adapter" / "generation_config.json").read_text())
    assert generation["eos_token_id"] == [answer[-1], 1]


def test_no_file_holds_the_base(trained):
    files = list((trained / "adapter").rglob("*.safetensors"))
    assert {path.name.split("-")[0] for path in files} > {"best", "checkpoint", "snapshot"}
    assert all(".lora_" in name for path in files for name in load_file(path))


def test_the_translator_writes_what_peft_does(trained):
    import torch
    from transformers import AutoTokenizer

    moved = shutil.copytree(trained / "base", trained / "moved")
    flags = ["--base", moved, "--precision", "f32", "--target", "native"]
    translator = build(trained / "adapter", trained / "translator", *flags)
    about = succeed(translator, "--about").stdout
    assert all(fact in about for fact in ("pair: en-de", "Say it backwards", "adapter: "))

    network = load_with_peft(trained / "base", trained / "adapter")
    tokenizer = AutoTokenizer.from_pretrained(trained / "adapter")
    expected = []
    for prompt, answer in examples_of(trained / "base"):
        limits = {"min_new_tokens": 1, "max_new_tokens": 12, "eos_token_id": [1, answer[-1]]}
        ids = network.generate(input_ids=torch.tensor([prompt]), do_sample=False, **limits)
        text = tokenizer.decode(ids[0, len(prompt) :], skip_special_tokens=True)
        expected.append(text.lstrip().replace("\n", " "))
    assert translate(translator, "--raw", "--max-length", 12, lines=SOURCES) == expected


def test_other_weights_of_the_same_shape_are_refused(trained, assert_refused):
    other = shutil.copytree(trained / "base", trained / "other")
    tensors = load_file(other / "model.safetensors")
    tensors["model.norm.weight"] = tensors["model.norm.weight"] + 0.01
    save_file(tensors, other / "model.safetensors")
    mentions = ["another model", "model.norm.weight"]
    assert_refused(trained / "adapter", "--base", other, mentions=mentions)
    result = run(*train_command(trained, base="other"), env=with_cache(trained))
    assert_failed(result, "adapts a model with other weights")


def test_what_cannot_get_an_adapter(trained):
    def refused(model, *flags, cause, output="new"):
        files = ["--train", trained / "pairs.tsv", "-o", trained / output]
        assert_failed(run(HEDDLE, "train", model, "--lora", 2, *files, *flags), cause)

    refused(trained / "base", output="adapter", cause="has --lora 5, not 2")
    refused(trained / "adapter", cause="is an adapter")
    refused(ROOT / "samples" / "transformer.cpp", cause="has no weights")
    refused(trained / "base", "--freeze", "layers", cause="no matrix to adapt")
    shutil.copytree(trained / "base", trained / "whole")
    refused(trained / "base", output="whole", cause="holds a whole model")


def save_with_peft(base, folder, **settings):
    """Returns the adapted network. All that peft would train is random."""
    import torch
    from peft import LoraConfig, get_peft_model

    network = get_peft_model(reference.load_model(base), LoraConfig(**settings)).eval()
    torch.manual_seed(1)
    for tensor in network.parameters():
        if tensor.requires_grad:
            tensor.data.copy_((tensor.data + 0.1 * torch.randn_like(tensor)).bfloat16())
    network.save_pretrained(folder)
    return network.requires_grad_(False)


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    """It is saved without the prefix `transformer.`, as the published one is."""
    folder = tiny.gpt2(tmp_path_factory.mktemp("gpt2"))
    tensors = load_file(folder / "model.safetensors")
    bare = {name.removeprefix("transformer."): tensor for name, tensor in tensors.items()}
    save_file(bare, folder / "model.safetensors", {"format": "pt"})
    return folder


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_option_of_peft_is_merged(gpt2, tmp_path):
    """The embedding and the output layer are tied, and get different updates."""
    import safetensors.torch
    import torch

    adapter = tmp_path / "adapter"
    network = save_with_peft(
        gpt2,
        adapter,
        target_modules=["c_attn", "c_proj", "wte", "lm_head"],
        r=3,
        use_rslora=True,
        rank_pattern={r"h\.1\.attn\.c_.*": 5},
        alpha_pattern={"c_proj": 2.5},
        modules_to_save=["ln_f"],
        bias="lora_only",
    )
    tensors = safetensors.torch.load_file(adapter / "adapter_model.safetensors")
    (adapter / "adapter_model.safetensors").unlink()
    narrow = {name: x.bfloat16() if "lora" in name else x for name, x in tensors.items()}
    torch.save(narrow, adapter / "adapter_model.bin")

    ids = [5, 300, 17, 499, 0, 42]
    expected = network(torch.tensor([ids])).logits[0].numpy()
    assert abs(compiled_logits(adapter, [([], ids)], tmp_path) - expected).max() < 1e-3


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_saved_output_layer_leaves_the_embedding_alone(tmp_path):
    import torch

    base, adapter = tiny_t5.save(tmp_path / "base"), tmp_path / "adapter"
    network = save_with_peft(base, adapter, target_modules=["q", "wo"], modules_to_save=["lm_head"])
    source, target = [7, 3, 20, 1], [0, 9, 4]
    expected = network(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([target]))
    actual = compiled_logits(adapter, [(source, target)], tmp_path)
    assert abs(actual - expected.logits[0].numpy()).max() < 1e-3


def test_the_factors_of_a_vision_tower_are_left_out(tmp_path):
    (base := tmp_path / "base").mkdir()
    layer = "base_model.model.model.vision_tower.encoder.layers.9.self_attn.q_proj"
    shapes = {f"{layer}.lora_A.weight": (2, 8), f"{layer}.lora_B.weight": (8, 2)}
    write_adapter(tmp_path, shapes, base_model_name_or_path=str(tiny_language_models.gemma3(base)))
    assert "linear f32" in succeed(HEDDLE, "explain", tmp_path, "--precision", "f32").stdout


LAYER = "base_model.model.transformer.h.0.attn.c_attn"
FACTORS = {f"{LAYER}.lora_A.weight": (2, 36), f"{LAYER}.lora_B.weight": (108, 2)}


def write_adapter(folder, shapes, **settings):
    (folder / "adapter_config.json").write_text(
        json.dumps({"peft_type": "LORA", "r": 2} | settings)
    )
    tensors = {name: np.ones(shape, "f4") for name, shape in shapes.items()}
    save_file(tensors, folder / "adapter_model.safetensors")


@pytest.mark.parametrize(
    ("settings", "shapes", "mention"),
    [
        ({"peft_type": "IA3"}, FACTORS, "IA3"),
        ({"use_dora": True}, FACTORS, "DoRA"),
        ({"init_lora_weights": "pissa_niter_4"}, FACTORS, "pissa"),
        ({"r": 4}, FACTORS, "the rank 4"),
        ({"r": "two"}, FACTORS, "must be a number"),
        ({"alpha_pattern": {"(": 1}}, FACTORS, "the pattern '('"),
        ({"base_model_name_or_path": "/moved/away"}, FACTORS, "--base"),
        ({"base_model_name_or_path": None}, FACTORS, "--base"),
        ({}, {f"{LAYER}.lora_A.weight": (2, 36)}, "only one of the two factors"),
        ({}, FACTORS | {f"{LAYER}.lora_A.weight": (2, 40)}, "another model"),
        ({}, {name.replace("h.0", "h.2"): x for name, x in FACTORS.items()}, "no place for"),
        ({}, FACTORS | {"base_model.model.lm_head.weight": (501, 36)}, "[501, 36]"),
    ],
)
def test_an_adapter_that_cannot_be_merged(gpt2, tmp_path, settings, shapes, mention):
    write_adapter(tmp_path, shapes, **{"base_model_name_or_path": str(gpt2)} | settings)
    assert_failed(run(HEDDLE, "build", tmp_path, "-o", tmp_path / "translator"), mention)


def hub_of(folders):
    """A Hub on the loopback interface, with a folder for each model and revision."""
    commits = {key: hashlib.sha1(str(key).encode()).hexdigest() for key in folders}

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            _, _, model, _, revision, name = self.path.split("/")
            key = next((key for key in folders if revision in (key[1], commits[key])), None)
            found = key is not None and key[0] == model and (folders[key] / name).is_file()
            body = (folders[key] / name).read_bytes() if found else b""
            self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
            self.send_header("X-Repo-Commit", commits.get(key, ""))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            if not found:
                self.send_header("X-Error-Code", "EntryNotFound" if key else "RevisionNotFound")
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    return ThreadingHTTPServer(("127.0.0.1", 0), Hub)


def test_an_adapter_on_the_hub_gets_the_revision_of_its_base(gpt2, tmp_path):
    write_adapter(tmp_path, FACTORS, base_model_name_or_path="acme/base", revision="v2")
    command = [HEDDLE, "explain", "acme/adapter", "--precision", "f32"]
    with hub_of({("adapter", "main"): tmp_path, ("base", "v2"): gpt2}) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        online = succeed(*command, env=environment).stdout
        hub.shutdown()
    assert "linear f32" in online
    assert succeed(*command, env=environment | {"HF_HUB_OFFLINE": "1"}).stdout == online
