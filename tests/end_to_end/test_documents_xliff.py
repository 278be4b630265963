"""XLIFF 1.2 and 2, checked with lxml."""

import re
from pathlib import Path

import pytest
import xml_documents
from lxml import etree
from xml_documents import SYNTAX, TRANSLATOR_NAMES, TRANSLATORS, sketch

FOLDER = Path(__file__).parent / "documents"
FILES = {
    name: (FOLDER / f"{name}.xlf").read_bytes() for name in ["tiny", "inline-1.2", "inline-2.0"]
}
REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
SUGGESTION = 'state="initial" subState="heddle:mt-suggestion"'
HELLO = "<source>Hello</source>"


def rewrite(document, *arguments, **options):
    return xml_documents.rewrite("xliff", document, *arguments, **options)


def units(document):
    listed = xml_documents.list_units("xliff", document)
    return [sketch(unit["source"]) for unit in listed if "approved" not in unit]


def approved(document):
    listed = xml_documents.list_units("xliff", document)
    return [sketch(unit["approved"]) for unit in listed if "approved" in unit]


def version1(content, attributes="", languages='source-language="en" target-language="de"'):
    return (
        f'<xliff version="1.2"><file {languages}><body>\n'
        f'<trans-unit id="1" {attributes}>{content}</trans-unit></body></file></xliff>'
    )


def version2(content, attributes=""):
    return (
        '<xliff version="2.1" srcLang="en" trgLang="de"><file id="f"><unit id="1">\n'
        f"<segment {attributes}>{content}</segment></unit></file></xliff>"
    )


def without_targets(document):
    root = etree.fromstring(document)
    for target in root.xpath("//*[local-name()='target']"):
        if etree.QName(target.getparent()).localname not in ("alt-trans", "match"):
            target.getprevious().tail = target.tail
            target.getparent().remove(target)
    etree.strip_attributes(root, "state", "subState", "trgLang", "target-language")
    return etree.tostring(root)


def codes(element):
    return sorted((each.tag, sorted(each.attrib.items())) for each in element.iterdescendants())


