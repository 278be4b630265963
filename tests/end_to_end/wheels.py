"""A model's Python package, in this process. One build then serves for tokens, logits and text."""

import importlib.util
import itertools
import sys
import zipfile

from commands import build

_numbers = itertools.count()


def import_package(folder):
    """Imports it under a name of its own, as many of the tests' packages have the same one."""
    name = f"{folder.name}_{next(_numbers)}"
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


def open_translator(folder, model, *flags, precision="f32"):
    """Builds a wheel for this CPU, and unpacks it into `folder / "compiled"`."""
    usual = ("--emit", "wheel", "--precision", precision, "--target", "native")
    build(model, folder / "compiled", *usual, *flags)
    (wheel,) = folder.glob("compiled-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    wheel.unlink()
    return import_package(folder / "compiled").Translator()


def greedy(translator, lines, max_length):
    results = translator.translate(lines, beam_size=1, max_length=max_length, raw=True)
    return [result.text for result in results]
