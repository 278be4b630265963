"""The compiler's wheel and models' wheels, installed by pip and used as Python programs would."""

import base64
import csv
import ctypes
import email
import gc
import hashlib
import json
import math
import os
import pickle
import re
import sys
import textwrap
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import pytest
import tiny_t5
from commands import HEDDLE, ROOT, assert_failed, build, run, split_lines, succeed, translate
from packaging.metadata import Metadata
from packaging.utils import parse_wheel_filename
from sentences import GREETING, SENTENCES
from wheels import import_package

FLAGS = ("--precision", "f32", "--target", "native")
PAIRS = ("--pair", "en-de,en-fr")
# Minutes of work, so that only a cancellation ends it in time.
ENDLESS = {"text": SENTENCES * 2000, "raw": True, "min_length": 400, "max_length": 400}


class Environment:
    """A new virtual environment, with nothing on its PATH but itself."""

    def __init__(self, folder):
        succeed(sys.executable, "-m", "venv", "--without-pip", folder)
        self.folder, self.python = folder, folder / "bin/python"
        self.variables = {"PATH": str(folder / "bin"), "HOME": str(folder)}

    def install(self, *wheels):
        pip = [sys.executable, "-m", "pip", "--python", self.python, "--disable-pip-version-check"]
        succeed(*pip, "install", "--no-index", "--no-compile", *wheels)

    def succeed(self, *command):
        return succeed(*command, env=self.variables, cwd=self.folder)

    def run_script(self, script):
        """Gives what it prints, as JSON. It must exit cleanly, and say nothing else."""
        result = self.succeed("python", "-c", textwrap.dedent(script))
        assert result.stderr == ""
        return json.loads(result.stdout)


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    folder = tiny_t5.save(tmp_path_factory.mktemp("t5"))
    tasks = {"translation_en_to_de": {"prefix": ""}, "translation_en_to_fr": {"prefix": "the "}}
    config = json.loads((folder / "config.json").read_text()) | {"task_specific_params": tasks}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "README.md").write_text("---\nlicense: cc-by-4.0\n---\n")
    (folder / "LICENSE.txt").write_text("The model's terms.")
    return folder


@pytest.fixture(scope="module")
def compiler_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiler")
    succeed(sys.executable, ROOT / "scripts/build-wheel.py", folder, "--level", 0)
    (wheel,) = folder.iterdir()
    return wheel


@pytest.fixture(scope="module")
def environment(compiler_wheel, t5, tmp_path_factory):
    """It has heddle, the package `ende`, which that heddle built, and `Other__One`."""
    environment = Environment(tmp_path_factory.mktemp("environment") / "a venv")
    environment.install(compiler_wheel)
    environment.succeed("heddle", "build", t5, "--emit", "wheel", *FLAGS, *PAIRS, "-o", "dist/ende")
    other = ["--emit", "wheel", "--pair", "en-fr", "--wheel-version", "2.0rc1+a.1"]
    build(t5, environment.folder / "dist/Other__One", *FLAGS, *other)
    environment.install(*(environment.folder / "dist").iterdir())
    return environment


@pytest.fixture(scope="module")
def wheel(environment):
    (wheel,) = environment.folder.glob("dist/ende-*.whl")
    return wheel


@pytest.fixture(scope="module")
def package(environment):
    (folder,) = environment.folder.glob("lib/*/site-packages/ende")
    return import_package(folder)


@pytest.fixture(scope="module")
def translator(package):
    with package.Translator(threads=1) as translator:
        yield translator


@pytest.fixture(scope="module")
def program(t5, tmp_path_factory):
    return build(t5, tmp_path_factory.mktemp("program") / "ende", *FLAGS, *PAIRS)


