"""A damaged model folder, or an output that cannot be written, is refused by name."""

import contextlib
import json
import shutil
import struct

import numpy as np
import pytest
import tiny_t5
from commands import HEDDLE, assert_failed, build, run, translate
from safetensors.numpy import load_file, save_file
from sentences import GREETING

WEIGHTS = "model.safetensors"
TENSOR = "encoder.block.1.layer.1.DenseReluDense.wi.weight"
NATIVE = ("--target", "native")


@pytest.fixture(scope="module")
def sound_folder(tmp_path_factory):
    return tiny_t5.save(tmp_path_factory.mktemp("sound"))


@pytest.fixture
def folder(sound_folder, tmp_path_factory):
    """A copy to damage. Its path is not tmp_path, whose name could pass for an error's words."""
    return shutil.copytree(sound_folder, tmp_path_factory.mktemp("copy") / "model")


@contextlib.contextmanager
def editing_tensors(folder):
    tensors = {name: np.array(tensor) for name, tensor in load_file(folder / WEIGHTS).items()}
    yield tensors
    save_file(tensors, folder / WEIGHTS)


@contextlib.contextmanager
def editing_header(folder):
    contents = (folder / WEIGHTS).read_bytes()
    end = 8 + struct.unpack_from("<Q", contents)[0]
    header = json.loads(contents[8:end])
    yield header
    text = json.dumps(header).encode()
    (folder / WEIGHTS).write_bytes(struct.pack("<Q", len(text)) + text + contents[end:])


def test_the_undamaged_folder_replaces_an_earlier_output(folder, tmp_path):
    output = tmp_path / "translator"
    output.write_text("an earlier translator")
    translate(build(folder, output, *NATIVE), "--max-length", 5, lines=[GREETING])


@pytest.mark.parametrize("end", [0, 5, 100, -1], ids=["empty", "length", "header", "data"])
def test_a_truncated_file(folder, assert_refused, end):
    (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:end])
    assert_refused(folder, mentions=[WEIGHTS])


@pytest.mark.parametrize(
    "start", [b"\xff" * 8, struct.pack("<Q", 4) + b"oops"], ids=["size", "json"]
)
def test_a_garbled_header(folder, assert_refused, start):
    (folder / WEIGHTS).write_bytes(start + (folder / WEIGHTS).read_bytes()[len(start) :])
    assert_refused(folder, mentions=[WEIGHTS])


@pytest.mark.parametrize(
    "change",
    [{"shape": [72, 41]}, {"shape": [-72, -40]}, {"dtype": "F16"}, {"data_offsets": [8, 0]}],
    ids=["shape", "negative-shape", "dtype", "offsets"],
)
def test_a_header_that_disagrees_with_the_data(folder, assert_refused, change):
    with editing_header(folder) as header:
        header[TENSOR] |= change
    assert_refused(folder, mentions=[WEIGHTS, TENSOR])


def test_tensors_that_overlap(folder, assert_refused):
    with editing_header(folder) as header:
        header[TENSOR] = header[TENSOR.replace("block.1", "block.0")]
    assert_refused(folder, mentions=[WEIGHTS])


def test_a_missing_tensor(folder, assert_refused):
    with editing_tensors(folder) as tensors:
        del tensors[TENSOR]
    assert_refused(folder, mentions=[TENSOR])


def test_a_misshapen_tensor(folder, assert_refused):
    with editing_tensors(folder) as tensors:
        tensors[TENSOR] = tensors[TENSOR].reshape(36, 80)
    assert_refused(folder, mentions=[TENSOR, "[36, 80]", "[72, 40]"])


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_tensor_that_is_not_finite(folder, assert_refused, value):
    with editing_tensors(folder) as tensors:
        tensors[TENSOR][-1, -1] = value
    assert_refused(folder, *NATIVE, mentions=[TENSOR])


def test_an_unused_tensor(folder, assert_refused):
    extra = TENSOR.replace("block.1", "block.2")
    with editing_tensors(folder) as tensors:
        tensors[extra] = tensors[TENSOR].copy()
    assert_refused(folder, mentions=[extra])


def test_a_missing_shard(assert_refused, tmp_path):
    [shard] = tiny_t5.save(tmp_path, max_shard_size="40KB").glob("model-00002-of-*")
    shard.unlink()
    assert_refused(tmp_path, mentions=[shard.name])


@pytest.mark.parametrize("name", ["config.json", WEIGHTS, "spiece.model"])
def test_a_missing_file(folder, assert_refused, name):
    (folder / name).unlink()
    assert_refused(folder, mentions=[name])


@pytest.mark.parametrize("name", ["config.json", "spiece.model"])
def test_a_garbled_file(folder, assert_refused, name):
    (folder / name).write_text("{oops")
    assert_refused(folder, mentions=[name])


def test_an_unknown_family(folder, assert_refused):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "jacquard"}))
    assert_refused(folder, mentions=["jacquard", "t5"])


# None of these relies on permissions, which do not stop root.
@pytest.mark.parametrize("name", ["absent/translator", "file/translator", "folder"])
def test_an_unwritable_output(sound_folder, tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    result = run(HEDDLE, "build", sound_folder, *NATIVE, "-o", tmp_path / name)
    assert_failed(result, tmp_path / name)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "folder"]
