"""Word files, checked with python-docx, lxml and zipfile."""

import io
import re
import struct
import zipfile

import docx
import pytest
import xml_documents
from word_files import (
    NAMESPACES,
    field,
    field_mark,
    field_start,
    members,
    pack,
    paragraph,
    part,
    relationships,
    run,
    select,
    word_file,
)
from xml_documents import SYNTAX, TRANSLATOR_NAMES, TRANSLATORS, sketch

BOLD = "<w:b/>"
ENGLISH = '<w:lang w:val="en-GB" w:eastAsia="ja-JP"/>'
HELLO = paragraph(run("Hello"))
BOX = f"<w:txbxContent>{paragraph(run('In a '), run('box', BOLD))}</w:txbxContent>"
DELETED = (
    '<w:del w:id="1"><w:r><w:rPr>' + ENGLISH + "</w:rPr><w:delText>old</w:delText></w:r></w:del>"
)

# Each is some paragraphs, and the units in them.
CASES = {
    "runs that look alike": (
        paragraph(
            '<w:r w:rsidR="00A1"><w:t>Spl</w:t></w:r><w:proofErr w:type="spellStart"/>',
            run("it wo", ENGLISH),
            run("<w:lastRenderedPageBreak/><w:t>rds</w:t>", '<w:rFonts w:hint="cs"/><w:noProof/>'),
            run(" ", BOLD),
            run("here"),
        ),
        ["Split words here"],
    ),
    "the commonest formatting": (
        paragraph(run("A "), run("long bold stretch ", BOLD), run("ends", "<w:i/>")),
        ["[A ]long bold stretch [ends]"],
    ),
    "containers": (
        paragraph(
            run("See "),
            f'<w:hyperlink w:tooltip="A tip">{run("this page", "<w:u/>")}</w:hyperlink>',
            f'<w:ins w:id="2">{run(" now")}</w:ins>{DELETED}',
            f"<w:smartTag><w:smartTagPr/>{run(' in Paris')}</w:smartTag>",
            f"<w:sdt><w:sdtPr/><w:sdtContent>{run(' or')}</w:sdtContent></w:sdt>",
        ),
        ["See [this page][ now]^[ in Paris][ or]", "A tip"],
    ),
    "fields and maths": (
        paragraph(
            run("Page "),
            field(" PAGE ", run("iv")),
            run(" of "),
            f'<w:fldSimple w:instr="TITLE">{run("Title")}</w:fldSimple>',
            field_mark("begin") + run('<w:instrText>XE "a"</w:instrText>') + field_mark("end"),
            run(" has "),
            field('HYPERLINK "#a"', run("a link")),
            field("IF", field("HYPERLINK x", run("hidden"))),
            "<m:oMath><m:r><m:t>sin</m:t></m:r></m:oMath>",
        ),
        ["Page @ of @^ has [a link]@@"],
    ),
    "fields across paragraphs": (
        paragraph(
            field_start(r"TOC \o"),
            '<w:hyperlink w:anchor="b">',
            run("<w:t>Heading</w:t><w:tab/>") + field("PAGEREF b", run("2")),
            "</w:hyperlink>",
        )
        + paragraph(run("Entry"), field_mark("end"), field_start("BIBLIOGRAPHY"), run("A book"))
        + paragraph(run("Another book"), field_mark("end"), run("After")),
        ["Heading\t@", "Entry", "After"],
    ),
    "anchors": (
        paragraph(
            '<w:pPr><w:jc w:val="center"/></w:pPr><w:bookmarkStart w:id="3" w:name="b"/>',
            run("One "),
            '<w:commentRangeStart w:id="0"/>',
            run("two"),
            '<w:commentRangeEnd w:id="0"/>' + run('<w:commentReference w:id="0"/>'),
            run('<w:t> three</w:t><w:footnoteReference w:id="2"/><w:t> four</w:t>'),
            '<w:bookmarkEnd w:id="3"/>',
        ),
        ["One ^two^^ three^ four"],
    ),
    "breaks": (
        paragraph(
            run("<w:t>A</w:t><w:br/><w:t>e</w:t><w:noBreakHyphen/><w:t>mail</w:t>"),
            run('<w:br w:type="page"/><w:t>Next</w:t>'),
        ),
        ["A\ne\u2011mail", "Next"],
    ),
    "drawings": (
        paragraph(
            run("Press "),
            run("<w:drawing><wp:inline><wp:docPr descr='A key'/></wp:inline></w:drawing>"),
            run(
                '<mc:AlternateContent><mc:Choice Requires="wp">'
                f"<w:drawing><wp:anchor>{BOX}</wp:anchor></w:drawing></mc:Choice>"
                f"<mc:Fallback><w:pict><v:shape>{BOX}</v:shape></w:pict></mc:Fallback>"
                "</mc:AlternateContent>"
            ),
            run(" twice"),
        ),
        ["Press @^ twice", "A key", "In a [box]", "In a [box]"],
    ),
    "tables": (
        f"<w:tbl><w:tr><w:tc>{HELLO}{paragraph(run('42'))}</w:tc></w:tr></w:tbl>",
        ["Hello"],
    ),
}
NOTE = paragraph(run("<w:footnoteRef/>"), run(" A note"))
PARTS = {
    "header": part("hdr", HELLO),
    "footer": part("ftr", HELLO),
    "footnotes": part("footnotes", f'<w:footnote w:id="2">{NOTE}</w:footnote>'),
    "endnotes": part("endnotes", f'<w:endnote w:id="2">{HELLO}</w:endnote>'),
    "comments": part("comments", f'<w:comment w:id="0">{HELLO}</w:comment>'),
}
STYLES = part("styles", f"<w:docDefaults><w:rPr>{ENGLISH}</w:rPr></w:docDefaults>")
EVERYTHING = word_file("".join(body for body, _ in CASES.values()), **PARTS, styles=STYLES)


