"""heddle runs no code unasked, replaces no file unasked, and leaves nothing behind."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from commands import (
    HEDDLE,
    ROOT,
    assert_failed,
    build,
    glob_while_changing,
    run,
    succeed,
    translate,
)
from trainers import with_cache

FIXTURE = ROOT / "tests" / "fixtures" / "format-1"
DEFINITION = FIXTURE / "capitals.cpp"
CORPUS = ["--train", FIXTURE / "small.txt", FIXTURE / "capital.txt"]
NATIVE = ["--target", "native"]
SEEDED = [DEFINITION, "--seed", 1, *NATIVE]


@pytest.fixture
def newcomer(tmp_path):
    """The environment of a user who has never run heddle."""
    return {**with_cache(tmp_path / "cache"), "XDG_STATE_HOME": str(tmp_path / "state")}


@pytest.fixture
def download(tmp_path):
    """A stranger's folder, whose definition makes the file `ran` beside it when it runs."""
    folder = shutil.copytree(FIXTURE / "model", tmp_path / "download")
    with (folder / "capitals.cpp").open("a") as source:
        source.write(f'#include <cstdio>\nauto *ran = std::fopen("{tmp_path}/ran", "w");\n')
    return folder


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    import tiny_t5

    return tiny_t5.save(tmp_path_factory.mktemp("t5"))


@pytest.mark.parametrize("command", ["build", "check", "explain", "translate", "train"])
def test_a_strangers_code_is_not_run_unasked(command, download, newcomer, tmp_path):
    flags = {"build": ["-o", "out"], "train": [*CORPUS, "-o", "out"]}.get(command, [])
    result = run(HEDDLE, command, download, *flags, env=newcomer, cwd=tmp_path)
    assert_failed(result, download / "capitals.cpp", "--trust-code")
    assert list(tmp_path.iterdir()) == [download]
    assert "--trust-code" in succeed(HEDDLE, command, "--help").stdout


def test_consent_is_remembered(download, newcomer, tmp_path):
    succeed(HEDDLE, "explain", download, "--trust-code", env=newcomer)
    assert (tmp_path / "ran").exists()
    succeed(HEDDLE, "explain", download.rename(tmp_path / "moved"), env=newcomer)


def test_what_ones_own_trainer_wrote_needs_no_flag(newcomer, tmp_path):
    trainer, folder = tmp_path / "trainer", tmp_path / "model"
    flags = ["--emit", "trainer", *NATIVE, "-o", trainer]
    succeed(HEDDLE, "build", DEFINITION, *flags, env=newcomer)
    (tmp_path / "ids").write_text("5 6\n7 8\n")
    succeed(trainer, "--train", tmp_path / "ids", tmp_path / "ids", "--steps", 1, "-o", folder)
    succeed(HEDDLE, "explain", folder, env=newcomer)


@pytest.mark.parametrize("own", ["bin/heddle", "lib/heddle/crt1.o"])
def test_heddle_does_not_replace_itself(own, t5, tmp_path):
    # Should this fail, it is a copy that is lost.
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib" / "heddle").mkdir(parents=True)
    (tmp_path / "lib" / "heddle" / "crt1.o").write_text("linked into each translator")
    heddle = shutil.copy(HEDDLE, tmp_path / "bin")
    for command, flag in ("build", "-o"), ("explain", "--svg"), ("translate", "-o"):
        assert_failed(run(heddle, command, t5, flag, tmp_path / own), "part of heddle itself")


@pytest.mark.parametrize(
    "command", [("build", "-o"), ("explain", "--svg"), ("translate", "-o")], ids=lambda c: c[0]
)
def test_a_header_of_the_definition_is_not_replaced(command, newcomer, tmp_path):
    header = shutil.copy(DEFINITION, tmp_path / "body.inc")
    (tmp_path / "model.cpp").write_text('#include "body.inc"\n')
    name, flag = command
    result = run(HEDDLE, name, tmp_path / "model.cpp", "--seed", 1, flag, header, env=newcomer)
    assert_failed(result, "part of the model")
    assert header.read_bytes() == DEFINITION.read_bytes()


def test_a_translation_does_not_replace_the_model(t5, newcomer):
    for flag in "-o", "--attention-svg":
        result = run(HEDDLE, "translate", t5, flag, t5 / "config.json", env=newcomer)
        assert_failed(result, "part of the model")


def test_files_beside_an_output_are_left_alone(t5, tmp_path):
    mine = {
        "graph.svg.partial": "mine",
        "host.mlir": "mine",
        "model.h": "// Wraps a model compiled by heddle",
    }
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    succeed(HEDDLE, "explain", t5, "--svg", tmp_path / "graph.svg")
    library = ["--emit", "library", "-o", tmp_path / "libmodel.so"]
    assert_failed(run(HEDDLE, "build", t5, *library), "model.h")
    listings = ["--keep-ir", tmp_path, "-o", tmp_path / "out"]
    assert_failed(run(HEDDLE, "build", t5, *listings), "host.mlir")
    assert {name: (tmp_path / name).read_text() for name in mine} == mine


