"""--target wasm32, in Node and in Chromium. `scripts/test --wasm` sets up what these need."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from chromium import browsing
from commands import BINARIES, HEDDLE, ROOT, build, run, succeed, translate
from installation import SAMPLES
from reference import T5_SMALL
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from sentences import SENTENCES

TARGET = ("--target", "wasm32", "--emit", "library")
TINY = (SAMPLES / "cmake/tiny.cpp", "--seed", 1)
SCRIPTS = Path(__file__).parent
CASES = SCRIPTS.parent / "text_cases"
DEPS = Path(os.environ.get("HEDDLE_DEPS", Path.home() / ".cache/heddle"))
TOOLS = DEPS / "node-24/bin"
# For each instruction set, an engine that chooses it.
ENGINES = {
    "simd128": [DEPS / "node-20/bin/node"],
    "relaxedudot": [TOOLS / "node"],
    "relaxedsdot": [
        *("qemu-aarch64", "-cpu", "neoverse-n1", "-L", DEPS / "node-20-aarch64"),
        *(DEPS / "node-20-aarch64/usr/bin/node", "--experimental-wasm-relaxed-simd"),
    ],
}
on_x86 = pytest.mark.parametrize("isa", ["simd128", "relaxedudot"])


@pytest.fixture(scope="module")
def runtime():
    if not (BINARIES.parent / "wasm32/bin/libheddle_wasm_checks.a").exists():
        pytest.skip("no cross build for WebAssembly; run scripts/test --wasm")
    if not TOOLS.exists():
        pytest.skip("no JavaScript engines; run scripts/setup wasm-checks")


@pytest.fixture(scope="module")
def module(runtime, require_hub, tmp_path_factory):
    """t5-small, linked with no toolchain on the PATH."""
    require_hub(T5_SMALL)
    output = tmp_path_factory.mktemp("module") / "ende.mjs"
    flags = ["--pair", "en-de,en-fr", *TARGET, "-o", output]
    succeed(HEDDLE, "build", T5_SMALL, *flags, env=os.environ | {"PATH": ""})
    return output


@pytest.fixture(scope="module")
def checks(runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    succeed(BINARIES / "heddle-make-checks", folder, 3, "relaxedudot", "relaxedsdot", "simd128")
    return folder


@pytest.mark.parametrize("isa", ENGINES)
def test_kernels_match_the_reference(checks, isa):
    lines = succeed(*ENGINES[isa], SCRIPTS / "check.mjs", checks).stdout.splitlines()
    cases = [path.stem for path in checks.glob("*.cbor")]
    assert "extremes_int8" in cases
    assert set(lines) == {f"{case} on {each}: ok" for case in cases for each in (isa, "simd128")}


@on_x86
def test_the_api(module, isa):
    result = run(*ENGINES[isa], SCRIPTS / "api.test.mjs", env=os.environ | {"MODULE": str(module)})
    assert result.returncode == 0, result.stdout + result.stderr


def test_relaxed_kernels_give_the_text_of_x86(module, ende):
    if "instruction set: sse2" in succeed(ende, "--about").stdout.splitlines():
        pytest.skip("SSE2 has no fused multiply-add, and so rounds otherwise")
    command = [*ENGINES["relaxedudot"], SCRIPTS / "translate.mjs", module]
    assert translate(*command, lines=SENTENCES) == translate(ende, lines=SENTENCES)


@pytest.mark.parametrize("name", ["lines", "markup", "prose"])
def test_text_cases(module, name, tmp_path):
    # A call has its whole text at once, so the cases about an open pipe do not apply.
    cases = (CASES / f"{name}.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "cases").write_bytes(b"".join(case for case in cases if b'"pause"' not in case))
    command = [*ENGINES["simd128"], SCRIPTS / "translate.mjs", module]
    result = run(sys.executable, CASES / "run.py", tmp_path / "cases", "--", *command)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_types_and_the_scripts_pass_their_checks(module):
    flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext"]
    usage = shutil.copy(SCRIPTS / "usage.mts", module.parent)
    # Beside its declarations, a script would not be checked.
    script = shutil.copy(module, module.with_name("checked.mjs"))
    result = run(
        TOOLS / "node",
        TOOLS.parent / "lib/node_modules/typescript/bin/tsc",
        *flags,
        "--allowJs",
        "--checkJs",
        usage,
        script,
    )
    assert result.returncode == 0, result.stdout
    succeed(TOOLS / "biome", "ci", "--error-on-warnings", "runtime", "samples", "tests", cwd=ROOT)


def test_the_sample_page_translates_as_one_types(module, tmp_path):
    shutil.copytree(SAMPLES / "web", tmp_path, dirs_exist_ok=True)
    shutil.copy(module, tmp_path / "model.mjs")
    (tmp_path / "ende.wasm").symlink_to(module.with_suffix(".wasm"))
    with browsing(tmp_path) as browser:
        source, target, pair = (browser.find_element(value=n) for n in ("source", "target", "pair"))

        def await_text(text):
            WebDriverWait(browser, 120).until(lambda _: target.text == text, text)

        assert not browser.execute_script("return crossOriginIsolated")
        source.send_keys("The door is open.")
        await_text("Die Tür ist geöffnet.")
        Select(pair).select_by_visible_text("en-fr")
        await_text("La porte est ouverte.")
        source.send_keys("\n<img src=x>")
        await_text("La porte est ouverte.\n<img src=x>")
        assert not target.find_elements("css selector", "*")

        # While the worker has seconds of work, the page answers.
        paste = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        browser.execute_script(paste, source, "\n".join(SENTENCES * 20))
        assert target.get_attribute("aria-busy") == "true"


def test_a_cache_of_more_than_32_bits_is_refused(runtime, tmp_path):
    """52 beams of 8,192 tokens at 10 KB each are just over 4 GB."""
    sizes = {"layers": 5, "d_ff": 64, "vocab_size": 100, "max_positions": 8192}
    flags = ["--seed", 1, *(f"--set={name}={size}" for name, size in sizes.items()), *TARGET]
    module = build(SAMPLES / "transformer.cpp", tmp_path / "long.mjs", *flags)
    command = [*ENGINES["simd128"], SCRIPTS / "translate.mjs", module, "{}"]
    result = run(*command, json.dumps({"beamSize": 52}), lines=["7"])
    assert "cannot grow by 41" in result.stderr


def test_any_name_will_do_and_may_be_built_again(runtime, tmp_path):
    output = tmp_path / 'Übersetzung "#1" 100%.mjs'
    for _ in range(2):
        build(TINY[0], output, *TINY[1:], *TARGET)
    assert sorted(path.name.split(".", 1)[1] for path in tmp_path.iterdir()) == [
        "d.mts",
        "mjs",
        "wasm",
    ]
    options = ["{}", json.dumps({"maxLength": 3})]
    [ids] = translate(*ENGINES["simd128"], SCRIPTS / "translate.mjs", output, *options, lines=["7"])
    assert all(word.isdigit() for word in ids.split())
