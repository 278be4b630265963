"""Documents, a glossary and a memory through t5-small, as a localiser would use them."""

import json
import re
import shutil
from pathlib import Path

import docx
import polib
import pytest
from commands import assert_failed, run, succeed, translate

DOCUMENTS = Path(__file__).parent / "documents"
TEMPLATE = """msgid "Save changes"
msgstr ""

msgid ""
"The door is\\n"
"closed today."
msgstr ""

msgid "The weather is good."
msgstr ""
"""


def written(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def searches(result):
    return int(re.search(r"^sentences: (\d+)", result.stderr, re.MULTILINE)[1])


def test_the_compiler_finds_the_attention_that_aligns(ende):
    assert "word alignment: layer 4" in succeed(ende, "--about").stdout
    assert translate(ende, lines=["I have <b>bought</b> a <i>red</i> car."]) == [
        "Ich habe ein <i>rotes</i> Auto <b>gekauft</b>."
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fence.md", ["make install\n", "*wirklich*", "](guide/start.md)", "> [!WARNING]\n"]),
        ("page.html", ['lang="de"', "<b>rote</b>", ">Blue Harbor<", 'placeholder="Ihr Name"']),
        ("cues.srt", ["Wenn das Update", "{\\an8}<i>Sind Sie sicher?</i>\r\n"]),
        ("cues.vtt", ["NOTE checked by", "<v Host>", "Teil"]),
        ("messages.json", ["one {# Nachricht} other {# Nachrichten}}", "$t(menu.help)"]),
        ("tiny.po", ['msgstr[0] "%d Stunde ', 'msgstr[1] "%d Stunden ', "#, fuzzy, c-format"]),
        ("tiny.xlf", ['<g id="1">roten</g>', "needs-review-translation"]),
    ],
)
def test_an_extension_chooses_the_format(ende, tmp_path, name, expected):
    output = succeed(ende, "-i", shutil.copy(DOCUMENTS / name, tmp_path / name.upper())).stdout
    for text in expected:
        assert text in output


def test_a_word_file_keeps_its_formatting(ende, tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("I have ")
    paragraph.add_run("bought").bold = True
    paragraph.add_run(" a red car.")
    document.save(tmp_path / "in.docx")
    succeed(ende, "-i", tmp_path / "in.docx", "-o", tmp_path / "out.docx")
    (paragraph,) = docx.Document(tmp_path / "out.docx").paragraphs
    assert paragraph.text == "Ich habe ein rotes Auto gekauft."
    assert [run.text for run in paragraph.runs if run.bold] == ["gekauft"]


def test_an_updated_catalogue_keeps_what_was_done(ende, tmp_path):
    template, old, new = (
        written(tmp_path / "a.pot", TEMPLATE),
        tmp_path / "old.po",
        tmp_path / "new.po",
    )
    succeed(ende, "-i", template, "-o", old)
    catalogue = polib.pofile(str(old))
    catalogue[1].msgstr, catalogue[1].flags = "Heute\nist\nzu.", []
    catalogue.save()

    written(template, TEMPLATE + '\nmsgid "The soup is hot."\nmsgstr ""\n')
    assert searches(succeed(ende, "-i", template, "-o", new, "--memory", old, "--stats")) == 1
    succeed("msgfmt", "-c", "--use-fuzzy", "-o", tmp_path / "new.mo", new)
    # Without --memory, the output's own earlier contents are one.
    succeed(ende, "-i", template, "-o", old)
    for path in (old, new):
        entries = polib.pofile(str(path))
        assert entries[1].msgstr == "Heute\nist\nzu."
        assert [entry.fuzzy for entry in entries] == [True, False, True, True]

    before = old.read_bytes()
    written(template, 'msgid "Save changes"\nmsgstr ""\n')
    assert_failed(run(ende, "-i", template, "-o", old), "would be lost", "--memory")
    assert old.read_bytes() == before
    succeed(ende, "-i", template, "-o", old, "--memory", old)


def test_a_memory_serves_lines_and_repeats_are_translated_once(ende, tmp_path):
    memory = written(tmp_path / "memory.tsv", "Good morning.\tMoin.\n")
    lines = ["Good morning.", "The soup is hot.", "The soup is hot.", "**Good morning.** 42"]
    result = succeed(ende, "--memory", memory, "--stats", lines=lines)
    assert result.stdout == "Moin.\nDie Suppe ist heiß.\nDie Suppe ist heiß.\n**Moin.** 42\n"
    assert searches(result) == 1
    page = written(tmp_path / "page.html", "<p>The soup is hot.</p>" * 50)
    assert searches(succeed(ende, "-i", page, "--stats")) == 1


def test_a_spreadsheets_glossary_is_followed(ende, tmp_path):
    table = "English;German\r\ncar;Kraftwagen\r\nRed House;\r\n".encode("utf-8-sig")
    glossary = written(tmp_path / "terms.csv", table)
    (line,) = translate(ende, "--glossary", glossary, lines=["We sell cars in the Red House."])
    assert "Kraftwagen" in line
    assert "Red House" in line
    assert_failed(run(ende, "--glossary", glossary, "-o", glossary), "also the glossary")
    assert glossary.read_bytes() == table


def test_a_warning_names_the_files_own_line_and_key(ende, tmp_path):
    text = json.dumps({"a": "Yes", "menu": {"b": "Сегодня очень хорошая погода."}}, indent=1)
    result = run(ende, "-i", written(tmp_path / "a.json", text), "--strict")
    assert result.returncode == 1
    assert "line 4: warning: menu.b: " in result.stderr


@pytest.mark.parametrize(
    ("name", "contents", "mentions"),
    [
        ("a.json", b'{\n"a": "Yes",,\n}', ["a.json", "line 2"]),
        ("a.md", b"Yes\n\nThe caf\xe9\n", ["a.md", "line 3", "UTF-8"]),
        ("a.PDF", b"%PDF-1.7\n", ["PDF"]),
        ("a.txt", b"%PDF-1.7\n", ["PDF"]),
        ("a.docx", b"Yes\n", ["zip"]),
    ],
)
def test_a_bad_file_leaves_the_earlier_output(ende, tmp_path, name, contents, mentions):
    output = written(tmp_path / "output", "earlier")
    assert_failed(run(ende, "-i", written(tmp_path / name, contents), "-o", output), *mentions)
    assert output.read_text() == "earlier"


def test_a_huge_file_is_refused_unread(ende, tmp_path):
    with (tmp_path / "huge.md").open("wb") as file:
        file.truncate(1 << 40)
    assert_failed(run(ende, "-i", tmp_path / "huge.md"), "256 MiB")