def check_format(wheel):
    """Checks what the wheel format requires, and gives the metadata."""
    name, version, _, (tag,) = parse_wheel_filename(wheel.name)
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    assert wheel.name == f"{info.removesuffix('.dist-info')}-{tag}.whl"
    with zipfile.ZipFile(wheel) as archive:
        *rows, last = csv.reader(archive.read(f"{info}/RECORD").decode().splitlines())
        assert last == [f"{info}/RECORD", "", ""]
        assert [row[0] for row in [*rows, last]] == archive.namelist()
        for member, digest, size in rows:
            data = archive.read(member)
            encoded = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            assert (digest, int(size)) == (f"sha256={encoded}", len(data)), member
        assert email.message_from_bytes(archive.read(f"{info}/WHEEL"))["Tag"] == str(tag)
        metadata = Metadata.from_email(archive.read(f"{info}/METADATA"), validate=True)
        for licence in metadata.license_files:
            assert archive.read(f"{info}/licenses/{licence}")
    assert metadata.version == version
    assert not metadata.requires_dist
    return metadata


def newest_glibc(*files):
    needs = succeed("readelf", "--version-info", "--wide", *files).stdout
    return max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs)))


def test_the_compilers_wheel_brings_what_manylinux_lacks(compiler_wheel, environment):
    licences = check_format(compiler_wheel).license_files
    assert {"heddle", "halide", "libllvm22", "libcurl4", "libssl3"} <= set(licences)
    programs = [environment.folder / name for name in ("bin/heddle", "lib/heddle/ld.lld")]
    loaded = dict(re.findall(r"(\S+) => (.*) \(", succeed("ldd", *programs).stdout))
    own = {name for name, path in loaded.items() if path.startswith(str(environment.folder))}
    system = {name.split(".")[0] for name in loaded.keys() - own}
    assert system <= {
        f"lib{name}" for name in ("c", "dl", "gcc_s", "m", "pthread", "resolv", "rt", "stdc++")
    }
    glibc = newest_glibc(*programs, *(loaded[name] for name in own))
    assert int(re.search(r"manylinux_2_(\d+)_x86_64", compiler_wheel.name)[1]) >= glibc


def test_a_models_wheel_is_well_formed(wheel, package):
    metadata = check_format(wheel)
    assert {"heddle", "sentencepiece", "model/LICENSE.txt"} <= set(metadata.license_files)
    assert metadata.license.startswith("cc-by-4.0")
    glibc = newest_glibc(Path(package.__file__).with_name("libtranslator.so"))
    assert wheel.name.endswith(f"-py3-none-manylinux_2_{glibc}_x86_64.whl")

    (other,) = set(wheel.parent.iterdir()) - {wheel}
    assert other.name.startswith("other_one-2.0rc1+a.1-")
    assert check_format(other).name == "Other__One"


