"""Runs heddle and its translators as a user would."""

import glob
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BINARIES = Path(os.environ.get("HEDDLE_BUILD", ROOT / "build")).resolve() / "bin"
HEDDLE = BINARIES / "heddle"

# Only there to turn a hang into a failure.
TIMEOUT_SECONDS = 600


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "what was awaited did not happen"
        time.sleep(0.01)
    return result


def run(*command, lines=(), **options):
    """Runs `command` with `lines` as its input. Its output is decoded, but otherwise untouched."""
    result = subprocess.run(
        [str(word) for word in command],
        input="".join(f"{line}\n" for line in lines).encode(),
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
        **options,
    )
    result.stdout = result.stdout.decode()
    result.stderr = result.stderr.decode(errors="replace")
    return result


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result


def split_lines(text):
    """Unlike str.splitlines, splits at newlines alone."""
    *lines, rest = text.split("\n")
    assert not rest, "the last line has no newline"
    return lines


def build(model, output, *flags):
    succeed(HEDDLE, "build", model, "-o", output, *flags)
    return output


def translate(*command, lines, **options):
    translations = split_lines(succeed(*command, lines=lines, **options).stdout)
    assert len(translations) == len(lines)
    return translations


def join_ids(ids):
    return " ".join(map(str, ids))


def compiled_logits(model, pairs, folder):
    """[all target tokens, vocabulary], from the f32 forward pass over (source, target) ids."""
    output = folder / "logits.f32"
    lines = [f"{join_ids(source)}\t{join_ids(target)}" for source, target in pairs]
    succeed(BINARIES / "heddle-logits", model, output, lines=lines)
    return np.fromfile(output, "<f4").reshape(sum(len(target) for _, target in pairs), -1)


def assert_failed(result, *mentions, quotes_compiler=False):
    """Checks for status 1 and one message that has all of `mentions`, and so for no crash."""
    assert result.returncode == 1, result.stderr
    assert result.stdout == ""
    assert not re.search("Stack dump|Assertion|terminate called|LLVM ERROR", result.stderr)
    errors = [line for line in result.stderr.splitlines() if "error:" in line]
    assert errors, result.stderr
    assert quotes_compiler or len(errors) == 1, result.stderr
    # Progress lines come first, and may well name the model or a file.
    message = result.stderr[result.stderr.index(errors[0]) :]
    for mention in mentions:
        assert str(mention) in message


def glob_while_changing(folder, pattern):
    """Unlike Path.glob, this does not fail if a running command removes a folder meanwhile."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
