"""--target aarch64-linux, under QEMU, on processors with and without the dot product."""

import shutil

import pytest
from commands import BINARIES, HEDDLE, assert_failed, build, run, succeed, translate
from installation import SAMPLES, compile_c
from reference import T5_SMALL
from sentences import GREETING, GREETING_IN_GERMAN, SENTENCES

TARGET = ("--target", "aarch64-linux")
RUN_CHECKS = BINARIES.parent / "aarch64-linux/bin/heddle-run-checks"
# heddle-run-checks loads its models, so unlike a translator it needs the shared C library.
CROSS_LIBRARIES = "/usr/aarch64-linux-gnu"

on_each_cpu = pytest.mark.parametrize(
    ("cpu", "isa"), [("cortex-a53", "neon"), ("neoverse-n1", "neondot")]
)


@pytest.fixture(scope="module")
def qemu():
    if not RUN_CHECKS.exists():
        pytest.skip("no cross build; run scripts/setup aarch64 && scripts/build --tests --aarch64")
    if not shutil.which("qemu-aarch64"):
        pytest.skip("qemu-aarch64 is not installed; run scripts/setup checks")
    return lambda cpu: ["qemu-aarch64", "-cpu", cpu]


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    succeed(BINARIES / "heddle-make-checks", folder, 3, "neondot", "neon")
    return folder


@on_each_cpu
def test_kernels_match_the_reference(qemu, checks, cpu, isa):
    result = run(*qemu(cpu), "-L", CROSS_LIBRARIES, RUN_CHECKS, checks)
    assert result.returncode == 0, result.stdout + result.stderr
    for name in ("extremes_int8", "language_model"):
        assert f"{name} on {isa}: ok" in result.stdout.splitlines()


@on_each_cpu
def test_t5_small_translates(qemu, english_to_german, cpu, isa):
    command = [*qemu(cpu), english_to_german(T5_SMALL, *TARGET)]
    assert f"instruction set: {isa}" in succeed(*command, "--about").stdout.splitlines()
    assert translate(*command, lines=[GREETING]) == [GREETING_IN_GERMAN]


@on_each_cpu
def test_t5_small_gives_the_text_and_scores_of_x86(qemu, english_to_german, ende, cpu, isa):
    if "instruction set: sse2" in succeed(ende, "--about").stdout.splitlines():
        pytest.skip("SSE2 has no fused multiply-add, and so rounds otherwise")
    flags, lines = ["--json", "--n-best", 3], [SENTENCES[3]]
    on_arm = translate(*qemu(cpu), english_to_german(T5_SMALL, *TARGET), *flags, lines=lines)
    assert on_arm == translate(ende, *flags, lines=lines), isa


@pytest.mark.parametrize(
    ("kind", "name"), [("library", "libtiny.so"), ("static-library", "libtiny.a")]
)
def test_a_library_searches_and_refuses(qemu, kind, name, tmp_path):
    flags = ["--emit", kind, "--seed", 1, *TARGET]
    library = build(SAMPLES / "cmake/tiny.cpp", tmp_path / name, *flags)
    compiler = ["clang-22", "--target=aarch64-linux-gnu", "-fuse-ld=lld"]
    search = compile_c(
        SAMPLES / "cmake/search.c", tmp_path / "search", [library], compiler=compiler
    )
    command = [*qemu("cortex-a53"), "-L", CROSS_LIBRARIES, search]
    assert len(succeed(*command, 17, 4, 56).stdout.splitlines()) == 3
    assert_failed(run(*command, 100), "100")


def test_a_wheel_is_tagged_for_arm(qemu, tmp_path):
    build(SAMPLES / "cmake/tiny.cpp", tmp_path / "tiny", "--emit", "wheel", "--seed", 1, *TARGET)
    (wheel,) = tmp_path.iterdir()
    assert wheel.name.endswith("-py3-none-manylinux_2_34_aarch64.whl")


def test_says_how_to_get_the_runtime(tmp_path):
    (tmp_path / "lib/heddle").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    heddle = shutil.copy(HEDDLE, tmp_path / "bin")
    result = run(heddle, "build", T5_SMALL, *TARGET, "-o", tmp_path / "ende")
    assert_failed(result, "scripts/setup aarch64 && scripts/build --aarch64")


def test_has_no_gpu(assert_refused):
    assert_refused(T5_SMALL, *TARGET, "--device", "cuda", mentions=["only --device cpu"])


def test_cannot_be_run_by_heddle_translate():
    assert_failed(run(HEDDLE, "translate", T5_SMALL, *TARGET), "use heddle build")
