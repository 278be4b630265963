"""Owns the library's handles, and makes calls that can be interrupted.

A handle is freed when the last reference to its owner goes, and a call in progress holds one. So
there is no lock here that a fork could leave held, and nothing is freed while it is in use.
"""

import ctypes as c
import os
import queue
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from . import _api
from ._api import Handle, table
from ._results import exception_for

T = TypeVar("T")

# A signal that another thread receives does not end a wait, so each wait is this short.
_WAIT_SECONDS = 0.05


def _own(owner: object, free: Callable[[Handle], object]) -> Handle:
    """A handle that is NULL so far, and is freed with `owner`."""
    handle = Handle()
    # As Python exits, a daemon thread may still be using it.
    weakref.finalize(owner, free, handle).atexit = False
    return handle


class Session:
    def __init__(self, threads: int, batch_size: int) -> None:
        self.process = os.getpid()
        self.handle = _own(self, table.close_session)
        error = c.create_string_buffer(1024)
        options = _api.SessionOptions(
            c.sizeof(_api.SessionOptions), threads, batch_size, c.addressof(error), len(error)
        )
        if status := table.open_session(_api.model, options, self.handle):
            raise exception_for(status, error.value)


class Call(Generic[T]):
    """One call to the library.

    Python handles a signal only between its own instructions. So the library runs on a thread of
    its own, while the caller's waits. If anything is raised there, as KeyboardInterrupt is, the
    call is cancelled. The user's callbacks run there too.
    """

    def __init__(self, session: Session, options: _api.Options | None = None) -> None:
        self._session = session
        self._options = options
        self._request = _own(self, table.request_free)
        if table.request_new(self._request):
            raise MemoryError
        if options is not None:
            options.request = self._request
        # Callbacks for the caller's thread to run, and then None.
        self._events: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._calls_back = False
        self._values: list[T] = []
        self._errors: list[BaseException] = []

    def relay(
        self,
        on_text: Callable[[int, str], object] | None,
        on_progress: Callable[[int, int, int], object] | None,
    ) -> None:
        assert self._options is not None
        put = self._events.put
        if on_text is not None:

            def relay_text(_user: int, index: int, part: int, size: int) -> int:
                data = c.string_at(part, size)
                put(lambda: on_text(index, data.decode()))
                return 0

            self._options.on_text = _api.TextCallback(relay_text)
        if on_progress is not None:

            def relay_progress(_user: int, index: int, done: int, total: int) -> int:
                put(partial(on_progress, index, done, total))
                return 0

            self._options.on_progress = _api.ProgressCallback(relay_progress)
        self._calls_back = on_text is not None or on_progress is not None

    def run(
        self, function: Callable[..., int], *arguments: object, read: Callable[[Handle], T]
    ) -> T:
        """Calls `function(session, *arguments, &result)`, and returns `read(result)`."""
        # As it exits, Python ends a daemon thread that enters a callback, which the library's
        # frames below it would not survive.
        thread = threading.Thread(
            target=self._work, args=(function, arguments, read), daemon=not self._calls_back
        )
        try:
            thread.start()
            self._wait()
        except BaseException:
            table.request_cancel(self._request)
            raise
        finally:
            if thread.is_alive():
                thread.join()
        if self._errors:
            raise self._errors.pop()
        return self._values.pop()

    def _work(
        self,
        function: Callable[..., int],
        arguments: tuple[object, ...],
        read: Callable[[Handle], T],
    ) -> None:
        session, result = self._session.handle, Handle()
        try:
            if status := function(session, *arguments, result):
                self._errors.append(exception_for(status, table.error(session)))
            else:
                self._values.append(read(result))
        except BaseException as error:
            self._errors.append(error)
        finally:
            table.result_free(result)
            self._events.put(None)

    def _wait(self) -> None:
        while True:
            try:
                event = self._events.get(timeout=_WAIT_SECONDS)
            except queue.Empty:
                continue
            if event is None:
                return
            event()
