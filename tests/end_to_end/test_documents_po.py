"""PO files and their templates, checked with polib and with gettext's own tools."""

import gettext
import re
import subprocess

import polib
import pytest
from rewriting_text import SAMPLES, SYNTAX, TRANSLATORS, Format, spell

PO = Format("po")
TINY = (SAMPLES / "tiny.po").read_text()
HEADER = TINY[: TINY.index("\n\n") + 2]
TEMPLATE_HEADER = r"""# SOME DESCRIPTIVE TITLE.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"Language-Team: LANGUAGE <LL@li.org>\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

"""
FILES = """#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""
"""
VARIED = (
    HEADER
    + r"""# A translator's note.
#. A programmer's note.
#: a.c:1
#| msgid "Older"
msgid "\nA sentence that is\n  wrapped.\nSay \"no\"\t\\ \101\x42.\n"
msgstr ""

#, fuzzy
msgid "Guessed"
msgstr "Geraten"

#, fuzzy
#~ msgid "Gone"
#~ msgstr ""

#, no-wrap
msgctxt "verb"
msgid "Open"
msgstr ""
""

msgid "translator-credits"
msgstr ""

msgid "A file"
msgid_plural "Files"
msgstr[0] "Eine Datei"
msgstr[1] ""
"""
)


def check_with_msgfmt(catalogue):
    command = ["msgfmt", "-c", "--use-fuzzy", "-o", "-", "-"]
    result = subprocess.run(command, input=catalogue.encode(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return catalogue


def entry(source, flag=None):
    return (f"#, {flag}\n" if flag else "") + f'msgid "{polib.escape(source)}"\nmsgstr ""\n'


def test_tiny():
    translated = check_with_msgfmt(PO.rewrite(TINY))
    assert translated.startswith(HEADER)
    assert [(e.flags, e.msgstr or e.msgstr_plural) for e in polib.pofile(translated)] == [
        (["fuzzy", "c-format"], "%s'sü %d filesü wereü removedü."),
        (["fuzzy"], "Createü Foü_lderü"),
        (["fuzzy", "c-format"], {0: "%d hourü leftü", 1: "%d hoursü leftü"}),
        ([], "Änderungen speichern"),
    ]
    assert [(u["line"], u["context"], u["count"], u["form"]) for u in PO.units(TINY)] == [
        (8, "", None, 0),
        (12, "menu", None, 0),
        (16, "", 1, 0),
        (16, "", 2, 1),
    ]
    assert PO.rewrite(translated) == translated
    assert "fuzzy" not in PO.rewrite(TINY, "approved")


@pytest.mark.parametrize("text", [TINY, VARIED, TEMPLATE_HEADER + FILES, FILES])
def test_saved_forms(text):
    PO.check_saved_forms(text)


@pytest.mark.parametrize("translator", TRANSLATORS)
def test_structure(translator):
    translated = check_with_msgfmt(PO.rewrite(VARIED, translator))
    before, after = polib.pofile(VARIED), polib.pofile(translated)
    assert before.metadata == after.metadata
    kept = ["msgctxt", "msgid", "msgid_plural", "comment", "tcomment", "occurrences", "obsolete"]
    for old, new in zip(before, after, strict=True):
        assert [getattr(old, name) for name in kept] == [getattr(new, name) for name in kept]
        if old.msgid in ("Guessed", "Gone", "translator-credits"):
            assert str(old) == str(new)
        else:
            assert new.msgstr or all(new.msgstr_plural.values())
            assert new.flags == ["fuzzy"] * (translator != "approved") + old.flags
    assert after.find("A file").msgstr_plural[0] == "Eine Datei"
    assert translator == "approved" or "#: a.c:1\n#, fuzzy\n#| msgid" in translated


def test_translation_stays_text(tmp_path):
    (tmp_path / "de.po").write_text(PO.rewrite(HEADER + entry("Open\n"), f"text=\n{SYNTAX}\n\n"))
    subprocess.run(["msgfmt", "-cf", "-o", "de.mo", "de.po"], cwd=tmp_path, check=True)
    with (tmp_path / "de.mo").open("rb") as compiled:
        message = gettext.GNUTranslations(compiled).gettext("Open\n")
    assert message == SYNTAX.replace("\x04", " ") + "\n"


def test_flag_goes_where_msgfmt_heeds_it():
    translated = PO.rewrite(HEADER + "#, fuzzy\n" + entry("Open %s", "c-format"))
    assert "#, fuzzy\n#, fuzzy, c-format\n" in translated


def test_approved_units():
    done = PO.rewrite(TINY, "approved") + '\n#, fuzzy\nmsgid "Guessed"\nmsgstr "Geraten"\n'
    found = [
        (r["context"], r["form"], spell(r["source"]), spell(r["approved"]))
        for r in PO.records(done)
    ]
    assert found[1:] == [
        ("menu", 0, "Create Fo_lder", "Createü Foü_lderü"),
        ("", 0, "%d hour left", "%d hourü leftü"),
        ("", 1, "%d hours left", "%d hoursü leftü"),
        ("", 0, "Save changes", "Änderungen speichern"),
    ]


@pytest.mark.parametrize(
    ("message", "source"),
    [
        ("\nThe file could not\nbe saved.\n\n", "The file could not|be saved."),
        ("Not saved.\nthen try again", None),
        ("Your name\nYour address", None),
        ("One paragraph\n\nand another", None),
        ("  -a  show all files\n  -b  show none", None),
        ("add   add a file\nrm    remove a file", None),
        ("git config --global a\ngit config --global b", None),
        ("Sizes:\n  K    1024\nand so on", None),
        ("usage: git add\n   or: git rm", None),
        ("  -a  show all the\n      hidden files", "  -a  show all the|hidden files"),
        ("word " * 12 + "from\nGNU.", "word " * 12 + "from|GNU."),
    ],
)
def test_line_feeds(message, source):
    assert PO.sources(HEADER + entry(message)) == [source or message]
    [translated] = polib.pofile(PO.rewrite(HEADER + entry(message)))
    assert translated.msgstr.replace("ü", "") == message


def test_wraps_as_gettext_does():
    message = "Some words of a long message that goes on. " * 6 + "\nA second line.\n"
    translated = PO.rewrite(HEADER + entry(message) + entry("Short") + entry("word " * 12))
    tidy = subprocess.run(
        ["msgcat", "-"], input=translated.encode(), capture_output=True, check=True
    )
    strings = re.compile(r'msgstr .*\n(?:".*\n)*')
    assert strings.findall(translated) == strings.findall(tidy.stdout.decode())


@pytest.mark.parametrize(
    ("target", "language", "counts"),
    [
        ("de", "de", [1, 2]),
        ("ja", "ja", [1]),
        ("zh-Hant", "zh_TW", [1]),
        ("pt-BR", "pt_BR", [1, 2]),
        ("ru", "ru", [1, 2, 5]),
        ("ro", "ro", [1, 2, 20]),
        ("lv", "lv", [1, 2, 0]),
        ("sl", "sl", [1, 2, 3, 5]),
        ("ar", "ar", [0, 1, 2, 3, 11, 100]),
    ],
)
def test_template(target, language, counts):
    template, pair = TEMPLATE_HEADER + FILES, f"en-{target}"
    assert [unit["count"] for unit in PO.units(template, pair)] == counts
    catalogue = polib.pofile(check_with_msgfmt(PO.rewrite(template, pair=pair)))
    assert catalogue.metadata["Language"] == language
    assert catalogue.metadata["Content-Type"] == "text/plain; charset=UTF-8"
    form_of = gettext.c2py(catalogue.metadata["Plural-Forms"].split("plural=")[1].rstrip(";"))
    assert [form_of(count) for count in counts] == list(range(len(counts)))
    forms = ["%d fileü" if count == 1 else "%d filesü" for count in counts]
    assert list(catalogue[0].msgstr_plural.values()) == forms


@pytest.mark.parametrize(
    "header",
    [
        "",
        'msgid ""\nmsgstr ""\n\n',
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1"\n\n',
        'msgid ""\nmsgstr "Language: ru\\nContent-Type: text/plain; char"\n"set=ASCII\\n"\n\n',
        HEADER.replace("Language: de", "Language: "),
    ],
)
def test_header_is_completed(header):
    metadata = polib.pofile(check_with_msgfmt(PO.rewrite(header + FILES, pair="en-ru"))).metadata
    assert metadata["Language"] == "ru"
    assert metadata["Content-Type"] == "text/plain; charset=UTF-8"
    assert metadata["Plural-Forms"].startswith("nplurals=3;")


def test_own_rule_is_followed():
    rule = "nplurals=3; plural=!n ? 2 : n == 1 || 10 / (n - 1) > 2 * 3 + 4 ? 1 : 0"
    catalogue = HEADER.replace("nplurals=2; plural=(n != 1)", rule) + FILES
    assert [unit["count"] for unit in PO.units(catalogue)] == [2, 1, 0]
    assert PO.sources(catalogue) == ["%d files", "%d file", "%d files"]


def test_singular_without_its_count():
    template = TEMPLATE_HEADER + FILES.replace('"%d file"', '"One file"')
    assert PO.sources(template) == ["One file", "%d files"]
    assert [unit["count"] for unit in PO.units(template, "en-ru")] == [21, 2, 5]
    for pair in ("en-de", "en-fr", "en-ru", "en-ja"):
        for flag in ("c-format", "python-format"):
            check_with_msgfmt(PO.rewrite(template.replace("c-format", flag), pair=pair))


@pytest.mark.parametrize("pair", ["en-tlh", "-"])
def test_unknown_plural_forms(pair):
    template = TEMPLATE_HEADER + FILES + entry("Open")
    translated = PO.rewrite(template, pair=pair, warning="line 12: warning: the message is left")
    assert FILES in check_with_msgfmt(translated)
    assert "Openü" in translated


@pytest.mark.parametrize(
    ("flag", "source", "translation", "written"),
    [
        ("c-format", "%s has %d", "%2$d hat %1$s", ...),
        ("c-format", "%s has %*d", "%3$*2$i hat %1$-9s", ...),
        ("c-format", "%<PRIu64> of %zu%%", "%<PRIu64> von %zu %%", ...),
        ("c-format", "%d percent of it", "%d % davon, 5 %", "%d %% davon, 5 %%"),
        ("c-format", "%s has %d", "%d hat %s", None),
        ("c-format", "%s has %d", "%2$d hat %s", None),
        ("possible-c-format", "%s has", "hat", None),
        ("no-c-format", "50% done", "50 % fertig", ...),
        ("python-format", "%s has %d", "%2$d hat %1$s", None),
        ("python-format", "%(a)s has %(b)d", "%(b)d % hat %(a)s", "%(b)d %% hat %(a)s"),
        ("python-format", "%(a)s has", "%(c)s hat", None),
        ("python-brace-format", "{} has {}", "{1} hat {0}", ...),
        ("python-brace-format", "{a:>3} has", "{a:>3} hat { }", "{a:>3} hat {{ }}"),
        ("python-brace-format", "{a} has", "{a} hat {b}", None),
        ("csharp-format", "{0} has", "{0} hat }", "{0} hat }}"),
        ("java-format", "{0} has", "l'a {0}", "l''a {0}"),
        ("java-format", "{0} has", "{0} hat {", None),
        ("javascript-format", "%s has", "%s hat 5 %", "%s hat 5 %%"),
        ("php-format", "%s has %d", "%2$d hat %1$s", ...),
        ("lua-format", "%s has %d", "%2$d hat %1$s", None),
        ("ruby-format", "%{a} has %<b>d", "%<b>d hat %{a}", ...),
        ("boost-format", "%1% has %2%", "%2% hat %1%", ...),
        ("qt-format", "%1 has %2", "%2 % hat %1", ...),
        ("kde-format", "%1 has %2", "%1 hat", None),
        ("kde-kuit-format", "<b>%1</b> has", "<b>%1</b> < hat", None),
        ("sh-format", "$a has ${b}", "$b hat $a", ...),
        ("sh-format", "$a has", "$a hat 5 $", None),
        ("perl-brace-format", "{a} has", "{b} hat", None),
    ],
)
def test_format_strings(flag, source, translation, written):
    catalogue = HEADER + entry(source, flag)
    warning = None if written else f"do not fit the flag {flag}"
    translated = check_with_msgfmt(PO.rewrite(catalogue, f"text={translation}", warning=warning))
    if written:
        assert polib.pofile(translated)[0].msgstr == (translation if written is ... else written)
    else:
        assert translated == catalogue


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ('msgid "caf\\351"\nmsgstr ""\n', "not UTF-8"),
        (FILES.replace('files"', 'files\\n"'), "differ in a \\n"),
    ],
)
def test_entries_that_cannot_be_translated(entries, cause):
    assert PO.rewrite(HEADER + entries, warning=cause) == HEADER + entries