def rewrite(document, *arguments, **options):
    return xml_documents.rewrite("docx", document, *arguments, **options)


def units(document):
    return [sketch(unit["source"]) for unit in xml_documents.list_units("docx", document)]


def structure(file):
    """Each paragraph's elements, but for runs of text and what Word works out again."""
    skipped = ["r", "t", "tab", "noBreakHyphen", "proofErr", "lastRenderedPageBreak"]
    path = ".//*[not(ancestor-or-self::w:rPr or self::w:br[not(@w:type)]{})]".format(
        "".join(f" or self::w:{name}" for name in skipped)
    )
    return [
        sorted(
            (
                each.tag,
                each.text or "",
                [item for item in each.items() if not item[0].endswith(("descr", "tooltip"))],
            )
            for each in element.xpath(path, namespaces=NAMESPACES)
        )
        for element in select(file, "//w:p")
    ]


@pytest.mark.parametrize("case", CASES)
def test_units(case):
    body, expected = CASES[case]
    assert units(word_file(body)) == expected
    changed = [re.sub("([A-Za-z]+)", r"\1ü", each) for each in expected]
    assert units(rewrite(word_file(body))) == changed


def test_nothing_translated_gives_the_same_bytes():
    assert rewrite(EVERYTHING, "none") == EVERYTHING
    assert rewrite(word_file(paragraph(run("42")))) == word_file(paragraph(run("42")))


