"""Takes XLIFF and Word files through heddle-rewrite."""

import json
import subprocess

from commands import BINARIES, TIMEOUT_SECONDS

# XML's own syntax, and what it cannot hold or would read as something else.
SYNTAX = "a <b> &amp; \"c\" 'd' ]]> --> </w:t></target> \\ \x01\x0b\uffff\r\n\n\te"
TRANSLATORS = ["words", "approved", "reverse", "empty", f"text={SYNTAX}"]
TRANSLATOR_NAMES = [each.partition("=")[0] for each in TRANSLATORS]


def attempt(kind, document, translator="words", pair="en-de"):
    return subprocess.run(
        [BINARIES / "heddle-rewrite", kind, translator, pair],
        input=document.encode() if isinstance(document, str) else document,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def rewrite(kind, document, translator="words", pair="en-de", *, warnings=()):
    """The new file. There must be one warning for each of `warnings`, which has it."""
    result = attempt(kind, document, translator, pair)
    assert result.returncode == 0, result.stderr
    lines = result.stderr.decode().splitlines()
    assert len(lines) == len(warnings), lines
    for line, warning in zip(lines, warnings, strict=True):
        assert warning in line
    return result.stdout


def list_units(kind, document, pair="en-de"):
    return [json.loads(line) for line in rewrite(kind, document, "list", pair).splitlines()]


def sketch(pieces):
    """A phrase, with [ and ] for a pair, @ for an atom and ^ for an anchor."""
    signs = {"opening": "[", "closing": "]", "atom": "@", "anchor": "^"}
    return "".join(signs.get(kind, text) for kind, text in pieces)


def refusal(kind, document, pair="en-de"):
    result = attempt(kind, document, pair=pair)
    assert (result.returncode, result.stdout) == (1, b""), result.stderr
    return result.stderr.decode()