def test_another_heddle_writes_the_same_bytes_elsewhere(wheel, t5, tmp_path, monkeypatch):
    monkeypatch.delenv("HEDDLE_KERNEL_CACHE")
    build(t5, tmp_path / "ende", "--emit", "wheel", *FLAGS, *PAIRS)
    assert [path.name for path in tmp_path.iterdir()] == [wheel.name]
    assert (tmp_path / wheel.name).read_bytes() == wheel.read_bytes()


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((name, "letters, digits") for name in ("t5-small", "7", "_a", "a_", "é", "a.b", "a\nb")),
        ("class", "keyword"),
        ("json", "standard module"),
        ("Heddle", "uninstall heddle"),
        ("ende.whl", "DIR/NAME"),
        ("", "DIR/NAME"),
    ],
)
def test_a_name_that_python_cannot_use_is_refused(name, reason, t5, tmp_path):
    result = run(HEDDLE, "build", t5, "--emit", "wheel", "-o", f"{tmp_path}/dist/{name}")
    assert_failed(result, reason)
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_earlier_wheel(wheel, t5, tmp_path):
    earlier = tmp_path / wheel.name
    earlier.write_text("earlier")
    command = [HEDDLE, "build", t5, "--emit", "wheel", "-o", tmp_path / "ende"]
    assert_failed(run(*command, "--wheel-version", "1.02"), "1.02")
    assert_failed(run(*command, "--pair", "en-ja"), "ja")
    assert list(tmp_path.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


def test_two_models_work_in_one_process(environment, program):
    first, second = environment.run_script(f"""
        import json, ende, Other__One
        both = [ende.Translator(), Other__One.Translator()]
        results = [each.translate({GREETING!r}, raw=True) for each in both]
        print(json.dumps([[a.pairs, b.text, b.score] for a, b in zip(both, results)]))
    """)
    assert first[:2] == [["en-de", "en-fr"], *translate(program, "--raw", lines=[GREETING])]
    assert second[0] == ["en-fr"]
    assert second[2] not in (0, first[2])


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {"pair": None}),
        ("--pair en-fr -b 2", {"pair": "en-fr", "beam_size": 2}),
        ("--beam-margin inf --length-penalty 2", {"beam_margin": math.inf, "length_penalty": 2}),
        ("--max-length 9 --last-token 7", {"max_length": 9, "last_token": 7}),
        ("--no-repeat-ngram 1 --min-length 5", {"no_repeat_ngram": 1, "min_length": 5}),
        ("--target-prefix the --ban-ids 9", {"target_prefix": "the", "banned": [[9]]}),
        ("--temperature 2 --top-k 9 --seed 3", {"temperature": 2, "top_k": 9, "seed": 3}),
    ],
)
def test_it_gives_what_the_translator_gives(flags, options, translator, program):
    # Otherwise the nonsense that this model writes would give way to a copy of the source.
    lines, flags, options = SENTENCES[:4], f"--raw {flags}", {"raw": True, **options}
    expected = [
        json.loads(line) for line in translate(program, "--json", *flags.split(), lines=lines)
    ]
    result = translator.translate("\n".join(lines), **options)
    assert result.text.split("\n") == [line["text"] for line in expected]
    assert result.score == pytest.approx(sum(line["score"] for line in expected), abs=1e-3)
    assert len(result.warnings) == sum(len(line["warnings"]) for line in expected)


def test_lists_candidates_and_scores(translator):
    results = translator.translate(iter(SENTENCES[:3]), raw=True)
    assert results == [translator.translate(text, raw=True) for text in SENTENCES[:3]]
    assert translator.translate([]) == []

    best = translator.translate(GREETING, n_best=3, raw=True, max_length=5)
    assert [(each.line, each.rank) for each in best.candidates] == [(1, 0), (1, 1), (1, 2)]
    assert best.candidates[0].text == best.text == str(best)
    assert [(notice.code, notice.line) for notice in best.warnings] == [("cut-off", 1)]

    score = translator.score(GREETING, "Yes.")
    assert translator.score([GREETING], ["Yes."]) == [score]
    target = translator.tokenize("Yes.", "target")
    rows = translator.logits(translator.tokenize(GREETING), target)
    pairs = zip(rows, [*target, 1], strict=True)
    expected = [row[token] - math.log(sum(map(math.exp, row))) for row, token in pairs]
    assert score.token_log_probabilities == pytest.approx(expected, abs=1e-3)
    assert translator.about["licence"] == "cc-by-4.0"


def test_documents_and_memories(translator, package, tmp_path):
    memory = tmp_path / "memory.tsv"
    memory.write_text("The door is open.\tDie Tür ist offen.\n")
    page = translator.translate("# The door is open.\n", format="markdown", memory=memory)
    assert page.text == "# Die Tür ist offen.\n"

    document = docx.Document()
    document.add_paragraph("The door is open.")
    document.save(source := tmp_path / "letter.docx")
    result = translator.translate_file(source, target := tmp_path / "brief.docx", memory=[memory])
    assert [each.text for each in docx.Document(target).paragraphs] == ["Die Tür ist offen."]
    assert translator.translate(source.read_bytes(), format="docx", memory=memory) == result
    with pytest.raises(ValueError, match="Word file"):
        _ = result.text

    (broken := tmp_path / "broken.json").write_text("{")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(package.InputError, match=r"broken\.json"):
        translator.translate_file(broken, target, format="json")
    for own in (source, memory):
        with pytest.raises(package.ArgumentError, match="made from it"):
            translator.translate_file(source, own, memory=memory)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_target_cannot_have_another_formats_extension(translator, package, tmp_path):
    (memory := tmp_path / "memory.tsv").write_text("Yes\tJa\n")
    (source := tmp_path / "a.md").write_text("Yes")
    for name, kind in (("b.DOCX", "docx"), ("b.po", "po"), ("b.xlf", "xliff")):
        with pytest.raises(package.ArgumentError, match=f"says {kind}, but the input is markdown"):
            translator.translate_file(source, tmp_path / name)
    assert set(tmp_path.iterdir()) == {memory, source}
    translator.translate_file(source, tmp_path / "b.txt", memory=memory)
    translator.translate_file(source, tmp_path / "b.po", memory=memory, format="markdown")
    assert (tmp_path / "b.txt").read_text() == (tmp_path / "b.po").read_text() == "Ja"


