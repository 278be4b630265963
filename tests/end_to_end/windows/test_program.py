"""t5-small's translator for Windows, under Wine, beside the one for Linux."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import termios
import time
from pathlib import Path

import docx
import pytest
from commands import TIMEOUT_SECONDS, assert_failed, run, succeed, translate, wait_until
from installation import STRICT
from sentences import GREETING, GREETING_IN_GERMAN, SENTENCES

END_TO_END = Path(__file__).parents[1]
NAME = "Übersetzung 日本語 🙂"


def test_gives_the_text_and_scores_of_linux(exe, ende):
    flags = ["--json", "--n-best", 3]
    assert translate(*exe, *flags, lines=SENTENCES) == translate(ende, *flags, lines=SENTENCES)


def test_chooses_the_instruction_set_that_linux_does(exe, ende):
    assert succeed(*exe, "--about").stdout == succeed(ende, "--about").stdout


@pytest.mark.parametrize("name", ["lines", "markup", "prose"])
def test_passes_every_text_case(exe, name):
    cases = END_TO_END / "text_cases"
    print(succeed(sys.executable, cases / "run.py", cases / f"{name}.jsonl", "--", *exe).stdout)


@pytest.mark.parametrize(
    "name", ["fence.md", "page.html", "cues.srt", "messages.json", "tiny.po", "tiny.xlf"]
)
def test_a_document_comes_out_as_on_linux(exe, ende, name):
    flags = ["-i", END_TO_END / "documents" / name]
    assert succeed(*exe, *flags).stdout == succeed(ende, *flags).stdout


def test_a_word_file_goes_through_a_pipe(exe, tmp_path):
    document = docx.Document()
    document.add_paragraph(GREETING)
    document.save(tmp_path / "in.docx")
    source = (tmp_path / "in.docx").read_bytes()
    (tmp_path / "out.docx").write_bytes(
        subprocess.check_output([*exe, "--format", "docx"], input=source, timeout=TIMEOUT_SECONDS)
    )
    assert docx.Document(tmp_path / "out.docx").paragraphs[0].text == GREETING_IN_GERMAN


@pytest.mark.parametrize("folder", ["short", "/".join(["ü" * 100] * 3)], ids=["short", "long"])
def test_paths_are_unicode_of_any_length(exe, tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    files = {"txt": "The door is open.\nYes.\n", "tsv": "door\tPforte\n", "csv": "Yes.,Jawohl.\n"}
    for extension, text in files.items():
        (tmp_path / folder / f"{NAME}.{extension}").write_text(text)
    stem = f"{folder}/{NAME}".replace("/", "\\")
    flags = ["--glossary", f"{stem}.tsv", "--memory", f"{stem}.csv"]
    succeed(*exe, "-i", f"{stem}.txt", "-o", f"{stem}.out", *flags, cwd=tmp_path)
    door, yes = (tmp_path / folder / f"{NAME}.out").read_text().splitlines()
    assert "Pforte" in door
    assert yes == "Jawohl."


def test_arguments_and_messages_are_unicode(exe, tmp_path):
    [line] = translate(*exe, "--target-prefix", "Schön ist", lines=[GREETING])
    assert line.startswith("Schön ist")
    renamed = tmp_path / f"{NAME}.exe"
    renamed.hardlink_to(exe[1])
    assert_failed(run("wine", renamed, "-i", "日本.txt"), f"{NAME}: error:", "'日本.txt'")
    assert_failed(run(*exe, "--glossary", f"{NAME}.tsv"), f"{NAME}.tsv")


def test_an_output_is_replaced_whole_or_not_at_all(exe, tmp_path):
    output = tmp_path / "out.txt"
    output.write_text("earlier")
    output.chmod(0o600)
    (tmp_path / "in.txt").write_bytes(b"caf\xe9\n")
    assert run(*exe, "-i", "in.txt", "-o", "out.txt", cwd=tmp_path).returncode == 1
    assert output.read_text() == "earlier"
    succeed(*exe, "-o", "out.txt", lines=[GREETING], cwd=tmp_path)
    assert output.read_bytes() == f"{GREETING_IN_GERMAN}\n".encode()
    # Wine gives a user's rights to the user's group too. A new file would be open to all.
    assert output.stat().st_mode & 0o007 == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out.txt"]


def test_a_killed_translator_leaves_no_draft(exe, tmp_path):
    with subprocess.Popen([*exe, "-o", "out.txt"], stdin=subprocess.PIPE, cwd=tmp_path) as process:
        wait_until(lambda: any(tmp_path.iterdir()), seconds=20)
        time.sleep(0.5)  # The draft is marked for deletion just after it is made.
        process.kill()
    wait_until(lambda: not any(tmp_path.iterdir()), seconds=20)


def test_a_catalogue_is_filled_in_where_it_is(exe, ende, tmp_path):
    catalogue = Path(shutil.copy(END_TO_END / "documents/tiny.po", tmp_path))
    expected = succeed(ende, "-i", catalogue).stdout
    succeed(*exe, "-i", catalogue, "-o", catalogue)
    assert catalogue.read_bytes().decode() == expected


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-i", "in.txt", "-o", "IN.TXT"], "it is also the input"),
        (["--glossary", "Wörter.tsv", "-o", ".\\WÖRTER.tsv"], "it is also the glossary"),
        (["-i", "."], "it is a folder"),
        (["-o", "."], "it is a folder"),
        (["--glossary", "absent.tsv"], "absent.tsv: File not found"),
        (["-o", "absent\\out.txt"], "Path not found"),
    ],
)
def test_refuses_a_wrong_path(exe, tmp_path, flags, cause):
    files = {"in.txt": "Yes.\n", "Wörter.tsv": "door\tPforte\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert_failed(run(*exe, *flags, lines=[GREETING], cwd=tmp_path), cause)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_it_always_ends_with_its_pipe(exe):
    """A read that is over at once races with the start of the next."""
    for _ in range(100):
        assert subprocess.check_output(exe, input=b"Yes.\n", timeout=30) == b"Ja.\n"


def test_a_closed_pipe_ends_it_quietly_while_its_input_is_open(exe):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(exe, bufsize=0, **pipes) as process:
        process.stdin.write(f"{GREETING}\n".encode())
        assert process.stdout.readline().decode() == f"{GREETING_IN_GERMAN}\n"
        process.stdout.close()
        process.stdin.write(b"Yes.\n")
        assert process.wait(60) == 0
        assert process.stderr.read() == b""


@pytest.fixture
def parent(exe, tmp_path):
    """The command that runs the translator from parent.c, which holds the file `held`."""
    source = Path(__file__).with_name("parent.c")
    succeed("x86_64-w64-mingw32-gcc", *STRICT, source, "-o", tmp_path / "parent.exe")
    (tmp_path / "held").write_text("earlier")
    return ["wine", tmp_path / "parent.exe", tmp_path / "held", exe[1]]


def test_an_empty_write_does_not_end_a_pipe(parent, ende):
    result = succeed(*parent, "-i", r"\\.\pipe\lines")
    assert result.stdout.splitlines() == translate(ende, lines=["Yes.", "No."])


def test_an_output_that_is_open_elsewhere_is_refused_before_the_input_ends(parent, tmp_path):
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*parent, "-o", "held"], cwd=tmp_path, **pipes) as process:
        assert process.wait(60) == 1
        assert b"cannot write 'held'" in process.stderr.read()
    assert (tmp_path / "held").read_text() == "earlier"


def test_the_console_takes_and_shows_unicode(exe):
    """Wine makes a console of a terminal, and draws it there with escape sequences."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (24, 100))
    settings = termios.tcgetattr(ours)
    settings[3] &= ~termios.ISIG  # Or the terminal would keep Ctrl+Z for itself.
    termios.tcsetattr(ours, termios.TCSANOW, settings)
    screen = b""

    def shows(text):
        nonlocal screen
        while select.select([ours], [], [], 0)[0]:
            screen += os.read(ours, 4096)
        return text in re.sub(r"\x1b\[[?\d;]*\w| ", "", screen.decode(errors="replace"))

    with subprocess.Popen(exe, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            wait_until(lambda: not termios.tcgetattr(ours)[3] & termios.ICANON, seconds=20)
            os.write(ours, "The weather in Zürich is beautiful.\r".encode())
            wait_until(lambda: shows("DasWetterinZürichistschön."), seconds=20)
            os.write(ours, b"\x1a\r")
            assert process.wait(60) == 0
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)
