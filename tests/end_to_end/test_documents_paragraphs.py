"""Hard-wrapped plain text. The lines of its translations are compared with textwrap's."""

import re
import textwrap

import pytest
from rewriting_text import TRANSLATORS, Format

PARAGRAPHS = Format("paragraphs")
LETTER = """\
=========
A heading
=========

Ann Smith
12 High Street
London

    The first line of this paragraph is indented, and
the others are not.  It was wrapped by an editor in
London, at some fifty columns.

  * An item of a list, which is long enough to take
    a second line.
  * A short item
  2) buy milk

> > A quotation within a quotation, which goes on to
> > a second line.
> A reply.

-----

name          what it is for, in a table of names
size          how large it is
"""


def test_units():
    assert [(unit["line"], unit["source"][0][1]) for unit in PARAGRAPHS.units(LETTER)] == [
        (2, "A heading"),
        (5, "Ann Smith"),
        (6, "12 High Street"),
        (7, "London"),
        (
            9,
            "The first line of this paragraph is indented, and the others are not.  It was "
            "wrapped by an editor in London, at some fifty columns.",
        ),
        (13, "An item of a list, which is long enough to take a second line."),
        (15, "A short item"),
        (16, "buy milk"),
        (18, "A quotation within a quotation, which goes on to a second line."),
        (20, "A reply."),
        (24, "name          what it is for, in a table of names"),
        (25, "size          how large it is"),
    ]


def test_layout():
    translated = PARAGRAPHS.rewrite(LETTER)
    assert translated.startswith("===========\nAü headingü\n===========\n\nAnnü Smithü\n12 Highü")
    sources = PARAGRAPHS.sources(LETTER)
    for index, first, other in [(4, "    ", ""), (5, "  * ", "    "), (8, "> > ", "> > ")]:
        words = re.sub(r"\w+", r"\g<0>ü", sources[index])
        wrapped = textwrap.fill(words, 53, initial_indent=first, subsequent_indent=other)
        assert f"\n{wrapped}\n" in translated


@pytest.mark.parametrize("translator", TRANSLATORS)
def test_structure(translator):
    def outline(text):
        return [re.findall(r"(?m)^ *(?:\*|\d\)|=|-----)", block) for block in text.split("\n\n")]

    translated = PARAGRAPHS.rewrite(LETTER, translator)
    assert outline(translated) == outline(LETTER)
    assert all(line.startswith("> ") for line in translated.split("\n\n")[4].split("\n"))


def test_no_new_line_looks_like_layout():
    text = "Some words that fill the first line of\nthis paragraph.\n"
    translated = PARAGRAPHS.rewrite(text, "text=" + "abc - de > f 1. ghijk === " * 20)
    assert translated.count("\n") > 10
    assert not re.search(r"(?m)^[->1=]", translated)


def test_text_that_is_not_wrapped_stays_so():
    text = "One paragraph in a line. " * 4 + "The end.\n" + "Another in the next. " * 5 + "\n"
    assert PARAGRAPHS.rewrite(text).replace("ü", "") == text
    assert len(PARAGRAPHS.units(text)) == 2


@pytest.mark.parametrize(
    "lines",
    [
        ["git config --global user.name Ann-Smith-of-London", "git config --global color.ui auto"],
        [" " * 20 + "Version 2.0, January 2004", " " * 22 + "http://example.org/a"],
        ["eggs and milk", "bread from the baker"],
    ],
)
def test_lines_that_stay_lines(lines):
    assert PARAGRAPHS.sources("\n".join(lines)) == [line.strip() for line in lines]


def test_ideographs():
    text = "日本語" * 6 + "\n" + "日本語\n"
    assert PARAGRAPHS.sources(text) == ["日本語" * 7]
    assert PARAGRAPHS.rewrite(text, "text=" + "語" * 40) == ("語" * 18 + "\n") * 2 + "語" * 4 + "\n"


def test_saved_forms():
    PARAGRAPHS.check_saved_forms(LETTER)


def test_other_encoding():
    assert "line 2: invalid UTF-8" in PARAGRAPHS.error("a\ncafé\n".encode("latin-1"))