def test_html_in_a_str_has_no_encoding(translator, package, tmp_path):
    (memory := tmp_path / "memory.tsv").write_text("The door\tDie Tür\nThe café\tDas Café\n")
    head, options = "<meta charset=latin1><p>", {"format": "html", "memory": memory}
    pages = [head + "The door", head + "The café"]
    results = translator.translate(iter(pages), **options)
    assert [each.text for each in results] == [head + "Die Tür", head + "Das Café"]
    assert translator.translate(pages[0].encode(), **options).text == head + "Die T&#252;r"
    with pytest.raises(package.InputError, match="declares the encoding latin1"):
        translator.translate(pages[1].encode(), **options)


def test_a_line_can_be_kept_whole(translator, tmp_path):
    """A memory gives the translation of each sentence that it is asked for."""
    (memory := tmp_path / "memory.tsv").write_text("Stop.\tHalt.\nStop. Stop.\tHalt, halt.\n")
    for whole, wanted in ((False, "- Halt. Halt."), (True, "- Halt, halt.")):
        assert (
            translator.translate("- Stop. Stop.", memory=memory, no_splitting=whole).text == wanted
        )


@pytest.mark.parametrize(
    ("text", "options", "kind", "message"),
    [
        ("a", {"pair": "en-ja"}, "ArgumentError", "en-fr"),
        ("a", {"pair": "en-de\0x"}, "ArgumentError", "NUL"),
        ("a", {"format": "pdf"}, "ArgumentError", "pdf"),
        ("a", {"beam_size": 65}, "ArgumentError", "64"),
        ("a", {"beam_size": 2**32 + 1}, "ArgumentError", "beam_size"),
        ("a", {"beam_margin": 0}, "ArgumentError", "above 0"),
        ("a", {"glossary": "absent.tsv"}, "ArgumentError", "absent.tsv"),
        ("a", {"fail_on": "always"}, "ArgumentError", "never"),
        ("a b", {"fail_on": "warning", "raw": True, "max_length": 1}, "InputError", "line 1"),
        (b"\xff", {}, "InputError", "UTF-8"),
        ("a", {"beams": 1}, TypeError, "beams"),
        ("a", {"beam_size": "1"}, TypeError, "beam_size"),
        ("a", {"glossary": 1}, TypeError, "glossary"),
        (None, {}, TypeError, "NoneType"),
        (["a", 1], {}, TypeError, "int"),
    ],
)
def test_errors_are_exceptions(text, options, kind, message, translator, package):
    with pytest.raises(getattr(package, kind) if isinstance(kind, str) else kind, match=message):
        translator.translate(text, **options)
    assert translator.translate("42").text == "42"


def test_callbacks_run_on_the_callers_thread(translator):
    parts, counts = [], []

    def on_text(index, part):
        parts.append((threading.current_thread(), index, part))

    result = translator.translate(GREETING, on_text=on_text)
    assert {part[:2] for part in parts} == {(threading.current_thread(), 0)}
    assert "".join(part[2] for part in parts) == result.text
    translator.translate(
        "Yes.\n\nNo.", format="paragraphs", on_progress=lambda *c: counts.append(c)
    )
    assert counts[-1] == (0, 2, 2)
    with pytest.raises(ZeroDivisionError):
        translator.translate(**ENDLESS, on_text=lambda index, part: 1 / 0)


