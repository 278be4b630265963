"""Markdown keeps its structure whatever a translation holds, as markdown-it-py sees it."""

import html
import json
import os
import re
import tomllib
from pathlib import Path

import pytest
import yaml
from commands import ROOT
from markup_structure import (
    DOCUMENTS,
    HOSTILE,
    MARKDOWN,
    TRANSLATOR_NAMES,
    TRANSLATORS,
    html_text,
    keeps_order,
    markdown_structure,
    rewrite,
    run_rewrite,
)

FENCE = (DOCUMENTS / "fence.md").read_text()

GITHUB = """\
<p align="center">
  <img src="logo.png" alt="The logo"><br>
  A <b>small</b> tool
</p>

# First steps :rocket: #

> - Press <kbd>Ctrl</kbd> and *then
>   wait* for `the
lazy` [line][] or [line].\\
>   Second<!-- note --> line[^1], 1\\. and ~~gone~~ &copy;

- [x] Done **with _it_**
-\ttab [![Build status](b.svg 'Passing')](ci) text

Before the table
| Name | a \\| b |
|:-----|-------:|
| `x \\| y` more | *last* |
first | cell

<details><summary>More <code>code</code> here</summary>

Inside at <https://example.org> and <name>.

</details>

[line]: <https://example.org/a b>
  "A title"
Underlined
text
----------

[^1]: The note
    goes on.
"""


def words(text):
    return rewrite("markdown", "words", text)


def units(text):
    return [json.loads(line) for line in rewrite("markdown", "list", text).splitlines()]


def test_fence():
    unchanged = "sh make install git commit m first version echo hello world return the value"
    translated = words(FENCE)
    assert translated.replace("ü", "") == FENCE
    assert re.findall(r"\b[a-zA-Z]+\b", translated.replace("_", " ")) == [
        *["title", "layout", "default", *unchanged.split(), "fast", "guide", "start", "md"],
        *["notes", "img", "button", "png", "WARNING", "notes", "https", "example", "org", "notes"],
    ]
    wrapped = units(FENCE)[1]
    assert wrapped["line"] == 6
    assert [kind for kind, _ in wrapped["source"]] == ["text", "break", "text", "break", "text"]


@pytest.mark.parametrize("translator", TRANSLATORS, ids=TRANSLATOR_NAMES)
@pytest.mark.parametrize("name", ["github", "README.md", "docs/reference/text.md"])
def test_structure_stays(name, translator):
    source = GITHUB if name == "github" else (ROOT / name).read_text()
    ordered = keeps_order(translator)
    translated = rewrite("markdown", translator, source)
    assert translated != source
    assert markdown_structure(translated, ordered) == markdown_structure(source, ordered)


def spec_examples():
    path = Path(os.environ.get("HEDDLE_DATA", ""), "commonmark", "spec.txt")
    if not path.exists():
        pytest.skip("HEDDLE_DATA is not set to a folder that holds commonmark/spec.txt")
    examples = re.findall(r"^`{32} example\n(.*?)^\.\n", path.read_text(), re.M | re.S)
    assert len(examples) > 600
    return [example.replace("→", "\t") for example in examples]


def shown_text(markdown):
    rendered = re.sub(r"<[^>]*>", "", MARKDOWN.render(markdown))
    return " ".join(html.unescape(rendered).replace("ü", "").split())


def test_examples_of_the_specification():
    faults = []
    for source in spec_examples():
        structures = {each: markdown_structure(source, each) for each in (True, False)}
        for translator in TRANSLATORS:
            result = run_rewrite("markdown", translator, source)
            translated, ordered = result.stdout.decode(), keeps_order(translator)
            if (
                result.returncode != 0
                or b"left as it was" in result.stderr
                or markdown_structure(translated, ordered) != structures[ordered]
                or (translator == "words" and shown_text(translated) != shown_text(source))
            ):
                faults.append((source, translated, result.stderr))
            # The other translators find nothing to translate either.
            if translated == source:
                break
    assert faults == []


@pytest.mark.parametrize(
    "place", ["Word", "# Word", "> - a\n>   Word", "| Word |\n|-|", "[Word](u)", "<div>Word</div>"]
)
@pytest.mark.parametrize(
    "text", [HOSTILE, "- x", "===", "x #", "<div>", "```", "[a]: b", "[ ] x", "2) x", "a\\", "x!"]
)
def test_translation_stays_text(place, text):
    translated = rewrite("markdown", f"text={text}", place)
    assert markdown_structure(translated) == markdown_structure(place)
    assert " ".join(text.replace("\x01", " ").split()) in html_text(MARKDOWN.render(translated))


