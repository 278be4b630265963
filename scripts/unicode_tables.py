"""Writes runtime/text/UnicodeTables.inc. Run it with the Python of `scripts/setup python`.

A translator is static and is cross-compiled, so it carries the few properties that it needs.
"""

import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import regex

OUTPUT = Path(__file__).resolve().parents[1] / "runtime" / "text" / "UnicodeTables.inc"
UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
# In the order of CharacterClass, after Other. A character has the first that matches.
CLASSES = {
    "Space": r"[\p{White_Space}\x1c-\x1f]",
    "Emoji": r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]",
    "Mark": r"[\p{M}\xad\u200b-\u200d\u2060\U000e0020-\U000e007f]",
    "UnspacedLetter": r"(?=\p{L})[" + "".join(rf"\p{{scx={name}}}" for name in UNSPACED) + "]",
    "Letter": r"\p{L}",
    "Digit": r"\p{Nd}",
    "Numeral": r"\p{N}",
    "Symbol": r"[\p{So}\p{Sm}\p{Sk}]",
}
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]


def class_runs() -> Iterator[str]:
    classify = regex.compile("|".join(f"({pattern})" for pattern in CLASSES.values()))
    previous = None
    for character in CHARACTERS:
        match = classify.match(character)
        number = match.lastindex if match else 0
        if number != previous:
            yield f"{ord(character) << 4 | number:#x}"
        previous = number


def case_runs(convert: Callable[[str], str]) -> Iterator[str]:
    runs: list[list[int]] = []
    for character in CHARACTERS:
        other = convert(character)
        if other == character or len(other) > 1:
            continue
        code, shift = ord(character), ord(other) - ord(character)
        if runs:
            first, last, stride, last_shift = runs[-1]
            gap = code - last
            if shift == last_shift and (gap == stride or (first == last and gap == 2)):
                runs[-1] = [first, code, gap, shift]
                continue
        runs.append([code, code, 1, shift])
    return (f"{{{first:#x},{last:#x},{stride},{shift}}}" for first, last, stride, shift in runs)


def table(declaration: str, entries: Iterator[str]) -> str:
    body = textwrap.fill(", ".join(entries), 100, initial_indent="  ", subsequent_indent="  ")
    return f"\nconstexpr {declaration}[] = {{\n{body}}};\n"


OUTPUT.write_text(
    "// Written by scripts/unicode_tables.py, from the Unicode Character Database.\n"
    + table("std::uint32_t classRuns", class_runs())
    + table("CaseRun lowerRuns", case_runs(str.lower))
    + table("CaseRun upperRuns", case_runs(str.upper))
)