def test_python_runs_during_a_call_which_outlives_close(package):
    translator, started = package.Translator(threads=1), threading.Event()
    with ThreadPoolExecutor() as pool:
        endless = pool.submit(translator.translate, **ENDLESS, on_text=lambda *_: started.set())
        assert started.wait(60)
        translator.cancel()
        assert isinstance(endless.exception(60), package.CancelledError)

        started.clear()
        busy = pool.submit(
            translator.translate, SENTENCES, max_length=20, on_text=lambda *_: started.set()
        )
        assert started.wait(60)
        translator.close()
        assert len(busy.result(60)) == len(SENTENCES)
    with pytest.raises(package.Error, match="closed"):
        translator.translate(GREETING)


def test_the_last_reference_frees_the_threads(package):
    def count_threads():
        time.sleep(0.05)  # A thread that has been joined may be listed for a moment more.
        return len(list(Path("/proc/self/task").iterdir()))

    gc.collect()
    before = count_threads()
    translator = pickle.loads(pickle.dumps(package.Translator(threads=2)))
    translator.translate(SENTENCES, max_length=5)
    assert count_threads() > before or len(os.sched_getaffinity(0)) == 1
    del translator
    assert count_threads() == before


def test_ctrl_c_fork_and_exit(environment):
    seconds, after, children = environment.run_script(f"""
        import json, multiprocessing, os, signal, threading, time, warnings, ende
        warnings.filterwarnings("ignore", ".*multi-threaded.*")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        translator = ende.Translator(threads=2)
        def work(text):
            return translator.translate(text, raw=True).score
        def endless():
            translator.translate([{GREETING!r}] * 50000, raw=True, min_length=400, max_length=400)
        def interrupt():
            global sent
            sent = time.monotonic()
            os.kill(os.getpid(), signal.SIGINT)

        before = work("Yes.")
        threading.Timer(0.5, interrupt).start()
        try:
            endless()
        except KeyboardInterrupt:
            seconds = time.monotonic() - sent
        with multiprocessing.get_context("fork").Pool(2) as pool:
            children = pool.map(work, ["Yes."] * 4)
        print(json.dumps([seconds, work("Yes.") == before, children == [before] * 4]))
        threading.Thread(target=endless, daemon=True).start()
        time.sleep(0.3)
    """)
    assert seconds < 2
    assert after
    assert children


def test_the_structs_are_those_of_the_header(package, tmp_path):
    api, checks = package._api, ['#include "runtime/api/Api.h"']
    for name in (
        "Text",
        "Tokens",
        "SessionOptions",
        "Options",
        "Output",
        "Notice",
        "Info",
        "Table",
    ):
        struct = getattr(api, name)
        in_c = "heddle" + re.sub("([A-Z])", r"_\1", name.replace("Table", "Api")).lower()
        checks.append(f"static_assert(sizeof({in_c}) >= {ctypes.sizeof(struct)});")
        for field, *_ in struct._fields_:
            member = field.replace("about_size", "about.size")
            checks.append(
                f"static_assert(offsetof({in_c}, {member}) == {getattr(struct, field).offset});"
            )
    succeed("g++", "-fsyntax-only", "-I", ROOT, "-xc++", "-", lines=checks)


def test_a_type_checker_sees_the_types(environment, tmp_path):
    (tmp_path / "user.py").write_text(
        "import ende\n"
        "text: str = ende.Translator().translate('a', beam_size=1).text\n"
        "scores: list[float] = [each.score for each in ende.Translator().translate(['a'])]\n"
        "ende.Translator().translate('a', beams=1)\n"
    )
    flags = ["--strict", "--python-executable", environment.python, "--no-error-summary"]
    result = run(sys.executable, "-m", "mypy", *flags, "user.py", cwd=tmp_path)
    assert {line.split(":")[1] for line in split_lines(result.stdout)} == {"4"}, result.stdout