@pytest.mark.parametrize(
    "text", ["AT&T costs $5 (or 2 * 3 < 7), see max_size [sic]: C# is ~3 times e.g. #1!"]
)
def test_nothing_is_escaped_without_need(text):
    assert rewrite("markdown", f"text={text}", "Word\n") == f"{text}\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("See [it] and [it][].\n\n[it]: u", "Seeü [itü][it] andü [itü][it].\n\n[it]: u"),
        ("Is $a_1 * b$ or $$\nc\n$$", "Isü $a_1 * b$ orü $$\nc\n$$"),
        ("A [^1] b", "Aü [^1] bü"),
        ("From $5 to $10", "Fromü $5 toü $10"),
        ("At https://a.org/__b__, www.c.org.", "Atü https://a.org/__b__, www.c.org."),
        ("Go :tada: {{ site.name }} {#id}", "Goü :tada: {{ site.name }} {#id}"),
        ("- [x] Done[^note]\n\n[^note]: So", "- [x] Doneü[^note]\n\n[^note]: Soü"),
        ("A&nbsp;b \\[c\\]", "Aü&nbsp;bü \\[cü\\]"),
        ("Use <kbd>Tab</kbd> <img alt=Key>", 'Useü <kbd>Tab</kbd> <img alt="Keyü">'),
        ("Say <code> aloud", "Sayü <code> aloudü"),
        (
            "<div translate=no>\n\nKept\n\n</div>\n\nNot",
            "<div translate=no>\n\nKept\n\n</div>\n\nNotü",
        ),
        ("---\nRule\n---\n", "---\nRuleü\n---\n"),
    ],
)
def test_what_is_translated(source, expected):
    assert words(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a _b_ c", "cü*bü*aü"),
        ("a *(b)* c", "cü<em>(bü)</em>aü"),
        ("a ~~b.~~ c", "cü<del>bü.</del>aü"),
    ],
)
def test_emphasis_that_does_not_flank(source, expected):
    assert rewrite("markdown", "reverse", source) == expected


def test_block_that_cannot_be_written_is_left_with_a_warning():
    # A lone bar ends a table, but with a word after it, it would be a row.
    result = run_rewrite("markdown", "empty", "a\n|-|\n|\nb\n\nc\n")
    assert result.stdout.decode() == "aü\n|-|\n|\nb\n\ncü\n"
    assert result.stderr.decode().startswith("line 3: warning: the translation would change")


def test_links_follow_their_headings():
    source = (
        "[a](#first-step) [b][r] <a href='#caf%C3%A9'>c</a> [d](#other)\n\n"
        "# First `step`\n# First step\n<h2>Café</h2>\n\n[r]: #first-step-1\n"
    )
    targets = re.findall(r"#([\w%-]+)", words(source))
    assert targets == ["firstü-step", "caféü", "other", "firstü-stepü"]


@pytest.mark.parametrize(
    "value",
    [
        "Plain # note",
        "'It''s'",
        '"A \\"b\\" \\u00e9"',
        "Two\n  lines",
        ">\n  Two\n  lines",
        "|-\n  One",
    ],
)
@pytest.mark.parametrize(
    "text", [HOSTILE, "no", "a: b", "It's"], ids=["hostile", "no", "map", "quote"]
)
def test_front_matter(value, text):
    source = f"---\nlayout: post\ntitle: {value}\ntags: [a, b]\n---\n"
    [unit] = units(source)
    assert unit["source"] == [["text", yaml.safe_load(source[:-4])["title"].strip()]]
    matter = yaml.safe_load(rewrite("markdown", f"text={text}", source)[:-4])
    assert matter.pop("title").split() == text.replace("\x01", " ").split()
    assert matter == {"layout": "post", "tags": ["a", "b"]}


def test_toml_front_matter():
    translated = rewrite("markdown", 'text=a "b" \\', "+++\ntitle = 'Hi'\nslug = 'hi'\n+++\n")
    assert tomllib.loads(translated[4:-4]) == {"title": 'a "b" \\', "slug": "hi"}


def test_front_matter_that_is_not_read_is_a_warning():
    result = run_rewrite("markdown", "words", "---\na: b\nsummary:\n  - One\n---\n")
    assert result.stderr.decode().startswith("line 3: warning: 'summary'")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(encoding, ending):
    def saved(text):
        return text.replace("\n", ending).encode(encoding)

    source = FENCE + "\n" + GITHUB
    assert run_rewrite("markdown", "none", saved(source)).stdout == saved(source)
    assert run_rewrite("markdown", "words", saved(source)).stdout == saved(words(source))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"caf\xe9", "UTF-8"),
        (">" * 100_000, "nested"),
        ("- " * 600 + "a", "nested"),
        ("*a " * 600 + "b* " * 600, "nested"),
        ("![[]()" * 50_000, "nested"),
        ("a <?" * 50_000, "nested"),
        ("*a " * 50_000 + "*b c_ d* " * 50_000, "nested"),
        ("<div>" * 100_000, "nested"),
    ],
    ids=range(8),
)
def test_refusals(source, cause):
    result = run_rewrite(
        "markdown", "words", b"\n" + (source if cause == "UTF-8" else source.encode())
    )
    assert result.returncode == 1
    assert re.match(f"error: line 2: .*{cause}", result.stderr.decode())


@pytest.mark.parametrize(
    ("columns", "rows", "cause"), [(1001, 1, "columns"), (1000, 9999, "do not fit")]
)
def test_tables_past_their_limits(columns, rows, cause):
    result = run_rewrite(
        "markdown", "words", f"{'|a' * columns}\n{'|-' * columns}\n" + "b\n" * rows
    )
    assert result.returncode == 1
    assert cause in result.stderr.decode()
