"""Checks the rules of the layout.

Each folder includes only those that its CMakeLists.txt USES, directly or not. Within the runtime,
only two folders call the operating system, so that a port has only those to change. Likewise,
one folder of the compiler holds all that depends on Halide's internals.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOP_FOLDERS = ("compiler", "dialect", "frontend", "runtime")
# The contract between generated code and the runtime includes nothing, and any folder may use it.
CONTRACT = "runtime/Program.h"
LOWERING = Path("compiler/lowering")
HALIDE_INTERNAL = re.compile(r"\b(Halide::Internal\b|Internal::|namespace Internal\b)")

SYSTEM_FOLDERS = ("runtime/support", "runtime/exec")
SYSTEM_HEADER = re.compile(
    r"^#include <((?:sys|linux|arpa|netinet)/.+|csignal|(?:dirent|dlfcn|fcntl|fnmatch|glob|link"
    r"|netdb|poll|pthread|pwd|sched|semaphore|signal|spawn|termios|unistd|windows)\.h)>",
    re.MULTILINE,
)
# Another header may have declared these. Calls such as `read` are left out, as methods share names.
SYSTEM_CALL = re.compile(
    r"(?<![\w.>])(access|dup2?|eventfd|fcntl|f(?:data)?sync|fileno|flock|fork|getpid|ioctl|isatty"
    r"|lseek|madvise|mk(?:d|s|os)temp|mmap|poll|pread|pthread_\w+|pwrite|sigaction|signal|sysconf"
    r"|unlink)\("
)


@cache
def usable_from(folder: Path) -> frozenset[Path]:
    lists = (ROOT / folder / "CMakeLists.txt").read_text()
    uses = re.search(r"\bUSES\s+([a-z/\s]+)", lists)
    direct = [Path(name) for name in uses[1].split()] if uses else []
    return frozenset({folder}).union(*map(usable_from, direct))


def folder_of(file: Path) -> Path:
    """The folder whose target has the file, which may lie in a subfolder for one system."""
    return next(parent for parent in file.parents if (ROOT / parent / "CMakeLists.txt").exists())


def faults_of(file: Path) -> Iterator[str]:
    folder = folder_of(file)
    text = (ROOT / file).read_text()
    if folder != LOWERING and HALIDE_INTERNAL.search(text):
        yield f"{file} uses Halide::Internal, which only {LOWERING} may"
    for header in re.findall(r'^#?include "(.+/.+)"', text, re.MULTILINE):
        is_ours = header.startswith((*TOP_FOLDERS, "tests")) and header != CONTRACT
        if is_ours and folder_of(Path(header)) not in usable_from(folder):
            yield f"{file} includes {header}, but {folder} does not use that folder"


def system_uses_of(file: Path) -> Iterator[str]:
    if not file.is_relative_to("runtime") or any(map(file.is_relative_to, SYSTEM_FOLDERS)):
        return
    code = re.sub(r"//.*", "", (ROOT / file).read_text())
    for name in SYSTEM_HEADER.findall(code) + SYSTEM_CALL.findall(code):
        yield f"{file} uses the system's {name}, which belongs in {' or '.join(SYSTEM_FOLDERS)}"


def main() -> int:
    files = [path for top in TOP_FOLDERS for path in sorted((ROOT / top).rglob("*"))]
    sources = [path.relative_to(ROOT) for path in files if path.suffix in {".cpp", ".h", ".td"}]
    faults = [
        fault for source in sources for fault in (*faults_of(source), *system_uses_of(source))
    ]
    print(*faults, f"{len(sources)} files, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
