"""Libraries, built by the installed compiler and used from C and CMake."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import reference
import tiny_t5
from commands import BINARIES, HEDDLE, ROOT, assert_failed, build, run, split_lines, succeed
from installation import SAMPLES, build_cmake_sample, compile_c, emit, unpack_packages
from test_devices import QUICK_POCL
from wheels import open_translator

PROGRAMS = Path(__file__).parent / "library"
EXACT = ("--precision", "f32", "--target", "native")
# What two_models.c asks for, with the start token.
PAIR = ([5, 17, 64, 1], [0, 9, 77])


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory):
    archive, debian = unpack_packages(tmp_path_factory.mktemp("installed"))
    return {"archive": archive, "debian": debian}


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return tiny_t5.set_pair(tiny_t5.save(tmp_path_factory.mktemp("t5")))


@pytest.fixture(scope="module")
def shared(prefixes, t5, tmp_path_factory):
    return emit(prefixes["archive"], t5, tmp_path_factory.mktemp("shared") / "libende.so", *EXACT)


@pytest.fixture(scope="module")
def static(prefixes, t5, tmp_path_factory):
    return emit(prefixes["debian"], t5, tmp_path_factory.mktemp("static") / "libende.a", *EXACT)


@pytest.fixture(scope="module")
def projects(prefixes, tmp_path_factory):
    """The build folders of the CMake sample."""
    return {
        "static": build_cmake_sample(prefixes["archive"], tmp_path_factory.mktemp("project")),
        "shared": build_cmake_sample(
            prefixes["debian"], tmp_path_factory.mktemp("project"), "-DBUILD_SHARED_LIBS=ON"
        ),
    }


def defined_symbols(*arguments):
    return succeed("nm", "--defined-only", "--just-symbols", *arguments).stdout.split()


@pytest.mark.parametrize(
    ("kind", "carried"), [("archive", {"Halide", "LLVM", "MLIR"}), ("debian", {"Halide"})]
)
def test_an_installation_stands_alone(prefixes, kind, carried):
    prefix = prefixes[kind]
    for path in prefix.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(prefix)
    for program, needs in [("bin/heddle", carried), ("lib/heddle/bin/ld.lld", carried & {"LLVM"})]:
        found = dict(re.findall(r"lib(\w+)\S* => (.*) \(", succeed("ldd", prefix / program).stdout))
        assert needs <= {name for name, path in found.items() if path.startswith(str(prefix))}
        dynamic = succeed("readelf", "--dynamic", prefix / program).stdout
        for folder in (ROOT, BINARIES.parent, os.environ.get("HEDDLE_DEPS", ".cache")):
            assert str(folder) not in dynamic


def test_the_debian_package_depends_on_what_it_leaves_out(prefixes):
    control = (prefixes["debian"].parent / "DEBIAN/control").read_text()
    (depends,) = re.findall(r"^Depends: (.*)", control, re.MULTILINE)
    assert "libllvm22" in depends
    assert "libmlir-22" in depends
    assert not list(prefixes["debian"].rglob("libLLVM*"))
    # Each is a real package, and this machine's version of it will do.
    succeed("dpkg-checkbuilddeps", "-d", depends, "-c", "", "-I", "/dev/null")


def test_each_library_has_one_global_symbol(shared, static):
    assert defined_symbols("--dynamic", shared) == ["ende_model"]
    assert defined_symbols("--extern-only", static) == ["ende_model"]


def test_a_shared_library_needs_only_an_old_glibc(shared):
    elf = succeed("readelf", "--wide", "--dynamic", "--segments", "--version-info", shared).stdout
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", elf))
    assert needed <= {"libc.so.6", "libm.so.6", "ld-linux-x86-64.so.2"}
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", elf))) <= 34
    assert re.search(r"GNU_STACK.* RW ", elf)
    assert "TEXTREL" not in elf


@pytest.mark.parametrize(
    ("kind", "compiler"),
    [
        ("shared", "gcc -std=c99"),
        ("static", "gcc -std=c99"),
        ("static", "gcc -static"),
        ("static", "clang++-22 -xc++ -fuse-ld=lld -Wl,--gc-sections"),
    ],
)
def test_two_models_in_one_process(kind, compiler, projects, t5, request, tmp_path):
    (tiny,) = projects[kind].glob("heddle/tiny/libtiny.*")
    libraries = [request.getfixturevalue(kind), tiny]
    program = compile_c(
        PROGRAMS / "two_models.c", tmp_path / "both", libraries, compiler=compiler.split()
    )
    first, second = (np.array(line.split(), float) for line in split_lines(succeed(program).stdout))
    np.testing.assert_allclose(first, reference.logits(t5, [PAIR]).ravel(), rtol=0, atol=1e-4)
    assert second.size == 3 * 100
    assert np.isfinite(second).all()


@pytest.mark.parametrize("name", ["forks", "good_guest", "no_memory"])
def test_behaves_in_a_hostile_process(name, shared, tmp_path):
    # So that no_memory is the first to load the library.
    program = compile_c(PROGRAMS / f"{name}.c", tmp_path / name, [shared], "-Wl,--as-needed")
    result = succeed(program, shared)
    assert result.stdout + result.stderr == ""


def test_memory_stays_level(static, tmp_path):
    print(succeed(compile_c(PROGRAMS / "level_memory.c", tmp_path / "level", [static])).stdout)


def test_the_c_sample_agrees_with_python(shared, t5, tmp_path):
    texts = ["The weather is nice today. Is it?", "  42\n\nhttps://example.org", ""]
    program = compile_c(SAMPLES / "c/translate.c", tmp_path / "translate", [shared])
    from_c = succeed(program, *texts).stdout
    assert from_c == "".join(f"{each}\n" for each in open_translator(tmp_path, t5).translate(texts))
    translation, *copied = split_lines(from_c)
    assert translation
    assert copied == ["  42", "", "https://example.org", ""]

    unsupported = {**os.environ, "HEDDLE_ISA": "neon"}
    assert_failed(run(program, *texts, env=unsupported), "neon")


def test_the_cmake_sample_searches(projects):
    lines = split_lines(succeed(projects["static"] / "search", 17, 4, 56).stdout)
    scores = [float(line.split(":")[0]) for line in lines]
    assert len(set(lines)) == 3
    assert scores == sorted(scores, reverse=True)
    assert split_lines(succeed(projects["shared"] / "search", 17, 4, 56).stdout) == lines
    assert "libtiny.so" in succeed("ldd", projects["shared"] / "search").stdout
    assert_failed(run(projects["static"] / "search", 100), "100")


def test_cmake_compiles_a_model_again_only_when_it_changes(projects):
    def pending():
        return succeed("ninja", "-C", projects["static"], "-n").stdout

    assert "no work to do" in pending()
    (projects["static"].parent / "my project/tiny.cpp").touch()
    assert "Compiling the model tiny" in pending()


def test_a_library_for_opencl_agrees_with_the_cpus(projects, tmp_path):
    flags = ["--emit", "library", "--seed", 1, "--set", "width=32", "--device", "opencl"]
    library = build(SAMPLES / "cmake/tiny.cpp", tmp_path / "libtiny.so", *flags)
    search = compile_c(SAMPLES / "cmake/search.c", tmp_path / "search", [library])
    expected = succeed(projects["static"] / "search", 17, 4, 56).stdout
    assert succeed(search, 17, 4, 56, env=QUICK_POCL).stdout == expected
    succeed(compile_c(PROGRAMS / "gpu_fork.c", tmp_path / "fork", [library]), env=QUICK_POCL)


@pytest.mark.parametrize("name", ["lib7.so", "libheddle.a", "lib.so", "libé.so"])
def test_a_name_that_c_cannot_use_is_refused(name, t5, tmp_path):
    assert_failed(run(HEDDLE, "build", t5, "--emit", "library", "-o", tmp_path / name), name)
    assert not list(tmp_path.iterdir())


def test_a_header_of_the_users_is_not_replaced(t5, tmp_path):
    header = tmp_path / "my-model.h"
    header.write_text("mine")
    output = tmp_path / "libmy-model.so.1"
    assert_failed(run(HEDDLE, "build", t5, "--emit", "library", "-o", output), header)
    assert header.read_text() == "mine"