def test_tiny_file_gets_one_target_that_needs_review():
    target = f'<target {REVIEW}>Pressü theü <g id="1">redü</g> buttonü.</target>'
    expected = FILES["tiny"].replace(b"button.</source>", f"button.</source>{target}".encode())
    assert rewrite(FILES["tiny"]) == expected
    assert approved(expected) == ["Änderungen speichern"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("translator", TRANSLATORS, ids=TRANSLATOR_NAMES)
def test_only_targets_change_and_they_have_their_sources_codes(name, translator):
    written = rewrite(FILES[name], translator)
    assert without_targets(written) == without_targets(FILES[name])
    root = etree.fromstring(written)
    assert root.xpath("//@trgLang | //@target-language") == ["de"]
    for target in root.iter("{*}target"):
        if target.getparent().get("id") != "human":
            assert codes(target) == codes(target.getprevious())
    assert units(written) == []
    assert rewrite(written) == written


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_keep_their_encoding_and_line_endings(name, encoding):
    def save(document):
        text = document.decode().replace("\n", "\r\n").replace("UTF-8", encoding[:6].strip("-"))
        return text.encode(encoding)

    assert rewrite(save(FILES[name]), "none") == save(FILES[name])
    assert rewrite(save(FILES[name]), "text=a\nb") == save(rewrite(FILES[name], "text=a\nb"))


def test_inline_elements():
    assert units(FILES["inline-1.2"]) == [
        "Press [the [red] key] or [wait].",
        "One [two @three] four@",
        "^Ask @ about @ and [terms]",
        "Read [this], @",
        "Fish & <chips> ☺ and more",
        "First one.",
        "Second one.",
        "Unlocked",
    ]
    assert units(FILES["inline-2.0"]) == [
        "Press [red] or [blue] @@",
        "It @begins ^@",
        "@^ ends @",
        "@[free]",
    ]


def test_a_code_is_spelled_alike_in_source_and_target():
    unit = xml_documents.list_units("xliff", FILES["inline-1.2"])[-1]
    assert (unit["line"], unit["key"], unit["context"]) == (35, "human", "human")
    assert unit["source"][1] == unit["approved"][0] == ["atom", '<ph id="1"/>']


def test_new_targets_follow_their_sources_with_the_same_indentation():
    written = rewrite(FILES["inline-1.2"]).decode()
    assert f".</source>\n        <target {REVIEW}>Pressü <g" in written
    assert (
        f'</seg-source>\n        <target {REVIEW}><mrk mtype="seg" mid="1">Firstü oneü.</mrk> '
        '<g id="1"><mrk mtype="seg" mid="2">Secondü oneü.</mrk></g> '
        '<mrk mtype="seg" mid="3">3</mrk></target>\n      </trans-unit>'
    ) in written
    written = rewrite(FILES["inline-2.0"]).decode()
    assert f'<x:segment id="s" {SUGGESTION}>' in written
    assert '</x:source>\n\t\t\t\t<x:target xml:space="preserve">Pressü' in written
    assert '<x:target> <x:ec startRef="1"/></x:target>' in written
    assert written.count("Ignored") == 1


def test_a_range_begins_before_it_ends():
    root = etree.fromstring(rewrite(FILES["inline-1.2"], "reverse"))
    target = root.find(".//*[@id='overlap']/{*}target")
    for rid in "ab":
        assert [etree.QName(each).localname for each in target if each.get("rid") == rid] == [
            "bx",
            "ex",
        ]


def test_codes_that_may_not_be_reordered_are_not():
    source = '<source>A <ph id="1" canReorder="firstNo"/> b <ph id="2" canReorder="no"/></source>'
    rewrite(version2(source))
    written = rewrite(version2(source), "reverse", warnings=["line 2: warning: the translation"])
    assert etree.fromstring(written).xpath("//target/ph/@id") == ["1", "2"]


def test_a_translation_stays_text():
    target = etree.fromstring(rewrite(version1(HELLO), f"text={SYNTAX}")).find(".//target")
    assert (len(target), target.text) == (0, re.sub("[\x01\x0b\uffff]", " ", SYNTAX))


def test_line_breaks_are_text_unless_they_only_lay_the_file_out():
    source = "\n    <source>One\n      two\nthree\n\n      four</source>"
    assert units(version1(source)) == ["One two\nthree\n\n      four"]
    assert units(version1(source, 'xml:space="preserve"'))[0].startswith("One\n      two")


@pytest.mark.parametrize(
    ("attributes", "target", "outcome"),
    [
        ("", "<target> </target>", "filled"),
        ("", '<target state="translated"/>', "filled"),
        ("", '<target state="new">Hello</target>', "filled"),
        ("", '<target state="needs-translation">Hello</target>', "filled"),
        ("", '<target state="final"/>', "kept"),
        ("", '<target state="needs-review-translation">Hallo</target>', "kept"),
        ("", '<target state-qualifier="mt-suggestion">Hallo</target>', "kept"),
        ('approved="no"', "<target>Hallo</target>", "kept"),
        ('translate="no"', "", "kept"),
        ("", "<target>Hello</target>", "approved"),
        ("", '<target state="signed-off">Hallo</target>', "approved"),
        ('approved="no"', '<target state="translated">Hallo</target>', "approved"),
    ],
)
def test_states_of_version_1(attributes, target, outcome):
    document = version1(HELLO + target, attributes)
    filled = version1(f"{HELLO}<target {REVIEW}>Helloü</target>", attributes)
    assert rewrite(document).decode() == (filled if outcome == "filled" else document)
    assert len(approved(document)) == (outcome == "approved")


@pytest.mark.parametrize(
    ("attributes", "text", "outcome"),
    [
        ('state="initial"', "Hello", "filled"),
        ('state="translated" subState="a:b"', "", "filled"),
        ('state="initial"', "Hallo", "kept"),
        (SUGGESTION, "Hello", "kept"),
        ("", "Hallo", "approved"),
        ('state="final"', "Hello", "approved"),
    ],
)
def test_states_of_version_2(attributes, text, outcome):
    document = version2(f"{HELLO}<target>{text}</target>", attributes)
    filled = version2(f"{HELLO}<target>Helloü</target>", SUGGESTION)
    assert rewrite(document).decode() == (filled if outcome == "filled" else document)
    assert len(approved(document)) == (outcome == "approved")


def test_a_file_of_nothing_but_copies_is_translated():
    copy = f"{HELLO}<target>Hello</target>"
    assert units(version2(f"{copy}</segment><segment>{copy}")) == ["Hello", "Hello"]
    assert units(version2(f"{copy}</segment><segment>{HELLO}<target>Hallo</target>")) == []


def test_translations_from_a_memory_need_no_review():
    for document in [
        version1(f'{HELLO}<target state="new" state-qualifier="mt-suggestion"/>'),
        version2(HELLO, 'state="initial" subState="a:b"'),
    ]:
        written = rewrite(document, "approved")
        assert approved(written) == ["Helloü"]
        root = etree.fromstring(written)
        assert root.xpath("//@state | //@state-qualifier | //@subState") == ["translated"]


def test_empty_segments_are_filled_beside_a_persons():
    first, second = '<mrk mtype="seg" mid="1">', '<mrk mtype="seg" mid="2"'
    source = f"<source>A. B.</source><seg-source>{first}A.</mrk> {second}>B.</mrk></seg-source>"
    document = version1(f"{source}<target>{first}Eins.</mrk> {second}/></target>")
    assert approved(document) == ["Eins."]
    assert rewrite(document).decode() == version1(
        f"{source}<target {REVIEW}>{first}Eins.</mrk> {second}>Bü.</mrk></target>"
    )


def test_namespaces_that_a_source_declares_reach_its_target():
    written = rewrite(version1('<source xmlns:a="urn:a">Hello <x id="1" a:b="c"/></source>'))
    assert etree.fromstring(written).find(".//target/x").get("{urn:a}b") == "c"


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ('<source>See <ph id="1">alt="<sub>A cat</sub>"</ph></source>', "<sub>"),
        (f'{HELLO}<target state="needs-translation">Alt</target>', "a text of its own"),
        (f'{HELLO}<seg-source><mrk mtype="seg">He</mrk>llo</seg-source>', "outside the segments"),
    ],
)
def test_what_is_not_translated_is_a_warning(content, warning):
    rewrite(version1(content), warnings=[warning])


