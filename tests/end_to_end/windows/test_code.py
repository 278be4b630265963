"""The code for Windows, under Wine: its kernels, its files, and C programs on its DLL."""

import os
from pathlib import Path

import pytest
from commands import BINARIES, succeed
from installation import SAMPLES, STRICT
from reference import T5_SMALL
from sentences import GREETING, GREETING_IN_GERMAN
from wine import CROSS_BINARIES, SYSTEM_DLLS, build_for_windows, imported_dlls, listed

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def dll(wine, require_hub, tmp_path_factory):
    require_hub(T5_SMALL)
    folder = tmp_path_factory.mktemp("dll")
    build_for_windows(folder / "ende", "--emit", "library")
    return folder / "ende.dll"


def compile_with_mingw(source, dll, *flags):
    program = dll.with_name(f"{source.stem}.exe")
    compiler = ["x86_64-w64-mingw32-gcc", "-std=c99", *STRICT]
    succeed(*compiler, f"-I{dll.parent}", source, f"-L{dll.parent}", *flags, "-o", program)
    return program


def test_kernels_match_the_reference(wine, tmp_path):
    isas = ["avx512vnni", "avxvnni", "avx2", "sse2"]
    variables = {**os.environ, "HEDDLE_TEST_TARGET": "x86_64-windows"}
    succeed(BINARIES / "heddle-make-checks", tmp_path, 3, *isas, env=variables)
    report = succeed("wine", CROSS_BINARIES / "heddle-run-checks.exe", tmp_path).stdout
    print(report)
    for name in ("extremes_int8", "language_model"):
        assert f"{name} on sse2: ok" in report.splitlines()


def test_only_the_systems_dlls_are_needed(exe, dll):
    assert imported_dlls(exe[1]) == SYSTEM_DLLS
    assert imported_dlls(dll) <= SYSTEM_DLLS
    assert listed(dll, "coff-exports", "Name") == ["ende_model"]


def test_sections_fill_the_file_in_order(exe):
    """Windows is stricter than Wine, and so are the tools that sign a program."""
    starts, sizes = (
        [int(value, 0) for value in listed(exe[1], "sections", field)]
        for field in ("PointerToRawData", "RawDataSize")
    )
    ends = [start + size for start, size in zip(starts, sizes, strict=True)]
    assert ends == [*starts[1:], exe[1].stat().st_size]
    assert all(start % 4096 == 0 for start in starts)


def test_the_c_sample_links_with_mingw(dll):
    program = compile_with_mingw(SAMPLES / "c/translate.c", dll, "-lende")
    assert succeed("wine", program, GREETING).stdout.splitlines() == [GREETING_IN_GERMAN]


def test_a_program_links_as_microsofts_tools_would(dll, tmp_path):
    (tmp_path / "string.h").write_text(
        "void *memset(void *, int, size_t);\nint strcmp(const char *, const char *);\n"
    )
    compiler = ["clang-22", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/W4", "/WX"]
    flags = ["/c", "/Zl", "/GS-", f"-I{tmp_path}", f"-I{dll.parent}", "/Fomain.obj"]
    succeed(*compiler, *flags, "--", HERE / "microsoft.c", cwd=tmp_path)
    system = [f"/usr/x86_64-w64-mingw32/lib/lib{name}.a" for name in ("kernel32", "msvcrt")]
    program = dll.with_name("microsoft.exe")
    flags = ["/entry:start", "/subsystem:console", f"/out:{program}"]
    succeed("lld-link-22", *flags, tmp_path / "main.obj", dll.with_suffix(".lib"), *system)
    succeed("wine", program)


def test_threads_errors_a_unicode_glossary_and_unloading(dll, tmp_path):
    (tmp_path / "Wörter 用語.tsv").write_text("door\tPforte\n")
    program = compile_with_mingw(HERE / "guest.c", dll)
    assert "Pforte" in succeed("wine", program, cwd=tmp_path).stdout


def test_a_second_build_replaces_all_three_files_with_the_same(dll):
    files = [dll.with_suffix(suffix) for suffix in (".dll", ".h", ".lib")]
    before = [file.read_bytes() for file in files]
    build_for_windows(dll, "--emit", "library")
    assert [file.read_bytes() for file in files] == before
