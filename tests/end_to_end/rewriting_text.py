"""Takes catalogues, subtitles and plain text through heddle-rewrite, which needs no model."""

import codecs
import json
import subprocess
from pathlib import Path

from commands import BINARIES, TIMEOUT_SECONDS

SAMPLES = Path(__file__).parent / "documents"
# What is syntax in one format or another.
SYNTAX = 'a <b>&amp; "q" \\ \\n * | --> {\\an8} \x01\x04\t\n\n7\n00:00:01,000 --> 00:00:02,000\r\nz'
TRANSLATORS = ["words", "approved", "reverse", "empty", "text=x", f"text={SYNTAX}"]
SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


class Format:
    def __init__(self, name):
        self.name = name

    def run(self, document, translator="words", pair="en-de"):
        return subprocess.run(
            [BINARIES / "heddle-rewrite", self.name, translator, pair],
            input=document.encode() if isinstance(document, str) else document,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def rewrite(self, document, translator="words", pair="en-de", warning=None):
        result = self.run(document, translator, pair)
        assert result.returncode == 0, result.stderr
        assert warning in result.stderr.decode() if warning else not result.stderr, result.stderr
        return result.stdout.decode()

    def records(self, document, pair="en-de"):
        return [json.loads(line) for line in self.rewrite(document, "list", pair).split("\n")[:-1]]

    def units(self, document, pair="en-de"):
        return [record for record in self.records(document, pair) if "approved" not in record]

    def sources(self, document, pair="en-de"):
        return [spell(unit["source"]) for unit in self.units(document, pair)]

    def error(self, document, pair="en-de"):
        result = self.run(document, "words", pair)
        assert (result.returncode, result.stdout) == (1, b"")
        return result.stderr.decode()

    def check_saved_forms(self, text):
        translated = self.rewrite(text)
        assert translated != text
        for name, save in SAVED_FORMS.items():
            assert self.run(save(text), "none").stdout == save(text), name
            assert self.run(save(text)).stdout == save(translated), name


def spell(phrase):
    """A phrase, with | for each break."""
    return "".join("|" if kind == "break" else text for kind, text in phrase)
