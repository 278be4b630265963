#!/usr/bin/python3
"""Resolves tests.in into tests.txt: one version and one hash for every package."""

import json
import subprocess
import tempfile
import venv
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
HEADER = "# Written by pin.py from tests.in, for Python 3.11 on x86-64 Linux.\n"


def resolve(requirements: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, with_pip=True)
        pip = Path(scratch, "bin", "pip")
        flags = ["--dry-run", "--ignore-installed", "--only-binary=:all:", "--quiet", "--report=-"]
        report = subprocess.check_output([pip, "install", *flags, "-r", requirements])
    return list(json.loads(report)["install"])


def pin(package: dict[str, Any]) -> str:
    name = package["metadata"]["name"].lower().replace("_", "-")
    digest = package["download_info"]["archive_info"]["hash"].replace("=", ":")
    return f"{name}=={package['metadata']['version']} --hash={digest}\n"


def main() -> None:
    pins = sorted(pin(package) for package in resolve(FOLDER / "tests.in"))
    (FOLDER / "tests.txt").write_text(HEADER + "".join(pins))


if __name__ == "__main__":
    main()