@pytest.mark.parametrize("translator", TRANSLATORS, ids=TRANSLATOR_NAMES)
def test_structure_is_kept(translator):
    written = rewrite(EVERYTHING, translator)
    assert structure(written) == structure(EVERYTHING)
    assert len(docx.Document(io.BytesIO(written)).tables) == 1
    assert not select(written, "//w:p/w:pPr[preceding-sibling::*] | //w:r/w:r | //w:p/w:t")
    for name in ["bookmark", "commentRange"]:
        assert select(written, f"//w:{name}Start/following::w:{name}End")
    assert select(written, "//w:bookmarkStart/preceding-sibling::w:r") == []
    assert select(written, "//w:footnote/w:p/w:r[1]/w:footnoteRef", "footnotes")
    assert select(written, "//w:del//w:lang/@w:val") == ["en-GB"]
    assert {"iv", "Title", "hidden", "A book", "Another book"} < {*select(written, "//w:t/text()")}
    marks = "".join(kind[0] for kind in select(written, "//w:fldChar/@w:fldCharType"))
    while re.search("bs?e", marks):
        marks = re.sub("bs?e", "", marks)
    assert not marks


def test_all_parts_are_translated():
    listed = xml_documents.list_units("docx", EVERYTHING)
    assert {unit["line"] for unit in listed} == {0}
    assert listed[1]["key"] == "word/document.xml, paragraph 2"
    assert [unit["key"] for unit in listed[-5:]] == [f"word/{n}.xml, paragraph 1" for n in PARTS]
    written = rewrite(EVERYTHING)
    for name in PARTS:
        assert select(written, "//w:t/text()", name) in (["Helloü"], [" Aü noteü"])


def test_formatting_follows_its_words_in_a_file_of_python_docx():
    original, file = docx.Document(), io.BytesIO()
    original.add_heading("A title")
    text = original.add_paragraph("It is really ")
    text.add_run("not").italic = True
    text.add_run(" a\tgood ")
    text.add_run("idea").bold = True
    original.save(file)
    title, text = docx.Document(io.BytesIO(rewrite(file.getvalue(), "reverse"))).paragraphs
    assert (title.text, title.style.name) == ("Aü titleü", "Heading 1")
    assert [(each.text, each.bold, each.italic) for each in text.runs] == [
        ("ideaü", True, None),
        (" aü\tgoodü ", None, None),
        ("notü", None, True),
        ("Itü isü reallyü ", None, None),
    ]


def test_a_translation_stays_text():
    written = rewrite(word_file(HELLO + CASES["drawings"][0]), f"text={SYNTAX}")
    text = re.sub("[\x01\x0b\uffff]", " ", SYNTAX)
    assert docx.Document(io.BytesIO(written)).paragraphs[0].text == text.replace("\r", " ")
    assert select(written, "//@descr") == [text]
    assert not select(written, "//w:t[not(@xml:space='preserve')]")


def test_languages_become_the_targets():
    body = paragraph(f"<w:pPr><w:rPr>{ENGLISH}</w:rPr></w:pPr>", run("Hello", ENGLISH))
    file = word_file(body, styles=STYLES)
    for pair, expected in [
        ("en-de", ["de", "ja-JP"]),
        ("en-ko", ["en-GB", "ko"]),
        ("en-ja", ["en-GB", "ja-JP"]),
        ("-", ["en-GB", "ja-JP"]),
    ]:
        written = rewrite(file, pair=pair)
        assert select(written, "//w:lang/@*") == expected * 2
        assert select(written, "//w:lang/@*", "styles") == expected


def test_parts_are_found_by_relationship_whatever_their_names_and_prefixes():
    strict = "http://purl.oclc.org/ooxml/wordprocessingml/main"
    text = f'<{{0}} xmlns="{strict}"><p><r><t>Hello</t></r></p></{{0}}>'
    file = pack(
        {
            "_rels/.rels": relationships({"officeDocument": "/text/Main.xml"}),
            "text/main.xml": "\ufeff" + text.format("document"),
            "text/_rels/main.xml.rels": relationships({"header": "../top.xml"}),
            "top.xml": text.format("hdr"),
        }
    )
    assert units(rewrite(file)) == ["Helloü", "Helloü"]


