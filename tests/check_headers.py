"""Checks that each header compiles alone, and that no source needs the precompiled headers.

Run it after a build. Compiling everything once more would take as long as that build, so it leaves
out what is already proven:

- A header compiles alone if it is the first thing that some compilation reads.
- A source needs no precompiled header if it includes all that is precompiled for it.

The other files get a syntax check. Most of its time would go to a few large headers, so each of
those is parsed once, and given only to the files that include it themselves.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDERS = ("compiler", "dialect", "frontend", "runtime", "tests")
# The C programs in this folder include headers that heddle writes during the tests.
EXCLUDED = "tests/end_to_end"
# A file gets the first of these sets that it includes in full.
LARGE_HEADERS = (
    ("dialect/ops/Ops.h", "Halide.h"),
    ("Halide.h",),
    ("dialect/ops/Ops.h",),
    ("mlir/IR/BuiltinOps.h",),
    ("nlohmann/json.hpp",),
    ("runtime/support/Error.h",),
    ("filesystem",),
)
INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)
LEADING_INCLUDE = re.compile(r'(?:\s|//.*\n|/\*.*\*/|#pragma once)*#include "(.+)"')


@dataclass(frozen=True)
class Unit:
    """A header, a source or a unity batch of sources."""

    file: Path
    definitions: tuple[str, ...] = ()
    precompiled: Path | None = None
    """The header that the build precompiles for it."""


def read_build(build: Path) -> tuple[list[str], list[Unit]]:
    """A command that finds the headers of every target, and what the build compiles."""
    compiler, folders, units = "", set(), []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command, file = entry["command"], Path(entry["file"])
        if file.suffix not in {".cpp", ".cxx"} or file.name.startswith("cmake_pch"):
            continue
        words = shlex.split(command.replace("-isystem ", "-I"))
        compiler = words[0]
        folders |= {word for word in words if word.startswith("-I")}
        definitions = tuple(word for word in words if word.startswith("-D"))
        precompiled = next((Path(word) for word in words if word.endswith("cmake_pch.hxx")), None)
        units.append(Unit(file, definitions, precompiled))
    return [compiler, "-std=c++20", "-w", *sorted(folders)], units


@cache
def included_by(file: Path, root: Path) -> frozenset[Path]:
    """What a file includes, directly or through the project's headers, as paths under the root."""
    direct = [root / name for name in INCLUDE.findall(file.read_text())]
    ours = [included_by(path, root) for path in direct if path.is_file()]
    return frozenset(direct).union(*ours)


def read_first(file: Path, root: Path) -> Iterator[Path]:
    """The project's files that the compiler enters from `file` before it has seen any code."""
    while (match := LEADING_INCLUDE.match(file.read_text())) and (root / match[1]).is_file():
        file = root / match[1]
        yield file


def sees_from_the_start(unit: Unit, root: Path) -> frozenset[Path]:
    """What all of a unit's code can rely on. In a batch, that is what its first source includes."""
    is_batch = unit.file.parent.name == "Unity"
    return included_by(next(read_first(unit.file, root)) if is_batch else unit.file, root)


def large_headers_of(unit: Unit, root: Path) -> tuple[str, ...]:
    seen = sees_from_the_start(unit, root)
    return next((names for names in LARGE_HEADERS if all(root / n in seen for n in names)), ())


def unproven(built: list[Unit], root: Path) -> list[Unit]:
    sources = []
    for unit in built:
        if unit.precompiled:
            given = {root / name for name in INCLUDE.findall(unit.precompiled.read_text())}
            if not given <= sees_from_the_start(unit, root):
                sources.append(unit)

    files = [file for folder in FOLDERS for file in sorted((root / folder).rglob("*.h"))]
    # Those for Windows need MinGW's headers. The cross build compiles them.
    files = [file for file in files if file.parent.name != "windows"]
    headers = [Unit(file) for file in files if not file.is_relative_to(root / EXCLUDED)]
    from_scratch = [unit for unit in built if not unit.precompiled]
    from_scratch += [unit for unit in sources + headers if not large_headers_of(unit, root)]
    proven = {file for unit in from_scratch for file in read_first(unit.file, root)}
    return [header for header in headers if header.file not in proven] + sources


def compiles(command: list[str], names: tuple[str, ...]) -> bool:
    text = "".join(f'#include "{name}"\n' for name in names)
    return subprocess.run([*command, "-"], input=text, text=True, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the project's sources")
    parser.add_argument("build", type=Path, help="a finished build of them")
    arguments = parser.parse_args()
    root = arguments.root.resolve()
    command, built = read_build(arguments.build)
    units = unproven(built, root)

    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        flags: dict[tuple[str, ...], list[str]] = {(): []}
        for unit in units:
            large = large_headers_of(unit, root)
            if large not in flags:
                parsed = f"{scratch}/{len(flags)}.pch"
                precompile = ["-fpch-instantiate-templates", "-o", parsed, "-xc++-header"]
                if not compiles([*command, *precompile], large):
                    sys.exit(f"{' with '.join(large)} does not compile alone")
                flags[large] = ["-include-pch", parsed]
            check = [*command, *unit.definitions, *flags[large], "-fsyntax-only", "-xc++"]
            if not compiles(check, (str(unit.file),)):
                how = "without the precompiled headers" if unit.precompiled else "alone"
                faults.append(f"{unit.file} does not compile {how}")
    print(*faults, f"{len(units)} files compiled, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
