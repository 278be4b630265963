#!/usr/bin/python3
"""Packs the built compiler as a wheel, with the shared libraries that manylinux does not promise.

The wheel holds an installation as its data, which pip unpacks into the environment's prefix. So
bin/heddle is the program itself, and finds lib/heddle as it always does.
"""

import argparse
import base64
import csv
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OWN_LIBRARIES = Path("lib/heddle/lib")
# Every manylinux has these. The C++ library must be the machine's own, because a definition that
# the machine's compiler builds is loaded into heddle, and may need a newer one than ours.
SYSTEM_LIBRARY = re.compile(
    r"(ld-linux-x86-64|lib(anl|c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\+\+|util))\.so\.\d+"
)
# The newest symbols of GCC's libraries that manylinux_2_N promises, for each N that adds some.
GCC_VERSIONS: dict[int, dict[str, tuple[int, ...]]] = {
    34: {"GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)},
    35: {"GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GCC": (12, 0, 0)},
}


def run(*command: str | Path) -> str:
    environment = {**os.environ, "LC_ALL": "C", "LD_LIBRARY_PATH": "", "DESTDIR": ""}
    return subprocess.check_output(command, text=True, env=environment)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def is_program(path: Path) -> bool:
    """The shared libraries in an installation are either bundled, or only read by the linker."""
    with path.open("rb") as file:
        is_elf = file.read(4) == b"\x7fELF"
    return is_elf and os.access(path, os.X_OK) and ".so" not in path.suffixes


def libraries_of(program: Path) -> dict[str, Path]:
    """All that it loads, directly or not, and that must be bundled."""
    libraries = {}
    for name, place in re.findall(r"^\t(\S+) => (.*?)(?: \(0x\w+\))?$", run("ldd", program), re.M):
        if place == "not found":
            sys.exit(f"{program.name} needs {name}, which is not installed")
        if not SYSTEM_LIBRARY.fullmatch(name):
            libraries[name] = Path(place).resolve()
    return libraries


def replace_links(prefix: Path) -> None:
    """A wheel cannot hold symbolic links."""
    for link in filter(Path.is_symlink, files_in(prefix)):
        target = link.resolve()
        link.unlink()
        shutil.copy(target, link)


def private_name(library: str) -> str:
    """A GPU's driver, which heddle may load, must not be given our copy for the machine's own."""
    return library.replace(".so", "-heddle.so", 1)


def bundle(libraries: dict[str, Path], programs: list[Path], prefix: Path) -> list[Path]:
    """Puts the libraries into the installation, makes all use them, and returns their new paths."""
    folder = prefix / OWN_LIBRARIES
    copies = []
    for name, source in libraries.items():
        copy = folder / private_name(name)
        if source.is_relative_to(prefix):
            source.rename(copy)
        else:
            shutil.copyfile(source, copy)
        run("patchelf", "--set-soname", copy.name, copy)
        copies.append(copy)
    for file in programs + copies:
        needed = [
            name for name in run("patchelf", "--print-needed", file).split() if name in libraries
        ]
        if needed:
            renames = [
                word for name in needed for word in ("--replace-needed", name, private_name(name))
            ]
            run("patchelf", *renames, file)
            run("patchelf", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, file.parent)}", file)
    return copies


def manylinux_for(version: str) -> int:
    """The least N for which manylinux_2_N has a symbol version, such as GLIBCXX_3.4.30."""
    if parts := re.fullmatch(r"([A-Z]+)_(\d+(?:\.\d+)+)", version):
        family, number = parts[1], tuple(map(int, parts[2].split(".")))
        if family == "GLIBC":
            return number[1]
        for minor, newest in GCC_VERSIONS.items():
            if number <= newest.get(family, ()):
                return minor
    sys.exit(f"cannot tell which manylinux has {version}")


def tag_for(files: list[Path]) -> str:
    minors = []
    for file in files:
        references = run("objdump", "--private-headers", file).partition("Version References:")[2]
        for library, versions in re.findall(r"required from (\S+):\n((?: +0x.*\n)+)", references):
            if SYSTEM_LIBRARY.fullmatch(library):
                minors += [manylinux_for(line.split()[-1]) for line in versions.splitlines()]
    return f"py3-none-manylinux_2_{max(minors)}_x86_64"


