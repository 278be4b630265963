from __future__ import annotations

import os
from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from . import _api, _arguments, _results
from ._api import Handle, table
from ._arguments import FailOn, FilePath, Options
from ._files import replacing
from ._results import ArgumentError, Error, InputError, Result, Score
from ._session import Call, Session

if TYPE_CHECKING:
    # Python 3.10 lacks these, but every type checker has this module.
    from typing_extensions import Self, Unpack


class Translator:
    """The model, with its threads and working memory.

    Any number of threads may call one translator at once, and their sentences share its batches.
    Calls release the GIL, and Ctrl-C interrupts them. A translator can be pickled, and goes on
    working in the child of a fork.
    """

    def __init__(self, *, threads: int | None = None, batch_size: int | None = None) -> None:
        """By default it uses all available cores, and as many sentences as suit the device."""
        self._threads = _arguments.natural("threads", 0 if threads is None else threads)
        self._batch_size = _arguments.natural("batch_size", 0 if batch_size is None else batch_size)
        self._closed = False
        self._session: Session | None = Session(self._threads, self._batch_size)

    @property
    def pairs(self) -> list[str]:
        """The language pairs that were built in, such as "en-de". The first is the default."""
        return _api.pair_names()

    @property
    def about(self) -> dict[str, str]:
        """Where the model came from, and how it was compiled."""
        info = _api.describe()
        lines = info.about[: info.about_size].decode(errors="replace").split("\n")
        return dict(line.split(": ", 1) for line in lines if ": " in line)

    # A str is itself an iterable of str, which is the overlap that type checkers see.
    @overload
    def translate(self, text: str | bytes, **options: Unpack[Options]) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def translate(
        self, text: Iterable[str | bytes], **options: Unpack[Options]
    ) -> list[Result]: ...
    def translate(
        self, text: str | bytes | Iterable[str | bytes], **options: Unpack[Options]
    ) -> Result | list[Result]:
        """Translates a text of any number of lines, or each text of a list.

        With `format`, a text is a whole document, as a string or as a file's bytes. A list is much
        faster than a call for each of its texts. `Options` describes the keywords.
        """
        results = self._translate(text, options)
        return results[0] if _arguments.is_one_text(text) else results

    def translate_file(
        self, source: FilePath, target: FilePath | None = None, **options: Unpack[Options]
    ) -> Result:
        """Translates a file, whose extension chooses the format unless `format` does.

        The translation is written to `target`, if that is given. It keeps its format, so without
        `format` only a PO, XLIFF or Word file may go to such a name. A call that fails leaves that
        file as it was.
        """
        name = _arguments.path("source", source)
        data = Path(source).read_bytes()
        try:
            if target is None:
                return self._translate(data, options, name)[0]
            output_name = _arguments.path("target", target)
            with replacing(Path(target), [Path(source), *_resource_files(options)]) as file:
                [result] = self._translate(data, options, name, output_name)
                file.write(result.data)
            return result
        except InputError as error:
            raise InputError(f"{os.fspath(source)}: {error}") from None

    @overload
    def score(  # type: ignore[overload-overlap]
        self, source: str, target: str, *, pair: str | None = None, fail_on: FailOn | None = None
    ) -> Score: ...
    @overload
    def score(
        self,
        source: Iterable[str],
        target: Iterable[str],
        *,
        pair: str | None = None,
        fail_on: FailOn | None = None,
    ) -> list[Score]: ...
    def score(
        self,
        source: str | Iterable[str],
        target: str | Iterable[str],
        *,
        pair: str | None = None,
        fail_on: FailOn | None = None,
    ) -> Score | list[Score]:
        """Rates a target as the translation of a source, or each of a list as that of its own."""
        sources, targets = _arguments.texts(source), _arguments.texts(target)
        count = len(sources)
        if count != len(targets):
            raise ArgumentError(f"there are {count} sources, but {len(targets)} targets")
        packed = _arguments.options({"pair": pair, "fail_on": fail_on})

        def read(result: Handle) -> list[Score]:
            return [_results.read_score(result, index) for index in range(count)]

        call = Call[list[Score]](self._open_session(), packed)
        scores = call.run(table.score, sources, targets, count, packed, read=read)
        return scores[0] if _arguments.is_one_text(source) else scores

    def tokenize(
        self, text: str, side: Literal["source", "target"] = "source", *, pair: str | None = None
    ) -> list[int]:
        """A source's tokens have the model's prefix and end token. A target's have neither."""
        data = _arguments.utf8("text", text)
        arguments = (
            None if pair is None else _arguments.word("pair", pair),
            data,
            len(data),
            _arguments.choice("side", side, ("source", "target")),
        )
        call = Call[list[int]](self._open_session())
        return call.run(table.tokenize_for, *arguments, read=_results.read_tokens)

    def detokenize(self, ids: Iterable[int]) -> str:
        """The text of a target's tokens."""
        tokens = _arguments.tokens(ids)
        read = partial(_results.read_translation, index=0, with_candidates=False)
        call = Call[Result](self._open_session())
        return call.run(table.detokenize, tokens.ids, tokens.count, read=read).data.decode()

    def logits(self, source: Sequence[int], target: Sequence[int]) -> list[array[float]]:
        """The forward pass: a row of logits after the start token, and after each of `target`."""
        arguments = _arguments.tokens(source), _arguments.tokens(target)
        read = partial(_results.read_rows, count=len(target) + 1)
        call: Call[list[array[float]]] = Call(self._open_session())
        return call.run(table.logits, *arguments, read=read)

    def cancel(self) -> None:
        """Makes the calls that other threads have in progress raise CancelledError soon."""
        if (session := self._session) is not None:
            table.cancel(session.handle)

    def close(self) -> None:
        """Frees the threads and the memory, once the calls in progress have finished."""
        self._closed = True
        self._session = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), threads=self._threads, batch_size=self._batch_size), ()

    def _open_session(self) -> Session:
        session = self._session
        if session is None or self._closed:
            raise Error("the translator is closed")
        # A session's threads do not survive a fork.
        if session.process != os.getpid():
            session = self._session = Session(self._threads, self._batch_size)
        return session

    def _translate(
        self,
        text: object,
        options: Options,
        file_name: bytes | None = None,
        output_name: bytes | None = None,
    ) -> list[Result]:
        packed = _arguments.options(options)
        packed.file_name, packed.output_name = file_name, output_name
        given = _arguments.listed(text)
        packed.is_decoded = all(isinstance(each, str) for each in given)
        texts = _arguments.texts(given)
        with_candidates = options.get("n_best") is not None

        def read(result: Handle) -> list[Result]:
            indices = range(len(texts))
            return [_results.read_translation(result, each, with_candidates) for each in indices]

        call = Call[list[Result]](self._open_session(), packed)
        call.relay(options.get("on_text"), options.get("on_progress"))
        return call.run(table.translate, texts, len(texts), packed, read=read)


def _resource_files(options: Options) -> list[Path]:
    names = _arguments.memory_paths(options.get("memory") or [])
    if (glossary := options.get("glossary")) is not None:
        names.append(_arguments.path("glossary", glossary))
    return [Path(os.fsdecode(name)) for name in names]
