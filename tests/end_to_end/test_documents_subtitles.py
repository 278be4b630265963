"""SRT and WebVTT, checked with webvtt-py's parsers for both."""

import html
import io
import os
import re
from pathlib import Path

import pytest
import webvtt
from rewriting_text import SAMPLES, TRANSLATORS, Format

SRT, VTT = Format("srt"), Format("vtt")
BOTH = pytest.mark.parametrize("kind", [SRT, VTT], ids=["srt", "vtt"])
TAG = re.compile(r"</?[a-z][^<>]*>")


def subtitles(kind, *texts, pause=0):
    """A file of cues that last a second each."""
    comma = "," if kind is SRT else "."
    cues = [
        f"{i + 1}\n00:00:{i * (1 + pause):02}{comma}000 --> "
        f"00:00:{i * (1 + pause) + 1:02}{comma}000\n{text}\n"
        for i, text in enumerate(texts)
    ]
    return "\n".join(cues if kind is SRT else ["WEBVTT\n", *cues])


def parse(kind, text):
    buffer = io.StringIO(text.removeprefix("\ufeff"), newline=None)
    return webvtt.from_buffer(buffer, format=kind.name).captions


def texts(kind, text):
    return [cue.raw_text for cue in parse(kind, text)]


def is_balanced(text):
    names = []
    for closes, name in re.findall(r"<(/?)(b|i|u|c|font)\b[^<>]*>", text):
        if not closes:
            names.append(name)
        elif not names or names.pop() != name:
            return False
    return not names


def check_structure(kind, text, translator):
    translated = kind.rewrite(text, translator)
    before, after = parse(kind, text), parse(kind, translated)
    for old, new in zip(before, after, strict=True):
        assert (old.identifier, old.start, old.end) == (new.identifier, new.start, new.end)
        assert (old.voice, old.comments) == (new.voice, new.comments)
        assert is_balanced(new.raw_text) == is_balanced(old.raw_text)
        assert all(TAG.sub("", line).strip() for line in new.lines)
        marks = re.compile(r"<\d[^>]*>|\{\\[^}]*\}")
        assert marks.findall(new.raw_text) == marks.findall(old.raw_text)
    assert set(TAG.findall(translated)) == set(TAG.findall(text))
    assert re.findall(".*-->.*", translated) == re.findall(".*-->.*", text)
    assert not before or translated != text


def test_cues_srt():
    text = (SAMPLES / "cues.srt").read_bytes().decode()
    assert SRT.sources(text) == [
        "When the update is ready, we will|turn the old server|off for good.",
        "Are you sure?",
        "Yes. - No.",
    ]
    assert SRT.rewrite(text).replace("ü", "") == text
    assert texts(SRT, SRT.rewrite(text, "reverse"))[:2] == [
        "offü forü goodü.",
        "turnü theü oldü serverü\nWhenü theü updateü isü readyü, weü willü",
    ]


def test_cues_vtt():
    text = (SAMPLES / "cues.vtt").read_text()
    [unit] = VTT.units(text)
    assert unit["line"] == 7
    assert VTT.sources(text) == ["Welcome to the second part|of our course on gardens."]
    translated = VTT.rewrite(text)
    assert translated.replace("ü", "") == text
    assert translated.count("ü") == 10


@BOTH
def test_saved_forms(kind):
    kind.check_saved_forms((SAMPLES / f"cues.{kind.name}").read_text())


@BOTH
@pytest.mark.parametrize("translator", TRANSLATORS)
def test_structure(kind, translator):
    check_structure(kind, (SAMPLES / f"cues.{kind.name}").read_text(), translator)
    varied = subtitles(
        kind,
        "{\\an8}<i>It was <b>a long</b>\nand <u>dark\nnight</u>,</i>",
        "<b>and</b> it",
        "rained.",
        "<i>- Who is it?\n- Me.</i>",
        "Never <i>closed here",
        "A {\\b1}bold{\\b0} word.",
        "When <00:00:06.200>the <00:00:06.600><c.red>moon</c>" if kind is VTT else "The end.",
    )
    check_structure(kind, varied, translator)


def test_collected_files():
    folder = Path(os.environ.get("HEDDLE_DATA", ""), "subtitles")
    if not folder.is_dir():
        pytest.skip("HEDDLE_DATA is not set to a folder that holds subtitles")
    # Players take a stop for SRT's comma, and WebVTT reads two lines of times as two cues.
    tolerated = {"invalid_timeframe.srt", "invalid_timeframe_in_cue_text.vtt"}
    for path in sorted(folder.glob("*.[sv][rt]t")):
        kind, text = SRT if path.suffix == ".srt" else VTT, path.read_bytes().decode()
        if path.name in tolerated:
            assert kind.rewrite(text).replace("ü", "") == text
        elif path.name.startswith(("invalid", "empty", "missing_timeframe")):
            assert re.match(r"error: line \d+: ", kind.error(text)), path
        else:
            assert kind.rewrite(text, "none") == text
            for translator in TRANSLATORS:
                check_structure(kind, text, translator)