class Pipe(io.BytesIO):
    """In a file that cannot seek, zipfile writes each member's sizes after its data."""

    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_members_keep_their_order_and_metadata(stream):
    file = stream()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = b"A comment"
        contents = {"média/a.bin": "abc" * 99, "empty/": ""} | members(HELLO)
        for i, (name, content) in enumerate(contents.items()):
            info = zipfile.ZipInfo(name, (2001, 2, 3, 4, 5, 2 * i))
            info.comment, info.extra, info.external_attr = b"note", b"\xfe\xca\1\0x", i + 1 << 16
            info.compress_type = zipfile.ZIP_STORED if i % 2 else zipfile.ZIP_DEFLATED
            with archive.open(info, "w", force_zip64=i == 0) as member:
                member.write(content.encode())
    before = zipfile.ZipFile(io.BytesIO(file.getvalue()))
    after = zipfile.ZipFile(io.BytesIO(rewrite(file.getvalue())))
    assert (after.testzip(), after.comment) == (None, b"A comment")
    for old, new in zip(before.infolist(), after.infolist(), strict=True):
        for name in ["filename", "date_time", "comment", "external_attr", "compress_type"]:
            assert getattr(old, name) == getattr(new, name)
        assert new.extra == b"\xfe\xca\1\0x"
        is_same = (old.CRC, old.compress_size) == (new.CRC, new.compress_size)
        assert is_same == (old.filename != "word/document.xml")


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (run("<w:drawing><c:chart/></w:drawing>") * 2, "the text of a chart"),
        (run(f"<w:ruby><w:rubyBase>{run('字')}</w:rubyBase></w:ruby>"), "the text in <ruby>"),
        ("<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr></w:sdt>", "a content control is bound"),
    ],
    ids=["chart", "ruby", "bound"],
)
def test_what_is_not_translated_is_a_warning(content, warning):
    file = word_file(HELLO + paragraph(content))
    rewrite(file, warnings=[f"word/document.xml, paragraph 2: {warning}"])


def with_directory_field(offset, value):
    """A file whose last member has other bytes at `offset` of its entry in the directory."""
    file = word_file(HELLO)
    place = file.rindex(b"PK\1\2") + offset
    return file[:place] + value + file[place + len(value) :]


MALFORMED = {
    "it is empty": b"",
    "no zip archive": b"Hello",
    "encrypted, or a Word 97 file": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "it is PDF": b"%PDF-1.7",
    "damaged or cut short": word_file(HELLO)[:-30],
    "word/document.xml has a wrong checksum": pack(members(HELLO), zipfile.ZIP_STORED).replace(
        b"Hello", b"Jello"
    ),
    "its directory cannot be read": word_file(HELLO)[:-2] + b"\x09\0",
    "is encrypted": with_directory_field(8, b"\1"),
    "rels cannot be read": with_directory_field(20, struct.pack("<I", 600)),
    "at most 256 MiB": with_directory_field(24, struct.pack("<I", 300 << 20)),
    "method 12": pack(members(HELLO), zipfile.ZIP_BZIP2),
    "two members named": pack(members(HELLO) | {"word/Document.xml": ""}),
    "a zip archive, but no Word file": pack({"a.txt": "Hello"}),
    "an OpenDocument file": pack({"mimetype": "application/vnd.oasis.opendocument.text"}),
    "an Excel workbook": pack(members("") | {"word/document.xml": "<workbook/>"}),
    "its part word/gone.xml is missing": pack(
        members("") | {"word/_rels/document.xml.rels": relationships({"header": "gone.xml"})}
    ),
    "word/document.xml, line 2: invalid XML: mismatched tag": word_file("<w:p>"),
    "word/document.xml, line 1: the XML is not in UTF-8": pack(
        members("") | {"word/document.xml": "<a/>".encode("utf-16")}
    ),
    "nested more than 512 deep": word_file("<w:sdt>" * 600),
}


@pytest.mark.parametrize("message", MALFORMED)
def test_malformed_files(message):
    assert message in xml_documents.refusal("docx", MALFORMED[message])
