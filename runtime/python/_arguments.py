"""Turns Python's values into the library's.

ctypes would silently wrap an integer that is too large, end a string at a NUL, and take an integer
for an address. So each value is checked here first.
"""

import ctypes as c
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypedDict

from . import _api
from ._results import ArgumentError

FilePath = str | os.PathLike[str]
FailOn = Literal["error", "warning", "never"]


class Options(TypedDict, total=False):
    """The keywords of `translate`. One that is absent or None leaves the model's own setting."""

    pair: str | None
    """One of `Translator.pairs`, such as "en-fr"; by default the first."""
    format: str | None
    """One of lines, paragraphs, markdown, html, srt, vtt, po, xliff, json and docx."""
    glossary: FilePath | None
    """A TSV or CSV file of source and target terms."""
    memory: FilePath | Sequence[FilePath] | None
    """Files of earlier translations: PO, TMX, XLIFF or tables."""
    raw: bool | None
    """Whether lines go to the tokenizer as they are."""
    no_splitting: bool | None
    """Whether a line, or a document's segment, is taken for one sentence."""
    fail_on: FailOn | None
    """Which notices raise InputError; by default, errors."""

    beam_size: int | None
    beam_margin: float | None
    """Drops beams that are more than so many nats behind the best. `math.inf` keeps all."""
    n_best: int | None
    """The most `Result.candidates` for each line."""
    length_penalty: float | None
    paper_length_penalty: bool | None
    skip_scores: bool | None
    """Makes greedy search and sampling faster, and their scores 0."""

    max_length: int | None
    min_length: int | None
    no_repeat_ngram: int | None
    repetition_penalty: float | None
    target_prefix: str | None
    first_token: int | Literal["none"] | None
    last_token: int | Literal["none"] | None
    banned: Sequence[Sequence[int]] | None
    """Sequences of token ids that are never completed."""
    no_model_bans: bool | None

    temperature: float | None
    """This, `top_k` and `top_p` each turn sampling on."""
    top_k: int | None
    top_p: float | None
    seed: int | None

    on_text: Callable[[int, str], object] | None
    """Given a text's index and each part of its translation, as soon as that part is final."""
    on_progress: Callable[[int, int, int], object] | None
    """Given a document's index, how many of its segments are done, and how many it has."""


def natural(name: str, value: Any, bits: int = 31) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not 0 <= number < 1 << bits:
        raise ArgumentError(f"{name} is {number}, which is out of range")
    return number


def _real(name: str, value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    return float(value)


def _positive(name: str, value: Any) -> float:
    """For the fields in which the library would take 0 for no setting at all."""
    if not c.c_float(_real(name, value)).value > 0:
        raise ArgumentError(f"{name} is {value}, but must be above 0")
    return float(value)


def utf8(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    return value.encode()


def _without_nul(name: str, value: bytes) -> bytes:
    if b"\0" in value:
        raise ArgumentError(f"{name} has a NUL character")
    return value


def word(name: str, value: object) -> bytes:
    return _without_nul(name, utf8(name, value))


def path(name: str, value: object) -> bytes:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be the path of a file, not {type(value).__name__}")
    return _without_nul(name, os.fsencode(value))


def memory_paths(value: object) -> list[bytes]:
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [path("memory", each) for each in value]
    return [path("memory", value)]


def choice(name: str, value: object, choices: Sequence[str]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} is {value!r}, but must be one of {', '.join(choices)}")
    return choices.index(value)


def _text(value: object) -> _api.Text:
    data = value.encode() if isinstance(value, str) else value
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"a text must be a str or bytes, not {type(value).__name__}")
    data = bytes(data)
    return _api.Text(data, len(data))


def is_one_text(value: object) -> bool:
    is_text = isinstance(value, str | bytes | bytearray | memoryview)
    return is_text or not isinstance(value, Iterable)


def listed(value: Any) -> list[object]:
    """One text or several, as a list."""
    if isinstance(value, dict | set | frozenset):
        raise TypeError(f"texts must be in a list, not a {type(value).__name__}")
    return [value] if is_one_text(value) else list(value)


def texts(value: Any) -> "c.Array[_api.Text]":
    """An array of one text or of several, which keeps their bytes alive."""
    items = [_text(each) for each in listed(value)]
    return (_api.Text * len(items))(*items)


def tokens(ids: Iterable[int]) -> _api.Tokens:
    checked = [natural("a token", each) for each in ids]
    return _api.Tokens((c.c_int32 * len(checked))(*checked), len(checked))


def _field(name: str, value: Any) -> object:
    """The value for the field of the same name."""
    match name:
        case "pair" | "format":
            return word(name, value)
        case "glossary":
            return path(name, value)
        case "target_prefix":
            return _text(utf8(name, value))
        case "fail_on":
            return choice(name, value, ("error", "warning", "never"))
        case "raw" | "no_splitting" | "paper_length_penalty" | "skip_scores" | "no_model_bans":
            return bool(value)
        case "beam_size" | "n_best" | "max_length" | "top_k":
            return natural(name, value)
        case "min_length" | "no_repeat_ngram":
            return natural(name, value) or _api.NONE
        case "first_token" | "last_token":
            return c.pointer(c.c_int32(_api.NONE if value == "none" else natural(name, value)))
        case "seed":
            return natural(name, value, bits=64)
        case "length_penalty":
            return _real(name, value)
    return _positive(name, value)


def options(given: Options) -> _api.Options:
    """All but the callbacks and the request, which the call itself sets."""
    packed = _api.Options(
        size=c.sizeof(_api.Options),
        beam_size=_api.MODEL_DEFAULT,
        n_best=1,
        length_penalty=_api.MODEL_DEFAULT,
    )
    value: Any
    for name, value in given.items():
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"there is no option {name!r}; the options are {known}")
        if value is None or name in ("on_text", "on_progress"):
            continue
        if name == "memory":
            paths = memory_paths(value)
            packed.memories, packed.memory_count = (c.c_char_p * len(paths))(*paths), len(paths)
        elif name == "banned":
            banned = [tokens(each) for each in value]
            packed.banned, packed.banned_count = (_api.Tokens * len(banned))(*banned), len(banned)
        else:
            setattr(packed, name, _field(name, value))
    return packed
