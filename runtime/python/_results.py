"""What calls return and raise, and how that is read from the library's results."""

import codecs
import ctypes as c
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from . import _api
from ._api import Handle, table


class Error(RuntimeError):
    """The model or its device failed, or this machine cannot run it. The others derive from it."""


class ArgumentError(Error, ValueError):
    """An option is out of range, or names a pair, a format or a file that cannot be used."""


class InputError(Error, ValueError):
    """A document is malformed, or a line had a notice that `fail_on` does not let pass."""


class CancelledError(Error):
    """`Translator.cancel` ended the call."""


def exception_for(status: int, message: bytes) -> Exception:
    kinds: dict[int, type[Exception]] = {
        _api.INVALID_ARGUMENT: ArgumentError,
        _api.OUT_OF_MEMORY: MemoryError,
        _api.REJECTED: InputError,
        _api.CANCELLED: CancelledError,
    }
    return kinds.get(status, Error)(message.decode(errors="replace"))


@dataclass(frozen=True)
class Notice:
    """Something that happened to a line, of which its reader should know."""

    code: str
    """For programs, such as "cut-off"."""
    message: str
    line: int
    """From 1; or 0 in a document that has no lines."""
    is_error: bool
    """Whether all or part of the line is missing, which only `fail_on="never"` lets pass."""

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


@dataclass(frozen=True)
class Candidate:
    """One of a line's `n_best` translations."""

    text: str
    score: float
    line: int
    """From 1."""
    rank: int
    """0 is the best."""


@dataclass(frozen=True, repr=False)
class Result:
    """The translation of one text or document."""

    data: bytes
    """The translation as a file would hold it."""
    score: float
    """The sum of the lines' scores. Higher is likelier."""
    warnings: list[Notice]
    candidates: list[Candidate]
    """In order of line and then of rank. It is empty unless `n_best` was given."""

    @property
    def text(self) -> str:
        """The translation as a string. A Word file has only `data`, and raises ValueError."""
        if self._is_archive():
            raise ValueError("the translation is a Word file; its bytes are in `data`")
        is_utf16 = self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return self.data.decode("utf-16" if is_utf16 else "utf-8")

    def _is_archive(self) -> bool:
        # Translated text may begin in any way, but in UTF-8 it has no NUL.
        return self.data.startswith(b"PK\3\4") and b"\0" in self.data

    def __str__(self) -> str:
        return repr(self) if self._is_archive() else self.text

    def __repr__(self) -> str:
        content = f"data=<{len(self.data)} bytes>" if self._is_archive() else f"text={self.text!r}"
        return f"Result({content}, score={self.score:.4f}, warnings={self.warnings})"


@dataclass(frozen=True)
class Score:
    """How likely the model finds a translation."""

    score: float
    """The sum of `token_log_probabilities`."""
    token_log_probabilities: list[float]
    """Those of the target's tokens, and then of the end token."""
    warnings: list[Notice]


def _each(get: Callable[[Handle, int, int], Any], result: Handle, index: int) -> Iterator[Any]:
    n = 0
    while pointer := get(result, index, n):
        yield pointer.contents
        n += 1


def _read_notices(result: Handle, index: int) -> list[Notice]:
    return [
        Notice(n.code.decode(), n.message.decode(errors="replace"), n.line, bool(n.is_error))
        for n in _each(table.result_notice, result, index)
    ]


def read_translation(result: Handle, index: int, with_candidates: bool) -> Result:
    output = table.result_output(result, index).contents
    candidates = [
        Candidate(each.text[: each.text_size].decode(), each.score, each.line, each.rank)
        for each in (_each(table.result_candidate, result, index) if with_candidates else ())
    ]
    data = output.text[: output.text_size]
    return Result(data, output.score, _read_notices(result, index), candidates)


def read_score(result: Handle, index: int) -> Score:
    output = table.result_output(result, index).contents
    return Score(output.score, output.values[: output.value_count], _read_notices(result, index))


def read_tokens(result: Handle) -> list[int]:
    output = table.result_output(result, 0).contents
    return list(output.tokens[: output.token_count])


def read_rows(result: Handle, count: int) -> "list[array[float]]":
    output = table.result_output(result, 0).contents
    start = c.addressof(output.values.contents)
    size = output.value_count // count * c.sizeof(c.c_float)
    return [array("f", c.string_at(start + row * size, size)) for row in range(count)]