@BOTH
@pytest.mark.parametrize(
    ("cues", "sources"),
    [
        (["We went to", "London."], ["We went to|London."]),
        (["We went.", "then we came"], None),
        (["A line of a song", "Another line"], None),
        (["We went to", "- no, we did not."], ["We went to", "no, we did not."]),
        (["We went to", "ANN: No."], None),
        (["[door slams]", "and then."], None),
        (["a", "b", "c", "d", "e", "f"], ["a|b|c|d", "e|f"]),
        (["- Who is\nthere?\n- It is", "only me."], ["Who is|there?", "It is|only me."]),
        (["[sighs]\nNo."], ["[sighs]", "No."]),
        (["<i>We went</i>", "<i>home.</i>"], ["We went|home."]),
        (["<v Ann>We went", "<v Bob>home."], ["We went", "home."]),
        (["<v Ann>We went</v>", "<v Ann>home.</v>"], ["We went|home."]),
        (["-5 degrees", "♪ ♪", "and so"], ["-5 degrees", "and so"]),
    ],
)
def test_units(kind, cues, sources):
    assert kind.sources(subtitles(kind, *cues)) == (sources or cues)


def test_pause_ends_a_sentence():
    assert SRT.sources(subtitles(SRT, "We went", "home.", pause=2)) == ["We went", "home."]


@pytest.mark.parametrize(
    ("cues", "translator", "translated"),
    [
        (["a b c", "d e f g h i"], "empty", ["aü bü", "cüdü eü fü gü hü iü"]),
        (["a", "b", "c"], "empty", ["aübücü"] * 3),
        (["a\nb", "c d"], "empty", ["aübücü", "dü"]),
        (["a", "b"], "text=日本", ["日本", "日本"]),
        (["私は", "学生"], "empty", ["私はü学", "生ü"]),
        (["<b>a\nb</b> c", "d"], "reverse", ["dü\ncü<b>bü</b>", "<b>aü</b>"]),
    ],
)
def test_sharing_out(cues, translator, translated):
    found = texts(VTT, VTT.rewrite(subtitles(VTT, *cues), translator))
    assert [text.strip() for text in found] == translated


def test_empty_translation_is_a_warning():
    text = subtitles(SRT, "Hello.")
    assert SRT.rewrite(text, "text= \n", warning="line 3: warning: the cue is left") == text


def test_escapes():
    text = subtitles(VTT, "R&amp;D &lt;3 &#233;&#xE9;&nbsp;&eacute; & so")
    assert VTT.sources(text) == ["R&D <3 éé\xa0&eacute; & so"]
    [written] = texts(VTT, VTT.rewrite(text, "text=<b> &lt; --> &eacute;"))
    assert html.unescape(written) == "<b> &lt; --> é"
    text = subtitles(SRT, "1 < 2 &amp; <Ann>")
    assert SRT.sources(text) == ["1 < 2 &amp; <Ann>"]
    assert texts(SRT, SRT.rewrite(text, "text=1 < 2 <i> -->")) == ["1 < 2 \u2039i> --\u203a"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (SRT, "\n\n0:0:1.5-->0:0:2.5 X1:1\nAü.\n2\n00:00:03,000 --> 00:00:04,000\n\nBü.\n \n\n"),
        (SRT, "1\r00:00:01,000 --> 00:00:02,000\rAü.\r\rBü."),
        (VTT, "WEBVTT\n00:01.000 --> 00:02.000\n \nAü.\n \nid\n00:03.000 --> 00:04.000\nBü."),
        (VTT, "WEBVTT a\n\nREGION\nid:a\n\nSTYLE\na {}\n\nNOTE\na\n\n00:01.000 --> 00:02.000\nAü"),
        (VTT, "WEBVTT\n\n00:01.000 --> 00:02.000\n&gt;&gt; <ruby>Aü<rt>a</rt></ruby> bü"),
    ],
)
def test_loose_files(kind, text):
    assert kind.rewrite(text.replace("ü", "")) == text


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (SRT, "Hello\n", "line 1: expected the number of the first cue"),
        (SRT, subtitles(SRT, "a") + "\n2\nb\n", "line 6: expected a cue's times"),
        (SRT, subtitles(SRT, "a") + "\n9\n00:0x --> 1\nb\n", "line 6: expected a cue's times"),
        (SRT, subtitles(SRT, "a") + "9\n00:0x --> 1\nb\n", "line 5: expected a cue's times"),
        (VTT, subtitles(SRT, "a"), "line 1: a WebVTT file must begin with WEBVTT"),
        (VTT, subtitles(VTT, "a --> b"), "line 5: expected a cue's times"),
        (VTT, subtitles(VTT, "a\n\nb"), "line 7: this text belongs to no cue"),
        pytest.param(VTT, subtitles(VTT, "<i>" * 600), "line 5: tags are nested", id="deep"),
    ],
)
def test_malformed(kind, text, message):
    assert message in kind.error(text)