def test_language():
    assert "line 2: the catalogue's Language is de, but the" in PO.error(TINY, "en-fr")
    for language, pair in [("de_AT", "en-de"), ("German", "en-de"), ("nb", "en-no"), ("de", "-")]:
        translated = PO.rewrite(TINY.replace(": de", f": {language}"), pair=pair)
        assert f"Language: {language}\\n" in translated


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_other_charset(encoding):
    catalogue = TINY.replace("UTF-8", "ISO-8859-1").encode(encoding)
    assert "line 2: the header declares the charset ISO-8859-1" in PO.error(catalogue)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a\nmsgstr ""\n', "line 1: a string lacks its closing"),
        ('msgid "a"\nmsgstr "b\\', "line 2: a backslash begins no escape"),
        ('\nmsgid "a"\n', "line 2: expected msgstr"),
        ('msgid "a"\nmsgstr\n', "line 2: expected a string"),
        ('msgid "a"\nmsgstr ""\n<<<<<<< HEAD\n', "line 3: expected msgid"),
        (FILES.replace("[1]", "[2]"), "line 5: expected msgstr[1]"),
        (HEADER.replace("n != 1", "n ! 1"), "line 2: the header's Plural-Forms is invalid"),
        (HEADER.replace("n != 1", "n"), "gives form 2 for n = 2"),
        (HEADER.replace("n != 1", "1 / n"), "divides by zero"),
        (HEADER.replace("n != 1", "(" * 900), "nested more than"),
        (HEADER.replace("=2", "=9999"), "from 1 to 16"),
    ],
)
def test_malformed(text, message):
    assert message in PO.error(text)
