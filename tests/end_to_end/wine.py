"""Fixtures for the tests that run Windows programs under Wine."""

import os
import re
import shutil
import subprocess

import pytest
from commands import BINARIES, HEDDLE, succeed
from reference import T5_SMALL

TARGET = ("--target", "x86_64-windows")
CROSS_BINARIES = BINARIES.parent / "x86_64-windows/bin"
SYSTEM_DLLS = {"advapi32.dll", "kernel32.dll", "msvcrt.dll"}


@pytest.fixture(scope="session")
def wine():
    """Starts a Wine that has its own files, and that stays up between programs."""
    if not (CROSS_BINARIES / "heddle-run-checks.exe").exists() or not shutil.which("wine"):
        pytest.skip("no cross build for Windows, or no Wine; run scripts/test --windows")
    prefix = BINARIES.parent / "tests/wine"
    prefix.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WINEPREFIX", str(prefix))
        patch.setenv("WINEDEBUG", "-all")
        # It would offer to download .NET and a browser, and after a crash wait in a debugger.
        patch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml=;winedbg.exe=")
        # Wine spells the names of files by the locale.
        patch.setenv("LC_ALL", "C.UTF-8")
        # Its services would hold a pipe open, so they get none.
        for command in (["wineserver", "--persistent"], ["wineboot"]):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
        yield
        subprocess.run(["wineserver", "--kill"], check=True)


def build_for_windows(output, *flags):
    """With no compiler or linker to be found."""
    command = [HEDDLE, "build", T5_SMALL, "--pair", "en-de", *TARGET, *flags, "-o", output]
    succeed(*command, env={**os.environ, "PATH": "/nonexistent", "CXX": ""})


@pytest.fixture(scope="session")
def exe(wine, require_hub, tmp_path_factory):
    """The command that runs t5-small's translator."""
    require_hub(T5_SMALL)
    folder = tmp_path_factory.mktemp("windows")
    build_for_windows(folder / "ende")
    return ["wine", folder / "ende.exe"]


def listed(binary, table, field):
    """The values of a field in one of llvm-readobj's tables."""
    text = succeed("llvm-readobj-22", f"--{table}", binary).stdout
    return re.findall(rf"^ +{field}: (\S+)", text, re.MULTILINE)


def imported_dlls(binary):
    return {name.lower() for name in listed(binary, "coff-imports", "Name")}
