"""HTML keeps its structure whatever a translation holds, as html5lib sees it."""

import json
import re
from xml.etree import ElementTree

import pytest
from markup_structure import (
    DOCUMENTS,
    HOSTILE,
    TRANSLATOR_NAMES,
    TRANSLATORS,
    html_structure,
    html_text,
    keeps_order,
    parse_html,
    rewrite,
    run_rewrite,
)

PAGE = (DOCUMENTS / "page.html").read_text()

MENTION = '<a href="https://a.org/@bo" class="u-url mention">@<span>bo</span></a>'
ADDRESS = (
    '<a href="https://a.org/x"><span class="invisible">https://</span><span>a.org/x</span></a>'
)

SOURCES = {
    "page": PAGE,
    "post": f"<p>Thanks {MENTION} for <em>the <b>fine</b></em> {ADDRESS}<br />See you</p>",
    "misnested": "<p>a <b>b <i>c</b> d</i> e<p>f <b>g<p>h</b> i </u> j",
    "links": "a <a href=1>b<a href=2>c</a>d</a> e",
    "adopted": "<b>a<div>b <i>c</i> d</b> e</div> f <code>g<p>h</code> i",
    "fostered": "<table>a <b>b</b><tr>c<td>d <i>e<td>f</table> g",
    "implied": "<title>a <b></title><ul><li>a<li>b <!-- c --> d</ul><select><option>a<option>b",
    "foreign": "a <svg><title>b</title><text>c</text></svg> d <math><mi>x</mi><p>e <svg/> f",
    "scripts": "a<script><!-- <script></script> b --></script>c<textarea>d</textarea>e<xmp><b>",
    "attributes": "a <a title=b title=c d='>' href=e/>f <img alt = 'g\"' src=h> i</a> < j </> k",
    # gumbo aborts on this if it is given it as it is.
    "cdata": "<table><svg><desc><![CDATA[a]]>b</desc></svg></table>c",
    "references": "a &#xffffffff; b &#150; &notit; &amp <a title='c&copy=d &copy e'>f</a>",
}


def words(text, pair="en-de"):
    return rewrite("html", "words", text, pair)


def units(text):
    return [json.loads(line)["source"] for line in rewrite("html", "list", text).splitlines()]


def test_page():
    page = parse_html(words(PAGE))
    assert page.get("lang") == "de"
    for path in (".//style", ".//script", ".//pre", ".//code", ".//span"):
        assert page.find(path).text == parse_html(PAGE).find(path).text
    assert page.find(".//img").get("alt") == "Aü redü buttonü"
    assert page.find(".//a").get("title") == "Goü backü"
    assert page.find(".//input").get("value") == "Sendü messageü"
    assert page.find(".//input").get("placeholder") == "Yourü nameü"
    assert words(PAGE).replace("&#252;", "") == PAGE.replace('lang="en"', 'lang="de"')


@pytest.mark.parametrize("translator", TRANSLATORS, ids=TRANSLATOR_NAMES)
@pytest.mark.parametrize("name", SOURCES)
def test_structure_stays(name, translator):
    source, ordered = SOURCES[name], keeps_order(translator)
    result = run_rewrite("html", translator, source)
    translated = result.stdout.decode()
    assert result.returncode == 0
    assert translated != source
    assert html_structure(translated, ordered) == html_structure(source, ordered)
    if translator == "words":
        assert html_text(translated).replace("ü", "") == html_text(source)
        assert run_rewrite("html", "none", source).stdout.decode() == source


def test_translation_stays_text():
    page = parse_html(
        rewrite("html", f"text={HOSTILE}", "<title>a</title><p title=b>c<img alt='d'>")
    )
    texts = [page.find(".//title").text, page.find(".//p").text]
    texts += [page.find(".//p").get("title"), page.find(".//img").get("alt")]
    assert [text.split() for text in texts] == [HOSTILE.replace("\x01", " ").split()] * 4


def test_pieces():
    source = "<p>\n  Run <code>x</code>\n  <b>now</b><sup>[1]</sup><!--c--> or&nbsp;not<br>Next</p>"
    assert units(source) == [
        [
            *[["text", "Run "], ["atom", "<code>x</code>"], ["text", " "], ["opening", "<b>"]],
            *[["text", "now"], ["closing", "</b>"], ["anchor", "<sup>[1]</sup>"]],
            *[["anchor", "<!--c-->"], ["text", " or\xa0not"]],
        ],
        [["text", "Next"]],
    ]


def test_each_link_of_a_menu_is_a_unit():
    assert units("<a>Home</a> | <a><b>Help</b></a>") == [[["text", "Home"]], [["text", "Help"]]]
    assert len(units("<span>Go </span><span>home</span>")) == 1


