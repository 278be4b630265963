"""What an earlier heddle wrote still builds, and its run can be continued."""

import json
import shutil
import struct
import zlib

import pytest
from commands import HEDDLE, ROOT, build, succeed, translate
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from trainers import checkpoints, read_lines, read_log, with_cache, write_corpus

FIXTURE = ROOT / "tests" / "fixtures" / "format-1"
CORPUS = [FIXTURE / "small.txt", FIXTURE / "capital.txt"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return with_cache(tmp_path_factory.mktemp("cache"))


def test_a_folder_of_format_1_builds(tmp_path):
    flags = ["--target", "native", "--trust-code"]
    translator = build(FIXTURE / "model", tmp_path / "capitals", *flags)
    sources, targets = map(read_lines, CORPUS)
    assert translate(translator, lines=sources) == targets


def test_a_run_of_format_1_resumes(tmp_path, cache):
    folder = shutil.copytree(FIXTURE / "model", tmp_path / "model")
    model = [folder / "capitals.cpp", "--set", "width=8"]
    flags = ["--train", *CORPUS, "--valid", *CORPUS, "--steps", 201, "-o", folder]
    result = succeed(HEDDLE, "train", *model, *flags, env=cache)
    assert "resuming from step 200" in result.stderr
    *_, before, after = read_log(folder)
    assert after["step"] == 201
    assert abs(after["valid_loss"] - before["valid_loss"]) < 0.01


def rewrite_as_format_1(checkpoint):
    """Keeps only the parts of its state that the fixture's checkpoint has."""

    def state_of(path):
        with safe_open(path, "np") as file:
            return json.loads(file.metadata()["state"])

    known = state_of(checkpoints(FIXTURE / "model")[0])
    state = json.dumps({key: value for key, value in state_of(checkpoint).items() if key in known})
    tensors = {name: tensor.copy() for name, tensor in load_file(checkpoint).items()}
    checked = state.encode()
    for name, tensor in sorted(tensors.items()):
        shape = struct.pack(f"<{tensor.ndim}q", *tensor.shape)
        checked += name.encode() + b"F32" + shape + tensor.tobytes()
    metadata = {"heddle_checkpoint": "1", "state": state, "crc32": f"{zlib.crc32(checked):08x}"}
    save_file(tensors, checkpoint, metadata)


def test_a_run_of_format_1_still_takes_header_lines_for_text(tmp_path, cache):
    folder = tmp_path / "model"
    folder.mkdir()
    shutil.copy(FIXTURE / "model" / "spiece.model", folder)
    sources, targets = map(read_lines, CORPUS)

    def train(first_source, steps):
        corpus = write_corpus(tmp_path, [first_source, *sources], ["de", *targets])
        command = [HEDDLE, "train", FIXTURE / "capitals.cpp", "--set", "width=8", *corpus]
        return succeed(*command, "--steps", steps, "-o", folder, env=cache).stderr

    # The vocabulary has neither n nor z, so this is no header, but has the tokens of one.
    train("ez", 1)
    rewrite_as_format_1(checkpoints(folder)[-1])
    messages = train("en", 2)
    assert "training set: 7 pairs" in messages
    assert "resuming from step 1," in messages


def test_a_run_of_checkpoint_format_2_resumes(tmp_path):
    folder = shutil.copytree(FIXTURE.with_name("format-2") / "model", tmp_path / "model")
    model = [folder / "capitals.cpp", "--set", "width=8", "--freeze", "table"]
    flags = ["--train", *CORPUS, "--steps", 21, "-o", folder]
    result = succeed(HEDDLE, "train", *model, *flags, env=with_cache(tmp_path))
    assert "resuming from step 20" in result.stderr
    *_, before, after = read_log(folder)
    assert after["step"] == 21
    # Only the checkpoint says that a pair is held out.
    assert abs(after["valid_loss"] - before["valid_loss"]) < 0.01
    # The fixture has that pair's text here.
    assert read_lines(folder / "training" / "held-out.jsonl") == ['{"line":3,"pair":3}']


def test_an_adapter_of_format_1_resumes_and_loads(tmp_path):
    folder = shutil.copytree(FIXTURE.with_name("adapter-1") / "adapter", tmp_path / "adapter")
    succeed(HEDDLE, "explain", folder, "--base", FIXTURE / "model", "--trust-code")
    model = [FIXTURE / "capitals.cpp", "--weights", FIXTURE / "model"]
    flags = ["--train", *CORPUS, "--valid", *CORPUS, "--steps", 21, "-o", folder]
    result = succeed(HEDDLE, "train", *model, *flags, env=with_cache(tmp_path))
    assert "resuming from step 20" in result.stderr
    *_, before, after = read_log(folder)
    assert abs(after["valid_loss"] - before["valid_loss"]) < 0.01
