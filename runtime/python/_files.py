"""Writes a translated file, so that it appears complete or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ._results import ArgumentError


@contextmanager
def replacing(target: Path, inputs: Iterable[Path]) -> Iterator[BinaryIO]:
    """Opens a file that takes the place of `target` if no exception is raised."""
    if target.exists() and not target.is_file():
        # A pipe or a device must stay what it is.
        with target.open("wb") as file:
            yield file
        return
    if target.exists() and any(each.exists() and each.samefile(target) for each in inputs):
        raise ArgumentError(f"cannot write {target}: the translation is made from it")

    real = target.resolve()
    partial = real.with_name(f".heddle-{secrets.token_hex(8)}")
    try:
        try:
            partial.touch(exist_ok=False)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(target)) from None
        with partial.open("wb") as file:
            if real.exists():
                shutil.copymode(real, partial)
            yield file
        partial.replace(real)
    finally:
        if partial.exists():
            partial.unlink()