def gather_licences(borrowed: list[Path], prefix: Path, folder: Path) -> None:
    """Those of the installation, and those of the Debian packages that `borrowed` came from."""
    shutil.copytree(prefix / "share/doc/heddle/licenses", folder)
    shutil.copy(ROOT / "LICENSE", folder / "heddle")
    # dpkg may know a file by /lib or by /usr/lib.
    owners = run(
        "dpkg-query", "--search", *(f"*/{path.parent.name}/{path.name}" for path in borrowed)
    )
    packages = sorted({line.partition(": ")[0] for line in owners.splitlines()})
    for package in packages:
        name = package.partition(":")[0]
        shutil.copyfile(f"/usr/share/doc/{name}/copyright", folder / name)
    columns = "--showformat=${Package}\t${source:Package}\t${source:Version}\n"
    heading = (
        "The bundled libraries are Debian's. Each one's package, source package and version:\n"
    )
    (folder / "SOURCES").write_text(heading + run("dpkg-query", "--show", columns, *packages))
    # Debian's copyright files cite these without quoting them.
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")


def write_metadata(info: Path, version: str, tag: str) -> None:
    licences = [path.relative_to(info / "licenses") for path in files_in(info / "licenses")]
    (info / "METADATA").write_text(
        "Metadata-Version: 2.4\n"
        "Name: heddle\n"
        f"Version: {version}\n"
        "Summary: An ahead-of-time compiler for Transformers\n"
        "Description-Content-Type: text/markdown\n"
        + "".join(f"License-File: {path}\n" for path in licences)
        + f"\n{(ROOT / 'README.md').read_text()}"
    )
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: heddle {version}\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )


def write_archive(tree: Path, record_name: str, level: int, output: Path) -> None:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    method = zipfile.ZIP_DEFLATED if level else zipfile.ZIP_STORED
    with zipfile.ZipFile(output, "w") as archive:

        def add(name: str, data: bytes, mode: int) -> None:
            # It is dated 1980, so that the same build gives the same wheel.
            member = zipfile.ZipInfo(name)
            member.external_attr = mode << 16
            archive.writestr(member, data, method, level)

        for path in files_in(tree):
            name, data = str(path.relative_to(tree)), path.read_bytes()
            add(name, data, 0o100755 if os.access(path, os.X_OK) else 0o100644)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            rows.writerow([name, f"sha256={digest}", len(data)])
        rows.writerow([record_name, "", ""])
        add(record_name, record.getvalue().encode(), 0o100644)


def build_wheel(build: Path, folder: Path, level: int, scratch: Path) -> Path:
    version = run(build / "bin/heddle", "--version").split()[-1]
    tree = scratch / "tree"
    prefix, info = tree / f"heddle-{version}.data/data", tree / f"heddle-{version}.dist-info"
    run("cmake", "--install", build, "--prefix", prefix)

    programs = list(filter(is_program, files_in(prefix)))
    libraries: dict[str, Path] = {}
    for program in programs:
        libraries |= libraries_of(program.resolve())
    replace_links(prefix)
    tag = tag_for(programs + bundle(libraries, programs, prefix))

    borrowed = [path for path in libraries.values() if not path.is_relative_to(prefix)]
    gather_licences(borrowed, prefix, info / "licenses")
    write_metadata(info, version, tag)
    write_archive(tree, f"{info.name}/RECORD", level, scratch / "partial")
    return (scratch / "partial").replace(folder / f"heddle-{version}-{tag}.whl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="for the wheel; the build folder")
    parser.add_argument(
        "--level", type=int, choices=range(10), default=1, help="of compression; 1 by default"
    )
    arguments = parser.parse_args()
    build = Path(os.environ.get("HEDDLE_BUILD", ROOT / "build")).resolve()
    if not (build / "bin/heddle").exists():
        sys.exit(f"there is no {build}/bin/heddle; run scripts/build")
    if not shutil.which("patchelf"):
        sys.exit("patchelf is not installed; run scripts/setup")
    folder = (arguments.folder or build).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        print(build_wheel(build, folder, arguments.level, Path(scratch)))


if __name__ == "__main__":
    main()