@pytest.mark.parametrize(
    "expected",
    [
        f"<p>Hiü {MENTION} {ADDRESS}</p>",
        "<div class='x notranslate'>a <img alt=b><p translate=yes>cü</div>dü",
        "<p translate=no>a<p>bü",
        "<p><b translate=no>a<p>b</b>cü",
        "<td translate=no>a<td>bü",
        '<pre title="aü">b</pre><textarea placeholder="cü">d</textarea>',
        '<input value="a"><input type=RESET value="bü" aria-label="cü">',
        '<meta name=description content="aü"><meta name=viewport content="b">',
        '<optgroup label="aü"><option value=b>cü',
        "aü &custom; &copy; bü &lt; <?php echo 1 ?> cü",
    ],
)
def test_what_is_translated(expected):
    assert words(expected.replace("ü", "")) == expected


def test_option_submits_what_it_did():
    assert (
        words("<option> A &amp; b\n<option>1")
        == '<option value="A &amp; b"> Aü &amp; bü\n<option>1'
    )


def test_languages():
    source = '<p lang=en-GB>a <i lang="fr" title="b">c</i></p><p lang="fr">d <b xml:lang="EN">e</b>'
    assert words(source) == (
        '<p lang="de">aü <i lang="fr" title="b">c</i></p><p lang="fr">d <b xml:lang="de">eü</b>'
    )
    assert words('<html lang="en">é', "fr-de") == '<html lang="de">éü'


@pytest.mark.parametrize(
    ("tag", "pair"), [("no", "nb-de"), ("nb-NO", "no-de"), ("iw", "he-de"), ("eng", "en-de")]
)
def test_another_code_of_the_source_language_is_not_foreign(tag, pair):
    source = f'<p lang="{tag}">a</p><p lang="nn">b</p>'
    assert words(source, pair) == '<p lang="de">aü</p><p lang="nn">b</p>'


@pytest.mark.parametrize(
    ("head", "letter"),
    [
        ("", "ü"),
        ("<!DOCTYPE html>", "&#252;"),
        ("<html><meta charset=UTF-8>", "ü"),
        ("<meta charset=latin1>", "&#252;"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-1">', "&#252;"),
        ('<?xml version="1.0" encoding="windows-1252"?>', "&#252;"),
    ],
)
def test_new_text_suits_the_encoding(head, letter):
    assert words(f"{head}<p>a") == f"{head}<p>a{letter}"


@pytest.mark.parametrize("translator", TRANSLATORS, ids=TRANSLATOR_NAMES)
def test_xhtml_stays_xml(translator):
    source = (
        '<?xml version="1.0"?><!DOCTYPE html [<!ENTITY me "Bo">]>'
        '<html xmlns="http://www.w3.org/1999/xhtml" xml:lang="en"><head><title/><script src="a"/>'
        '</head><body><p>One<a id="b"/> &me; <b>two</b>&#160;three<br/></p></body></html>'
    )
    translated = rewrite("html", translator, source)
    assert ">One<" not in translated
    assert '<!DOCTYPE html [<!ENTITY me "Bo">]>' in translated
    before, after = (ElementTree.fromstring(text).iter() for text in (source, translated))
    assert sorted(each.tag for each in after) == sorted(each.tag for each in before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    assert run_rewrite("html", "none", saved(PAGE)).stdout == saved(PAGE)
    assert run_rewrite("html", "words", saved(PAGE)).stdout == saved(words(PAGE))


@pytest.mark.parametrize(
    ("source", "mention"),
    [
        ("<p><code>a<p>b", "never closed"),
        ("<body translate=no>a", "<body>"),
        ("<![CDATA[a]]>", "CDATA"),
    ],
)
def test_text_that_is_left_is_a_warning(source, mention):
    result = run_rewrite("html", "words", f"\n{source}")
    assert re.match(f"line 2: warning: .*{mention}", result.stderr.decode())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"caf\xe9", "UTF-8"),
        ("<meta charset=latin1>café".encode(), "declares the encoding latin1"),
        (b"<b>" * 513, "nested"),
        (b"<span><div></span>" * 100_000, "nested"),
        (b"<p>" + b"<b><i><u><s><em><tt><big><font>" * 3 + b"<p>a" * 100_000, "left open"),
    ],
    ids=range(5),
)
def test_refusals(source, cause):
    result = run_rewrite("html", "words", b"\n" + source)
    assert result.returncode == 1
    assert re.match(f"error: line 2: .*{cause}", result.stderr.decode())


@pytest.mark.parametrize(
    "source",
    ["<b>" * 512 + "a", "a </b>" * 6000, f"<p {' '.join(f'a{i}' for i in range(100_000))}>a"],
    ids=["deep", "stray", "attributes"],
)
def test_odd_pages_within_the_limits(source):
    assert words(source).replace("ü", "") == source != words(source)
