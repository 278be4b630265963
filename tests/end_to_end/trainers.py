"""Runs trainers, and reads what they write."""

import json
import os

from commands import ROOT, split_lines

TRANSFORMER = ROOT / "samples" / "transformer.cpp"


def with_cache(folder):
    """An environment in which heddle keeps the programs that it compiles in `folder`."""
    return {**os.environ, "XDG_CACHE_HOME": str(folder)}


def cached_trainer(cache):
    """Running it directly saves compiling the definition again, which takes seconds."""
    [trainer] = (cache / "heddle" / "trainers").iterdir()
    return trainer


def write_corpus(folder, sources, targets):
    """Returns the flag that names it."""
    paths = folder / "source.txt", folder / "target.txt"
    for path, lines in zip(paths, (sources, targets), strict=True):
        path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return ["--train", *paths]


def read_lines(path):
    return split_lines(path.read_bytes().decode())


def read_log(folder):
    return [json.loads(line) for line in read_lines(folder / "log.jsonl")]


def read_weights(folder):
    return (folder / "model.safetensors").read_bytes()


def checkpoints(folder):
    """Oldest first."""
    return sorted(folder.glob("training/checkpoint-*.safetensors"))