def test_languages():
    for tag in ["de-CH", "DE_at", "deu"]:
        assert units(version1(HELLO, languages=f'target-language="{tag}"')) == ["Hello"]
    assert b"target-language" not in rewrite(version1(HELLO, languages=""), pair="-")
    assert b'trgLang="und"' in rewrite(FILES["inline-2.0"], pair="-")
    for document, pair, message in [
        (
            version1(HELLO),
            "en-fr",
            "line 1: its target-language is de, but the translation is into fr",
        ),
        (version2(HELLO), "fr-de", "line 1: its srcLang is en, but the translation is from fr"),
        (version1(HELLO, languages='target-language="zh-Hans"'), "en-zh-Hant", "zh-Hans"),
    ]:
        assert message in xml_documents.refusal("xliff", document, pair)


def test_a_file_that_declares_another_encoding_gets_only_ascii():
    document = '<?xml version="1.0" encoding="windows-1252"?>' + version1(HELLO)
    written = rewrite(document)
    assert written.isascii()
    assert etree.fromstring(written).findtext(".//target") == "Helloü"
    assert "windows-1252" in xml_documents.refusal("xliff", document.replace("Hello", "Héllo"))


def test_entities(tmp_path):
    def declare(declaration):
        return f"<!DOCTYPE xliff {declaration}>" + version1("<source>Use &e;</source>")

    assert units(declare('[<!ENTITY e "this">]')) == ["Use this"]
    (tmp_path / "other").write_text("text")
    for declaration, message in [
        (f'[<!ENTITY e SYSTEM "{tmp_path}/other">]', "line 2: an entity stands for another file"),
        ('SYSTEM "xliff.dtd"', "line 2: the entity &e; is not declared"),
        ('[<!ENTITY e "<x/>">]', "line 1: the entity &e; holds markup"),
        ('[<!ENTITY d "a"><!ENTITY e "&d;&d;">]', "or another entity"),
    ]:
        assert message in xml_documents.refusal("xliff", declare(declaration))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("", "line 1: invalid XML: no element found"),
        ("<tmx/>", "line 1: it is XML, but not XLIFF: it begins with <tmx>"),
        (version1("<source>A & B</source>"), "line 2: invalid XML: not well-formed"),
        (version1("<source>A</target>"), "line 2: invalid XML: mismatched tag"),
        (version1(HELLO).partition("</body>")[0], "line 2: the XML breaks off inside <body>"),
        (version1("<target/>"), "line 2: a <trans-unit> has no <source>"),
        (version1(HELLO).replace("1.2", "2.0"), "line 2: XLIFF 2 has no <trans-unit>"),
        (version1("<g>" * 600), "line 2: elements are nested more than 512 deep"),
    ],
    ids=range(8),
)
def test_malformed_files(document, message):
    assert message in xml_documents.refusal("xliff", document)