def test_what_heddle_wrote_beside_an_output_is_replaced(tmp_path):
    for _ in range(2):
        flags = ["--emit", "library", "--keep-ir", tmp_path]
        build(DEFINITION, tmp_path / "libmodel.so", *SEEDED[1:], *flags)


def test_the_cache_drops_what_was_used_longest_ago(newcomer, tmp_path):
    def use(*flags):
        environment = {**newcomer, "HEDDLE_CACHE_MB": "250"}
        return succeed(HEDDLE, "translate", *flags, lines=["5 6"], env=environment)

    def plant(name, age):
        (cache / name).parent.mkdir(exist_ok=True)
        with (cache / name).open("w") as file:
            file.truncate(100_000_000)
        os.utime(cache / name, (time.time() - age,) * 2)
        return cache / name

    cache = tmp_path / "cache" / "heddle"
    # The value of a translator's flag is not taken for the model.
    assert use("--n-best", 3, *SEEDED).stdout.count("1\t") >= 3
    [program] = cache.glob("translators/*")
    os.utime(program, (0, 0))
    kept = [plant(f"translators/{'a' * 32}", 10), plant(f"trainers/{'b' * 32}", 20)]
    plant(f"trainers/{'c' * 32}", 30)
    plant(f"translators/{'d' * 32}", 40)
    kept.append(plant("translators/mine", 50))
    assert "cached" not in use(*SEEDED).stderr
    assert set(cache.glob("*/*")) == {program, *kept}
    assert program.stat().st_mtime > kept[0].stat().st_mtime

    # What a killed build left goes too, but not what another build is still writing.
    abandoned = plant("translators/heddle-Ab12Cd/partial", 7200)
    unfinished = plant("translators/heddle-Ef34Gh/partial", 60)
    use(*SEEDED)
    assert (abandoned.exists(), unfinished.exists()) == (False, True)


def test_translate_checks_the_translators_flags_before_it_reads_the_model():
    result = run(HEDDLE, "translate", "--n-best", 3, "-b", 2, "./absent")
    assert result.returncode == 2
    assert "more than the beam size" in result.stderr
    assert "--n-best" in succeed(HEDDLE, "translate", "--help").stdout


def test_control_characters_do_not_reach_the_terminal(newcomer, tmp_path):
    (tmp_path / "corpus.tsv").write_text("en\tfr\x1b[31m\x9b\tes\na b\tc d\te f\n")
    flags = ["--train", tmp_path / "corpus.tsv", "--columns", "en", "de", "-o", tmp_path / "run"]
    result = run(HEDDLE, "train", DEFINITION, *flags, env=newcomer)
    assert_failed(result, r"fr\x1b[31m\x9b")
    assert "\x1b" not in result.stderr


@pytest.mark.parametrize("closed", ["<&-", ">&-", "<&- >&- 2>&-"])
def test_a_definition_builds_with_closed_streams(closed, tmp_path):
    command = [HEDDLE, "build", *SEEDED, "-o", tmp_path / "out"]
    succeed("sh", "-c", f'"$@" {closed}', "sh", *command)
    translate(tmp_path / "out", lines=["5 6"])


def test_a_table_that_cannot_be_printed_is_a_failure(t5):
    result = run("sh", "-c", '"$@" >&-', "sh", HEDDLE, "explain", t5)
    assert_failed(result, "cannot write standard output")


@pytest.mark.parametrize(
    ("number", "awaited"),
    [(signal.SIGINT, "*/*.o"), (signal.SIGTERM, "*/*")],
    ids=["late", "early"],
)
def test_an_interrupted_build_leaves_nothing(number, awaited, tmp_path):
    command = [str(word) for word in (HEDDLE, "build", DEFINITION, "--seed", 1, "-o", "out")]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command,
        env=environment,
        cwd=tmp_path,
        # A test suite that runs in the background would pass on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        # The C++ compiler has object files too, but not named after a kernel.
        while process.poll() is None and not any(
            number == signal.SIGTERM or not path.name.startswith("cc")
            for path in glob_while_changing(tmp_path, awaited)
        ):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number
    assert not list(tmp_path.iterdir())


def test_a_temporary_folder_that_fills_while_linking(tmp_path):
    isolated = ["unshare", "--map-root-user", "--mount"]
    if run(*isolated, "mount", "-t", "tmpfs", "none", tmp_path).returncode != 0:
        pytest.skip("this user cannot mount a small file system")
    script = 'mount -t tmpfs -o size=1500k none "$0" && TMPDIR="$0" "$@"'
    command = [HEDDLE, "build", *SEEDED, "-o", tmp_path.with_name("never")]
    result = run(*isolated, "sh", "-c", script, tmp_path, *command)
    assert result.returncode == 1
    [message] = [line for line in result.stderr.splitlines() if "error:" in line]
    assert all(part in message for part in ("linking", str(tmp_path), "No space left on device"))
